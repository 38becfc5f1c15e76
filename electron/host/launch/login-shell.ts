import path from 'node:path';
import { findProgram } from '../transports/executable.ts';
import { settlesWithin } from '../waiting.ts';

const SHELL_DEADLINE_MS = 10_000;
const OF_THE_SHELL_ITSELF = /^(_|PWD|OLDPWD|SHLVL|PS\d|DISABLE_AUTO_UPDATE|ZSH_TMUX_\w+|.*\W.*)$/;

async function adoptLoginEnvironment(): Promise<void> {
  const reading = import('shell-env').then(({ shellEnv }) => shellEnv());
  if (!(await settlesWithin(reading, SHELL_DEADLINE_MS))) return;
  const login = await reading.catch(() => process.env);
  const folders = [login.PATH, process.env.PATH].flatMap((list) => list?.split(path.delimiter) ?? []);
  for (const [name, value] of Object.entries(login)) if (!OF_THE_SHELL_ITSELF.test(name)) process.env[name] ??= value;
  process.env.PATH = [...new Set(folders)].join(path.delimiter);
}

/**
 * An app started from a dock or launcher lacks the PATH and the variables that shell profiles set up.
 * The login shell is then asked in the background; from a terminal, only when a command is not found.
 * The function that is returned waits until `process.env` is fit for a command.
 */
export function loginShellEnvironment(onAdopted: () => void): (command: string | undefined) => Promise<void> {
  if (process.platform === 'win32') return async () => {};
  const fromTerminal = process.env.TERM !== undefined && process.env.TERM !== 'dumb';
  const adopt = () => adoptLoginEnvironment().then(onAdopted);
  let adopting = fromTerminal ? undefined : adopt();
  return async (command) => {
    if (fromTerminal && (command === undefined || /[$~/]/.test(command) || findProgram(command, process.env))) return;
    adopting ??= adopt();
    await adopting;
  };
}
