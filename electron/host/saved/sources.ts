import fs from 'node:fs';
import path from 'node:path';
import { type Definition, processOf } from '#shared/config/definition.ts';
import { watchedFolder } from '../servers/dev-mode.ts';
import type { Server } from '../servers/server.ts';
import type { SourceWatch } from '../servers/source-watcher.ts';
import { isCompiled, watchedBy } from '../servers/toolchains.ts';

const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/;

/** Where nothing says what a server's sources are: the scripts in its command, and their like beside them. */
function scriptsOf(definition: Definition, folder: string): string[] {
  const { command = '', args = [] } = processOf(definition) ?? {};
  const cwd = (definition.transport === 'stdio' && definition.cwd) || folder;
  return [command, ...args]
    .filter((word) => SCRIPT.test(word) && fs.existsSync(path.resolve(cwd, word)))
    .map((word) => path.resolve(cwd, word, `../*${path.extname(word)}`));
}

/** Notices the first change to a server's sources after its saved calls ran, whether or not the server is running. */
export class SourceChanges {
  private readonly watches = new Map<string, SourceWatch & { key: string }>();
  private readonly counts = new Map<string, number>();

  constructor(private readonly onChange: () => void) {}

  /** How many changes there have been. */
  count(serverId: string): number {
    return this.counts.get(serverId) ?? 0;
  }

  /** Counts a save that has not been noticed yet, and watches for the next. */
  async watch({ entry }: Server, definition: Definition): Promise<void> {
    const { watchSources } = await import('../servers/source-watcher.ts');
    const folder = watchedFolder(entry, definition);
    if (!folder) return;
    const named = watchedBy(definition);
    const globs = named.length > 0 ? named : scriptsOf(definition, folder);
    const changed = () => {
      this.changed(entry.id);
      this.onChange();
    };
    const sources = { globs, folder, isCompiled: isCompiled(definition) };
    const key = JSON.stringify(sources);
    if (this.watches.has(entry.id) && this.watches.get(entry.id)?.key !== key) changed();
    this.catchUp(entry.id);
    if (globs.length > 0 && !this.watches.has(entry.id))
      this.watches.set(entry.id, { ...watchSources(sources, changed, changed), key });
  }

  catchUp(serverId: string): void {
    this.watches.get(serverId)?.catchUp();
  }

  keepOnly(isListed: (serverId: string) => boolean): void {
    for (const id of this.watches.keys()) if (!isListed(id)) this.changed(id);
  }

  /** What is no longer watched counts as changed. */
  private changed(serverId: string): void {
    this.counts.set(serverId, this.count(serverId) + 1);
    this.watches.get(serverId)?.stop();
    this.watches.delete(serverId);
  }
}
