import { setImmediate } from 'node:timers/promises';
import type { ChatMessage } from '#shared/chat.ts';
import { processOf } from '#shared/config/definition.ts';
import { DEFAULT_PASS_RATE } from '#shared/evals/format.ts';
import type { CaseResult, EvalPlan, EvalRun, Trial } from '#shared/evals/run.ts';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import { isReadOnly } from '#shared/items.ts';
import type { ModelChoice } from '#shared/models.ts';
import type { ListedServer } from '../chat/toolset.ts';
import type { TurnParts } from '../chat/turn.ts';
import type { Models } from '../models/models.ts';
import type { RunnerParts } from '../saved/test-server.ts';
import type { Notify } from '../storage/state-file.ts';
import { Bench, type EvalFile, problemOf, toolsOf } from './bench.ts';
import { caseKey } from './files.ts';
import { keepRun, lastFinished } from './past-runs.ts';
import { Patience } from './patience.ts';
import { compare, textsOf, toolsHash, withTrial } from './results.ts';
import { mostRequests, type TrialContext, TrialRun } from './trial.ts';

const AT_ONCE = 4;

/** A `Host` has them all. */
export type EvalParts = TurnParts & RunnerParts & { notify: Notify; models: Models };

export interface EvalRequest {
  files: EvalFile[];
  models: ModelChoice[];
  /** For each case. */
  trials: number;
  as?: HostName;
  /** The tools that are run though they are not read-only. */
  allow?: string[];
  /** Ends it early. The finished trials are kept. */
  signal?: AbortSignal;
  /** Called once, when the servers have answered. No model is asked until it resolves, nor if `signal` aborts. */
  onPlan?(plan: EvalPlan): unknown;
  /** A copy of a run, as it begins, after each trial, and when it has ended. `done` counts towards the plan's trials. */
  onProgress?(run: EvalRun, done: number): void;
  /** The messages are as a conversation stores them. Each `requestId` and each call's `runId` leads to its traffic. */
  onTrial?(trial: Trial, messages: ChatMessage[]): void;
  /** A request was refused for now, and is sent again after that time. */
  onRetry?(reason: string, waitMs: number): void;
}

/** A file, and what its server said of it before any model was asked. */
interface Prepared extends EvalFile {
  listed?: ListedServer;
  failure?: Failure;
  /** By case. */
  problems: (string | undefined)[];
}

type Asked = Pick<TrialContext, 'model' | 'patience'>;

const triedIn = ({ suite, listed, problems }: Prepared) =>
  listed ? [...suite.cases.entries()].filter(([index]) => !problems[index]) : [];

function planOf(files: Prepared[], { models, trials, as }: EvalRequest): EvalPlan {
  const [cases, times] = [files.flatMap(triedIn), trials * models.length];
  const most = cases.reduce((sum, [, each]) => sum + mostRequests(each, as), 0);
  return {
    trials: cases.length * times,
    requests: { least: cases.length * times, most: most * times },
    problems: files.flatMap(({ file, failure, problems }): EvalPlan['problems'] =>
      failure
        ? [{ file, failure }]
        : problems.flatMap((message, caseIndex) =>
            message ? { file, caseIndex, failure: { side: 'configuration', message } } : [],
          ),
    ),
  };
}

class Evaluation {
  private readonly bench: Bench;
  private done = 0;

  constructor(
    private readonly parts: EvalParts,
    private readonly request: EvalRequest,
  ) {
    this.bench = new Bench(parts, request.as, request.signal);
  }

  async runAll(): Promise<EvalRun[]> {
    const { files, models, signal, onPlan } = this.request;
    const [prepared, runs]: [Prepared[], EvalRun[]] = [[], []];
    try {
      for (const file of files) if (!signal?.aborted) prepared.push(await this.prepare(file));
      if (!signal?.aborted) await onPlan?.(planOf(prepared, this.request));
      for (const model of models) {
        const patience = new Patience(this.request.onRetry);
        for (const file of prepared) if (!signal?.aborted) runs.push(await this.run(file, { model, patience }));
      }
      return runs;
    } finally {
      await this.bench.close();
    }
  }

  private async prepare(file: EvalFile): Promise<Prepared> {
    const { hide } = this.parts.secrets;
    try {
      const listed = await toolsOf(await this.bench.serverFor(file));
      return { ...file, listed, problems: file.suite.cases.map((each) => hide(problemOf(each, listed))) };
    } catch (error) {
      const refused: Failure = { side: 'configuration', message: `${file.suite.server} was not allowed to start.` };
      return { ...file, problems: [], failure: error instanceof Cancelled ? refused : hide(failureOf(error)) };
    }
  }

  private begin({ file, suite, listed, problems }: Prepared, { id, name }: ModelChoice): EvalRun {
    const { trials: plannedTrials, as } = this.request;
    const cases = suite.cases.map(
      (each, index): CaseResult => ({
        key: caseKey(each),
        prompt: this.parts.secrets.hide(each.prompt),
        status: problems[index] ? 'invalid' : 'unfinished',
        problem: problems[index],
        ...{ passed: 0, trials: 0, outcomes: [], confusions: [], tokens: { input: 0, output: 0 } },
      }),
    );
    return {
      ...{ id: crypto.randomUUID(), file, as, plannedTrials, cases, model: { id, name }, startedAt: Date.now() },
      serverName: listed?.name ?? suite.server,
      passRate: suite.passRate ?? DEFAULT_PASS_RATE,
      status: 'running',
    };
  }

  private async run(file: Prepared, asked: Asked): Promise<EvalRun> {
    const { parts, request } = this;
    const [{ listed, failure }, run] = [file, this.begin(file, asked.model)];
    run.toolsHash = listed && (await toolsHash(listed.server));
    const tell = () => request.onProgress?.({ ...run, cases: [...run.cases] }, this.done);
    const doneAfter = this.done + triedIn(file).length * request.trials;
    tell();
    try {
      if (failure) throw Fault.from(failure);
      await this.playTrials(file, asked, run, tell);
      run.status = 'finished';
    } catch (error) {
      run.status = request.signal?.aborted ? 'cancelled' : 'error';
      if (run.status === 'error') run.failure = parts.secrets.hide(failureOf(error));
    }
    if (listed && run.cases.some(({ trials }) => trials > 0)) {
      const [earlier, texts] = [lastFinished(parts, run), textsOf(listed)];
      run.comparison = earlier && compare(earlier, run, texts);
      await setImmediate();
      await keepRun(parts, run, texts);
    }
    if (run.status === 'error') this.done = doneAfter;
    tell();
    return run;
  }

  /** Each case has its turn before any has its next, so that a run which ends early has some trials of each. */
  private async playTrials(file: Prepared, asked: Asked, run: EvalRun, tell: () => void) {
    const { parts, bench, request } = this;
    const { trials, allow = [] } = request;
    const tools = file.listed?.tools ?? [];
    const waiting = Array.from({ length: trials }, () => triedIn(file)).flat();
    const mayChange = tools.some(({ key, definition }) => allow.includes(key) && !isReadOnly(definition));
    const failing = new AbortController();
    const signal = AbortSignal.any([failing.signal, request.signal ?? failing.signal]);
    // The keychain holds the thread for milliseconds, so it is asked once, and not for each request.
    const access = await parts.models.access(asked.model);
    const context = { parts: { ...parts, models: { access: async () => access } }, tools, allow, signal, ...asked };
    let server = await bench.serverFor(file);

    const play = async (some: typeof waiting) => {
      for (let next = some.shift(); next; next = some.shift()) {
        const [index, evalCase] = next;
        if (server.mayHaveState) {
          if (!processOf(server.entry.definition))
            run.warning = `${run.serverName} cannot be restarted from here, so a trial may have met what an earlier one changed.`;
          server = await bench.serverFor(file);
        }
        signal.throwIfAborted();
        const { trial, messages } = await new TrialRun(context, evalCase, server).play();
        run.cases[index] = withTrial(run.cases[index] as CaseResult, trial, run);
        this.done++;
        request.onTrial?.(trial, messages);
        tell();
      }
    };
    // The first goes alone, so that a wrong key or model costs one request.
    await play(waiting.splice(0, 1));
    await Promise.all(
      Array.from({ length: mayChange ? 1 : AT_ONCE }, () => play(waiting).catch((error) => failing.abort(error))),
    );
    failing.signal.throwIfAborted();
  }
}

/** Runs each file against each model, compares each run with the one before, and keeps it. What goes wrong is in the runs. */
export const runEvals = (parts: EvalParts, request: EvalRequest): Promise<EvalRun[]> =>
  new Evaluation(parts, request).runAll();
