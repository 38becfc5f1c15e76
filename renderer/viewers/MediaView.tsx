import { useEffect, useState } from 'react';

/** Shown as an element, never as a document, so that an SVG runs no script and loads nothing. */
export function MediaView({ base64, mimeType }: { base64: string; mimeType: string }) {
  const [url, setUrl] = useState<string>();
  const [isBroken, setBroken] = useState(false);
  useEffect(() => {
    try {
      const created = URL.createObjectURL(new Blob([Uint8Array.fromBase64(base64)], { type: mimeType }));
      setUrl(created);
      setBroken(false);
      return () => URL.revokeObjectURL(created);
    } catch {
      setBroken(true);
    }
  }, [base64, mimeType]);
  if (isBroken) return <p className="block-body warning">This data is not valid base64 of type {mimeType}.</p>;
  const shown = { src: url, onError: () => setBroken(true) };
  const Player = mimeType.startsWith('audio/') ? 'audio' : 'video';
  return (
    <div className="block-body media">
      {url &&
        (mimeType.startsWith('image/') ? (
          <img {...shown} alt={`Content of type ${mimeType}`} />
        ) : (
          <Player {...shown} controls />
        ))}
    </div>
  );
}
