import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { formatMebibytes, truncate } from '#shared/format.ts';
import { asObject, asString, tryParseJson } from '#shared/json.ts';
import { isLoopback, isOpenable } from '#shared/links.ts';
import type { HttpRecord } from '#shared/sign-in.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { headerLines } from '../traffic/http-lines.ts';
import { type Network, networkFault, type Route, readBody } from '../transports/network.ts';

const DEADLINE_MS = 30_000;
const BODY_BYTES = 2 ** 20;
const SHOWN_LENGTH = 20_000;
const SECRET_FIELDS = /(?<=^|[?&])(code|code_verifier|(?:client_)?assertion|client_secret|(?:\w+_)?token)=([^&\s]*)/g;

/** How a sign-in's requests travel, and where they may go. */
export interface Reach extends Route {
  /** The MCP server's, to which alone `socketPath` applies. */
  origin: string;
  /** A server elsewhere may not send the workbench to ports of this machine. */
  allowsLoopback: boolean;
}

/** Masks a query, a form or JSON by the names of its fields, and learns those values for wherever else they turn up. */
export function maskOAuth(text: string, secrets: Secrets): string {
  for (const [name, value] of Object.entries(asObject(tryParseJson(text))))
    if (/(_token|_secret)$/.test(name)) secrets.add(asString(value) ?? '');
  const masked = text.replace(SECRET_FIELDS, (field, name) => {
    secrets.add(new URLSearchParams(field).get(name) ?? '');
    return `${name}=${MASK}`;
  });
  return truncate(secrets.hide(masked), SHOWN_LENGTH);
}

export function refuseUnsafe(url: URL, { allowsLoopback }: Reach): void {
  if (!isOpenable(url.href))
    throw new Fault('sign-in', `${url.href} is not an https address.`, {
      hint: 'Every part of a sign-in needs https, except on this machine.',
    });
  if (isLoopback(url.hostname) && !allowsLoopback) {
    throw new Fault('sign-in', `A server elsewhere points to ${url.origin}, which is on this machine.`, {
      hint: 'If it is behind a proxy, it should publish its public address. If this is meant, set "oauth.issuer".',
    });
  }
}

export const bareExchange = (method: string, url: string): HttpRecord => ({
  method,
  url,
  requestHeaders: [],
  responseHead: [],
});

export const requestRecord = (
  url: URL,
  { method = 'GET', headers, body }: RequestInit,
  secrets: Secrets,
): HttpRecord => ({
  ...bareExchange(method, url.href),
  requestHeaders: headerLines(new Headers(headers)),
  requestBody: body ? maskOAuth(String(body), secrets) : undefined,
});

export const responseHead = ({ status, statusText, headers }: Response) => [
  `HTTP ${status} ${statusText}`.trim(),
  ...headerLines(headers),
];

/** The `fetch` that the SDK's OAuth functions are given. No header of the server's definition goes with it. */
export function oauthFetch(
  { network, secrets }: { network: Network; secrets: Secrets },
  reach: Reach,
  signal: AbortSignal | undefined,
  record: (exchange: HttpRecord) => void,
) {
  return async (address: string | URL, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(address);
    refuseUnsafe(url, reach);
    const body = init.body ? String(init.body) : undefined;
    const exchange = requestRecord(url, init, secrets);
    const route = { tls: reach.tls, socketPath: url.origin === reach.origin ? reach.socketPath : undefined };
    const deadline = AbortSignal.timeout(DEADLINE_MS);
    try {
      const either = AbortSignal.any([deadline, signal ?? deadline]);
      const response = await network.fetch(url, { ...init, body, redirect: 'manual', signal: either }, route);
      const { text, isWhole } = await readBody(response, BODY_BYTES);
      if (!isWhole)
        throw new Fault('sign-in', `${url.href} sent more than the limit of ${formatMebibytes(BODY_BYTES)}.`);
      Object.assign(exchange, { responseHead: responseHead(response), responseBody: maskOAuth(text, secrets) });
      return new Response(text || null, response);
    } catch (error) {
      throw signal?.aborted ? signal.reason : networkFault(error, { url });
    } finally {
      record(exchange);
    }
  };
}
