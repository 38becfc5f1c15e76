import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import { electronCommand } from './electron-runtime.ts';
import { suggestCommand } from './help.ts';
import { forwarded, type OpenRequest } from './window-arguments.ts';

const hasDisplay = () => process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export async function launchWindow({ folder, link }: OpenRequest, args: string[]): Promise<number> {
  if (folder && !fs.existsSync(folder)) {
    throw new Fault('configuration', `"${path.basename(folder)}" is neither a command nor a folder.`, {
      hint: suggestCommand(path.basename(folder)) ?? 'See --help.',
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
