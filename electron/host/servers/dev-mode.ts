import { homedir } from 'node:os';
import type { Definition } from '#shared/config/definition.ts';
import { messageOf } from '#shared/failure.ts';
import { isLoopbackAddress } from '#shared/links.ts';
import type { Debugging } from '#shared/state.ts';
import type { ServerEntry } from '../config/entry.ts';
import { isInside } from '../paths.ts';
import type { HostServices } from '../services.ts';
import { type Recorder, savedEvent } from '../traffic/recorder.ts';
import { settlesWithin } from '../waiting.ts';
import type { ProblemLog } from './problem-log.ts';
import type { SourceWatch } from './source-watcher.ts';
import { isCompiled, watchedBy } from './toolchains.ts';

interface Restartable {
  entry: ServerEntry;
  recorder: Recorder;
  log: ProblemLog;
  restart(): Promise<unknown>;
  publish(): void;
}

const SCAN_PATIENCE_MS = 500;

/** The folder that the globs are relative to. Those that nobody wrote follow the command, and never cover the home. */
export function watchedFolder({ owner }: Pick<ServerEntry, 'owner'>, definition: Definition): string | undefined {
  const cwd = definition.transport === 'stdio' ? definition.cwd : undefined;
  if (definition.dev?.watch) return owner?.path ?? cwd ?? homedir();
  return owner && isInside(owner.path, cwd ?? owner.path) ? owner.path : cwd;
}

/** What `dev` adds to a server. It lasts through crashes and restarts, until the user stops the server. */
export class DevMode {
  isDebugging = false;
  debugging?: Debugging;
  /** When it last came up again because its source changed. */
  rebuiltAt?: number;
  /** When a command that keeps it, or a tap, last saw its source change. */
  changedElsewhereAt?: number;
  /** Set by a command that stays. It watches these, relative to the current folder, or with none the entry's own. */
  givenGlobs?: string[];
  /** Told which file changed, once the restart is under way. */
  readonly listeners = new Set<(file: string) => void>();
  private watching?: SourceWatch & { globs: string[] };
  private generation = 0;

  constructor(
    private readonly server: Restartable,
    private readonly services: Pick<HostServices, 'isAttended' | 'showDebugger'>,
  ) {}

  get isWatching(): boolean {
    return this.watching !== undefined;
  }

  /** It is marked `dev` in a file of the user's or of their project, and its code is on this machine. */
  get isOwnWork(): boolean {
    const { definition, source, registry } = this.server.entry;
    const isHere = definition.transport === 'stdio' || isLoopbackAddress(definition.url);
    return definition.dev !== undefined && isHere && !registry && ['folder', 'user', 'target'].includes(source.kind);
  }

  get isWatchingNothing(): boolean {
    return this.watching?.count() === 0;
  }

  get watchedGlobs(): string[] {
    return this.watching?.globs ?? [];
  }

  /** Restarts now if a save has not been noticed yet, so that what follows meets the new code. */
  catchUp(): void {
    this.watching?.catchUp();
  }

  debug(): void {
    this.isDebugging = true;
    void this.server.restart();
  }

  readonly onDebugger = (debugging: Debugging): void => {
    const { id, name } = this.server.entry;
    this.debugging = debugging;
    if (debugging.type === 'node') this.services.showDebugger?.({ id, name }, debugging.address);
    this.server.publish();
  };

  async watch(definition: Definition): Promise<void> {
    const { server, generation, givenGlobs } = this;
    const watched = givenGlobs?.length ? { ...definition, dev: { watch: givenGlobs } } : definition;
    const globs = watchedBy(watched);
    const folder = watched === definition ? watchedFolder(server.entry, definition) : process.cwd();
    const isWanted = this.services.isAttended || givenGlobs !== undefined;
    if (!isWanted || !folder || globs.length === 0 || String(this.watchedGlobs) === String(globs)) return;
    const { watchSources } = await import('./source-watcher.ts');
    if (generation !== this.generation) return;
    const restart = (file: string) => {
      server.recorder.record(savedEvent(file));
      server.restart().then(
        () => {
          this.rebuiltAt = Date.now();
          server.publish();
        },
        () => {},
      );
      for (const listener of this.listeners) listener(file);
    };
    const watching = watchSources({ globs, folder, isCompiled: isCompiled(watched) }, restart, (error) =>
      server.log.report({
        code: 'watch-failed',
        level: 'warning',
        message: `Files cannot be watched: ${messageOf(error)}`,
      }),
    );
    this.watching?.stop();
    this.watching = { ...watching, globs };
    // Otherwise a save just after the start would be missed.
    await settlesWithin(watching.ready, SCAN_PATIENCE_MS);
  }

  end(): void {
    const { id, name } = this.server.entry;
    if (this.debugging?.type === 'node') this.services.showDebugger?.({ id, name }, undefined);
    this.generation++;
    this.watching?.stop();
    this.watching = undefined;
    this.isDebugging = false;
    this.debugging = undefined;
  }
}
