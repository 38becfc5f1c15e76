import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import { Fault } from '#shared/failure.ts';
import type { Environment } from '../services.ts';

/** Windows spells it "Path". */
export const pathKey = (env: Environment) => Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';

export function findProgram(command: string, env: Environment): string | undefined {
  return which.sync(command, { path: env[pathKey(env)] ?? '', nothrow: true }) ?? undefined;
}

/** Finds the file to run. `spawn` would say ENOENT alike for a missing folder, command or interpreter. */
export function locateCommand(command: string, cwd: string, env: Environment): string {
  const folder = fs.statSync(cwd, { throwIfNoEntry: false });
  if (!folder?.isDirectory()) {
    throw new Fault('process', `The working folder ${cwd} ${folder ? 'is not a folder' : 'does not exist'}.`, {
      hint: 'Correct "cwd" in the definition of this server.',
    });
  }
  const file = /[\\/]/.test(command) ? path.resolve(cwd, command) : undefined;
  const found = findProgram(file ?? command, env);
  if (found) return path.resolve(found);
  if (file && fs.existsSync(file)) {
    throw new Fault('process', `${file} is not executable.`, {
      hint: 'Make it executable, or put its interpreter first, as in "node server.js".',
    });
  }
  const hints = [
    /\s/.test(command) && 'If this is a whole command line, move the arguments to "args".',
    !file && `Searched PATH: ${env[pathKey(env)] ?? '(not set)'}`,
  ];
  const hint = hints.filter(Boolean).join('\n') || undefined;
  throw new Fault('process', `The command "${file ?? command}" was not found.`, { hint });
}
