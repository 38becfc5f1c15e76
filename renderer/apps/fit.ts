import type { DisplayMode } from '#shared/apps/viewports.ts';

export interface Size {
  width: number;
  height: number;
}

const PIP = { width: 420, height: 360 };
const SMALLEST_ZOOM = 0.1;

/**
 * The true size of an App's frame on a stage with this much room, and the zoom at which all of that is seen.
 * Without a height, the frame is as tall as the App asks, and the stage scrolls.
 */
export function fitFrame(mode: DisplayMode, viewport: Partial<Size>, room: Size) {
  const { width = room.width, height = mode === 'inline' ? undefined : room.height } = viewport;
  const size =
    mode === 'pip'
      ? { width: Math.min(PIP.width, width), height: Math.min(PIP.height, height ?? PIP.height) }
      : { width, height };
  const zoom = Math.min(1, room.width / size.width, size.height ? room.height / size.height : 1);
  return { ...size, zoom: Math.max(SMALLEST_ZOOM, Math.floor(zoom * 100) / 100 || 0) };
}
