import { Fault, messageOf } from '#shared/failure.ts';
import type { Endpoint } from './endpoint.ts';

const NETWORK_HINTS: Record<string, string> = {
  ECONNREFUSED: 'Nothing listens there. Check that the server is running, and its port.',
  ENOENT: 'There is no such socket. Check that the server is running.',
  ENOTFOUND: 'The host name is not known. Check its spelling.',
  EAI_AGAIN: 'The host name could not be looked up. Check the network.',
  ERR_SSL_WRONG_VERSION_NUMBER: 'The server does not speak TLS there. Try http://.',
};

const PATTERN_HINTS: [RegExp, string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
    'Its certificate is from an authority that is not trusted. Name that one in "tls.caFile", or in the caFile setting.',
  ],
  [
    /CERTIFICATE_REQUIRED|UNKNOWN_CA|BAD_CERTIFICATE/,
    'The server wants a client certificate that it trusts. Set "tls.certFile" and "tls.keyFile".',
  ],
  [/proxy/i, 'The proxy refused. Check HTTPS_PROXY, NO_PROXY and the proxy setting.'],
];

function rootCause(error: unknown): unknown {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return inner === undefined ? error : rootCause(inner);
}

/** Digs out what "fetch failed" hides. */
export function networkFault(error: unknown, { url, socketPath }: Pick<Endpoint, 'url' | 'socketPath'>): Fault {
  if (error instanceof Fault) return error;
  const cause = rootCause(error);
  const code = (cause as NodeJS.ErrnoException).code ?? '';
  const message = `${socketPath ?? url.origin} could not be reached: ${messageOf(cause).trim() || code}.`;
  return new Fault('network', message, {
    hint: NETWORK_HINTS[code] ?? PATTERN_HINTS.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1],
  });
}
