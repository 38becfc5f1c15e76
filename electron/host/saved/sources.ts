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
  private readonly watches = new Map<string, SourceWatch>();
  private readonly counts = new Map<string, number>();

  constructor(private readonly onChange: () => void) {}

  /** How many changes there have been. */
  count(serverId: string): number {
    return this.counts.get(serverId) ?? 0;
  }

  /** Counts a save that has not been noticed yet, and watches for the next. */
  async watch({ entry }: Server, definition: Definition): Promise<void> {
    const { watchSources } = await import('../servers/source-watcher.ts');
    this.watches.get(entry.id)?.catchUp();
    const folder = watchedFolder(entry, definition);
    if (!folder || this.watches.has(entry.id)) return;
    const named = watchedBy(definition);
    const globs = named.length > 0 ? named : scriptsOf(definition, folder);
    const changed = () => {
      this.counts.set(entry.id, this.count(entry.id) + 1);
      this.stop(entry.id);
      this.onChange();
    };
    if (globs.length > 0)
      this.watches.set(entry.id, watchSources({ globs, folder, isCompiled: isCompiled(definition) }, changed, changed));
  }

  catchUp(serverId: string): void {
    this.watches.get(serverId)?.catchUp();
  }

  stop(serverId: string): void {
    this.watches.get(serverId)?.stop();
    this.watches.delete(serverId);
  }
}
