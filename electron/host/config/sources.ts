import path from 'node:path';
import type { Destination } from '#shared/config/definition.ts';
import { guessFormat } from '#shared/config/guess.ts';
import { Fault } from '#shared/failure.ts';
import { DISCOVERY_LABELS, type DiscoveryKey } from '#shared/settings.ts';
import type { Workspace } from '#shared/state.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { SourceFile } from './entry.ts';
import { claudePlugins, desktopExtensions, geminiExtensions, withNamedFiles } from './packages.ts';
import { OF_PACKAGES, type Place, userPlaces } from './places.ts';
import type { SideFiles } from './reading.ts';
import { isWorkspaceFile } from './workspace.ts';

const userFile = (profileFolder: string): SourceFile => ({
  path: path.join(profileFolder, 'mcp.json'),
  format: 'vscode',
  kind: 'user',
  label: 'User',
});

const VS_CODE: Place = ['folder', 'vscode', '.vscode/mcp.json'];
const PORTABLE: Place = ['folder', 'portable', '.mcp.json'];

function filesAt([where, format, file]: Place, workspace: Workspace | null): SourceFile[] {
  const folders = workspace?.folders ?? [];
  if (where === 'folder')
    return folders.map((owner) => {
      const label = folders.length > 1 ? `${owner.name}/${file}` : file;
      return { path: path.join(owner.path, file), format, kind: 'folder', label, owner };
    });
  // Claude Code's file has servers for the open folder, and the one in its shared format is managed.
  const ofClaude = { owner: format === 'claude-code' ? folders[0] : undefined, isReadOnly: format === 'portable' };
  const label = DISCOVERY_LABELS[where];
  return [{ path: path.normalize(file), format, kind: 'discovered', label, discovery: where, ...ofClaude }];
}

/** An `mcp.json` at the root is an agent plugin's only if it says so. */
function byContent(file: SourceFile, side: SideFiles): SourceFile {
  const text = file.format === 'agent-plugin' ? side.text(file.path) : '';
  return /"(mcp_?)?servers"\s*:/i.test(text) ? { ...file, format: guessFormat(file.path, text) } : file;
}

/** The files that may define servers, highest priority first, whether or not they exist or are switched on. */
export function sourceFiles(
  workspace: Workspace | null,
  profileFolder: string,
  side: SideFiles,
  isOn: (key: DiscoveryKey) => boolean,
): SourceFile[] {
  const places = userPlaces();
  const at = (...wanted: Place[]) => wanted.flatMap((place) => filesAt(place, workspace));
  const workspaceFile: SourceFile[] =
    workspace && isWorkspaceFile(workspace.path)
      ? [{ path: workspace.path, format: 'workspace', kind: 'folder', label: path.basename(workspace.path) }]
      : [];
  const all = [
    ...at(VS_CODE, PORTABLE),
    ...workspaceFile,
    userFile(profileFolder),
    ...at(...places.others),
    ...(isOn('claude-code') ? claudePlugins(places, workspace?.folders[0]?.path, side) : []),
    ...geminiExtensions(places),
    ...desktopExtensions(places),
    ...at(...OF_PACKAGES).flatMap((file) => withNamedFiles(byContent(file, side), side)),
  ];
  // With the home folder open, a file can be there twice. It is then still the user's.
  const byPath = new Map<string, SourceFile>();
  for (const file of all) {
    const earlier = byPath.get(file.path);
    if (!earlier || (earlier.kind === 'folder' && file.discovery && !file.packageId)) byPath.set(file.path, file);
  }
  return [...byPath.values()];
}

export function destinationFile(
  destination: Destination,
  workspace: Workspace | null,
  profileFolder: string,
): SourceFile {
  if (destination === 'user') return userFile(profileFolder);
  const place = destination === 'copilot' ? userPlaces().copilot : destination === 'vscode' ? VS_CODE : PORTABLE;
  const [file] = filesAt(place, workspace);
  if (!file) throw new Fault('configuration', 'Open a folder first: this file belongs to one.');
  return file;
}

/** The folders in a project that hold a host's file. */
const HOST_FOLDER =
  /[\\/](\.(vscode|cursor|devcontainer|github|codex|gemini|zed|devin|agents|(claude|codex|agent)-plugin)|\.kiro[\\/]settings)$/i;

/** A file that the user named. Its place says which host wrote it, or else its content does. */
export function describeFile(file: string): SourceFile {
  const text = readTextFile(file);
  if (text === undefined) throw new Fault('configuration', `${file} does not exist.`);
  const folder = path.resolve(path.dirname(file).replace(HOST_FOLDER, path.sep));
  const format = guessFormat(file, text);
  const owner = format === 'workspace' ? undefined : { name: path.basename(folder), path: folder };
  return { path: file, format, kind: 'folder', label: path.relative(folder, file), owner };
}
