import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import {
  type AddClientAuthentication,
  type AuthorizationServerMetadata,
  DpopSession,
  generateDpopKeyPair,
  type OAuthClientInformationMixed,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import type { OAuthOptions } from '#shared/config/definition.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { own } from '#shared/json.ts';
import { readPem } from '../transports/dispatcher.ts';
import type { Grant } from './accounts.ts';
import { isEntra } from './presets.ts';
import type { Step } from './trace.ts';

type Signing = Pick<OAuthOptions, 'privateKey' | 'privateKeyFile' | 'algorithm' | 'keyId' | 'assertionAudience'>;

/** A client, with the secret or the key that proves who it is. */
export type Client = OAuthClientInformationMixed & { signing?: Signing };

const ALGORITHMS = {
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
  ed25519: 'EdDSA',
  'rsa-pss': 'PS256',
};
const ASSERTION_SECONDS = 300;

export function configuredClient(client_id: string, options: OAuthOptions): Client {
  const { clientSecret, privateKey, privateKeyFile, algorithm, keyId, assertionAudience } = options;
  return privateKey || privateKeyFile
    ? { client_id, signing: { privateKey, privateKeyFile, algorithm, keyId, assertionAudience } }
    : { client_id, client_secret: clientSecret };
}

/** The JWT of private_key_jwt (RFC 7523). Entra wants its token endpoint named, and finds the key by its certificate. */
async function signAssertion(clientId: string, signing: Signing, issuer: string, tokenEndpoint: string) {
  const { privateKey = '', privateKeyFile, algorithm, keyId: kid } = signing;
  const isForEntra = isEntra(tokenEndpoint);
  const { assertionAudience = isForEntra ? 'token_endpoint' : 'issuer' } = signing;
  const pem = privateKeyFile ? readPem(privateKeyFile) : privateKey;
  const { SignJWT } = await import('jose');
  try {
    const key = createPrivateKey(pem);
    const kind = key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? '';
    const certificate = pem.includes('-----BEGIN CERTIFICATE-----') ? new X509Certificate(pem) : undefined;
    const now = Math.floor(Date.now() / 1000);
    return await new SignJWT({
      iss: clientId,
      sub: clientId,
      aud: own({ issuer, token_endpoint: tokenEndpoint }, assertionAudience) ?? assertionAudience,
      jti: crypto.randomUUID(),
      iat: now,
      nbf: isForEntra ? now : undefined,
      exp: now + ASSERTION_SECONDS,
    })
      .setProtectedHeader({
        alg: algorithm ?? own(ALGORITHMS, kind) ?? (isForEntra ? 'PS256' : 'RS256'),
        typ: 'JWT',
        kid,
        'x5t#S256': certificate && createHash('sha256').update(certificate.raw).digest('base64url'),
      })
      .sign(key);
  } catch (error) {
    throw new Fault('configuration', `The private key cannot be used: ${messageOf(error)}.`);
  }
}

const basic = (...pair: string[]) => `Basic ${Buffer.from(pair.join(':')).toString('base64')}`;

/** What a request to the token or the revocation endpoint takes to come from this client, under the SDK's names. */
export function asClient(
  client: Client,
  issuer: string,
  metadata: AuthorizationServerMetadata | undefined,
  step: Step,
) {
  const { client_id, client_secret, signing } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const pair = method === 'client_secret_basic' && client_secret ? [client_id, client_secret] : undefined;
  // RFC 6749, 2.3.1. A space becomes %20 and not +, which every decoder reads alike.
  const encoded = pair && basic(...pair.map(encodeURIComponent));

  const addClientAuthentication: AddClientAuthentication = async (headers, form, url) => {
    if (encoded) return headers.set('authorization', encoded);
    form.set('client_id', client_id);
    if (method === 'client_secret_post' && client_secret) form.set('client_secret', client_secret);
    if (!signing) return;
    const tokenEndpoint = metadata?.token_endpoint ?? String(url);
    form.set('client_assertion_type', 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer');
    form.set('client_assertion', await signAssertion(client_id, signing, metadata?.issuer ?? issuer, tokenEndpoint));
  };

  /** Many providers do not decode a Basic secret, so one that is refused goes once more as it is. */
  const fetchFn: Step['fetchFn'] = async (url, init = {}) => {
    const response = await step.fetchFn(url, init);
    if (!pair || encoded === basic(...pair) || response.ok) return response;
    if (response.status !== 401 && !(await response.clone().text()).includes('invalid_client')) return response;
    const headers = new Headers(init.headers);
    headers.set('authorization', basic(...pair));
    const second = await step.fetchFn(url, { ...init, headers });
    if (second.ok)
      step.warn('The provider took the client secret only without the form encoding that RFC 6749 asks for.');
    return second;
  };

  return { metadata, clientInformation: client, addClientAuthentication, fetchFn };
}

type DpopKey = NonNullable<Grant['dpopKey']>;

const ES256 = { name: 'ECDSA', namedCurve: 'P-256' };

/** The key is kept with the tokens that are bound to it. */
export async function newDpopKey(): Promise<DpopKey> {
  const { privateKey, thumbprint } = await generateDpopKeyPair({ alg: 'ES256', extractable: true });
  return { privateJwk: await crypto.subtle.exportKey('jwk', privateKey), thumbprint };
}

export async function dpopSession({ privateJwk, thumbprint }: DpopKey): Promise<DpopSession> {
  const { kty, crv, x, y } = privateJwk as Record<string, string>;
  const publicJwk = { kty, crv, x, y };
  const privateKey = await crypto.subtle.importKey('jwk', privateJwk, ES256, false, ['sign']);
  const publicKey = await crypto.subtle.importKey('jwk', publicJwk, ES256, true, ['verify']);
  return DpopSession.create({ keyPair: { alg: 'ES256', privateKey, publicKey, publicJwk, thumbprint } });
}
