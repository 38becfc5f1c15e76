import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, Fault, messageOf } from '#shared/failure.ts';
import { escapeMarkup } from '#shared/format.ts';
import { DEFAULT_REDIRECT_URI, LOOPBACK_PORT, redirectProblem } from '#shared/sign-in.ts';

export interface Waiter {
  state: string;
  /** Returns why the answer is refused, if it is. */
  receive(query: URLSearchParams): string | undefined;
  /** An answer came that belongs to no sign-in. */
  onStranger(): void;
}

export type Loopback = Awaited<ReturnType<typeof openLoopback>>;

export const STRANGER = 'An answer was refused, because its state is missing, wrong or used already.';

/** One port of one address, which sign-ins share. Their answers are told apart by `state`. */
interface Listener {
  server: Server;
  ready: Promise<unknown>;
  users: number;
}

const listeners = new Map<string, Listener>();
const waiters = new Map<string, Waiter & { port: number; path: string }>();

function answerWithPage(response: ServerResponse, refusal: string | undefined): void {
  const [title, text] = refusal
    ? ['Not signed in', refusal]
    : ['Back to MCP Workbench', 'It has the answer, and is finishing the sign-in. You can close this tab.'];
  response.writeHead(refusal ? 400 : 200, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
    connection: 'close',
  });
  response.end(`<!doctype html><html lang="en"><title>${title}</title><meta name="color-scheme" content="light dark">
<body style="max-width:30em;margin:22vh auto;padding:0 1em;font:16px/1.5 system-ui"><h1 style="font-size:1.4em">${title}</h1><p>${escapeMarkup(text)}</p>`);
}

function handle({ url = '', socket }: IncomingMessage, response: ServerResponse): void {
  const [, asked, search] = /^([^?]*)\?(.*)$/s.exec(url) ?? [];
  const here = [...waiters.values()].filter(({ port, path }) => port === socket.localPort && path === asked);
  if (search === undefined) {
    response.writeHead(404, { connection: 'close' }).end();
    return;
  }
  const query = new URLSearchParams(search);
  const waiter = here.find(({ state }) => state === query.get('state'));
  if (waiter) waiters.delete(waiter.state);
  else for (const other of here) other.onStranger();
  answerWithPage(response, waiter ? waiter.receive(query) : STRANGER);
}

async function listen(address: string, wanted: number) {
  let key = `${address} ${wanted}`;
  let listener = listeners.get(key);
  if (!listener) {
    const server = createServer(handle);
    listener = { server, ready: once(server.listen(wanted, address), 'listening'), users: 0 };
    if (wanted !== 0) listeners.set(key, listener);
  }
  const own = listener;
  const release = () => {
    if (--own.users > 0) return;
    listeners.delete(key);
    own.server.close();
  };
  own.users++;
  await own.ready.catch((error) => {
    release();
    throw error;
  });
  const { port } = own.server.address() as AddressInfo;
  key = `${address} ${port}`;
  listeners.set(key, own);
  return { port, release };
}

/** A browser may take `localhost` for either address, so a program that held one of them could get the answer. */
async function listenAs(hostname: string, wanted: number) {
  if (hostname !== 'localhost') return listen(hostname.replace(/[[\]]/g, ''), wanted);
  const four = await listen('127.0.0.1', wanted);
  const six = await listen('::1', four.port).catch((error) => {
    if (/EADDRNOTAVAIL|EAFNOSUPPORT/.test(codeOf(error))) return undefined;
    four.release();
    throw error;
  });
  return {
    port: four.port,
    release() {
      four.release();
      six?.release();
    },
  };
}

function listeningFault(address: string, port: number, error: unknown): Fault {
  const isTaken = codeOf(error) === 'EADDRINUSE';
  const cause = isTaken ? `port ${port} is in use by another program` : messageOf(error);
  return new Fault('sign-in', `The browser cannot come back to ${address}: ${cause}.`, {
    hint: isTaken
      ? 'End that program, which may be another host that is signing in, or use another address that the client is registered with.'
      : 'Use another address that the client is registered with. A port below 1024 needs special rights.',
  });
}

/**
 * Listens until it is released. An address with a port is sent exactly as written, since providers compare it so.
 * One without takes the usual port, or any if that is taken (RFC 8252, 7.3).
 */
export async function openLoopback(given?: string) {
  const address = given ?? DEFAULT_REDIRECT_URI;
  const problem = redirectProblem(address);
  if (problem) throw new Fault('configuration', `The redirect address ${address} cannot be used. ${problem}`);
  const { hostname, pathname: path } = new URL(address);
  const [, origin = '', written, rest = ''] = /^(.*?\/\/(?:\[.*?\]|[^/?:]*))(?::(\d*))?(.*)$/s.exec(address) ?? [];
  const fixedPort = given ? Number(written) : 0;
  const { port, release } = await listenAs(hostname, fixedPort || LOOPBACK_PORT)
    .catch((error) => (fixedPort ? Promise.reject(error) : listenAs(hostname, 0)))
    .catch((error) => Promise.reject(listeningFault(address, fixedPort, error)));
  const states: string[] = [];
  return {
    redirectUri: fixedPort ? address : `${origin}:${port}${rest}`,
    isDisplaced: !fixedPort && port !== LOOPBACK_PORT,
    /** Takes one answer. The same again is a stranger. */
    expect(waiter: Waiter) {
      states.push(waiter.state);
      waiters.set(waiter.state, { ...waiter, port, path });
    },
    release() {
      for (const state of states) waiters.delete(state);
      release();
    },
  };
}
