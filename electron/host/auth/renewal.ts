import { refreshAuthorization } from '@modelcontextprotocol/client';
import { type Failure, Fault, failureOf } from '#shared/failure.ts';
import { asObject, asString } from '#shared/json.ts';
import type { Accounts, Credential } from './accounts.ts';
import { describeTokens } from './browser-grant.ts';
import { asClient, type Client } from './client-authentication.ts';
import { registrationId } from './client-identity.ts';
import { isUnknownClient, type Refusal, refusalOf } from './diagnosis.ts';
import { isEntra } from './presets.ts';
import type { Step, Trace } from './trace.ts';

const isOutage = ({ code, httpStatus = 0 }: Refusal) =>
  httpStatus >= 500 || httpStatus === 429 || /^(server_error|temporarily_unavailable|slow_down)$/.test(code);

/** After these the refresh token is of no more use. */
const isFinal = (refusal: Refusal) =>
  isUnknownClient(refusal) || /^(invalid_grant|invalid_token|bad_refresh_token)$/.test(refusal.code);

/**
 * Entra needs the scope again, and Salesforce refuses it. RFC 6749 allows what was granted, but Entra wants what was
 * asked for: its answer leaves out offline_access, and spells out a ".default" in a form that it does not take back.
 */
function requestRefresh(credential: Credential, client: Client, refreshToken: string, step: Step) {
  const { account, askedScope, metadata, resource, dpop } = credential;
  const request = { ...asClient(client, account.issuer, metadata, step), refreshToken, resource, dpop };
  const repeatsRequest = isEntra(metadata?.token_endpoint) || /\/\.default\b/.test(askedScope ?? '');
  const send = (scope?: string) => refreshAuthorization(account.issuer, { ...request, scope });
  const scope = (repeatsRequest && askedScope) || account.scope;
  return send(scope).catch((error) => {
    const { code, message } = error;
    const isAboutScope = code === 'invalid_scope' || (code === 'invalid_request' && /scope/i.test(message));
    return scope && isAboutScope ? send() : Promise.reject(error);
  });
}

/**
 * Returns newer tokens, which another request or process may have fetched already. Undefined means signing in again.
 * A refusal is noted on the account, which stays. An outage is thrown.
 */
export function refresh(accounts: Accounts, stale: Credential, trace: Trace): Promise<Credential | undefined> {
  const { id, revision } = stale.account;
  return accounts.exclusively(id, async (credential) => {
    if (credential?.account.revision !== revision) return credential;
    const { account, reach, client } = credential;
    const { refresh_token: refreshToken } = credential.tokens;
    if (!account.canRefresh || !refreshToken || !client) return undefined;
    try {
      // Never called off: the provider may have rotated the token by then.
      return await trace.run('refresh', reach, undefined, async (step) => {
        const tokens = await requestRefresh(credential, client, refreshToken, step);
        step.say(describeTokens(tokens));
        return accounts.save({ ...account, servers: {} }, { ...credential, tokens });
      });
    } catch (error) {
      const refusal = refusalOf(error);
      if (!refusal || isOutage(refusal)) throw error;
      accounts.change(id, () => ({ refusal: failureOf(error), canRefresh: !isFinal(refusal) }));
      const registration = accounts.registrations.find(registrationId(account.issuer));
      if (isUnknownClient(refusal) && registration?.clientId === account.clientId)
        await accounts.registrations.delete(registrationId(account.issuer));
      return undefined;
    }
  });
}

async function revoke({ account, tokens, client, metadata }: Credential, endpoint: string, step: Step): Promise<void> {
  if (!client) return;
  const { addClientAuthentication, fetchFn } = asClient(client, account.issuer, metadata, step);
  for (const kind of ['refresh_token', 'access_token'] as const) {
    const token = tokens[kind];
    if (!token) continue;
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
    const body = new URLSearchParams({ token, token_type_hint: kind });
    await addClientAuthentication(headers, body, endpoint);
    const response = await fetchFn(endpoint, { method: 'POST', headers, body });
    // RFC 7009 lets a provider revoke refresh tokens only.
    const isExcused = kind === 'access_token' && /unsupported_token_type/.test(await response.text());
    if (!response.ok && !isExcused) throw new Fault('sign-in', `${endpoint} answered with HTTP ${response.status}.`);
    step.say(isExcused ? 'The access token cannot be revoked, and lasts until it expires.' : 'Revoked.');
  }
}

/** Forgets the tokens, whatever the provider says. Returns why they could not be revoked, if so. */
export function signOut(accounts: Accounts, id: string, trace: Trace): Promise<Failure | undefined> {
  return accounts.withholding(id, async (credential) => {
    const isForgotten = await accounts.vault.delete(id);
    const endpoint = asString(asObject(credential?.metadata).revocation_endpoint);
    const failure =
      credential && endpoint
        ? await trace
            .run('revoke', credential.reach, undefined, (step) => revoke(credential, endpoint, step))
            .then(() => undefined, failureOf)
        : undefined;
    if (!isForgotten)
      throw new Fault('workbench', 'You are not signed out: the keychain did not delete the tokens.', {
        hint: 'Unlock it, and sign out again.',
      });
    return failure && { ...failure, hint: 'You are signed out here, but the tokens may stay valid until they expire.' };
  });
}
