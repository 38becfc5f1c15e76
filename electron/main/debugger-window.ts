import { app, BrowserWindow } from 'electron';

const windows = new Map<string, BrowserWindow>();

/** The app's own DevTools, attached to a Node server. One window serves all its restarts, and keeps its breakpoints. */
export async function showDebugger(
  { id, name }: { id: string; name: string },
  address: string | undefined,
): Promise<void> {
  await app.whenReady();
  if (address === undefined) return windows.get(id)?.destroy();
  let window = windows.get(id);
  if (!window) {
    window = new BrowserWindow({
      title: `Debugging ${name}`,
      width: 1100,
      height: 760,
      autoHideMenuBar: true,
      // The default session is cut off from the network for the sake of Apps.
      webPreferences: { sandbox: true, partition: 'persist:debugger' },
    });
    window.on('page-title-updated', (event) => event.preventDefault()).on('closed', () => windows.delete(id));
    window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    windows.set(id, window);
  }
  await window.loadURL(`devtools://devtools/bundled/js_app.html?v8only=true&panel=sources&ws=${address}`);
}
