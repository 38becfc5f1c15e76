import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describeProblem, jsonOf } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import { LIST_KINDS } from '#shared/mcp.ts';
import type { ServerEntry } from '../config/entry.ts';
import { Providers } from '../config/providers.ts';
import { readsOtherFiles } from '../config/resolve.ts';
import { describeFile } from '../config/sources.ts';
import { readWorkspace } from '../config/workspace.ts';
import type { Trust } from '../launch/trust.ts';
import { FileWatcher } from '../storage/watching.ts';
import { Server, type ServerParts } from './server.ts';

const essence = ({ definition, values, version, runOn, isMoved }: ServerEntry) => [
  definition,
  values,
  version,
  runOn,
  isMoved,
];

/** Changes when one of the files does. */
const stampOf = (files: string[]) =>
  files
    .map((file) => fs.existsSync(file) && fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ctimeNs)
    .join();

/** The inputs are those of the whole file, and are not shown. */
const isShownAlike = (before: ServerEntry, after: ServerEntry) =>
  (Object.keys({ ...before, ...after }) as (keyof ServerEntry)[]).every((key) => {
    const [was, is] = [before[key], after[key]];
    return (
      was === is ||
      key === 'inputs' ||
      (typeof was === 'object' && typeof is === 'object' && jsonOf(was) === jsonOf(is))
    );
  });

/** The servers that the workbench knows of, kept in step with the files that define them. */
export class ServerRegistry {
  /** Told each time that the list was brought up to date. */
  readonly listeners = new Set<() => void>();
  private servers = new Map<string, Server>();
  /** Those that no file defines: the demo, tapped ones and targets from the command line. */
  private readonly unsaved = new Map<string, ServerEntry>();
  private readonly leaving = new Set<Promise<void>>();
  /** Those that left their file in dev mode, as when a branch is switched. They go on when they are back. */
  private readonly away = new Map<string, Server>();
  private readonly providers = new Providers(() => this.reload());
  private readonly watcher = new FileWatcher(() => this.reload());
  private revision = 0;
  private stamp?: string;
  private rereading?: Promise<void>;
  /** What the window was last told, or told it from, so that a reload sends only what is new. */
  private readonly told = new Map<string, string>();

  constructor(private readonly parts: ServerParts & { trust: Trust }) {}

  get all(): Server[] {
    return [...this.servers.values()];
  }

  /** Resolves once the providers have supplied their servers, and every file is read. */
  get settled(): Promise<unknown> {
    return Promise.all([this.providers.settled, this.rereading]);
  }

  find(id: string): Server | undefined {
    return this.servers.get(id);
  }

  get(id: string): Server {
    const server = this.servers.get(id);
    if (!server) throw new Fault('configuration', 'This server is no longer configured.');
    return server;
  }

  /** As its file has it now, which may have been saved a moment ago. */
  current(id: string): Server {
    this.reload();
    return this.get(id);
  }

  /** The same, for a start. Many may come at once, so nothing is read unless a file has changed. */
  toStart(id: string): Server {
    return stampOf(this.parts.configuration.watchedPaths) === this.stamp ? this.get(id) : this.current(id);
  }

  /** When there is none, the error says why: its entry or its file may be broken. */
  named(name: string): Server {
    const server = this.all.find(({ entry }) => entry.name === name);
    if (server) return server;
    const { problems, entries, workspace } = this.parts.configuration;
    const causes = problems
      .filter(({ level, server }) => level === 'error' && (server ?? name) === name)
      .map(describeProblem);
    const known =
      entries.length > 0
        ? `Configured: ${entries.map((entry) => entry.name).join(', ')}.`
        : `None is configured in ${workspace?.path ?? 'a folder'} or the user file. A project's servers go in .mcp.json. A command can also be given one, after --.`;
    throw new Fault('configuration', `No usable server is named "${name}".`, { hint: [...causes, known].join('\n') });
  }

  /** Reads the files again. A running server whose definition changed starts anew, which asks for trust. */
  reload(): void {
    for (const server of this.load()) void server.start();
  }

  /** The same, with something done before those servers start. */
  async reloadThen(beforeStarting: () => Promise<void>): Promise<void> {
    const interrupted = this.load();
    await beforeStarting();
    for (const server of interrupted) void server.start();
  }

  /** Null closes the folder. */
  openWorkspace(location: string | null): void {
    this.parts.configuration.workspace = location === null ? null : readWorkspace(location);
    this.reload();
    for (const server of this.all) server.announceRoots();
  }

  /** For a command: the servers of one file alone, or else the folder's and the user's. */
  async loadFrom(folder: string, onlyFile?: string): Promise<void> {
    const { configuration } = this.parts;
    const file = onlyFile === undefined ? undefined : describeFile(path.resolve(onlyFile));
    configuration.given = file && { file, isAlone: true };
    this.openWorkspace(file?.format === 'workspace' ? file.path : folder);
    await this.settled;
  }

  addUnsaved(entry: ServerEntry): Server {
    this.unsaved.set(entry.id, entry);
    this.update();
    return this.get(entry.id);
  }

  removeUnsaved(id: string): void {
    this.unsaved.delete(id);
    this.update();
  }

  setEnabled(id: string, enabled: boolean, inWorkspace: boolean): void {
    const { preferences, configuration } = this.parts;
    const workspace = configuration.workspace?.path ?? '';
    const { [workspace]: _, ...elsewhere } = preferences.of(id).enabledIn ?? {};
    preferences.change(
      id,
      inWorkspace ? { enabledIn: { ...elsewhere, [workspace]: enabled } } : { enabled, enabledIn: elsewhere },
    );
    this.reload();
  }

  async resetTrust(): Promise<void> {
    const { trust, launcher } = this.parts;
    try {
      trust.reset();
    } finally {
      await Promise.all(this.all.filter(({ entry }) => !launcher.isTrusted(entry)).map((server) => server.stop()));
    }
  }

  resetCachedLists(): void {
    for (const server of this.all) {
      for (const list of Object.values(server.catalog)) list.clear();
      if (server.running) server.reloadLists();
      server.publish();
    }
  }

  /** Starts what should run on opening. Nobody asked for it just now, so only servers that need no question do. */
  async autostart(): Promise<Server[]> {
    const { configuration, launcher, trust } = this.parts;
    await this.settled;
    const chosen: Server[] = [];
    const everTrusted = configuration.settings.autostart === 'never' ? undefined : trust.serverIds();
    for (const server of this.all.filter(({ entry }) => everTrusted?.has(entry.id))) {
      const { entry, status } = server;
      if (status.state !== 'stopped' || entry.isDisabled || !this.isWantedOnOpening(server)) continue;
      if (launcher.missingConsents(entry).length > 0 || launcher.refusal(entry)) continue;
      const known = await launcher.knownAnswers(entry);
      if (launcher.resolve(entry).inputs.every(({ id }) => id in known)) chosen.push(server);
    }
    for (const server of chosen) void server.start();
    return chosen;
  }

  async stopAll(): Promise<void> {
    this.away.clear();
    await Promise.all([...this.all.map((server) => server.stop()), ...this.leaving]);
  }

  private isWantedOnOpening({ entry, catalog }: Server): boolean {
    const { configuration, preferences, launcher } = this.parts;
    if (entry.definition.dev || entry.startsOnOpen) return true;
    if (this.unsaved.has(entry.id)) return false;
    if (LIST_KINDS.every((kind) => !catalog[kind].state)) return true;
    return (
      configuration.settings.autostart === 'newAndOutdated' &&
      preferences.of(entry.id).listedFor !== launcher.listKey(entry)
    );
  }

  private load(): Server[] {
    const { configuration, services } = this.parts;
    if (services.isAttended) this.stamp = stampOf(configuration.watchedPaths);
    configuration.load(this.providers.supply);
    this.rereading = configuration.loading?.then(() => this.reload());
    const { workspace, settings, problems, policies, profiles, profileFolder, given } = configuration;
    const interrupted = this.update();
    const mayProvide = !given?.isAlone && policies.every(({ access }) => access !== 'none');
    this.providers.use(mayProvide ? settings.providers : [], profileFolder, { folders: workspace?.folders ?? [] });
    if (!services.isAttended) return interrupted;
    this.watcher.watch(configuration.watchedPaths);
    services.publish({
      workspace,
      settings,
      profile: { name: profiles.active, all: profiles.names },
      ...(this.isNews('problems', problems) && { configProblems: problems }),
      configRevision: ++this.revision,
      discovered: configuration.discovered,
    });
    return interrupted;
  }

  private isNews(subject: string, value: unknown): boolean {
    const before = this.told.get(subject);
    return before !== this.told.set(subject, JSON.stringify(value)).get(subject);
  }

  /** Stops the servers that changed or may no longer run. Returns those of them that should start again. */
  private update(): Server[] {
    const { configuration, preferences, launcher, services } = this.parts;
    const entries = preferences.applyTo(
      [...this.unsaved.values(), ...configuration.entries],
      configuration.workspace?.path,
    );
    const previous = this.servers;
    const interrupted: Server[] = [];
    const { workspace, settings, policies } = configuration;
    const isAllNew = !services.isAttended || this.isNews('circumstances', [workspace, settings, policies, process.env]);
    this.servers = new Map();
    for (const entry of entries) {
      const server: Server =
        previous.get(entry.id) ??
        this.away.get(entry.id) ??
        new Server(entry, this.parts, () => this.find(entry.id) === server);
      const isIdle = previous.has(entry.id) && server.status.state === 'stopped' && !server.launch;
      const isAsShown = isIdle && !isAllNew && isShownAlike(server.entry, entry) && !readsOtherFiles(entry);
      const hasChanged =
        !isAsShown && server.entry !== entry && !isDeepStrictEqual(essence(server.entry), essence(entry));
      const mayRun = () => !entry.isDisabled && !launcher.refusal(entry);
      // One that failed in dev mode is waiting for a fix.
      const isWanted = server.isUp || server.dev.isWatching;
      const isBack = this.away.delete(entry.id);
      if ((isBack || (isWanted && hasChanged)) && mayRun()) interrupted.push(server);
      if (isWanted && (hasChanged || !mayRun())) void server.stop();
      if (isAsShown) server.entry = entry;
      else server.redefine(entry, hasChanged);
      previous.delete(entry.id);
      this.servers.set(entry.id, server);
    }
    const isStillRead = ({ entry }: Server) => configuration.files.some((file) => file.path === entry.source.path);
    for (const [id, server] of this.away) if (!isStillRead(server)) this.away.delete(id);
    for (const [id, server] of previous) {
      const { entry, dev, recorder } = server;
      if ((dev.isWatching || (server.isUp && entry.definition.dev)) && isStillRead(server)) {
        recorder.event(`${entry.name} is gone from ${entry.source.label}. It stops, and starts again when it is back.`);
        this.away.set(id, server);
      }
      const stopping: Promise<void> = server.stop().then(() => void this.leaving.delete(stopping));
      this.leaving.add(stopping);
      services.publish({ servers: { [id]: null } });
    }
    const serverOrder = [...this.servers.keys()];
    if (this.isNews('order', serverOrder)) services.publish({ serverOrder });
    for (const listener of this.listeners) listener();
    return interrupted;
  }
}
