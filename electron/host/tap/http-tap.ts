import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import QuickLRU from 'quick-lru';
import { Fault, messageOf } from '#shared/failure.ts';
import { isLoopbackAddress } from '#shared/links.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { headerLines, timeExchange } from '../traffic/http-lines.ts';
import type { Endpoint } from '../transports/endpoint.ts';
import { type Network, networkFault } from '../transports/network.ts';
import { listenOnLoopback, OF_THE_HOP, overhearMessages, passedHeaders } from '../transports/passing-on.ts';
import type { Capture } from './capture.ts';

const SESSIONS_KEPT = 100;

export interface HttpTap {
  endpoint: Endpoint;
  network: Network;
  secrets: Secrets;
  newCapture(): Capture;
}

async function forward(
  { endpoint, network, secrets }: HttpTap,
  request: IncomingMessage,
  response: ServerResponse,
  capture: Capture,
): Promise<void> {
  const { method = 'GET', url: path = '/' } = request;
  const url = path === endpoint.url.pathname ? endpoint.url : new URL(endpoint.url.origin + path);
  const headers = passedHeaders(request);
  for (const [name, value] of Object.entries(endpoint.headers)) headers.set(name, value);
  secrets.add(headers.get('authorization')?.split(' ').at(-1) ?? '');
  const body = await buffer(request);
  const abandoned = new AbortController();
  response.on('close', () => abandoned.abort());
  const finish = timeExchange(method, url, headers);
  const answering = network.fetch(
    url,
    { method, headers, body: body.length > 0 ? body : undefined, redirect: 'manual', signal: abandoned.signal },
    endpoint,
  );
  if (body.includes('"jsonrpc"')) capture.text('out', body.toString());
  const record = (...outcome: Parameters<typeof finish>) => capture.line(finish(...outcome));
  const answer = await answering.catch((error) => {
    const { message } = networkFault(error, { url });
    record(message, [], !abandoned.signal.aborted);
    response.writeHead(502).end(secrets.hide(message));
  });
  if (!answer) return;
  record(
    `${answer.status} ${answer.statusText}`,
    [`HTTP ${answer.status}`, ...headerLines(answer.headers)],
    answer.status >= 400,
  );
  response
    .writeHead(answer.status, [...answer.headers].filter(([name]) => !OF_THE_HOP.test(name)).flat())
    .flushHeaders();
  const overhear = overhearMessages(answer, (text) => capture.text('in', text));
  await pipeline(Readable.from(answer.body ?? []), overhear, response);
}

/** Listens on loopback for a host, and returns the address to give it. */
export async function tapHttp(tap: HttpTap, port: number): Promise<string> {
  // Ids are unique only within a session.
  const captures = new QuickLRU<string, Capture>({ maxSize: SESSIONS_KEPT });
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { host = '', origin } = request.headers;
    // A web page must not reach the server, or its credentials, by way of this port.
    const isLocal = isLoopbackAddress(`http://${host}`) && (origin === undefined || isLoopbackAddress(origin));
    if (!isLocal || !request.url?.startsWith('/'))
      return response
        .writeHead(403)
        .end('tap takes requests from this machine only: Host and Origin must be loopback.');
    const session = String(request.headers['mcp-session-id'] ?? '');
    const capture = captures.get(session) ?? tap.newCapture();
    captures.set(session, capture);
    return forward(tap, request, response, capture);
  }
  const { url } = await listenOnLoopback(handle, port).catch((error) => {
    throw new Fault('configuration', `Port ${port} cannot be used: ${messageOf(error)}.`, {
      hint: 'Choose another with --port.',
    });
  });
  return url + tap.endpoint.url.pathname;
}
