import type { ChatMessage } from '#shared/chat.ts';
import type { EvalRun } from '#shared/evals/run.ts';
import type { EvalWork } from '#shared/evals/window.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { shown } from '../chat/conversation.ts';
import { type Deferred, deferred } from '../waiting.ts';
import type { EvalParts, EvalRequest } from './evals.ts';
import { keepRun, pastRuns } from './past-runs.ts';

const KEEPING_PAUSE_MS = 2000;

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
  private keeping?: NodeJS.Timeout;
  private underWay?: { abort: AbortController; go: Deferred; ended: Promise<void> };

  constructor(
    private readonly parts: EvalParts,
    private readonly saveTrial: SaveTrial,
    private readonly changed: () => void,
  ) {}

  /** The newest is first. */
  of(...files: string[]): EvalRun[] {
    for (const file of files) if (!this.past.has(file)) this.past.set(file, pastRuns(this.parts, file));
    const own = [...this.own.values()].filter(({ file }) => files.includes(file));
    return [...own, ...files.flatMap((file) => this.past.get(file) ?? [])].sort((a, b) => b.startedAt - a.startedAt);
  }

  /** The command line may have run something. */
  readAgain(): void {
    this.past.clear();
  }

  prepare(wanted: Pick<EvalRequest, 'files' | 'models' | 'trials' | 'as' | 'allow' | 'onProgress'>): void {
    if (this.underWay) throw new Fault('workbench', 'An eval is still running. Wait for it, or cancel it.');
    const [abort, go] = [new AbortController(), deferred()];
    const subject = { file: wanted.files[0]?.file ?? '', fileCount: wanted.files.length };
    const show = (work: EvalWork | undefined) => {
      this.work = work;
      this.changed();
    };
    const request: EvalRequest = {
      ...wanted,
      signal: abort.signal,
      onPlan: async (plan) => {
        const [problem] = plan.problems;
        if (plan.trials === 0 && problem) throw Fault.from(problem.failure);
        show({ ...subject, state: 'planned', plan });
        await go.promise;
        if (!abort.signal.aborted) show({ ...subject, state: 'running', plan, done: 0 });
      },
      onProgress: (run, done) => {
        wanted.onProgress?.(run, done);
        this.note(run);
        if (this.work?.state !== 'running') return;
        // Trials that were under way still end while the others wait.
        const { retry } = this.work;
        show({ ...this.work, file: run.file, done, retry: retry && retry.at > Date.now() ? retry : undefined });
      },
      onRetry: (reason, waitMs) =>
        this.work?.state === 'running' && show({ ...this.work, retry: { reason, at: Date.now() + waitMs } }),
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
        show(failure && { ...subject, state: 'failed', failure });
      });
    this.underWay = { abort, go, ended };
    show({ ...subject, state: 'preparing' });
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

  /** A long run is also kept as it goes, in case the workbench is killed. */
  private note(run: EvalRun): void {
    const key = JSON.stringify([run.file, run.model.id, run.as]);
    this.own.set(key, run);
    if (run.status !== 'running') {
      clearTimeout(this.keeping);
      this.keeping = undefined;
    } else if (run.cases.some(({ trials }) => trials > 0)) {
      this.keeping ??= setTimeout(() => {
        this.keeping = undefined;
        const latest = this.own.get(key) ?? run;
        // With its last trial, it is being kept as finished.
        if (latest.cases.some(({ status }) => status === 'unfinished'))
          keepRun(this.parts, { ...latest, status: 'cancelled' }, {}).catch(() => {});
      }, KEEPING_PAUSE_MS);
    }
  }
}
