import path from 'node:path';
import type { Format, Source } from '#shared/config/definition.ts';
import { guessFormat } from '#shared/config/formats.ts';
import { Fault } from '#shared/failure.ts';
import type { Workspace } from '#shared/state.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { ServerEntry } from './entry.ts';

export interface SourceFile {
  path: string;
  format: Format;
  kind: Source['kind'];
  label: string;
  owner?: ServerEntry['owner'];
}

export const userFile = (profileFolder: string): SourceFile => ({
  path: path.join(profileFolder, 'mcp.json'),
  format: 'vscode',
  kind: 'user',
  label: 'User',
});

/** The files that may define servers, highest priority first. */
export function sourceFiles(workspace: Workspace | null, profileFolder: string): SourceFile[] {
  const inFolders = (file: string, format: Format): SourceFile[] =>
    (workspace?.folders ?? []).map((owner) => ({
      path: path.join(owner.path, file),
      format,
      kind: 'folder',
      label: file,
      owner,
    }));
  return [...inFolders('.vscode/mcp.json', 'vscode'), ...inFolders('.mcp.json', 'portable'), userFile(profileFolder)];
}

/** A file that the user named. Its place says which host wrote it, or else its content does. */
export function describeFile(file: string): SourceFile {
  const text = readTextFile(file);
  if (text === undefined) throw new Fault('configuration', `${file} does not exist.`);
  const parent = path.dirname(file);
  const folder = /^\.(vscode|cursor|devcontainer)$/i.test(path.basename(parent)) ? path.dirname(parent) : parent;
  const format = guessFormat(file, text);
  return {
    path: file,
    format,
    kind: 'folder',
    label: path.relative(folder, file),
    owner: { name: path.basename(folder), path: folder },
  };
}
