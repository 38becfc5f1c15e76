// The main process of the player. It has a window that is never seen, and passes the page's requests to its host.

import { connect } from 'node:net';
import { app, BrowserWindow, session } from 'electron';
import { EVENT_CHANNEL } from '#shared/channels.ts';
import type { Input } from '#shared/contract.ts';
import type { PlayerFunctions, PlayersHost } from '../host/player/player.ts';
import { link } from '../host/transports/local-link.ts';
import { serveAppDocuments } from './app-documents.ts';
import { AppFrames } from './app-frames.ts';
import { pageUrl, serveAppScheme } from './app-scheme.ts';
import { answerPage } from './page-requests.ts';
import { confine, WEB_PREFERENCES } from './window.ts';

export async function runPlayer(address: string): Promise<void> {
  const { socket: path, token } = JSON.parse(address);
  await app.whenReady();
  const url = pageUrl('player');
  const window = new BrowserWindow({
    // On Linux it is on no screen. A hidden window draws seldom, which makes each click slow.
    show: process.platform === 'linux',
    frame: false,
    useContentSize: true,
    enableLargerThanScreen: true,
    webPreferences: { ...WEB_PREFERENCES, backgroundThrottling: false },
  });
  const { webContents } = window;
  const functions: PlayerFunctions = {
    resize: (width, height) => window.setContentSize(width, height),
    capture: async () => (await webContents.capturePage()).toPNG().toString('base64'),
    clearStorage: () => session.defaultSession.clearStorageData(),
    loaded: () => loading,
  };
  confine(webContents, url);
  const frames = new AppFrames(webContents, (id, event) => webContents.send(EVENT_CHANNEL, { frame: { id, event } }));
  serveAppScheme();
  serveAppDocuments(frames, (served) => host.served(served));
  answerPage(
    (frame) => frame === webContents.mainFrame,
    async (name, input) =>
      name === 'apps.frame' ? { value: frames.end((input as Input<'apps.frame'>).id) } : host.request(name, input),
  );
  const loading = window.loadURL(url);
  const socket = connect(path).on('close', () => app.exit());
  const host = link<PlayersHost>(socket, token, functions);
}
