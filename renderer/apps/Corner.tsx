import { useRef } from 'react';
import { FRAME_SIDE } from '#shared/apps/viewports.ts';
import type { Size } from './fit.ts';

const side = (length: number) => Math.round(Math.max(FRAME_SIDE.least, Math.min(FRAME_SIDE.most, length)));

/** Resizes a frame. The browser's own grip knows nothing of zoom, and loses the pointer to the App. */
export function Corner({ size, zoom, onResize }: { size: Size; zoom: number; onResize(size: Size): void }) {
  const start = useRef({ ...size, zoom, x: 0, y: 0 });
  return (
    <div
      className="app-corner"
      title="Drag to resize"
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        start.current = { ...size, zoom, x: event.clientX, y: event.clientY };
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const from = start.current;
        // The frame is centred, so it grows on both sides.
        const [wider, taller] = [(2 * (clientX - from.x)) / from.zoom, (clientY - from.y) / from.zoom];
        if (currentTarget.hasPointerCapture(pointerId))
          onResize({ width: side(from.width + wider), height: side(from.height + taller) });
      }}
    />
  );
}
