import { Cancelled, failureOf } from '#shared/failure.ts';
import { stringifyJson } from '#shared/json.ts';
import type { SavedCall } from '#shared/saved/format.ts';
import type { Rename, SavedFile, SavedOutcome } from '#shared/saved/outcome.ts';
import { hash } from '../hash.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import { mayRunUnasked, renamesBy, renamesOn } from './on-save.ts';
import { confirmProject, isOfProject, refuseInnerProject } from './projects.ts';
import { SavedCallRunner } from './runner.ts';
import { SourceChanges } from './sources.ts';
import type { RunnerParts } from './test-server.ts';
import { callIn } from './writing.ts';

export type Parts = RunnerParts & { servers: ServerRegistry };

export interface Listed extends Pick<SavedFile, 'file' | 'name' | 'server' | 'problem'> {
  /** Its project, and the open folder that this is or is in. */
  folder: string;
  root: string;
  /** Of what it says, without its comments. */
  hash: string;
}

interface Verdict {
  outcome?: SavedOutcome;
  /** With the hash of the file that they were found in. */
  renames?: { file: string; found: Rename[] };
  /** What it is true of. */
  basis: { file: string; definition: string; source: number };
}

export const definitionOf = ({ entry }: Server) =>
  hash(entry.id, entry.definition, entry.values, entry.version, entry.runOn);

/** Runs saved calls for the window, and knows for how long each outcome holds. */
export class Verdicts {
  /** Only for files that the user has run or saved here, so that no file of a project starts running by itself. */
  private readonly verdicts = new Map<string, Verdict>();
  private readonly sources: SourceChanges;
  private readonly heard = new WeakSet<Server>();
  private readonly reruns = new Map<Server, AbortController>();
  private stop = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: Parts,
    private readonly listed: ReadonlyMap<string, Listed>,
    private readonly changed: () => void,
  ) {
    this.sources = new SourceChanges(changed);
    parts.servers.listeners.add(() => {
      this.sources.keepOnly((id) => parts.servers.find(id) !== undefined);
      if (this.verdicts.size > 0) changed();
    });
  }

  of({ file, ...listed }: Listed): Pick<SavedFile, 'outcome' | 'staleBy' | 'renames'> {
    const { outcome, renames: known, basis } = this.verdicts.get(file) ?? {};
    const renames = known?.file === listed.hash ? known.found : undefined;
    if (!basis || outcome?.status === 'running') return { outcome };
    const now = this.basisOf({ file, ...listed });
    // Its steps may no longer be those that ran.
    if (now.file !== basis.file)
      return { outcome: outcome && { status: outcome.status, steps: [] }, renames, staleBy: outcome && 'file' };
    const staleBy = (['definition', 'source'] as const).find((part) => now[part] !== basis[part]);
    return { outcome, renames, staleBy: outcome && staleBy };
  }

  /** From now on it may run again when its server's source is saved. */
  follow(listed: Listed): Verdict {
    const verdict = this.verdicts.get(listed.file) ?? { basis: this.basisOf(listed) };
    const server = this.serverOf(listed);
    this.verdicts.set(listed.file, verdict);
    if (server && !this.heard.has(server)) {
      this.heard.add(server);
      server.dev.listeners.add(() => void this.rerun(server).catch(() => {}));
    }
    return verdict;
  }

  /** After a change to the file that took in its outcome. */
  amend(listed: Listed, outcome: SavedOutcome): void {
    const verdict = this.follow(listed);
    Object.assign(verdict, { outcome, basis: { ...verdict.basis, file: listed.hash } });
    this.changed();
  }

  forget(file: string): void {
    this.verdicts.delete(file);
  }

  /** One after another, and after those that are running already. */
  run(files: string[], unasked?: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([this.stop.signal, unasked ?? this.stop.signal]);
    const by = unasked ? 'saved call, on save' : 'saved call';
    const running = this.queue.then(async () => {
      const runner = new SavedCallRunner(this.parts, { by, signal, mayAsk: !unasked });
      for (const verdict of unasked || signal.aborted ? [] : files.flatMap((file) => this.verdicts.get(file) ?? []))
        verdict.outcome = undefined;
      for (const listed of files.flatMap((file) => this.listed.get(file) ?? []))
        if (!signal.aborted) await this.runOne(runner, listed, signal, unasked !== undefined);
      await runner.close();
    });
    this.queue = running.catch(() => {});
    return running;
  }

  cancel(): void {
    this.stop.abort(new Cancelled());
    this.stop = new AbortController();
  }

  /** Those that need no question run, and for the others the lists tell of any rename. */
  async rerun(server: Server): Promise<void> {
    const { approvals, runs } = this.parts;
    const latest = new AbortController();
    this.reruns.get(server)?.abort(new Cancelled());
    this.reruns.set(server, latest);
    this.sources.catchUp(server.entry.id);
    await server.start();
    const files: string[] = [];
    for (const listed of [...this.listed.values()]) {
      const verdict = this.verdicts.get(listed.file);
      if (!verdict || listed.problem || this.serverOf(listed) !== server) continue;
      const call = callIn(listed.file);
      const isAllowed = isOfProject(server.entry) || approvals.isProjectAllowed(server.entry.id, listed.folder);
      if (isAllowed && (await mayRunUnasked(call, server, runs))) files.push(listed.file);
      const found = await renamesOn(call, server).catch(() => []);
      if (latest.signal.aborted) return;
      verdict.renames = { file: listed.hash, found };
    }
    this.changed();
    await this.run(files, latest.signal);
  }

  serverOf({ server: name }: Listed): Server | undefined {
    return this.parts.servers.all.find(({ entry }) => entry.name === name);
  }

  private basisOf(listed: Listed): Verdict['basis'] {
    const server = this.serverOf(listed);
    return {
      file: listed.hash,
      definition: server ? definitionOf(server) : '',
      source: server ? this.sources.count(server.entry.id) : 0,
    };
  }

  private async runOne(runner: SavedCallRunner, listed: Listed, signal: AbortSignal, isUnasked: boolean) {
    const verdict = this.follow(listed);
    const before = { ...verdict };
    Object.assign(verdict, {
      outcome: { status: 'running', steps: [] },
      renames: undefined,
      basis: this.basisOf(listed),
    });
    this.changed();
    try {
      const call = callIn(listed.file);
      const server = await this.readied(listed, call, signal);
      verdict.basis = { ...this.basisOf(listed), file: hash(stringifyJson(call)) };
      verdict.outcome = await runner.run({ ...listed, call, server });
      verdict.renames = { file: verdict.basis.file, found: renamesBy(call, verdict.outcome) };
      this.sources.catchUp(server.entry.id);
    } catch (error) {
      const isCancelled = error instanceof Cancelled;
      verdict.outcome = {
        steps: [],
        ...(isCancelled ? { status: 'cancelled' } : { status: 'failed', failure: failureOf(error) }),
      };
    }
    if (isUnasked && verdict.outcome?.status === 'cancelled') Object.assign(verdict, { outcome: undefined }, before);
    this.changed();
  }

  private async readied({ folder, root }: Listed, call: SavedCall, signal: AbortSignal): Promise<Server> {
    const { servers, launcher } = this.parts;
    refuseInnerProject('This saved call', folder, root);
    const server = servers.named(call.server);
    await confirmProject(this.parts, server.entry, folder, signal);
    await this.sources.watch(server, launcher.resolve(server.entry).definition);
    return server;
  }
}
