import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { processOf } from '#shared/config/definition.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { asString, type Json, stringifyJson } from '#shared/json.ts';
import type { SavedCall } from '#shared/saved/format.ts';
import { allSteps, type SavedOutcome, type StepOutcome } from '#shared/saved/outcome.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { Caller } from '../runs/runs.ts';
import { unlessAborted } from '../waiting.ts';
import { TEMP_VARIABLE } from './folder-variable.ts';
import { runStep, type StepContext, stepWith } from './steps.ts';
import { confirmEnvironment, type FileToRun, type RunnerParts, TestServer } from './test-server.ts';
import { expand, MissingValue } from './variables.ts';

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
type Update = (snapshots: Map<number, Json>) => void;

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

/** Runs saved calls one after another, on processes of its own: one at a time for each server, and as few as will do. */
export class SavedCallRunner {
  private readonly inUse = new Map<string, TestServer>();
  /** A server that did not start is not waited for again. */
  private readonly failedStarts = new Map<string, unknown>();
  /** Servers at an address, whose state we cannot reset, and the first file that may have changed it. */
  private readonly changedBy = new Map<string, string>();
  private readonly lateFaults = new Set<string>();
  private readonly cleanupSignal: AbortSignal;

  constructor(
    private readonly parts: RunnerParts,
    private readonly options: RunnerOptions,
  ) {
    this.cleanupSignal = later(options.signal, CLEANUP_GRACE_MS);
  }

  /** Rejects if the server could not be started. */
  async run(toRun: FileToRun, update?: Update): Promise<SavedOutcome> {
    const { call, server: listed, folder, file } = toRun;
    const { id, name, runOn, definition } = listed.entry;
    const needsFolder = stringifyJson(call).includes(TEMP_VARIABLE);
    if (needsFolder && runOn.kind !== 'local')
      throw new Fault('configuration', `${TEMP_VARIABLE} is on this machine, and ${name} runs elsewhere.`);
    await confirmEnvironment(this.parts, toRun, this.options);
    const tempFolder = needsFolder
      ? fs.realpathSync.native(fs.mkdtempSync(path.join(tmpdir(), 'mcp-call-')))
      : undefined;
    const fileEnded = new AbortController();
    try {
      const scope = { ...this.parts, ...this.options, server: listed, folder, tempFolder, steps: new Map() };
      const env = await expand(call.env ?? {}, scope);
      const server = await this.started(toRun, { env, tempFolder });
      const snapshots = update && new Map<number, Json>();
      const context = { ...scope, server, fileEnded: fileEnded.signal };
      const outcome = { ...(await runSteps(call, context, this.cleanupSignal, snapshots)), tempFolder };

      const earlier = call.shareServer ? undefined : this.changedBy.get(id);
      if (earlier) outcome.note = `${name} cannot be restarted from here, so it may hold state from ${earlier}.`;
      if (server.mayHaveState && !processOf(definition) && !this.changedBy.has(id))
        this.changedBy.set(id, path.basename(file));
      server.faults.delete(outcome.failure?.message ?? '');
      if (this.options.isStrict && server.faults.size > 0)
        Object.assign(outcome, { status: 'failed', faults: [...server.faults] });
      server.faults.clear();
      if (outcome.status === 'updated' && snapshots) update(snapshots);
      else for (const step of outcome.steps) if (step.status === 'updated') step.status = 'failed';
      return outcome;
    } finally {
      fileEnded.abort();
      if (tempFolder) await this.remove(tempFolder, id);
    }
  }

  /** Ends the processes. Returns what they did wrong after their last file, such as on the way out. */
  async close(): Promise<string[]> {
    await Promise.all([...this.inUse.keys()].map((id) => this.retire(id)));
    return [...this.lateFaults];
  }

  private async started({ call, server: listed }: FileToRun, forTest: ServerEntry['forTest']): Promise<TestServer> {
    const { id, name } = listed.entry;
    const last = this.inUse.get(id);
    const isAlike = last?.givenHost === listed.client.as && isDeepStrictEqual(last?.entry.forTest, forTest);
    if (last?.isUp && isAlike && (!last.mayHaveState || call.shareServer)) return last;
    const key = stringifyJson([id, listed.client.as, call.env]);
    if (this.failedStarts.has(key)) throw this.failedStarts.get(key);
    // The last process must be gone first: it may hold a lock or a port.
    await this.retire(id);
    const server = new TestServer(listed, this.parts, forTest);
    this.inUse.set(id, server);
    listed.secrets.addEnvironment(
      Object.fromEntries(
        Object.entries(forTest?.env ?? {}).map(([variable, value]) => [variable, asString(value) ?? '']),
      ),
    );
    if (listed.isUp) listed.recorder.event('Saved calls run apart from the running server, which keeps its state.');
    try {
      const { rpc } = await unlessAborted(server.start(), this.options.signal);
      void rpc.ended.then((fault) => fault && server.faults.add(fault.message));
      return server;
    } catch (error) {
      const failure = failureOf(error);
      server.faults.clear();
      // What was on stdout came from the build tool.
      if (failure.buildErrors) listed.log.clear('junk-output');
      const hint = `Saved calls start a process of their own. If the running ${name} holds a port or a lock, stop it, or give the file an "env" with another.`;
      const mayClash = listed.running && failure.side === 'process' && !failure.buildErrors;
      this.failedStarts.set(key, mayClash ? Fault.from({ hint, ...failure }) : error);
      throw this.failedStarts.get(key);
    }
  }

  private async retire(id: string): Promise<void> {
    const server = this.inUse.get(id);
    this.inUse.delete(id);
    await server?.retire();
    for (const fault of server?.faults ?? []) this.lateFaults.add(fault);
  }

  private async remove(tempFolder: string, id: string): Promise<void> {
    // A process that was given the folder may have files open in it.
    if (this.inUse.get(id)?.entry.forTest?.tempFolder === tempFolder) await this.retire(id);
    await fs.promises.rm(tempFolder, { recursive: true, force: true, maxRetries: 3 });
  }
}
