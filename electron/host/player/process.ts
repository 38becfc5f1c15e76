import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import type { ConnectOverCDPTransport } from 'playwright-core';
import { PLAYER_VARIABLE } from '#shared/apps/player.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { filledLines } from '#shared/format.ts';
import type { ElectronCommand } from '../services.ts';
import { withOwnDescriptors } from '../transports/descriptors.ts';
import { newSocketPath } from '../transports/local-link.ts';
import { AS_TREE, killTree, startReaper } from '../transports/reaper.ts';

const SAID_KEPT = 2000;
const STARTING_MS = 60_000;

/** Chromium's debugging protocol, over pipes and not a port, which other users could reach. Each message ends in a zero. */
function overPipes(toBrowser: Duplex, fromBrowser: Duplex): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void toBrowser.write(`${JSON.stringify(message)}\0`),
    close: () => void fromBrowser.destroy(),
  };
  let unfinished = '';
  fromBrowser.setEncoding('utf8').on('data', (text: string) => {
    const [first = '', ...rest] = text.split('\0');
    const messages = [unfinished + first, ...rest];
    unfinished = messages.pop() ?? '';
    // Playwright expects each message in a task of its own.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message)));
  });
  fromBrowser.on('close', () => transport.onclose?.());
  for (const pipe of [toBrowser, fromBrowser]) pipe.on('error', () => {});
  return transport;
}

/** Starts Electron as the player, with a profile that is removed afterwards, however this process ends. */
export async function startPlayerProcess({ program, args, explain }: ElectronCommand) {
  const [socketPath, token] = [newSocketPath(), randomUUID()];
  const isPipe = process.platform === 'win32';
  const folder = isPipe ? fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-workbench-')) : path.dirname(socketPath);
  const reaper = startReaper(folder);
  const listener = createServer().listen(socketPath);
  const headless = process.platform === 'linux' ? ['--ozone-platform=headless'] : [];
  const switches = ['--log-level=3', '--remote-debugging-pipe', `--user-data-dir=${folder}`, ...headless];
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const child = spawn(...withOwnDescriptors(program, [...switches, ...args], 5), {
    ...AS_TREE,
    env: { ...env, [PLAYER_VARIABLE]: JSON.stringify({ socket: socketPath, token }) },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  if (child.pid) reaper.watch(child);
  let said = '';
  child.stderr?.on('data', (chunk) => {
    said = (said + chunk).slice(-SAID_KEPT);
  });
  const stop = async () => {
    await killTree(child);
    await reaper.reap();
  };
  const died = once(child, 'close').then(([, signal]) => {
    throw (
      explain?.(signal) ??
      new Fault('workbench', 'Electron ended before it could show the App.', { stderr: filledLines(said) })
    );
  });
  try {
    const connecting = once(listener, 'connection', { signal: AbortSignal.timeout(STARTING_MS) });
    const [socket] = (await Promise.race([connecting, died])) as [Socket];
    return { socket, token, stop, transport: overPipes(child.stdio[3] as Duplex, child.stdio[4] as Duplex) };
  } catch (error) {
    await stop();
    throw error instanceof Fault ? error : new Fault('workbench', `Electron cannot be started: ${messageOf(error)}.`);
  } finally {
    listener.close();
  }
}
