// Which server a saved call names, and whether its project may use that one.

import path from 'node:path';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import type { RunnerParts } from './test-server.ts';

export type ProjectParts = RunnerParts & { servers: ServerRegistry };

/** The project that a file is in, which is what `${workspaceFolder}` means in it. */
export function folderOf(file: string, otherwise = process.cwd()): string {
  const at = file.lastIndexOf(`${path.sep}${SAVED_FOLDER}${path.sep}`);
  return at > 0 ? file.slice(0, at) : otherwise;
}

/** A typed target has an owner only if it is kept for that folder. */
export const isOfProject = ({ source: { kind }, owner }: ServerEntry) =>
  kind === 'folder' || kind === 'demo' || (kind === 'target' && owner !== undefined);

/** A project's files may name its own servers. Any other is the user's, and needs their word. */
export const mayUse = ({ approvals }: ProjectParts, entry: ServerEntry, folder: string) =>
  isOfProject(entry) || approvals.isProjectAllowed(entry.id, folder);

export async function confirmProject(parts: ProjectParts, entry: ServerEntry, folder: string, signal?: AbortSignal) {
  if (mayUse(parts, entry, folder)) return;
  await parts.services.ask({ kind: 'project', serverName: entry.name, folder }, signal);
  parts.approvals.grantProject(entry, folder);
}

/** Looks in the file's own project, and then in the current folder's files and the user's. Naming `onlyFile` is the user's word. */
export function serverFinder(parts: ProjectParts, onlyFile: string | undefined) {
  const { servers } = parts;
  const namesByProject = new Map<string, string[]>();
  let loaded: string | undefined;
  const load = async (folder: string) => {
    if (folder !== loaded) await servers.loadFrom(folder, onlyFile);
    loaded = folder;
  };
  return async (name: string, project: string): Promise<Server> => {
    if (!namesByProject.has(project)) {
      await load(project);
      const names = servers.all.flatMap(({ entry }) => (isOfProject(entry) ? entry.name : []));
      namesByProject.set(project, names);
    }
    await load(namesByProject.get(project)?.includes(name) ? project : process.cwd());
    const server = servers.named(name);
    if (onlyFile === undefined) await confirmProject(parts, server.entry, project);
    return server;
  };
}
