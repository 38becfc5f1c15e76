import type { RemoteDefinition } from '#shared/config/definition.ts';
import { usesOAuth } from '#shared/config/definition.ts';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import type { Json } from '#shared/json.ts';
import type { Settings } from '#shared/settings.ts';
import { describeFlaw, type Flaw } from '#shared/sign-in.ts';
import type { ServerView } from '#shared/state.ts';
import type { ServerEntry } from '../config/entry.ts';
import { hash } from '../hash.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import type { Recorder } from '../traffic/recorder.ts';
import type { Network } from '../transports/network.ts';
import { unlessAborted } from '../waiting.ts';
import type { Accounts, Credential } from './accounts.ts';
import { type Challenge, challengeInResult } from './challenge.ts';
import type { FlawConsents, Trace } from './trace.ts';

/** Tokens belong to one address and one way of asking for them. Servers that differ in neither share them. */
export function accountIdOf({ url, oauth = {} }: RemoteDefinition): string {
  const { clientId, scopes, resource, issuer, preset, tenant, tokenFrom, grant, dpop, metadataUrl } = oauth;
  const address = URL.canParse(url) ? new URL(url).href : url;
  const way = [clientId, scopes, resource, issuer, preset, tenant, tokenFrom, grant, dpop];
  // Only where it is set, so that the ids of stored accounts stay as they are.
  return `account-${hash(address, ...way, ...(metadataUrl ? [metadataUrl] : [])).slice(0, 24)}`;
}

export interface SignInPreferences {
  acceptedFlaws?: Flaw[];
}

export interface SignInParts {
  accounts: Accounts;
  network: Network;
  secrets: Secrets;
  recorder: Recorder;
  services: Pick<HostServices, 'ask' | 'openBrowser' | 'isAttended' | 'publish'>;
  preferences: { of(serverId: string): SignInPreferences; change(serverId: string, change: SignInPreferences): void };
  settings(): Settings;
  entry(): ServerEntry;
  changed(): void;
}

/** Where the sign-in of one server stands. It outlives connections. */
export class ServerSignIn {
  /** The user asked for a new sign-in, so stored tokens are passed over and nothing more is asked. */
  isWanted = false;
  lastChallenge?: Challenge;
  /** That of the latest connection. */
  authorizer?: { isUnattended: boolean; answerResult(challenge: string): Promise<void> };
  readonly flaws: FlawConsents = {
    given: [],
    accepted: () => this.parts.preferences.of(this.parts.entry().id).acceptedFlaws ?? [],
    accept: (flaws) => flaws.length > 0 && this.keepFlaws([...this.flaws.accepted(), ...flaws]),
  };
  private state: 'possible' | 'needed' | 'failed' | 'under way' = 'possible';
  private running?: { abort: AbortController; outcome: Promise<Credential> };
  private isUnproven = false;
  private traced?: Promise<Trace>;

  constructor(readonly parts: SignInParts) {}

  get status(): ServerView['signIn'] {
    const { definition } = this.parts.entry();
    return definition.transport !== 'stdio' && usesOAuth(definition) ? this.state : undefined;
  }

  trace(): Promise<Trace> {
    const { services, entry } = this.parts;
    this.traced ??= import('./trace.ts').then(
      ({ Trace }) =>
        new Trace({ ...this.parts, publish: (view) => services.publish({ signIns: { [entry().id]: view } }) }),
    );
    return this.traced;
  }

  /** Connects anew, and signs in on the way. */
  async begin(
    server: { stop(): Promise<void>; start(): Promise<unknown> },
    { isStepwise = false, isClientWanted = false } = {},
  ): Promise<void> {
    if (!this.status) {
      throw new Fault('configuration', `${this.parts.entry().name} does not sign in with OAuth.`, {
        hint: 'Only a server at an address does, and only if its definition has no Authorization header.',
      });
    }
    await server.stop();
    const trace = await this.trace();
    Object.assign(trace, { isStepwise, isClientWanted });
    trace.update({ steps: [], flaws: undefined, canEnterClient: undefined });
    this.isWanted = true;
    await server.start().finally(() => {
      this.isWanted = false;
      Object.assign(trace, { isStepwise: false, isClientWanted: false });
    });
  }

  /** Accepts those that stopped the last sign-in, if they are still the ones that the user was shown. */
  async acceptFlaws(shown: string[]): Promise<void> {
    const { flaws = [] } = (await this.trace()).view;
    this.flaws.accept(flaws.filter((flaw) => shown.includes(this.parts.secrets.hide(describeFlaw(flaw)))));
  }

  withdrawFlaws(): void {
    this.keepFlaws(undefined);
  }

  /** Signs in if a tool's result asks for that, and then says how the call stands. */
  async answerResult(result: Json | undefined, signal?: AbortSignal): Promise<Failure | undefined> {
    const challenge = this.status && challengeInResult(result);
    if (!challenge || !this.authorizer) return undefined;
    const outcome = await unlessAborted(this.authorizer.answerResult(challenge), signal).then(
      () => ({ message: 'You are signed in now.', hint: 'The call was not sent a second time. Run it again.' }),
      (error) => (error instanceof Cancelled ? { message: 'It was cancelled.' } : failureOf(error)),
    );
    return { ...outcome, side: 'sign-in', message: `The tool asked for a sign-in. ${outcome.message}` };
  }

  /** A new connection may fail for another reason, or need no sign-in. */
  forgetOutcome(): void {
    if (!this.running) this.set('possible');
  }

  cancel(): void {
    this.running?.abort.abort(new Cancelled());
  }

  /** Requests that are refused together share one sign-in. */
  single(
    connectionEnded: AbortSignal,
    work: (trace: Trace, signal: AbortSignal) => Promise<Credential>,
  ): Promise<Credential> {
    if (this.running) return this.running.outcome;
    const abort = new AbortController();
    const attempt = async () => {
      const trace = await this.trace();
      trace.restart();
      try {
        const credential = await work(trace, AbortSignal.any([abort.signal, connectionEnded]));
        Object.assign(this, { isWanted: false, isUnproven: true });
        this.set('possible');
        return credential;
      } catch (error) {
        this.set(trace.view.steps.at(-1)?.status === 'error' ? 'failed' : 'needed');
        throw error;
      } finally {
        this.running = undefined;
      }
    };
    this.running = { abort, outcome: attempt() };
    this.set('under way');
    return this.running.outcome;
  }

  /** A token has met the server. Says whether it came from a sign-in that was waiting for that. */
  settle(isAccepted: boolean): boolean {
    const { isUnproven } = this;
    this.isUnproven = false;
    if (!this.running) this.set(isAccepted ? 'possible' : 'failed');
    return isUnproven;
  }

  private keepFlaws(acceptedFlaws: Flaw[] | undefined): void {
    this.parts.preferences.change(this.parts.entry().id, { acceptedFlaws });
  }

  private set(state: ServerSignIn['state']): void {
    if (state === this.state) return;
    this.state = state;
    this.parts.changed();
  }
}
