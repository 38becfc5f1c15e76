// The host is given an address on loopback. The server's own, its headers and the sign-in stay in the workbench.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { RemoteDefinition } from '#shared/config/definition.ts';
import { httpAccess } from '../launch/channels.ts';
import type { Server } from '../servers/server.ts';
import { HttpClient, statusFault } from '../transports/http-client.ts';
import { listenOnLoopback, OF_THE_HOP, overhearMessages, passedHeaders } from '../transports/passing-on.ts';
import type { Relay } from './stdio-relay.ts';
import { Conversation, type Wire } from './wire.ts';

/** With these the host would sign in by itself, or keep a credential. */
const OF_THE_SIGN_IN = /^(www-authenticate|set-cookie|location)$/;
const ENDPOINT_EVENT = /^(event: ?endpoint\r?\ndata: ?)(.*)/m;

interface Route {
  url: URL;
  /** Under HTTP+SSE, where the answers to what is posted here arrive. */
  stream?: ServerResponse;
}

export interface RelayListener {
  /** The server cannot be reached, so there is nothing to learn of the host. */
  fail(error: unknown): void;
  withClocksStopped<Value>(waiting: Promise<Value>): Promise<Value>;
}

/** HTTP+SSE begins by naming the address to post to, which must lead through the relay too. */
const readdressing = (replace: (address: string) => string) =>
  async function* (chunks: AsyncIterable<Uint8Array>) {
    let start: string | undefined = '';
    for await (const chunk of chunks) {
      if (start === undefined) yield chunk;
      else start += Buffer.from(chunk).toString('latin1');
      if (start === undefined || !/^data:.*[\r\n]/m.test(start)) continue;
      yield Buffer.from(
        start.replace(ENDPOINT_EVENT, (_, before, address) => before + replace(address)),
        'latin1',
      );
      start = undefined;
    }
    if (start) yield Buffer.from(start, 'latin1');
  };

/** Only the address with the key in it leads anywhere. */
export async function relayHttp(
  server: Server,
  definition: RemoteDefinition,
  wire: Wire,
  key: string,
  { fail, withClocksStopped }: RelayListener,
): Promise<Relay> {
  const conversation = new Conversation(wire, false);
  const { signIn } = server;
  const { endpoint, open } = await httpAccess(definition, signIn);
  const ownAuthorizer = signIn.authorizer;
  const { network, authorizer } = open();
  // The server's own connection goes on answering the challenges in its results.
  signIn.authorizer = ownAuthorizer;
  const client = new HttpClient(endpoint, network, (line) => conversation.transcript.line(line));
  const routes = new Map<string, Route>([[`/${key}`, { url: endpoint.url }]]);
  function addRoute(address: string, stream: ServerResponse): string {
    const [url, path] = [new URL(address, endpoint.url), `/${key}/${routes.size}`];
    if (url.origin === endpoint.url.origin) routes.set(path, { url, stream });
    return path;
  }

  async function forward({ url, stream }: Route, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method = 'GET' } = request;
    const body = (await text(request)) || undefined;
    const refusal = body && conversation.fromHost(body);
    if (refusal) {
      stream?.write(`event: message\ndata: ${refusal}\n\n`);
      return response.writeHead(stream ? 202 : 200, { 'content-type': 'application/json' }).end(refusal);
    }
    const abandoned = new AbortController();
    response.on('close', () => abandoned.abort());
    const init = { method, body, headers: passedHeaders(request), signal: abandoned.signal };
    const send = (authorized: RequestInit) => client.request(url, authorized);
    const isOptional = method !== 'POST' && definition.transport === 'http';
    const isAbandoned = () => abandoned.signal.aborted;
    wire.isUsed = true;
    const exchange = await (
      authorizer?.send({ url, init, send, isOptional, isByUser: true, isAbandoned, withClocksStopped }) ?? send(init)
    ).catch((error) => {
      if (!isOptional && !isAbandoned()) fail(error);
      throw error;
    });
    const { response: answer, errorBody } = exchange;
    const { status } = answer;
    if (status === 401) {
      if (!isOptional) fail(statusFault(method, status, errorBody ?? ''));
      return response.writeHead(405).end();
    }
    const headers = [...answer.headers].filter(([name]) => !OF_THE_HOP.test(name) && !OF_THE_SIGN_IN.test(name));
    response.writeHead(status, headers.flat()).flushHeaders();
    const chunks = Readable.from(errorBody === undefined ? (answer.body ?? []) : [Buffer.from(errorBody)]);
    const overhear = overhearMessages(answer, (message) => conversation.fromServer(message));
    const readdress = readdressing((address) => addRoute(address, response));
    return method === 'GET' ? pipeline(chunks, overhear, readdress, response) : pipeline(chunks, overhear, response);
  }

  const listener = await listenOnLoopback(async (request, response) => {
    const route = routes.get(request.url ?? '');
    return route ? forward(route, request, response) : response.writeHead(404).end();
  });
  return {
    way: { url: `${listener.url}/${key}`, isSse: definition.transport === 'sse' },
    async close() {
      listener.close();
      authorizer?.close();
      await network.close();
    },
  };
}
