import { DpopSession, generateDpopKeyPair } from '@modelcontextprotocol/client';
import type { Grant } from './accounts.ts';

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
