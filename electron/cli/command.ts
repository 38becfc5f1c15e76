import { AsyncLocalStorage } from 'node:async_hooks';
import type { Failure } from '#shared/failure.ts';
import type { Kept } from './kept/kept.ts';
import { ownFacts, ownTerminal, type Terminal, type TerminalFacts } from './terminal.ts';

/** The background process that a command runs in. */
export interface KeeperState {
  kept?: Kept;
  idleMs: number;
  end(): Promise<unknown>;
}

/** Whom a command works for, and what it may use. */
export interface Caller extends TerminalFacts {
  terminal: Terminal;
  /** Aborts when the caller has gone. */
  signal?: AbortSignal;
  /** A server that this process keeps. */
  kept?: Kept;
  keeper?: KeeperState;
}

export interface Command extends Caller {
  /** All that goes to stderr is a log, and so passes through this once there is a host to know the secrets. */
  hide(text: string): string;
  hasPrinted?: boolean;
  /** The last one that was told. */
  failure?: Failure;
  cleanUps: (() => unknown)[];
  /** For a callback that the server's streams call. */
  within<Value>(work: () => Value): Value;
}

const others = new AsyncLocalStorage<{ command?: Command }>();
const commandOf = (caller: Caller, within: Command['within']): Command => ({
  ...caller,
  hide: (text) => text,
  cleanUps: [],
  within,
});
const own = commandOf({ ...ownFacts(), terminal: ownTerminal }, (work) => work());

/** The command that this code runs for. A keeper and `mcp` run many at once. */
export const command = (): Command => others.getStore()?.command ?? own;

/** What the work leaves running, such as a server, belongs to this process afterwards. */
export async function onBehalfOf<Value>(caller: Caller, work: () => Promise<Value>): Promise<Value> {
  const store: { command?: Command } = { command: commandOf(caller, (inner) => others.run(store, inner)) };
  try {
    return await others.run(store, work);
  } finally {
    store.command = undefined;
  }
}
