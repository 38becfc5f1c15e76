import { Fault } from '#shared/failure.ts';
import { isOpenable } from '#shared/links.ts';
import type { Account } from '#shared/sign-in.ts';
import type { Grant } from './accounts.ts';
import { browserGrant, RegisterAnew } from './browser-grant.ts';
import { RESULT_CHALLENGE } from './challenge.ts';
import { dpopSession, newDpopKey } from './client-authentication.ts';
import { identify, registrationId } from './client-identity.ts';
import { refusalOf } from './diagnosis.ts';
import { discover, type GrantContext } from './discovery.ts';
import { machineGrant, tokenFromTool } from './machine-grants.ts';
import { chooseScope, hasScopes, withOfflineAccess } from './scopes.ts';
import { addressOf, runStep, type SignInContext } from './trace.ts';

export interface Obtained extends Grant {
  facts: Pick<Account, 'issuer' | 'resource' | 'grant' | 'scope'>;
}

type Tool = 'gh' | 'az';
type Outcome = Pick<Grant, 'tokens' | 'client' | 'askedScope'> & { grant: string };

function readChallenge(context: SignInContext): Promise<void> {
  const { exchange, status, isInResult, error, scope, resourceMetadataUrl } = context.challenge;
  return context.trace.run('challenge', context.reach, context.signal, async ({ show, say, warn }) => {
    show(exchange);
    const how = isInResult
      ? `A result with ${RESULT_CHALLENGE}`
      : status < 400
        ? 'The server answers without a sign-in'
        : `HTTP ${status}`;
    say([how, error, scope && `scope ${scope}`].filter(Boolean).join(', '));
    if (status === 401 && !resourceMetadataUrl)
      warn('WWW-Authenticate names no resource_metadata, so the well-known addresses are tried.');
    if (isOpenable(context.url.href)) return;
    throw new Fault('sign-in', `${context.url.origin} wants a sign-in, but a token is never sent over plain http.`, {
      hint: 'Use https, or a tunnel to this machine.',
    });
  });
}

async function consent(context: GrantContext, tool?: Tool): Promise<void> {
  const { serverName, services, url, signal, challenge, earlier, user, scope } = context;
  const { issuer, metadata } = context.found;
  if (user === 'absent')
    throw new Fault('sign-in', `${serverName} wants you to sign in at ${issuer}.`, {
      hint: metadata ? undefined : 'It publishes no OAuth metadata, so it may want an Authorization header instead.',
    });
  const terms = { serverName, address: addressOf(url), issuer, scope, tool };
  const cause = { httpStatus: challenge.status, isInResult: challenge.isInResult, refusal: earlier?.refusal };
  if (user === 'present' || tool) await services.ask({ kind: 'sign-in', ...terms, ...cause }, signal);
}

function fromTool(context: GrantContext, tool: Tool): Promise<Outcome> {
  return runStep(context, 'token', async ({ say }) => {
    say(`From ${tool}`);
    return { grant: tool, tokens: await tokenFromTool(tool, context) };
  });
}

/** A registration with which a sign-in fails is dropped: the provider may have forgotten it, and says so only in the browser. */
async function inBrowser(context: GrantContext): Promise<Outcome> {
  const { found, scope: wanted, dpop } = context;
  const { registrations } = context.accounts;
  let scope = withOfflineAccess(found, wanted);
  for (let isFirst = true; ; isFirst = false) {
    const identity = await runStep(context, 'client', (step) => identify({ ...context, scope }, step));
    if (!identity) return fromTool(context, found.preset?.tool ?? 'gh');
    const { client, loopback, reused } = identity;
    const canRegisterAnew = reused?.origin === 'dynamic';
    const doubt = (isInDoubt?: true) =>
      canRegisterAnew &&
      registrations.describe(reused.id, (now) => (now?.clientId === reused.clientId ? { ...now, isInDoubt } : now));
    // Written down first, since a command that waits for the browser is ended with Ctrl+C.
    doubt(true);
    try {
      const tokens = await browserGrant(context, { ...found, client, loopback, scope, dpop, canRegisterAnew });
      doubt();
      return { grant: 'authorization_code', client, tokens, askedScope: scope };
    } catch (error) {
      const refusal = refusalOf(error);
      // A provider may list offline_access and still deny it to this client or user, and nobody asked for it but us.
      if (scope !== wanted && /offline/i.test(refusal?.description ?? '')) {
        doubt();
        scope = wanted;
        continue;
      }
      const isUnknown = refusal
        ? /^(invalid|unauthorized)_client$/.test(refusal.code)
        : (error as Error).cause instanceof RegisterAnew;
      const kept = registrations.find(registrationId(found.issuer));
      const isDoubtful = reused ? isUnknown || reused.origin === 'dynamic' : kept?.origin === 'typed';
      if (isDoubtful && kept?.clientId === client.client_id) await registrations.delete(kept.id);
      if (!isUnknown || !reused || !isFirst) throw error;
    } finally {
      loopback.release();
    }
  }
}

async function obtain(context: GrantContext): Promise<Outcome> {
  const { options, earlier, found, scope } = context;
  const { grant = 'authorization_code', tokenFrom, idToken } = options;
  const tool = tokenFrom ?? (earlier?.grant === found.preset?.tool ? found.preset?.tool : undefined);
  if (tool) {
    if (earlier?.grant !== tool || !hasScopes(earlier.scope, scope)) await consent(context, tool);
    return fromTool(context, tool);
  }
  if (grant === 'authorization_code' || (grant === 'enterprise' && !idToken)) await consent(context);
  if (grant === 'authorization_code') return inBrowser(context);
  return { grant, askedScope: scope, ...(await machineGrant(context)) };
}

/** Every step from a server's challenge to a token. */
export async function signIn(context: SignInContext): Promise<Obtained> {
  await readChallenge(context);
  const found = await discover(context);
  const { scope, advise } = chooseScope(context, found);
  const dpopKey = found.needsDpop ? await newDpopKey() : undefined;
  const dpop = dpopKey && (await dpopSession(dpopKey));
  const { grant, ...outcome } = await obtain({ ...context, advise, found, scope, dpop });
  const { issuer, resource } = found;
  const { token_endpoint, revocation_endpoint, token_endpoint_auth_methods_supported } = (found.metadata ??
    {}) as Record<string, unknown>;
  return {
    ...outcome,
    resource,
    dpopKey,
    reach: context.reach,
    metadata: {
      issuer: found.metadata?.issuer ?? issuer,
      token_endpoint,
      revocation_endpoint,
      token_endpoint_auth_methods_supported,
    } as Grant['metadata'],
    facts: { issuer, grant, scope, resource: resource ?? addressOf(context.url) },
  };
}
