import fs from 'node:fs';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import type { Workspace } from '#shared/state.ts';

export function readWorkspace(location: string): Workspace {
  const folder = path.resolve(location);
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Fault('configuration', `${folder} is not a folder.`);
  }
  const name = path.basename(folder) || folder;
  return { path: folder, name, folders: [{ name, path: folder }] };
}
