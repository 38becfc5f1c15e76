import type { ChatMessage } from '#shared/chat.ts';
import type { EvalRun } from '#shared/evals/run.ts';
import type { EvalWork } from '#shared/evals/window.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { shown } from '../chat/conversation.ts';
import { type Deferred, deferred } from '../waiting.ts';
import type { EvalFile, EvalParts, EvalRequest } from './evals.ts';
import { pastRuns } from './past-runs.ts';

export type SaveTrial = (id: string, messages: string) => void;

/** An App would call tools by itself, which a look at an old trial must not. */
const withoutApps = (messages: ChatMessage[]) =>
  messages.map((message) => ({ ...message, calls: message.calls?.map((call) => ({ ...call, appUri: undefined })) }));

/** The run that the window has asked for, which waits for the user's word once it knows its cost, and those before. */
export class WindowRuns {
  work?: EvalWork;
  /** The last for each file, model and host. They have what a kept run lacks, such as a failure before any trial. */
  private readonly own = new Map<string, EvalRun>();
  private readonly past = new Map<string, EvalRun[]>();
  private underWay?: { abort: AbortController; go: Deferred; ended: Promise<void> };

  constructor(
    private readonly parts: EvalParts,
    private readonly saveTrial: SaveTrial,
    private readonly changed: () => void,
  ) {}

  /** The newest is first. */
  of(file: string): EvalRun[] {
    const past = this.past.get(file) ?? pastRuns(this.parts, file);
    this.past.set(file, past);
    const own = [...this.own.values()].filter((run) => run.file === file);
    return [...own, ...past].sort((a, b) => b.startedAt - a.startedAt);
  }

  /** The command line may have run something. */
  readAgain(): void {
    this.past.clear();
  }

  prepare(file: EvalFile, wanted: Pick<EvalRequest, 'models' | 'trials' | 'as' | 'allow' | 'onProgress'>): void {
    if (this.underWay) throw new Fault('workbench', 'An eval is still running. Wait for it, or cancel it.');
    const [abort, go] = [new AbortController(), deferred()];
    const show = (work: EvalWork | undefined) => {
      this.work = work;
      this.changed();
    };
    const request: EvalRequest = {
      ...wanted,
      files: [file],
      signal: abort.signal,
      onPlan: async (plan) => {
        const [problem] = plan.problems;
        if (plan.trials === 0 && problem) throw Fault.from(problem.failure);
        show({ file: file.file, state: 'planned', plan });
        await go.promise;
        if (!abort.signal.aborted) show({ file: file.file, state: 'running', plan, done: 0 });
      },
      onProgress: (run, done) => {
        wanted.onProgress?.(run, done);
        this.own.set(JSON.stringify([run.file, run.model.id, run.as]), run);
        if (this.work?.state === 'running') show({ ...this.work, done, retry: undefined });
      },
      onRetry: (reason, waitMs) => this.work?.state === 'running' && show({ ...this.work, retry: { reason, waitMs } }),
      onTrial: ({ id }, messages) =>
        this.saveTrial(id, JSON.stringify(shown(withoutApps(messages), this.parts.secrets))),
    };
    const ended = import('./evals.ts')
      .then(({ runEvals }) => runEvals(this.parts, request))
      .then(
        () => undefined,
        (error) => this.parts.secrets.hide(failureOf(error)),
      )
      .then((failure) => {
        this.underWay = undefined;
        this.readAgain();
        show(failure && { file: file.file, state: 'failed', failure });
      });
    this.underWay = { abort, go, ended };
    show({ file: file.file, state: 'preparing' });
  }

  start(): void {
    if (this.work?.state === 'planned') this.underWay?.go.resolve();
  }

  /** Resolves once the finished trials are kept. */
  async stop(): Promise<void> {
    this.underWay?.abort.abort(new Cancelled());
    this.underWay?.go.resolve();
    await this.underWay?.ended;
    this.work = undefined;
    this.changed();
  }
}
