// What this machine's folders are to a server that runs elsewhere.

import path from 'node:path';
import type { RunOn } from '#shared/config/definition.ts';
import { asString } from '#shared/json.ts';
import { isInside } from '../paths.ts';
import { SideFiles } from './reading.ts';

function containerFolder(project: string): string {
  const side = new SideFiles();
  const [settings = {}] = ['.devcontainer/devcontainer.json', '.devcontainer.json']
    .map((name) => side.document(path.join(project, name)))
    .filter((document) => Object.keys(document).length > 0);
  const name = path.basename(project);
  const written = asString(settings.workspaceFolder)?.replace(
    /\$\{(localWorkspaceFolder(?:Basename)?|localEnv:(\w+)(?::([^}]*))?)\}/g,
    (_, variable: string, env?: string, fallback = '') =>
      env ? (process.env[env] ?? fallback) : variable.endsWith('Basename') ? name : project,
  );
  return written ?? (settings.dockerComposeFile ? '/' : `/workspaces/${name}`);
}

/** WSL has each drive under /mnt, and Windows has each distribution as a share. */
export const wslPath = (local: string) =>
  local
    .replace(/^\\\\wsl(\$|\.localhost)\\[^\\]+\\?/i, '/')
    .replace(/^([a-z]):(?=[\\/]|$)/i, (_, drive: string) => `/mnt/${drive.toLowerCase()}`)
    .replaceAll('\\', '/');

/** Undefined where nothing says what the far side has of this machine. */
export function farPath(runOn: RunOn, project: string | undefined, local: string): string | undefined {
  if (runOn.kind === 'wsl') return wslPath(local);
  if (runOn.kind !== 'devcontainer' || !project || !path.isAbsolute(local) || !isInside(project, local))
    return undefined;
  return path.posix.join(containerFolder(project), ...path.relative(project, local).split(path.sep));
}
