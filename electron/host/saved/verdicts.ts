import { Cancelled, failureOf } from '#shared/failure.ts';
import { stringifyJson } from '#shared/json.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps, type Rename, type SavedFile, type SavedOutcome } from '#shared/saved/outcome.ts';
import { hash } from '../hash.ts';
import type { Runs } from '../runs/runs.ts';
import type { Server } from '../servers/server.ts';
import { breathing } from '../waiting.ts';
import { SAVED_CALLS } from './files.ts';
import { renamesBy, renamesOn } from './outdated.ts';
import type { Listed, ProjectFiles } from './project-files.ts';
import { mayUse, type ProjectParts } from './projects.ts';
import { remembering } from './remembering.ts';
import { SavedCallRunner } from './runner.ts';
import { type ServerBasis, ServerChanges } from './server-changes.ts';

/** The whole list is sent each time, so a run tells of its progress less often the more files it has. */
const progressPauseMs = (files: number) => 100 + files / 2;

interface Verdict {
  outcome?: SavedOutcome;
  /** With the hash of the file that they were found in. */
  renames?: { file: string; found: Rename[] };
  /** What it is true of. */
  basis: ServerBasis & { file: string };
}

/** What the files of one run share. */
interface Round {
  runner: SavedCallRunner;
  signal: AbortSignal;
  isUnasked: boolean;
  /** Each server as it was before its first file. The later ones may go on with the process of that. */
  bases: Map<Server, ServerBasis>;
}

const hashOfCall = remembering((call: SavedCall) => hash(stringifyJson(call)));

/** Of what a file says, without its comments. */
const hashOf = ({ value }: Listed<SavedCall>) => (value ? hashOfCall(value) : '');

/** By the rule that the open call's re-run has. An input might be asked for. */
async function mayRunUnasked(call: SavedCall, server: Server, runs: Runs): Promise<boolean> {
  const calledBy = ({ tool, result, streaming, app = [] }: SavedStep) => [
    result || streaming ? undefined : tool,
    ...app.map(({ called }) => called),
  ];
  const tools = new Set(allSteps(call).flatMap(({ step }) => calledBy(step).flatMap((tool) => tool ?? [])));
  const confirming = [...tools].map((tool) => runs.confirm(server, tool, '{}', { by: 'saved call, on save' }));
  const verdicts = await Promise.allSettled(confirming);
  return verdicts.every(({ status }) => status === 'fulfilled') && !stringifyJson(call).includes('${input:');
}

/** Runs saved calls for the window, and knows for how long each outcome holds. */
export class Verdicts {
  /** Only for files that the user has run or saved here, so that no file of a project starts running by itself. */
  private readonly verdicts = new Map<string, Verdict>();
  private readonly changes: ServerChanges;
  private readonly heard = new WeakSet<Server>();
  private readonly reruns = new Map<Server, AbortController>();
  private stop = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private progressTimer?: NodeJS.Timeout;

  constructor(
    private readonly parts: ProjectParts,
    private readonly files: ProjectFiles<SavedCall>,
    private readonly publish: () => void,
  ) {
    this.changes = new ServerChanges(parts, () => this.verdicts.size > 0 && this.changed());
  }

  of(listed: Listed<SavedCall>): Pick<SavedFile, 'outcome' | 'staleBy' | 'renames'> {
    const { outcome, renames: known, basis } = this.verdicts.get(listed.file) ?? {};
    if (!basis || outcome?.status === 'running') return { outcome };
    const renames = known?.file === hashOf(listed) ? known.found : undefined;
    // Its steps may no longer be those that ran.
    if (hashOf(listed) !== basis.file)
      return { outcome: outcome && { status: outcome.status, steps: [] }, renames, staleBy: outcome && 'file' };
    return { outcome, renames, staleBy: outcome && this.changes.since(basis, this.files.serverOf(listed)) };
  }

  /** From now on it may run again when its server's source is saved. */
  follow(listed: Listed<SavedCall>): Verdict {
    const verdict = this.verdicts.get(listed.file) ?? { basis: this.basisOf(listed) };
    const server = this.files.serverOf(listed);
    this.verdicts.set(listed.file, verdict);
    if (server && !this.heard.has(server)) {
      this.heard.add(server);
      server.dev.listeners.add(() => void this.rerun(server).catch(() => {}));
    }
    return verdict;
  }

  /** After a change to the file that took in its outcome. */
  amend(listed: Listed<SavedCall>, outcome: SavedOutcome): void {
    const verdict = this.follow(listed);
    Object.assign(verdict, { outcome, basis: { ...verdict.basis, file: hashOf(listed) } });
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
      const round: Round = { runner, signal, isUnasked: unasked !== undefined, bases: new Map() };
      const breathe = breathing();
      for (const [index, file] of files.entries()) {
        if (signal.aborted || !this.files.has(file)) continue;
        const ran = this.runOne(file, round);
        if (index === 0) this.changed();
        else this.progressTimer ??= setTimeout(() => this.changed(), progressPauseMs(files.length));
        await breathe();
        await ran;
      }
      for (const server of round.bases.keys()) this.changes.catchUp(server);
      this.changed();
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
    const latest = new AbortController();
    this.reruns.get(server)?.abort(new Cancelled());
    this.reruns.set(server, latest);
    this.changes.catchUp(server);
    await server.start();
    const [files, breathe] = [[] as string[], breathing()];
    for (const { file } of this.files.all) {
      const verdict = this.verdicts.get(file);
      const listed = verdict && this.files.has(file) ? this.files.get(file) : undefined;
      if (!verdict || !listed?.value || this.files.serverOf(listed) !== server) continue;
      const isAllowed = mayUse(this.parts, server.entry, listed.folder);
      if (isAllowed && (await mayRunUnasked(listed.value, server, this.parts.runs))) files.push(file);
      const found = await renamesOn(listed.value, server).catch(() => []);
      await breathe();
      if (latest.signal.aborted) return;
      verdict.renames = { file: hashOf(listed), found };
    }
    this.changed();
    await this.run(files, latest.signal);
  }

  private changed(): void {
    clearTimeout(this.progressTimer);
    this.progressTimer = undefined;
    this.publish();
  }

  private basisOf(listed: Listed<SavedCall>): Verdict['basis'] {
    return { ...this.changes.basisOf(this.files.serverOf(listed)), file: hashOf(listed) };
  }

  private async runOne(file: string, { runner, signal, isUnasked, bases }: Round) {
    const listed = this.files.get(file);
    const verdict = this.follow(listed);
    const before = { ...verdict };
    Object.assign(verdict, {
      outcome: { status: 'running', steps: [] },
      renames: undefined,
      basis: this.basisOf(listed),
    });
    try {
      const call = SAVED_CALLS.valueIn(file, listed);
      const server = await this.files.serverToRun(listed, signal);
      const basis = bases.get(server) ?? (await this.changes.follow(server));
      bases.set(server, basis);
      verdict.basis = { ...basis, file: hashOf(listed) };
      verdict.outcome = await runner.run({ file, folder: listed.folder, call, server });
      verdict.renames = { file: hashOf(listed), found: renamesBy(call, verdict.outcome) };
    } catch (error) {
      verdict.outcome =
        error instanceof Cancelled
          ? { status: 'cancelled', steps: [] }
          : { status: 'failed', steps: [], failure: failureOf(error) };
    }
    if (isUnasked && verdict.outcome?.status === 'cancelled') Object.assign(verdict, { outcome: undefined }, before);
  }
}
