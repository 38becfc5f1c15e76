import { SdkHttpError, SseError } from '@modelcontextprotocol/client';
import { Fault, messageOf } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { asString } from '#shared/json.ts';
import type { Endpoint } from './endpoint.ts';
import { SessionExpired } from './signals.ts';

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

function statusFault(method: string, httpStatus: number, body: string): Fault {
  const message = `${method} was answered with HTTP ${httpStatus}${body.trim() ? `: ${truncate(body.trim(), 2000)}` : '.'}`;
  if (httpStatus !== 401 && httpStatus !== 403) return new Fault('protocol', message, { httpStatus });
  return new Fault('sign-in', message, {
    httpStatus,
    hint: 'The server wants credentials. Give it an Authorization header.',
  });
}

/** Names the cause and the side of whatever the SDK's transports throw. */
export function httpFault(error: unknown, hadSession: boolean): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof SseError && error.code !== undefined && error.code >= 300)
    return statusFault('GET', error.code, '');
  if (!(error instanceof SdkHttpError)) return new Fault('protocol', messageOf(error));
  const { status } = error.data;
  const body = asString(error.data.text) ?? '';
  const fault = statusFault('POST', status, body);
  const forgotten = status === 404 || (status === 400 && /session|not initialized/i.test(body));
  return hadSession && forgotten ? new SessionExpired('protocol', fault.message, { httpStatus: status }) : fault;
}
