import { createPrivateKey } from 'node:crypto';
import {
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  type DpopSession,
  fetchToken,
  type OAuthClientProvider,
  type OAuthTokens,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import type { OAuthOptions } from '#shared/config/remote-options.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { own } from '#shared/json.ts';
import { readTextFile } from '../storage/text-file.ts';
import { readPem } from '../transports/dispatcher.ts';
import { decodeToken } from './accounts.ts';
import { browserGrant, describeTokens } from './browser-grant.ts';
import { holdToIssuer } from './client-identity.ts';
import { runStep, type SignInContext } from './context.ts';
import { type Discovered, type Provider, readProvider } from './discovery.ts';
import { openLoopback } from './loopback.ts';
import type { Step } from './trace.ts';

const ALGORITHMS = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };

function needed(options: OAuthOptions, field: 'clientId' | 'clientSecret' | 'idpIssuer' | 'idpClientId'): string {
  const value = options[field];
  if (!value)
    throw new Fault('configuration', `The grant ${options.grant} needs "oauth.${field}".`, {
      hint: 'If it is written as a variable, that variable is not set.',
    });
  return value;
}

/** Takes a key in any PEM form. The SDK reads only PKCS #8. */
function signingKey({ privateKey, privateKeyFile, algorithm }: OAuthOptions) {
  const pem = privateKeyFile ? readPem(privateKeyFile) : privateKey;
  try {
    const key = pem ? createPrivateKey(pem) : undefined;
    return (
      key && {
        privateKey: String(key.export({ type: 'pkcs8', format: 'pem' })),
        algorithm: algorithm ?? own(ALGORITHMS, key.asymmetricKeyDetails?.namedCurve ?? '') ?? 'RS256',
      }
    );
  } catch (error) {
    throw new Fault('configuration', `The private key cannot be read: ${messageOf(error)}.`);
  }
}

function clientCredentials(options: OAuthOptions, expectedIssuer: string): OAuthClientProvider {
  const common = { clientId: needed(options, 'clientId'), expectedIssuer };
  const key = signingKey(options);
  return key
    ? new PrivateKeyJwtProvider({ ...common, ...key })
    : new ClientCredentialsProvider({ ...common, clientSecret: needed(options, 'clientSecret') });
}

/** Only a JWT is sent, so that a definition cannot post some other file of the user's. */
function readAssertion({ assertion, assertionFile }: OAuthOptions): string {
  const text = (assertionFile ? readTextFile(assertionFile) : assertion)?.trim();
  if (text && decodeToken(text)) return text;
  throw new Fault(
    'configuration',
    assertionFile
      ? `${assertionFile} does not hold a JWT.`
      : 'The grant jwt_bearer needs a JWT in "oauth.assertion" or "oauth.assertionFile".',
  );
}

/** Signs in to the organisation's provider, and returns what trades its ID token for a grant. */
async function enterpriseAssertion(
  context: SignInContext,
  { issuer: audience, resource = context.url.href }: Discovered,
  scope: string | undefined,
) {
  const { options } = context;
  const client = { client_id: needed(options, 'idpClientId'), client_secret: options.idpClientSecret };
  const issuer = needed(options, 'idpIssuer');
  const provider: Provider =
    options.idpTokenEndpoint && options.idToken
      ? { issuer }
      : await runStep(context, 'issuer', (step) => readProvider(issuer, step, { needsPkce: !options.idToken }));
  let { idToken } = options;
  if (!idToken) {
    const loopback = await openLoopback();
    idToken = (
      await browserGrant(context, { ...provider, client, loopback, scope: 'openid' }).finally(loopback.release)
    ).id_token;
  }
  return async ({ fetchFn }: Step) => {
    if (!idToken) throw new Fault('sign-in', `${provider.issuer} gave no ID token.`);
    const identity = { clientId: client.client_id, clientSecret: client.client_secret, idToken };
    const tokenEndpoint = options.idpTokenEndpoint ?? provider.metadata?.token_endpoint ?? '';
    return (await requestJwtAuthorizationGrant({ ...identity, tokenEndpoint, audience, resource, scope, fetchFn }))
      .jwtAuthGrant;
  };
}

/** Client credentials, JWT bearer and enterprise-managed authorization, through the SDK's providers. */
export async function machineGrant(
  context: SignInContext,
  found: Discovered,
  scope: string | undefined,
  dpop: DpopSession | undefined,
): Promise<OAuthTokens> {
  const { options } = context;
  const { issuer, metadata, resource } = found;
  await runStep(context, 'client', async ({ say }) => {
    say(`Configured: ${needed(options, 'clientId')}`);
    holdToIssuer(context, issuer);
  });
  const obtainAssertion =
    options.grant === 'enterprise'
      ? await enterpriseAssertion(context, found, scope)
      : async () => readAssertion(options);
  return runStep(context, 'token', async (step) => {
    const provider =
      options.grant === 'client_credentials'
        ? clientCredentials(options, issuer)
        : assertionProvider(options, found, () => obtainAssertion(step));
    const tokens = await fetchToken(Object.assign(provider, { dpop: () => dpop }), issuer, {
      metadata,
      resource,
      scope,
      fetchFn: step.fetchFn,
    });
    step.say(describeTokens(tokens));
    return tokens;
  });
}

/** Both JWT grants post an assertion, and differ in where it comes from. */
function assertionProvider(
  options: OAuthOptions,
  { issuer, resource }: Discovered,
  assertion: () => Promise<string>,
): OAuthClientProvider {
  const identity = { clientId: needed(options, 'clientId'), clientSecret: options.clientSecret as string };
  const provider = new CrossAppAccessProvider({ ...identity, assertion, expectedIssuer: issuer });
  provider.saveAuthorizationServerUrl(issuer);
  provider.saveResourceUrl?.(resource ?? issuer);
  return provider;
}
