import fs from 'node:fs';
import path from 'node:path';
import { type Definition, processOf } from '#shared/config/definition.ts';
import type { ServerEntry } from '../config/entry.ts';
import { hash } from '../hash.ts';
import { watchedFolder } from '../servers/dev-mode.ts';
import type { Server } from '../servers/server.ts';
import type { SourceWatch } from '../servers/source-watcher.ts';
import { isCompiled, watchedBy } from '../servers/toolchains.ts';
import type { ProjectParts } from './projects.ts';
import { remembering } from './remembering.ts';

const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/;

/** A server, as it stood at some moment. */
export interface ServerBasis {
  definition: string;
  /** How many changes to its sources there had been. */
  source: number;
}

const definitionOf = remembering(({ id, definition, values, version, runOn }: ServerEntry) =>
  hash(id, definition, values, version, runOn),
);

/** Where nothing says what a server's sources are: the scripts in its command, and their like beside them. */
function scriptsOf(definition: Definition, folder: string): string[] {
  const { command = '', args = [] } = processOf(definition) ?? {};
  const cwd = (definition.transport === 'stdio' && definition.cwd) || folder;
  return [command, ...args]
    .filter((word) => SCRIPT.test(word) && fs.existsSync(path.resolve(cwd, word)))
    .map((word) => path.resolve(cwd, word, `../*${path.extname(word)}`));
}

/** Notices that a server has changed since its tests ran, whether or not it is running. */
export class ServerChanges {
  private readonly watches = new Map<string, SourceWatch & { key: string }>();
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly parts: Pick<ProjectParts, 'servers' | 'launcher'>,
    private readonly onChange: () => void,
  ) {
    parts.servers.listeners.add(() => {
      for (const id of this.watches.keys()) if (!parts.servers.find(id)) this.changed(id);
      onChange();
    });
  }

  basisOf(server: Server | undefined): ServerBasis {
    if (!server) return { definition: '', source: 0 };
    return { definition: definitionOf(server.entry), source: this.counts.get(server.entry.id) ?? 0 };
  }

  since(basis: ServerBasis, server: Server | undefined): keyof ServerBasis | undefined {
    const now = this.basisOf(server);
    return (['definition', 'source'] as const).find((part) => now[part] !== basis[part]);
  }

  /** Counts a save that has not been noticed yet, and watches for the next. */
  async follow(server: Server): Promise<ServerBasis> {
    const { watchSources } = await import('../servers/source-watcher.ts');
    const { entry } = server;
    const { definition } = this.parts.launcher.resolve(entry);
    const folder = watchedFolder(entry, definition);
    if (!folder) return this.basisOf(server);
    const named = watchedBy(definition);
    const globs = named.length > 0 ? named : scriptsOf(definition, folder);
    const changed = () => {
      this.changed(entry.id);
      this.onChange();
    };
    const sources = { globs, folder, isCompiled: isCompiled(definition) };
    const key = JSON.stringify(sources);
    if (this.watches.has(entry.id) && this.watches.get(entry.id)?.key !== key) changed();
    this.catchUp(server);
    if (globs.length > 0 && !this.watches.has(entry.id))
      this.watches.set(entry.id, { ...watchSources(sources, changed, changed), key });
    return this.basisOf(server);
  }

  catchUp({ entry }: Server): void {
    this.watches.get(entry.id)?.catchUp();
  }

  /** What is no longer watched counts as changed. */
  private changed(serverId: string): void {
    this.counts.set(serverId, (this.counts.get(serverId) ?? 0) + 1);
    this.watches.get(serverId)?.stop();
    this.watches.delete(serverId);
  }
}
