import { Fault, messageOf } from '#shared/failure.ts';
import type { Endpoint } from './endpoint.ts';

const NETWORK_HINTS: Record<string, string> = {
  ECONNREFUSED: 'Nothing listens there. Check that the server is running, and its port.',
  ENOENT: 'There is no such socket. Check that the server is running.',
  ENOTFOUND: 'The host name is not known. Check its spelling.',
  EAI_AGAIN: 'The host name could not be looked up. Check the network.',
  ERR_SSL_WRONG_VERSION_NUMBER: 'The server does not speak TLS there. Try http://.',
};

function rootCause(error: unknown): unknown {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return inner === undefined ? error : rootCause(inner);
}

/** Digs out what "fetch failed" hides. */
export function networkFault(error: unknown, { url, socketPath }: Pick<Endpoint, 'url' | 'socketPath'>): Fault {
  const cause = rootCause(error);
  const code = (cause as NodeJS.ErrnoException).code ?? '';
  const message = `${socketPath ?? url.origin} could not be reached: ${messageOf(cause).trim() || code}.`;
  return new Fault('network', message, { hint: NETWORK_HINTS[code] });
}
