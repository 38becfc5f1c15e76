import path from 'node:path';
import { processOf } from '#shared/config/definition.ts';
import { Cancelled, failureOf } from '#shared/failure.ts';
import type { Json } from '#shared/json.ts';
import { appFieldsOf } from '#shared/saved/app-actions.ts';
import type { SavedCall } from '#shared/saved/format.ts';
import { allSteps, type SavedOutcome, type StepOutcome } from '#shared/saved/outcome.ts';
import type { Player } from '../player/player.ts';
import type { Caller } from '../runs/runs.ts';
import { runStep, type StepContext, stepWith } from './steps.ts';
import { TestProcesses } from './test-processes.ts';
import { confirmEnvironment, type FileToRun, type RunnerParts, type TestServer } from './test-server.ts';
import { MissingValue } from './variables.ts';

/** How long clean-up may go on after the user has called the run off. */
const CLEANUP_GRACE_MS = 10_000;

interface RunnerOptions {
  by: Caller;
  signal?: AbortSignal;
  /** When false, a file whose `env` is not trusted yet is cancelled. */
  mayAsk?: boolean;
  /** Any fault of the server fails the file. */
  isStrict?: boolean;
  keepsResults?: boolean;
}

/** Given the new snapshots by step, and only if nothing else in the file failed. */
type Update = (snapshots: Map<number, Json>) => Promise<void>;

function later(signal: AbortSignal | undefined, ms: number): AbortSignal {
  const late = new AbortController();
  const arm = () => setTimeout(() => late.abort(new Cancelled()), ms).unref();
  if (signal?.aborted) arm();
  else signal?.addEventListener('abort', arm, { once: true });
  return late.signal;
}

/** After a failure the rest are skipped, unless only a snapshot differed. Each step of the clean-up is tried. */
async function runSteps(
  call: SavedCall,
  context: StepContext,
  cleanupSignal: AbortSignal,
  snapshots?: Map<number, Json>,
) {
  const outcome: SavedOutcome = { status: 'passed', steps: [] };
  let isBroken = false;
  for (const { section, index, step } of allSteps(call)) {
    const isCleanup = section === 'cleanup';
    const signal = isCleanup ? cleanupSignal : context.signal;
    const update = snapshots && ((snapshot: Json) => void snapshots.set(index, snapshot));
    const unanswered = (error: unknown) => {
      if (error instanceof Cancelled && outcome.status !== 'failed') outcome.status = 'cancelled';
      // What was never made needs no cleaning up.
      const isSkipped = error instanceof Cancelled || (isBroken && error instanceof MissingValue);
      const failure = context.server.secrets.hide(failureOf(error));
      isBroken = true;
      if (isSkipped) return stepWith('skipped');
      if (outcome.failure) return stepWith('failed', [failure.message]);
      outcome.failure = failure;
      return stepWith('failed');
    };
    const done: StepOutcome =
      isBroken && !isCleanup
        ? stepWith('skipped')
        : await runStep(step, { ...context, signal, update, isCleanup }).catch(unanswered);
    outcome[section] ??= [];
    outcome[section].push(done);
    isBroken ||= done.failures.length > 0;
    if (done.status === 'failed' || (done.status === 'updated' && outcome.status === 'passed'))
      outcome.status = done.status;
  }
  return outcome;
}

/** Runs saved calls one after another, so that none sees another's state. Close it afterwards. */
export class SavedCallRunner {
  private readonly processes: TestProcesses;
  /** Servers at an address, whose state we cannot reset, and the first file that may have changed it. */
  private readonly changedBy = new Map<string, string>();
  private readonly cleanupSignal: AbortSignal;
  private player?: Promise<Player>;

  constructor(
    private readonly parts: RunnerParts,
    private readonly options: RunnerOptions,
  ) {
    this.processes = new TestProcesses(parts, options.signal);
    this.cleanupSignal = later(options.signal, CLEANUP_GRACE_MS);
  }

  /** Rejects if the server could not be started. */
  async run(toRun: FileToRun, update?: Update): Promise<SavedOutcome> {
    const { parts, options } = this;
    await confirmEnvironment(parts, toRun, options);
    const player = () =>
      (this.player ??= import('../player/player.ts').then(({ Player }) => new Player(parts.services)));
    if (allSteps(toRun.call).some(({ step }) => appFieldsOf(step).length > 0)) (await player()).warmUp();
    const server = await this.processes.for(toRun);
    const { tempFolder } = server.entry.forTest ?? {};
    const [snapshots, ending] = [update && new Map<number, Json>(), new AbortController()];
    const scope = { server, folder: toRun.folder, tempFolder, steps: new Map(), fileEnded: ending.signal };
    const ran = await runSteps(
      toRun.call,
      { ...parts, ...options, ...scope, player, file: toRun.file },
      this.cleanupSignal,
      snapshots,
    );
    ending.abort();

    const faults = [...server.faults].filter((fault) => fault !== ran.failure?.message);
    server.faults.clear();
    const outcome: SavedOutcome = {
      ...ran,
      ...(options.isStrict && faults.length > 0 && { status: 'failed', faults }),
      note: this.noteOnState(toRun, server),
      tempFolder,
    };
    const steps = allSteps(outcome).map(({ step }) => step);
    if (outcome.status === 'updated' && snapshots) {
      if (snapshots.size > 0) await update?.(snapshots);
      for (const picture of steps.flatMap(({ pictures = [] }) => pictures))
        (await import('../player/pictures.ts')).acceptPicture(picture);
    } else for (const step of steps) if (step.status === 'updated') step.status = 'failed';
    return outcome;
  }

  /** Returns what the servers did wrong after their last file. */
  async close(): Promise<string[]> {
    const [faults] = await Promise.all([this.processes.close(), this.player?.then((player) => player.stop())]);
    return faults;
  }

  private noteOnState({ file, call }: FileToRun, { entry, mayHaveState }: TestServer): string | undefined {
    const earlier = this.changedBy.get(entry.id);
    if (!earlier && mayHaveState && !processOf(entry.definition)) this.changedBy.set(entry.id, path.basename(file));
    if (!earlier || call.shareServer) return undefined;
    return `${entry.name} cannot be restarted from here, so it may hold state from ${earlier}.`;
  }
}
