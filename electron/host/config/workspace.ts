import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Fault } from '#shared/failure.ts';
import { asArray, asObject, asString, own, valueAt } from '#shared/json.ts';
import type { Workspace } from '#shared/state.ts';
import { readDocument } from '../storage/text-file.ts';
import { userPlaces } from './places.ts';

export const isWorkspaceFile = (location: string) => /\.code-workspace$/i.test(location);

export const projectFile = (folder: string) => path.join(folder, 'mcp-workbench.json');

function rootsOf(file: string): Workspace['folders'] {
  return asArray(readDocument(file).folders).flatMap((root) => {
    const { name, path: written, uri } = asObject(root);
    const location =
      asString(written)?.replaceAll('\\', '/') ??
      (asString(uri)?.startsWith('file:') ? fileURLToPath(String(uri)) : undefined);
    if (location === undefined) return [];
    const folder = path.resolve(path.dirname(file), location);
    return { name: asString(name) ?? path.basename(folder), path: folder };
  });
}

/** Reads a folder, or a `.code-workspace` file with several roots. */
export function readWorkspace(location: string): Workspace {
  const whole = path.resolve(location);
  const stats = fs.statSync(whole, { throwIfNoEntry: false });
  const name = path.parse(whole)[stats?.isFile() ? 'name' : 'base'] || whole;
  if (stats?.isDirectory()) return { path: whole, name, folders: [{ name, path: whole }] };
  if (stats && isWorkspaceFile(whole)) return { path: whole, name, folders: rootsOf(whole) };
  throw new Fault(
    'configuration',
    `${whole} is ${stats ? 'neither a folder nor a .code-workspace file' : 'not there'}.`,
  );
}

/** The value of `${config:key}` in VS Code's settings for a folder, its workspace, or the user. */
export function editorSetting(key: string, folder: string | undefined, workspace: Workspace | null, ownFile: string) {
  const files = [
    ...(folder ? [path.join(folder, '.vscode', 'settings.json')] : []),
    ...(workspace && isWorkspaceFile(workspace.path) ? [workspace.path] : []),
    ownFile,
    path.join(userPlaces().vsCode, 'settings.json'),
  ];
  for (const file of files) {
    const settings = isWorkspaceFile(file) ? asObject(readDocument(file).settings) : readDocument(file);
    const value = own(settings, key) ?? valueAt(settings, key.split('.'));
    if (value !== undefined) return value;
  }
  return undefined;
}
