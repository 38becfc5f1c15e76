// For whatever stands between another host and an HTTP server.

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createParser } from 'eventsource-parser';
import { LIMITS } from '#shared/limits.ts';

/** They describe one connection, and not the message. */
export const OF_THE_HOP =
  /^(host|connection|keep-alive|transfer-encoding|upgrade|te|expect|proxy-.*|content-length|(accept|content)-encoding)$/;

export function passedHeaders({ headers }: IncomingMessage): Headers {
  const passed = Object.entries(headers).filter(([name]) => !OF_THE_HOP.test(name));
  return new Headers([
    ...passed.map(([name, value]): [string, string] => [name, String(value)]),
    ['accept-encoding', 'identity'],
  ]);
}

/** Reads messages out of a body as it passes. */
export function overhearMessages(response: Response, hear: (text: string) => void) {
  const type = response.headers.get('content-type') ?? '';
  const decoder = new TextDecoder();
  const events = createParser({
    onEvent: ({ event = 'message', data }) => event === 'message' && data.trim() && hear(data),
  });
  let whole = '';
  return async function* (chunks: AsyncIterable<Uint8Array>) {
    for await (const chunk of chunks) {
      yield chunk;
      if (type.includes('event-stream')) events.feed(decoder.decode(chunk, { stream: true }));
      else if (type.includes('json') && whole.length < LIMITS.messageBytes)
        whole += decoder.decode(chunk, { stream: true });
    }
    if (whole.includes('"jsonrpc"')) hear(whole);
  };
}

export interface Listener {
  url: string;
  close(): void;
}

export async function listenOnLoopback(
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<unknown>,
  port = 0,
): Promise<Listener> {
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
