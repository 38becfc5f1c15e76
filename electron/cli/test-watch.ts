import path from 'node:path';
import { messageOf } from '#shared/failure.ts';
import { SAVED_FOLDER, SAVED_SUFFIX } from '#shared/saved/format.ts';
import type { Host } from '../host/host.ts';
import { DevMode } from '../host/servers/dev-mode.ts';
import type { Server } from '../host/servers/server.ts';
import { watchSources } from '../host/servers/source-watcher.ts';
import { isCompiled } from '../host/servers/toolchains.ts';
import { deferred, unlessAborted } from '../host/waiting.ts';
import { printDiagnostic, printWarning } from './report.ts';

/** No data files, which a server writes while it is tested. */
const SOURCES = '**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,py,go,rs,java,kt,cs,rb,php,swift,sh}';
const BUILT = '**/{dist,build,out,obj}/**';
const DEFINITIONS = ['**/{mcp,.mcp}.json'];

export type WatchServer = (server: Server, host: Host) => Promise<void>;

/** Plays a round, and another after each save, until the signal aborts. A save during a round is not lost. */
export async function onEachSave(
  places: { files: string[]; folders: string[] },
  round: (watchServer: WatchServer) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const watches = new Map<string, { catchUp(): void; stop(): void }>();
  let saved = deferred<string>();
  /** A server that builds itself as it starts would otherwise cause rounds without end. */
  let isDeafToBuilds = false;
  let hasSourceChanged = false;
  const onSave = (file: string) => {
    hasSourceChanged = true;
    saved.resolve(file);
  };

  async function watch(folder: string, globs: string[], onChange = onSave, compiles = false): Promise<void> {
    const key = String([folder, globs]);
    if (watches.has(key)) return;
    const warn = (error: unknown) => printWarning(`Files cannot be watched: ${messageOf(error)}`);
    const watching = watchSources({ folder, globs, isCompiled: compiles }, onChange, warn);
    watches.set(key, watching);
    await watching.ready;
  }

  const watchServer: WatchServer = async ({ entry, recorder, log, dev: { givenGlobs } }, { launcher }) => {
    const { definition } = launcher.resolve(entry);
    const key = JSON.stringify([entry.id, definition.dev]);
    if (watches.has(key)) return;
    const dev = new DevMode({ entry, recorder, log, restart: async () => {}, publish() {} }, { isAttended: true });
    dev.givenGlobs = givenGlobs;
    dev.listeners.add(onSave);
    watches.set(key, { catchUp: () => dev.catchUp(), stop: () => dev.end() });
    await dev.watch(definition);
    if (dev.isWatching) return;
    const folder = entry.owner?.path ?? process.cwd();
    await watch(folder, [SOURCES, `!${BUILT}`], onSave, isCompiled(definition));
    await watch(folder, [`${BUILT}/${path.basename(SOURCES)}`], (file) => isDeafToBuilds || saved.resolve(file));
  };

  try {
    // The folder of saved calls is looked into only when a glob names it.
    const calls = [`**/*${SAVED_SUFFIX}`, `**/${SAVED_FOLDER}/**/*${SAVED_SUFFIX}`];
    for (const folder of places.folders) await watch(folder, calls);
    for (const file of places.files) await watch(path.dirname(file), [path.basename(file)]);
    await watch(process.cwd(), DEFINITIONS);
    while (!signal.aborted) {
      await round(watchServer);
      for (const watching of watches.values()) watching.catchUp();
      isDeafToBuilds = false;
      if (!signal.aborted) printDiagnostic('Waiting for a save. Ctrl+C ends this.');
      const file = await unlessAborted(saved.promise, signal).catch(() => undefined);
      if (file === undefined) break;
      for (const watching of watches.values()) watching.catchUp();
      [saved, isDeafToBuilds, hasSourceChanged] = [deferred(), !hasSourceChanged, false];
      printDiagnostic(`\n${file} changed.`);
    }
  } finally {
    for (const watching of watches.values()) watching.stop();
  }
}
