import path from 'node:path';
import type { Environment } from '../services.ts';
import { findProgram } from '../transports/executable.ts';
import { settlesWithin } from '../waiting.ts';

const SHELL_DEADLINE_MS = 10_000;

async function readLoginEnvironment(): Promise<Environment> {
  const reading = import('shell-env').then(({ shellEnv }) => shellEnv());
  if (!(await settlesWithin(reading, SHELL_DEADLINE_MS))) return process.env;
  const { PATH } = await reading.catch(() => process.env);
  const folders = [PATH, process.env.PATH].flatMap((list) => list?.split(path.delimiter) ?? []);
  return { ...process.env, PATH: [...new Set(folders)].join(path.delimiter) };
}

/**
 * An app started from a dock or launcher lacks the PATH that shell profiles set up, for nvm and the like.
 * The login shell is then asked in the background; from a terminal, only when a command is not found.
 */
export function loginShellEnvironment(): (command: string) => Promise<Environment> {
  if (process.platform === 'win32') return async () => process.env;
  const fromTerminal = process.env.TERM !== undefined && process.env.TERM !== 'dumb';
  let login = fromTerminal ? undefined : readLoginEnvironment();
  return async (command) => {
    if (command === process.execPath || (fromTerminal && findProgram(command, process.env))) return process.env;
    login ??= readLoginEnvironment();
    return login;
  };
}
