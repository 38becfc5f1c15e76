import os from 'node:os';
import path from 'node:path';
import { app, type BrowserWindow, dialog, Menu } from 'electron';
import { commandForKeys } from '#shared/commands.ts';
import { LINK_SCHEME, type OpenRequest } from '../cli/window-arguments.ts';
import { dataFolder, isWritable, scratchFolder } from '../host/paths.ts';
import { settlesWithin } from '../host/waiting.ts';
import { serveAppDocuments } from './app-documents.ts';
import { AppFrames } from './app-frames.ts';
import { APP_URL, registerAppScheme, serveAppScheme, switchFeature } from './app-scheme.ts';
import { desktopOf } from './desktop.ts';
import type { HostThread, HostThreadData } from './host-thread/index.ts';
import { menuTemplate } from './menu.ts';
import { answerPage } from './page-requests.ts';
import { startThread } from './threads.ts';
import { avoidBrokenGpu, createWindow } from './window.ts';

/** Chromium would end at once in a folder that it cannot write. The store then tells the user of that folder. */
function chromiumProfile(): string {
  // It needs a temporary folder too, which is often on the same full disk. This one is in memory.
  if (process.platform === 'linux' && !isWritable(os.tmpdir())) process.env.TMPDIR = '/dev/shm';
  const folder = path.join(dataFolder(), 'chromium');
  return isWritable(folder) ? folder : scratchFolder();
}

/** On Linux, Chromium gives its network process no sandbox, so that process only costs memory and time. */
function keepNetworkInProcess(): void {
  if (process.platform === 'linux') switchFeature('enable', 'NetworkServiceInProcess2');
}

const SHUTDOWN_DEADLINE_MS = 5000;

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
  keepNetworkInProcess();
  registerAppScheme();
  Menu.setApplicationMenu(null);
  answerPage(
    (frame) => frame === liveWindow()?.webContents.mainFrame && frame.url === APP_URL,
    (name, input) => host.request(name, input),
  );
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
    const menu = menuTemplate(process.platform, (command) => desktop.emit({ command }));
    Menu.setApplicationMenu(Menu.buildFromTemplate(menu));
    window = createWindow().on('closed', () => app.quit());
    const { webContents } = window;
    frames = new AppFrames(webContents, (id, event) => desktop.emit({ frame: { id, event } }));
    serveAppDocuments(frames, (url) => host.servedApp(url));
    // The page hears no keys while an App has the focus.
    webContents.on('before-input-event', (event, { type, key, code, meta, control, shift, alt }) => {
      const isInApp = type === 'keyDown' && webContents.focusedFrame?.parent;
      const held = { Cmd: meta, Ctrl: control, Shift: shift, Alt: alt };
      const command = isInApp && commandForKeys({ key, code }, held, process.platform === 'darwin');
      if (!command) return;
      event.preventDefault();
      desktop.emit({ command });
    });
  });
}
