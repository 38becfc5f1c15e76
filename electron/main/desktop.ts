import { app, BrowserWindow, dialog, nativeTheme, session, shell } from 'electron';
import { EVENT_CHANNEL } from '#shared/channels.ts';
import type { HostEvent, Input } from '#shared/contract.ts';
import type { AppFrames } from './app-frames.ts';
import { checkAccessibility, inspectApp } from './app-inspection.ts';
import { takePicture } from './app-picture.ts';
import { watchApp } from './app-recorder.ts';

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
      // The default session is the Apps'.
      webPreferences: { sandbox: true, partition: 'persist:debugger' },
    });
    window.on('page-title-updated', (event) => event.preventDefault()).on('closed', () => windows.delete(id));
    window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    windows.set(id, window);
  }
  await window.loadURL(`devtools://devtools/bundled/js_app.html?v8only=true&panel=sources&ws=${address}`);
}

/** What the host thread asks of the main thread, which alone has Electron. */
export function desktopOf(window: () => BrowserWindow | undefined, frames: () => AppFrames | undefined) {
  const desktop = {
    emit(event: HostEvent) {
      const theme = 'patch' in event ? event.patch.settings?.theme : undefined;
      if (theme) void app.whenReady().then(() => Object.assign(nativeTheme, { themeSource: theme }));
      window()?.webContents.send(EVENT_CHANNEL, event);
    },
    /** With extensions a file, and without a folder. */
    async pickPath(extensions?: string[]) {
      const parent = window();
      const filters = extensions && [{ name: extensions.join(', '), extensions }];
      const kind = filters ? 'openFile' : 'openDirectory';
      return parent && (await dialog.showOpenDialog(parent, { properties: [kind], filters })).filePaths[0];
    },
    showDebugger,
    async pickSavePath(name: string) {
      const parent = window();
      return parent && (await dialog.showSaveDialog(parent, { defaultPath: name })).filePath;
    },
    openLink: (url: string) => shell.openExternal(url),
    async systemProxy(url: string) {
      await app.whenReady();
      // The default session may have the proxy of the setting.
      const untouched = session.fromPartition('system-proxy');
      untouched.setSpellCheckerLanguages([]);
      return untouched.resolveProxy(url);
    },
    propertiesInApp: async (handle: string) => (await frames()?.targets.properties(handle)) ?? [],
    async checkAccessibility(id: string) {
      const { targets } = frames() ?? {};
      if (targets) await checkAccessibility(targets, id);
    },
    async actOnFrame({ id, action }: Input<'apps.frame'>) {
      const [contents, apps] = [window()?.webContents, frames()];
      if (action === 'end') apps?.end(id);
      else if (contents && apps) await inspectApp(contents, apps.targets, id);
    },
    async watchApp(id: string) {
      const [contents, apps] = [window()?.webContents, frames()];
      return contents && apps && watchApp(contents, apps.targets, id);
    },
    async takePicture(input: Input<'apps.picture'>) {
      const contents = window()?.webContents;
      return contents ? takePicture(contents, input) : '';
    },
  };
  return desktop;
}

export type Desktop = ReturnType<typeof desktopOf>;
