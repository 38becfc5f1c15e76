import type { Dispatcher } from 'undici';
import type { TlsOptions } from '#shared/config/definition.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { isLoopback } from '#shared/links.ts';
import type { Settings } from '#shared/settings.ts';
import type { Endpoint } from './endpoint.ts';
import { proxyFor, type SystemProxy } from './proxy.ts';

export type NetworkSettings = Pick<Settings, 'proxy' | 'caFile'>;

/** What it takes to reach a server, besides its address. */
export interface Route {
  socketPath?: string;
  tls?: TlsOptions;
}

export type Distance = 'local' | 'remote';

/** Every HTTP request goes through one of these, so that proxies and certificates apply to all. */
export class Network {
  private readonly dispatchers = new Map<string, Dispatcher>();
  /** By origin, for those that were reached with no proxy between. */
  readonly distances = new Map<string, Distance>();

  constructor(
    private readonly settings: () => NetworkSettings,
    private readonly systemProxy?: SystemProxy,
  ) {}

  /** One with connections of its own, which can be closed together. */
  separate(): Network {
    return new Network(this.settings, this.systemProxy);
  }

  async fetch(url: URL, init: RequestInit, { socketPath, tls }: Route = {}): Promise<Response> {
    const [{ fetch }, { createDispatcher }] = await Promise.all([import('undici'), import('./dispatcher.ts')]);
    const { proxy: setting, caFile } = this.settings();
    const isDirect = socketPath || isLoopback(url.hostname) || url.protocol === 'data:';
    const proxy = isDirect ? '' : await proxyFor(url, setting, this.systemProxy);
    const key = JSON.stringify([url.origin, socketPath, tls, proxy, caFile]);
    const dispatcher =
      this.dispatchers.get(key) ??
      createDispatcher(url, { socketPath, tls }, { proxy, caFile }, (distance) =>
        this.distances.set(url.origin, distance),
      );
    if (!this.dispatchers.has(key)) this.distances.delete(url.origin);
    this.dispatchers.set(key, dispatcher);
    const { method, body, signal, redirect } = init;
    const headers = [...new Headers(init.headers)];
    return (await fetch(url, { method, body: body as string, signal, redirect, headers, dispatcher })) as Response;
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }
}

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
  [
    /bad port/,
    'The Fetch standard keeps that port for another protocol, so hosts on Node or in a browser refuse it too. Use another.',
  ],
  [/proxy/i, 'The proxy refused. Check the proxy setting, HTTPS_PROXY, NO_PROXY and the settings of the system.'],
];

/** The machine is there, and has nothing at that port or socket. */
export class NothingListens extends Fault {}

const isRefusal = ({ code, syscall }: NodeJS.ErrnoException) =>
  syscall === 'connect' && (code === 'ECONNREFUSED' || code === 'ENOENT');

/** Of a name's several addresses, one that refused says more than one that has no route. */
function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors.find(isRefusal) ?? error.errors[0]);
  return error instanceof Error && error.cause !== undefined ? rootCause(error.cause) : error;
}

/** Digs out what "fetch failed" hides. */
export function networkFault(error: unknown, { url, socketPath }: Pick<Endpoint, 'url' | 'socketPath'>): Fault {
  if (error instanceof Fault) return error;
  const cause = rootCause(error) as NodeJS.ErrnoException;
  const code = cause.code ?? '';
  const message = `${socketPath ?? url.origin} could not be reached: ${messageOf(cause).trim() || code}.`;
  return new (isRefusal(cause) ? NothingListens : Fault)('network', message, {
    hint: NETWORK_HINTS[code] ?? PATTERN_HINTS.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1],
  });
}

const START_BYTES = 2 ** 20;

/** Stops just past the limit, and then keeps only the start. */
async function readBytes(response: Response, limit: number): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > limit) return { bytes: Buffer.concat(chunks, Math.min(limit, START_BYTES)), isWhole: false };
  }
  return { bytes: Buffer.concat(chunks), isWhole: true };
}

export async function readBody(response: Response, limit: number): Promise<{ text: string; isWhole: boolean }> {
  const { bytes, isWhole } = await readBytes(response, limit);
  return { text: new TextDecoder().decode(bytes), isWhole };
}

/** Fetches a whole body, within a size and a time. */
export async function download(
  network: Network,
  url: URL,
  limitBytes: number,
  deadlineMs: number,
  redirect: 'follow' | 'error' = 'follow',
): Promise<Buffer> {
  const response = await network.fetch(url, { redirect, signal: AbortSignal.timeout(deadlineMs) });
  if (!response.ok) throw new Fault('network', `${url.origin} answered with HTTP ${response.status}.`);
  const { bytes, isWhole } = await readBytes(response, limitBytes);
  if (!isWhole) throw new Fault('network', `${url.origin} sent more than the limit of ${formatMebibytes(limitBytes)}.`);
  return bytes;
}
