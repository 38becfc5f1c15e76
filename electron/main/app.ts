import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { app, type BrowserWindow, dialog, ipcMain, Menu, nativeTheme, shell } from 'electron';
import { EVENT_CHANNEL, REQUEST_CHANNEL } from '#shared/channels.ts';
import { commandForKeys } from '#shared/commands.ts';
import type { HostEvent } from '#shared/contract.ts';
import { LINK_SCHEME, type OpenRequest } from '../cli/window-arguments.ts';
import { dataFolder } from '../host/paths.ts';
import { settlesWithin } from '../host/waiting.ts';
import { serveAppDocuments } from './app-documents.ts';
import { AppFrames } from './app-frames.ts';
import { APP_URL, registerAppScheme, serveAppScheme } from './app-scheme.ts';
import { showDebugger } from './debugger-window.ts';
import type { Desktop } from './host-thread/context.ts';
import type { HostThread, HostThreadData } from './host-thread/index.ts';
import { menuTemplate } from './menu.ts';
import { startThread } from './threads.ts';
import { avoidBrokenGpu, createWindow } from './window.ts';

const SHUTDOWN_DEADLINE_MS = 5000;

function desktopOf(window: () => BrowserWindow | undefined, frames: () => AppFrames | undefined): Desktop {
  const desktop: Desktop = {
    emit(event: HostEvent) {
      const theme = 'patch' in event ? event.patch.settings?.theme : undefined;
      if (theme) void app.whenReady().then(() => Object.assign(nativeTheme, { themeSource: theme }));
      window()?.webContents.send(EVENT_CHANNEL, event);
    },
    async pickPath(extensions) {
      const parent = window();
      const filters = extensions && [{ name: extensions.join(', '), extensions }];
      return (
        parent &&
        (await dialog.showOpenDialog(parent, { properties: [filters ? 'openFile' : 'openDirectory'], filters }))
          .filePaths[0]
      );
    },
    showDebugger,
    async pickSavePath(name) {
      const parent = window();
      return parent && (await dialog.showSaveDialog(parent, { defaultPath: name })).filePath;
    },
    openLink: (url) => shell.openExternal(url),
    async actOnFrame({ id, action, rect = { x: 0, y: 0, width: 0, height: 0 } }) {
      const contents = window()?.webContents;
      if (action === 'end' || !contents) return frames()?.end(id);
      const [x = 0, y = 0, width = 0, height = 0] = [rect.x, rect.y, rect.width, rect.height].map((length) =>
        Math.round(length * contents.getZoomFactor()),
      );
      if (action === 'inspect') {
        contents.openDevTools({ mode: 'detach' });
        return contents.inspectElement(x + (width >> 1), y + (height >> 1));
      }
      const picture = await contents.capturePage({ x, y, width, height });
      const file = await desktop.pickSavePath('app.png');
      if (file) await fs.promises.writeFile(file, picture.toPNG());
    },
  };
  return desktop;
}

/** Chromium would end at once in a folder that it cannot write. The store then tells the user of that folder. */
function chromiumProfile(): string {
  const folder = path.join(dataFolder(), 'chromium');
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.rmdirSync(fs.mkdtempSync(path.join(folder, 'probe-')));
    return folder;
  } catch {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-workbench-'));
    process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
    return scratch;
  }
}

/** Opens the window, or hands the request to the instance that already has this data folder. */
export function runApp(request: OpenRequest): undefined {
  // The single-instance lock lives there too, so instances with different data folders are independent.
  app.setPath('userData', chromiumProfile());
  if (!app.requestSingleInstanceLock(request)) {
    app.exit(0);
    return;
  }
  let window: BrowserWindow | undefined;
  const liveWindow = () => (window?.isDestroyed() ? undefined : window);
  let frames: AppFrames | undefined;
  const desktop = desktopOf(liveWindow, () => frames);
  // Started first, so that servers connect while Chromium starts.
  const data: HostThreadData = { dataFolder: dataFolder(), request };
  const { worker, remote: host } = startThread<HostThread>('host-thread', data, desktop);
  worker.once('error', (error) => {
    dialog.showErrorBox('MCP Workbench has to close', String(error));
    app.exit(1);
  });

  avoidBrokenGpu();
  registerAppScheme();
  Menu.setApplicationMenu(null);
  ipcMain.handle(REQUEST_CHANNEL, ({ senderFrame }, name, input) => {
    const isAppPage =
      senderFrame !== null && senderFrame === liveWindow()?.webContents.mainFrame && senderFrame.url === APP_URL;
    if (!isAppPage) throw new Error('Only the workbench page may make requests.');
    return host.request(String(name), input);
  });
  app.on('second-instance', (_event, _argv, _cwd, later) => {
    if (liveWindow()?.isMinimized()) window?.restore();
    liveWindow()?.focus();
    void host.open(later as OpenRequest);
  });
  // macOS hands links over this way. Other systems start a second instance.
  app.on('open-url', (event, link) => {
    event.preventDefault();
    void host.open({ link });
  });
  if (app.isPackaged) app.setAsDefaultProtocolClient(LINK_SCHEME, process.execPath, ['--']);
  app.once('will-quit', (event) => {
    event.preventDefault();
    void settlesWithin(host.shutDown(), SHUTDOWN_DEADLINE_MS).then(() => app.exit(0));
  });
  void app.whenReady().then(() => {
    serveAppScheme();
    Menu.setApplicationMenu(
      Menu.buildFromTemplate(menuTemplate(process.platform, (command) => desktop.emit({ command }))),
    );
    window = createWindow().on('closed', () => app.quit());
    const { webContents } = window;
    frames = new AppFrames(webContents, (id, event) => desktop.emit({ frame: { id, event } }));
    serveAppDocuments(
      (url) => host.servedApp(url),
      (id, event) => frames?.tell(id, event),
    );
    // The page hears no keys while an App has the focus.
    webContents.on('before-input-event', (event, { type, key, code, meta, control, shift, alt }) => {
      const isInApp = type === 'keyDown' && webContents.focusedFrame?.parent;
      const command =
        isInApp &&
        commandForKeys(
          { key, code },
          { Cmd: meta, Ctrl: control, Shift: shift, Alt: alt },
          process.platform === 'darwin',
        );
      if (!command) return;
      event.preventDefault();
      desktop.emit({ command });
    });
  });
}
