import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import { COMMANDS } from './command-table.ts';
import { electronCommand } from './electron-runtime.ts';
import { forwarded, type OpenRequest } from './window-arguments.ts';

const hasDisplay = () => process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export async function launchWindow({ folder, link }: OpenRequest, args: string[]): Promise<number> {
  if (folder && !fs.existsSync(folder)) {
    const word = path.basename(folder);
    throw new Fault('configuration', `"${word}" is neither a command nor a folder.`, {
      hint: didYouMean(nearestName(word, Object.keys(COMMANDS))).trim() || 'See --help.',
    });
  }
  if (!hasDisplay()) {
    throw new Fault('configuration', 'There is no display to open the window on.', {
      hint: 'Use a desktop session, `ssh -X` or `xvfb-run`. The commands in --help need none.',
    });
  }
  const { program, args: switches, explain } = electronCommand();
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const child = spawn(program, [...switches, ...forwarded(link ? [link] : args)], { stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, 'exit');
  const fault = explain?.(signal);
  if (fault) throw fault;
  return status ?? 1;
}
