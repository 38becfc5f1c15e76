// A command's way to the process that keeps its server.

import { once } from 'node:events';
import type { Socket } from 'node:net';
import { Fault } from '#shared/failure.ts';
import { version } from '../../../package.json';
import { type Keeper, keeperNamed } from '../../host/kept/keepers.ts';
import { type Link, link, reach } from '../../host/kept/wire.ts';
import { command } from '../command.ts';
import type { Target, TargetOptions } from '../target.ts';
import type { TerminalFacts } from '../terminal.ts';
import type { Kept, KeptFacts } from './kept.ts';

export interface KeeperFunctions {
  /** Returns the exit status. */
  run(args: string[], facts: TerminalFacts): Promise<number>;
  describe(): Promise<KeptFacts | undefined>;
}

export const notKept = (name = 'NAME') =>
  new Fault('configuration', `This needs a kept server, and "${name}" is not kept for this folder.`, {
    hint: `Keep it with "mcp-workbench start ${name}", and then pass --server ${name}.`,
  });

/** For a command that has no meaning on a server of its own. */
export function keptAs(target: Target, options: TargetOptions): Kept {
  const { kept } = command();
  if (!kept?.serves(target, options)) throw notKept(typeof target === 'string' ? target : undefined);
  command().hide = kept.host.secrets.hide;
  return kept;
}

/** Every version of a keeper ends on SIGTERM. */
export async function endKeeper({ pid }: Keeper, socket: Socket, signal = 'SIGTERM'): Promise<void> {
  const closed = once(socket.resume(), 'close').catch(() => {});
  process.kill(pid, signal);
  await closed;
}

/** Undefined if it is gone. */
export async function withKeeper<Value>(
  keeper: Keeper,
  work: (functions: Link<KeeperFunctions>) => Promise<Value>,
): Promise<Value | undefined> {
  const socket = await reach(keeper);
  if (!socket) return undefined;
  if (keeper.workbench !== version) {
    await endKeeper(keeper, socket);
    command().terminal.say(`${keeper.name} was kept by version ${keeper.workbench}, and is stopped. Start it again.`);
    return undefined;
  }
  const { terminal, signal } = command();
  const leave = () => socket.destroy();
  signal?.addEventListener('abort', leave);
  try {
    return await work(link(socket, keeper.token, terminal));
  } catch (error) {
    if (!socket.destroyed) throw error;
    throw new Fault('process', `${keeper.name} was stopped, or the process that kept it ended, before this was done.`);
  } finally {
    signal?.removeEventListener('abort', leave);
    leave();
  }
}

/** Has the keeper of that name run a command line. Undefined if there is none. */
export async function runInKeeper(name: string, args: string[]): Promise<number | undefined> {
  const [keeper, given] = [keeperNamed(name), command()];
  const { isScreen, canAsk, isModel } = given;
  const status = keeper && (await withKeeper(keeper, ({ run }) => run(args, { isScreen, canAsk, isModel })));
  given.hasPrinted ||= status !== undefined;
  return status;
}
