import { execFile } from 'node:child_process';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import type { Environment } from '../services.ts';

/** By its whole path: given a name, Windows looks in the working folder first, which may be someone else's project. */
export const systemProgram = (name: string, env: Environment = process.env) =>
  path.win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', name);

/** Windows has no process groups or signals. It finds a tree only from a root that is still running. */
export const treeEnding = (pid: number, env?: Environment): [string, string[]] => [
  systemProgram('taskkill.exe', env),
  ['/T', '/F', '/PID', String(pid)],
];

export const endWindowsTree = (pid: number) =>
  new Promise<void>((resolve) => execFile(...treeEnding(pid), { windowsHide: true }, () => resolve()));

/** cmd.exe reads the arguments of a batch file such as npx.cmd twice, and the second time no escape is left. */
export function refuseUnquotable(file: string, args: string[]): void {
  if (!/\.(cmd|bat)$/i.test(file)) return;
  const line = args.join(' ');
  const flaw = /[\r\n]/.test(line) ? 'a line break' : line.includes('"') && /[&|<>^]/.exec(line)?.[0];
  if (!flaw) return;
  const what = flaw.length === 1 ? `${flaw} together with a double quote` : flaw;
  throw new Fault('configuration', `${file} is a batch file, whose arguments cannot hold ${what}.`, {
    hint: 'Pass the value in "env", or start the program that the batch file starts.',
  });
}
