import type { OAuthOptions } from '#shared/config/definition.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import type { Settings } from '#shared/settings.ts';
import {
  type Account,
  describeRequest,
  describeResponse,
  type Flaw,
  type FlawKind,
  type HttpRecord,
  type SignInStep,
  type SignInView,
  STEPS,
  type StepName,
} from '#shared/sign-in.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import type { Recorder } from '../traffic/recorder.ts';
import type { Network } from '../transports/network.ts';
import { type Deferred, deferred, unlessAborted } from '../waiting.ts';
import type { Accounts } from './accounts.ts';
import type { Challenge } from './challenge.ts';
import { type Adviser, diagnose } from './diagnosis.ts';
import { oauthFetch, type Reach } from './oauth-http.ts';

const STEPS_KEPT = 30;
const WARNINGS_KEPT = 5;

/** What the work of one step is given. */
export interface Step {
  fetchFn: ReturnType<typeof oauthFetch>;
  say(summary: string): void;
  warn(warning: string): void;
  /** Shows an exchange that `fetchFn` did not make. */
  show(exchange: HttpRecord): void;
  /** Points at fields of the step's last answer. */
  mark(fields: string[]): void;
}

export interface TraceParts {
  network: Network;
  secrets: Secrets;
  recorder?: Recorder;
  publish(view: SignInView): void;
}

/** Runs the steps of a sign-in, and keeps what each sent, got and concluded. */
export class Trace {
  view: SignInView = { steps: [] };
  /** Each step then waits for `advance`. */
  isStepwise = false;
  /** The user has a client to enter, so none is registered. */
  isClientWanted = false;
  /** Ends the wait for the browser, to try again as a new client. */
  registerAnew?: () => void;
  private pause?: Deferred;

  constructor(private readonly parts: TraceParts) {}

  update(change: Partial<SignInView>): void {
    this.view = { ...this.view, ...change };
    this.parts.publish(this.parts.secrets.hide(structuredClone(this.view)));
  }

  /** Clears the steps for a new sign-in, but for the refused refresh that led to it. */
  restart(): void {
    const latest = this.view.steps.findLast(({ name }) => name === 'refresh' || name === 'token');
    this.update({
      steps: latest?.name === 'refresh' && latest.failure ? [latest] : [],
      flaws: undefined,
      canEnterClient: undefined,
    });
  }

  advance(isStepwise: boolean): void {
    this.isStepwise = isStepwise;
    this.pause?.resolve();
  }

  async pauseBefore(name: StepName, signal?: AbortSignal): Promise<void> {
    if (!this.isStepwise) return;
    this.pause = deferred();
    this.update({ pausedBefore: name });
    await unlessAborted(this.pause.promise, signal).finally(() => this.update({ pausedBefore: undefined }));
  }

  async run<Value>(
    name: StepName,
    reach: Reach,
    signal: AbortSignal | undefined,
    work: (step: Step) => Promise<Value>,
    advise?: Adviser,
  ): Promise<Value> {
    const { recorder } = this.parts;
    const step: SignInStep = { name, status: 'running', warnings: [], exchanges: [] };
    const change = (changed: Partial<SignInStep>) => {
      Object.assign(step, changed);
      this.update({});
    };
    const show = (exchange: HttpRecord) => change({ exchanges: [...step.exchanges, exchange] });
    const record = (exchange: HttpRecord) => {
      const { method, url, responseHead } = exchange;
      const [status = 'no answer'] = responseHead;
      const body = `${describeRequest(exchange)}\n\n${describeResponse(exchange)}`;
      recorder?.record({
        kind: 'http',
        direction: 'out',
        method,
        summary: `${new URL(url).pathname} → ${status.replace('HTTP ', '')}, at ${new URL(url).host}`,
        body,
        failed: !/^HTTP [23]/.test(status),
      });
      show(exchange);
    };
    const warn = (warning: string) => {
      if (step.warnings.includes(warning) || step.warnings.length === WARNINGS_KEPT) return;
      change({ warnings: [...step.warnings, warning] });
      recorder?.event(warning);
    };
    this.update({ steps: [...this.view.steps.slice(1 - STEPS_KEPT), step] });
    try {
      const value = await work({
        fetchFn: oauthFetch(this.parts, reach, signal, record),
        say: (summary) => change({ summary }),
        warn,
        show,
        mark: (faultyFields) => change({ faultyFields }),
      });
      change({ status: 'ok' });
      return value;
    } catch (error) {
      if (error instanceof Cancelled) {
        change({ status: 'cancelled' });
        throw error;
      }
      const { failure, cause = error, fields = step.faultyFields } = diagnose(error, step, advise);
      change({ status: 'error', failure, faultyFields: fields });
      throw Object.assign(Fault.from({ ...failure, message: `${STEPS[name].title}: ${failure.message}` }), { cause });
    }
  }
}

/** The flaws of its provider that the user lets one server's sign-in pass. */
export interface FlawConsents {
  /** The kinds that the command line accepts. */
  given: FlawKind[];
  accepted(): Flaw[];
  accept(flaws: Flaw[]): void;
}

/** What the steps of one sign-in work with. */
export interface SignInContext {
  serverName: string;
  url: URL;
  options: OAuthOptions;
  challenge: Challenge;
  /** The sign-in that was refused or has expired. */
  earlier?: Account;
  /** "asked" follows the user's own command. "absent" means that nobody is waiting to be asked. */
  user: 'asked' | 'present' | 'absent';
  reach: Reach;
  accounts: Accounts;
  secrets: Secrets;
  settings: Settings;
  services: Pick<HostServices, 'ask' | 'openBrowser' | 'isAttended'>;
  flaws: FlawConsents;
  trace: Trace;
  advise?: Adviser;
  signal: AbortSignal;
}

export async function runStep<Value>(
  { trace, reach, signal, advise }: SignInContext,
  name: StepName,
  work: (step: Step) => Promise<Value>,
): Promise<Value> {
  await trace.pauseBefore(name, signal);
  return trace.run(name, reach, signal, work, advise);
}

/** Where a server is, without a query, which may hold a secret. */
export const addressOf = (url: URL) => `${url.origin}${url.pathname}`;
