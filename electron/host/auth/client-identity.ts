import { registerClient } from '@modelcontextprotocol/client';
import { Cancelled, Fault } from '#shared/failure.ts';
import { DEFAULT_REDIRECT_URI, LOOPBACK_PORT, type Registration } from '#shared/sign-in.ts';
import { shortHash } from '../hash.ts';
import { CLIENT_INFO } from '../protocol/identity.ts';
import { type Client, configuredClient } from './client-authentication.ts';
import { type GrantContext, isSameIssuer } from './discovery.ts';
import { type Loopback, openLoopback } from './loopback.ts';
import { hasScopes } from './scopes.ts';
import type { Step } from './trace.ts';
import { addressOf, type SignInContext } from './trace.ts';

export interface Identity {
  client: Client;
  /** It listens at the client's redirect address, until the caller releases it. */
  loopback: Loopback;
  /** The registration from an earlier sign-in that this is, which the provider may have forgotten since. */
  reused?: Registration;
}

export const registrationId = (issuer: string) => `client-${shortHash(issuer)}`;

/** The server names the authorization server, so a configured secret is held to the first one that it named. */
export function holdToIssuer({ accounts, url, options }: SignInContext, issuer: string): void {
  if (options.issuer) return;
  const { clientId = '' } = options;
  const id = `held-${shortHash(url.href, clientId)}`;
  const held = accounts.registrations.find(id);
  if (!held) accounts.registrations.describe(id, (first) => first ?? { id, issuer, clientId, origin: 'configured' });
  else if (!isSameIssuer(held.issuer, issuer)) {
    const problem = `The configured credentials belong to ${held.issuer}, but the server now names the issuer ${issuer}.`;
    throw new Fault('sign-in', problem, { hint: 'They were not sent. If the server has moved, set "oauth.issuer".' });
  }
}

async function storedClient({ accounts }: SignInContext, kept: Registration): Promise<Client | undefined> {
  const { id, clientId: client_id, hasSecret, authMethod } = kept;
  const client_secret = hasSecret ? await accounts.registrations.secret(id) : undefined;
  if (hasSecret && !client_secret) return undefined;
  return { client_id, client_secret, token_endpoint_auth_method: authMethod } as Client;
}

async function keep(
  { accounts }: SignInContext,
  facts: Omit<Registration, 'id' | 'hasSecret'>,
  secret: string | undefined,
): Promise<void> {
  const id = registrationId(facts.issuer);
  if (secret) await accounts.registrations.store(id, secret, () => ({ ...facts, id, hasSecret: true }));
  else {
    // The secret of the one before it must not be left behind.
    await accounts.registrations.delete(id);
    accounts.registrations.describe(id, () => ({ ...facts, id }));
  }
}

async function register(context: GrantContext, redirectUri: string, { fetchFn }: Step): Promise<Client> {
  const { found, scope } = context;
  const { issuer, metadata } = found;
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
  const clientMetadata = {
    client_name: CLIENT_INFO.title,
    application_type: 'native',
    redirect_uris: [redirectUri],
    response_types: ['code'],
    grant_types: ['authorization_code', 'refresh_token'].filter(
      (grant) => grant === 'authorization_code' || (metadata?.grant_types_supported?.includes(grant) ?? true),
    ),
    token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find((method) =>
      methods.includes(method),
    ),
  };
  const given = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn });
  const { client_id, client_secret, token_endpoint_auth_method: authMethod } = given;
  await keep(
    context,
    { issuer, clientId: client_id, origin: 'dynamic', authMethod, redirectUri, scope },
    client_secret,
  );
  return { client_id, client_secret, token_endpoint_auth_method: authMethod } as Client;
}

/** If this fails, the user may enter another client. */
const orOfferEntry = <Value>({ trace }: SignInContext, finding: Promise<Value>) =>
  finding.catch((error) => {
    trace.update({ canEnterClient: !(error instanceof Cancelled) });
    throw error;
  });

/** A registration of our own holds only for the address and the scopes that it was made with. */
async function registered(context: GrantContext, loopback: Loopback, step: Step): Promise<Identity | undefined> {
  const { found, scope } = context;
  const { issuer, metadata } = found;
  const { redirectUri } = loopback;
  const reused = context.accounts.registrations.find(registrationId(issuer));
  const fits = reused && !reused.isInDoubt && reused.redirectUri === redirectUri && hasScopes(reused.scope, scope);
  const earlier = fits && (await storedClient(context, reused));
  if (earlier) {
    step.say(`Registered earlier: ${earlier.client_id}`);
    return { client: earlier, loopback, reused };
  }
  if (takesDocument(context) || (metadata && !metadata.registration_endpoint)) return undefined;
  const client = await orOfferEntry(context, register(context, redirectUri, step));
  step.say(`Registered now: ${client.client_id}`);
  return { client, loopback };
}

const takesDocument = ({ settings, found }: GrantContext) =>
  settings.clientMetadataUrl && found.metadata?.client_id_metadata_document_supported;

/** Undefined means that the user chose a program's token. */
async function askForClient(context: GrantContext) {
  const { options, services, serverName, url, secrets, signal, scope } = context;
  const { issuer, preset } = context.found;
  const terms = { serverName, address: addressOf(url), issuer, scope, tool: preset?.tool };
  const offered = options.redirectUri ?? DEFAULT_REDIRECT_URI;
  const answer = await services.ask({ kind: 'client', ...terms, redirectUri: offered }, signal);
  if (answer.verdict === 'send') return undefined;
  const client = { client_id: answer.clientId.trim(), client_secret: answer.clientSecret.trim() || undefined };
  const typed = answer.redirectUri?.trim() || offered;
  const redirectUri = typed === DEFAULT_REDIRECT_URI ? undefined : typed;
  secrets.add(client.client_secret ?? '');
  await keep(context, { issuer, clientId: client.client_id, origin: 'typed', redirectUri }, client.client_secret);
  return { client, redirectUri };
}

/** Finds who to sign in as, in the order of the specification. Undefined means that the user chose a program's token. */
export async function identify(context: GrantContext, step: Step): Promise<Identity | undefined> {
  const { options, settings, accounts } = context;
  const { issuer, metadata } = context.found;
  const fixed = async (how: string, client: Client, redirectUri: string | undefined) => {
    step.say(`${how}: ${client.client_id}`);
    const loopback = await openLoopback(redirectUri);
    if (loopback.isDisplaced)
      step.warn(
        `Port ${LOOPBACK_PORT} is taken, so the redirect goes to ${loopback.redirectUri}. If this client allows only that port, end the program that holds it.`,
      );
    return { client, loopback };
  };
  if (options.clientId) {
    const client = configuredClient(options.clientId, options);
    if (client.client_secret || client.signing) holdToIssuer(context, issuer);
    return fixed('Configured', client, options.redirectUri);
  }
  const kept = accounts.registrations.find(registrationId(issuer));
  const { isClientWanted } = context.trace;
  const typedEarlier = !isClientWanted && kept?.origin === 'typed' && (await storedClient(context, kept));
  if (typedEarlier) {
    const identity = fixed('Typed earlier', typedEarlier, options.redirectUri ?? kept.redirectUri);
    return { ...(await orOfferEntry(context, identity)), reused: kept };
  }
  if (!isClientWanted && (kept?.origin === 'dynamic' || !metadata || metadata.registration_endpoint)) {
    const loopback = await openLoopback(options.redirectUri);
    let identity: Identity | undefined;
    try {
      identity = await registered(context, loopback, step);
    } finally {
      if (!identity) loopback.release();
    }
    if (identity) return identity;
  }
  if (!isClientWanted && takesDocument(context))
    return fixed('A metadata document', { client_id: settings.clientMetadataUrl }, options.redirectUri);
  const typed = await askForClient(context);
  context.trace.isClientWanted = false;
  return typed && orOfferEntry(context, fixed('Typed', typed.client, typed.redirectUri));
}
