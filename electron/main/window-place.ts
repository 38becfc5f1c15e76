import path from 'node:path';
import { type BrowserWindow, type Rectangle, screen } from 'electron';
import { dataFolder } from '../host/paths.ts';
import { StateFile } from '../host/storage/state-file.ts';

type Place = Partial<Rectangle> & { isMaximized?: boolean };

// Trouble with the data folder is reported by the host.
const placeFile = () => new StateFile<Place>(path.join(dataFolder(), 'window.json'), () => {});

/** Where the window last was, without a position that is on no screen now. */
export function lastPlace(): Place {
  const room = screen.getPrimaryDisplay().workAreaSize;
  const {
    x = Number.NaN,
    y = Number.NaN,
    width = Math.min(1480, room.width),
    height = Math.min(900, room.height),
    isMaximized,
  } = placeFile().read().main ?? {};
  const isOnScreen = screen
    .getAllDisplays()
    .some(({ workArea: area }) => x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height);
  return { width, height, isMaximized, ...(isOnScreen && { x, y }) };
}

export function rememberPlace(window: BrowserWindow): void {
  window.on('close', () => placeFile().set('main', { ...window.getNormalBounds(), isMaximized: window.isMaximized() }));
}
