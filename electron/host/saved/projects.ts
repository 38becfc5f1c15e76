// Which server a saved call names, and whether its project may use that one.

import fs from 'node:fs';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';

interface Parts {
  servers: ServerRegistry;
  approvals: Approvals;
  services: Pick<HostServices, 'ask'>;
}

/** The project that a file is in, which is what `${workspaceFolder}` means in it. */
export function folderOf(file: string, otherwise = process.cwd()): string {
  const at = file.lastIndexOf(`${path.sep}${SAVED_FOLDER}${path.sep}`);
  return at > 0 ? file.slice(0, at) : otherwise;
}

/** The window knows only the servers of the open folder, and one of the same name further in is another. */
export function refuseInnerProject(subject: string, folder: string, root: string): void {
  if (folder !== root && ['.mcp.json', '.vscode/mcp.json'].some((name) => fs.existsSync(path.join(folder, name))))
    throw new Fault('configuration', `${subject} is in ${folder}, which has servers of its own.`, {
      hint: 'Open that folder to run it.',
    });
}

/** A typed target has an owner only if it is kept for that folder. */
export const isOfProject = ({ source: { kind }, owner }: ServerEntry) =>
  kind === 'folder' || kind === 'demo' || (kind === 'target' && owner !== undefined);

/** A project's files may name its own servers. Any other is the user's, and needs their word. */
export async function confirmProject(
  { approvals, services }: Parts,
  entry: ServerEntry,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  if (isOfProject(entry) || approvals.isProjectAllowed(entry.id, folder)) return;
  await services.ask({ kind: 'project', serverName: entry.name, folder }, signal);
  approvals.grantProject(entry, folder);
}

/** Looks in the file's own project, and then in the current folder's files and the user's. Naming `onlyFile` is the user's word. */
export function serverFinder(parts: Parts, onlyFile: string | undefined) {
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
