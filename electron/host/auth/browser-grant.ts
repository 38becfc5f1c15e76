import {
  type DpopSession,
  exchangeAuthorization,
  type OAuthTokens,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import { deferred, unlessAborted } from '../waiting.ts';
import { asClient, type Client } from './client-authentication.ts';
import { ProviderRefusal } from './diagnosis.ts';
import type { Provider } from './discovery.ts';
import { type Loopback, STRANGER } from './loopback.ts';
import { bareExchange, maskOAuth, refuseUnsafe } from './oauth-http.ts';
import { isEntra } from './presets.ts';
import type { Step } from './trace.ts';
import { runStep, type SignInContext } from './trace.ts';

/** On the command line, a wrong answer is not followed by the whole wait. */
const AFTER_STRANGER_MS = 10_000;

export interface BrowserRequest extends Provider {
  client: Client;
  loopback: Loopback;
  scope?: string;
  resource?: string;
  dpop?: DpopSession;
  canRegisterAnew?: boolean;
}

export class RegisterAnew extends Fault {
  constructor() {
    super('sign-in', 'You asked for a new registration.');
  }
}

/** The issuer is checked first: an error from another one must not be shown as the provider's. */
function codeIn(query: URLSearchParams, { issuer, metadata }: Provider): string {
  const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true;
  validateAuthorizationResponseIssuer({
    iss: query.get('iss') ?? undefined,
    expectedIssuer: metadata?.issuer ?? issuer.replace(/\/$/, ''),
    issParameterSupported,
  });
  const [code, error] = [query.get('code'), query.get('error')];
  if (error) throw new ProviderRefusal({ code: error, description: query.get('error_description') ?? undefined });
  if (!code) throw new Fault('sign-in', 'The browser came back with neither a code nor an error.');
  return code;
}

async function visit(context: SignInContext, request: BrowserRequest, step: Step) {
  const { services, settings, secrets, trace, signal } = context;
  const { issuer, metadata, client: clientInformation, loopback, scope, resource, canRegisterAnew } = request;
  const state = crypto.randomUUID();
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
    metadata,
    clientInformation,
    redirectUrl: loopback.redirectUri,
    scope,
    state,
    resource,
    // OpenID Connect wants prompt=consent with offline_access. In Entra it blocks users whose admin has consented for them.
    skipOfflineAccessConsentPrompt: isEntra(metadata?.authorization_endpoint),
  });
  refuseUnsafe(authorizationUrl, context.reach);
  const show = (url: string) => step.show(bareExchange('GET', url));
  const answer = deferred<{ authorizationCode: string; iss?: string }>();
  const giveUp = (ms: number, fault: Fault) => setTimeout(answer.reject, ms, fault);
  const waitMs = settings.signInTimeoutSeconds * 1000;
  const timers = [
    giveUp(
      waitMs,
      new Fault('sign-in', `The browser did not come back within ${formatDuration(waitMs)}.`, {
        hint: `If it shows an error from the provider, check that the client exists there and may redirect to ${loopback.redirectUri}. For another address, set "oauth.redirectUri" or pass --redirect-uri.`,
      }),
    ),
  ];
  loopback.expect({
    state,
    receive(query) {
      show(`${loopback.redirectUri.split('?')[0]}?${maskOAuth(String(query), secrets)}`);
      try {
        answer.resolve({ authorizationCode: codeIn(query, request), iss: query.get('iss') ?? undefined });
        return undefined;
      } catch (error) {
        answer.reject(error);
        return messageOf(error);
      }
    },
    onStranger() {
      step.warn(`${STRANGER} The provider must send state back unchanged.`);
      if (!services.isAttended && timers.length === 1)
        timers.push(giveUp(AFTER_STRANGER_MS, new Fault('sign-in', STRANGER)));
    },
  });
  show(authorizationUrl.href);
  step.say(scope ? `Scopes: ${scope}` : 'No scope was asked for.');
  trace.registerAnew = () => answer.reject(new RegisterAnew());
  trace.update({ browserUrl: authorizationUrl.href, canRegisterAnew });
  services
    .openBrowser(authorizationUrl.href)
    .catch((error) => step.warn(`The browser could not be opened (${messageOf(error)}). Open the address yourself.`));
  try {
    return { ...(await unlessAborted(answer.promise, signal)), codeVerifier };
  } finally {
    for (const timer of timers) clearTimeout(timer);
    trace.update({ browserUrl: undefined });
  }
}

export const describeTokens = ({ token_type, expires_in, refresh_token }: OAuthTokens) =>
  [
    `A ${token_type} token`,
    expires_in && `for ${formatDuration(expires_in * 1000)}`,
    refresh_token && 'with a refresh token',
  ]
    .filter(Boolean)
    .join(' ');

/** Authorization code with PKCE, in the system's browser. */
export async function browserGrant(context: SignInContext, request: BrowserRequest): Promise<OAuthTokens> {
  const { issuer, metadata, client, loopback, resource, dpop } = request;
  const authorized = await runStep(context, 'authorize', (step) => visit(context, request, step));
  return runStep(context, 'token', async (step) => {
    const tokens = await exchangeAuthorization(issuer, {
      ...authorized,
      ...asClient(client, issuer, metadata, step),
      redirectUri: loopback.redirectUri,
      resource,
      dpop,
    });
    step.say(describeTokens(tokens));
    return tokens;
  });
}
