import { connect, type Socket } from 'node:net';
import { type BirpcReturn, createBirpc } from 'birpc';
import { LIMITS } from '#shared/limits.ts';
import { LineSplitter } from '../transports/lines.ts';
import { type Keeper, removeTraces } from './keepers.ts';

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

/** Undefined if nothing listens there any more, and then what it left is removed. */
export function reach(keeper: Keeper): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(keeper.socket, () => resolve(socket));
    socket.once('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT' && error.code !== 'ECONNREFUSED') return reject(error);
      removeTraces(keeper);
      resolve(undefined);
    });
  });
}
