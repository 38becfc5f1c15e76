import path from 'node:path';
import { app, type BrowserWindow, dialog, ipcMain, Menu, nativeTheme, shell } from 'electron';
import { EVENT_CHANNEL, REQUEST_CHANNEL } from '#shared/channels.ts';
import type { HostEvent } from '#shared/contract.ts';
import { LINK_SCHEME, type OpenRequest } from '../cli/window-arguments.ts';
import { dataFolder } from '../host/paths.ts';
import { settlesWithin } from '../host/waiting.ts';
import { APP_URL, registerAppScheme, serveAppScheme } from './app-scheme.ts';
import { showDebugger } from './debugger-window.ts';
import type { Desktop } from './host-thread/context.ts';
import type { HostThread, HostThreadData } from './host-thread/index.ts';
import { menuTemplate } from './menu.ts';
import { startThread } from './threads.ts';
import { avoidBrokenGpu, createWindow } from './window.ts';

const SHUTDOWN_DEADLINE_MS = 5000;

function desktopOf(window: () => BrowserWindow | undefined): Desktop {
  return {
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
  };
}

/** Opens the window, or hands the request to the instance that already has this data folder. */
export function runApp(request: OpenRequest): undefined {
  // The single-instance lock lives there too, so instances with different data folders are independent.
  app.setPath('userData', path.join(dataFolder(), 'chromium'));
  if (!app.requestSingleInstanceLock(request)) {
    app.exit(0);
    return;
  }
  let window: BrowserWindow | undefined;
  const liveWindow = () => (window?.isDestroyed() ? undefined : window);
  const desktop = desktopOf(liveWindow);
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
  });
}
