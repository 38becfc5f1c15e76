import { useEffect, useRef, useState } from 'react';
import { useStable } from '../ui/hooks.ts';

/** Chromium keeps up to 512 MiB of the images that it has drawn. Where there are more than these, we decode them. */
const FEW_IMAGES = 20;
const UNSEEN_HEIGHT = 300;

interface MediaProps {
  base64: string;
  mimeType: string;
  label: string;
  onError(): void;
}

const blobOf = (base64: string, type: string) => new Blob([Uint8Array.fromBase64(base64)], { type });

/** Shown as an element, never as a document, so that an SVG runs no script and loads nothing. */
function MediaElement({ base64, mimeType, label, onError }: MediaProps) {
  const [src, setSrc] = useState<string>();
  useEffect(() => {
    try {
      const created = URL.createObjectURL(blobOf(base64, mimeType));
      setSrc(created);
      return () => URL.revokeObjectURL(created);
    } catch {
      onError();
    }
  }, [base64, mimeType, onError]);
  if (!src) return null;
  if (mimeType.startsWith('image/')) return <img src={src} alt={label} decoding="async" onError={onError} />;
  const Player = mimeType.startsWith('audio/') ? 'audio' : 'video';
  return <Player src={src} controls onError={onError} />;
}

/** Holds its pixels only while it is in or near view. */
function OneOfMany({ base64, mimeType, label, onError }: MediaProps) {
  const ref = useRef<HTMLCanvasElement>(null);
  const [size, setSize] = useState<{ width: number; aspectRatio: number }>();
  useEffect(() => {
    const canvas = ref.current as HTMLCanvasElement;
    let isNear = false;
    async function draw() {
      canvas.width = 0;
      if (!isNear) return;
      const bitmap = await createImageBitmap(blobOf(base64, mimeType));
      const { width, height } = bitmap;
      setSize({ width, aspectRatio: width / height });
      const scale = isNear ? Math.min(1, (devicePixelRatio * (canvas.parentElement?.clientWidth ?? 0)) / width) : 0;
      Object.assign(canvas, { width: width * scale, height: height * scale });
      const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
      context.imageSmoothingQuality = 'medium';
      context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      bitmap.close();
    }
    const follow: IntersectionObserverCallback = (entries) => {
      isNear = entries.at(-1)?.isIntersecting ?? false;
      draw().catch(onError);
    };
    const observer = new IntersectionObserver(follow, { scrollMargin: '100%' });
    observer.observe(canvas);
    return () => observer.disconnect();
  }, [base64, mimeType, onError]);
  return <canvas ref={ref} role="img" aria-label={label} style={size ?? { height: UNSEEN_HEIGHT }} />;
}

export function MediaView({ base64, mimeType }: Pick<MediaProps, 'base64' | 'mimeType'>) {
  const [broken, setBroken] = useState<string>();
  const [isCrowded, setCrowded] = useState<boolean>();
  useEffect(() => setCrowded(document.getElementsByClassName('media').length > FEW_IMAGES), []);
  const onError = useStable(() => setBroken(base64));
  if (broken === base64) return <p className="block-body warning">This data is not valid base64 of type {mimeType}.</p>;
  const Shown = isCrowded && /^image\/(png|jpeg)/.test(mimeType) ? OneOfMany : MediaElement;
  return (
    <div className="block-body media">
      {isCrowded !== undefined && <Shown {...{ base64, mimeType, onError }} label={`Content of type ${mimeType}`} />}
    </div>
  );
}
