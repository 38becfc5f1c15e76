import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type Server } from 'node:net';
import path from 'node:path';
import { version } from '../../../package.json';
import { withLock, writeWholeSync } from '../storage/writing.ts';
import { newSocketPath } from '../transports/local-link.ts';
import { KEEPER_FORMAT, type Keeper, keeperNamed, keptFolder, removeTraces, thisFolder, tracesOf } from './keepers.ts';

/** The system closes this shell's input however we end, so it cleans up after SIGKILL too. */
function removeAtEnd(paths: string[]): () => Promise<unknown> {
  if (process.platform === 'win32') return async () => {};
  const shell = spawn('/bin/sh', ['-c', 'read -r _; rm -rf -- "$@"', 'sh', ...paths], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
  });
  const ended = once(shell, 'exit');
  return () => {
    shell.stdin.end();
    return ended;
  };
}

export interface Listening {
  keeper: Keeper;
  listener: Server;
  /** No command finds it afterwards. */
  withdraw(): Promise<unknown>;
}

/** Makes this process the keeper of a name in this folder. Undefined if another process was first. */
export async function listenAs(name: string): Promise<Listening | undefined> {
  fs.mkdirSync(keptFolder(), { recursive: true, mode: 0o700 });
  const file = path.join(keptFolder(), `${randomUUID()}.json`);
  const [socket, token] = [newSocketPath(), randomUUID()];
  const record = { version: KEEPER_FORMAT, workbench: version, name, folder: thisFolder(), pid: process.pid } as const;
  const keeper = { ...record, socket, token, file };
  const endCleaner = removeAtEnd(tracesOf(keeper));
  const listener = createServer().listen(socket);
  await once(listener, 'listening');
  const withdraw = () => {
    removeTraces(keeper);
    return endCleaner();
  };
  const isFirst = withLock(keptFolder(), () => {
    if (keeperNamed(name)) return false;
    writeWholeSync(file, JSON.stringify({ ...record, socket, token }));
    return true;
  });
  if (isFirst) return { keeper, listener, withdraw };
  await withdraw();
  return undefined;
}
