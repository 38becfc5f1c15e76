// Between two of the workbench's own processes.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import { LIMITS } from '#shared/limits.ts';
import { LineSplitter } from './lines.ts';

/** A socket's whole path may have 103 bytes on macOS. */
const LONGEST_TEMPORARY_FOLDER = 70;

/** A folder that `mkdtemp` makes is closed to other users. */
export function newSocketPath(platform = process.platform): string {
  if (platform === 'win32') return `\\\\.\\pipe\\mcp-workbench-${randomUUID()}`;
  const temporary = Buffer.byteLength(os.tmpdir()) > LONGEST_TEMPORARY_FOLDER ? '/tmp' : os.tmpdir();
  return path.join(fs.mkdtempSync(path.join(temporary, 'mcp-workbench-')), 'kept.sock');
}

export type Link<Theirs extends object> = BirpcReturn<Theirs, object>;

/** Two processes call each other's functions over a socket. Each line starts with the token, or ends the connection. */
export function link<Theirs extends object>(socket: Socket, token: string, ours: object): Link<Theirs> {
  const theirs = createBirpc<Theirs, object>(ours, {
    post: (message) => void socket.write(`${token}${JSON.stringify(message)}\n`),
    on(listener) {
      const hear = (line: string) =>
        line.startsWith(token) ? listener(JSON.parse(line.slice(token.length))) : socket.destroy();
      const lines = new LineSplitter(2 * LIMITS.messageBytes - 100, hear, () => socket.destroy());
      socket.on('data', (chunk: Buffer) => lines.push(chunk));
    },
    timeout: -1,
  });
  socket.on('error', () => {}).on('close', () => theirs.$close());
  return theirs;
}
