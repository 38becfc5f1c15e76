import type { OAuthOptions } from '#shared/config/definition.ts';
import type { Settings } from '#shared/settings.ts';
import type { Flaw, FlawKind, StepName } from '#shared/sign-in.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import type { Accounts } from './accounts.ts';
import type { Adviser } from './diagnosis.ts';
import type { Reach } from './oauth-http.ts';
import type { Step, Trace } from './trace.ts';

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
