// Unlike decodeURIComponent, it takes a % that begins no escape as itself.
import { unescape as decode } from 'node:querystring';
import { Fault } from '#shared/failure.ts';
import type { Route } from './network.ts';

export interface Endpoint extends Route {
  url: URL;
  headers: Record<string, string>;
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function checkHeaders(headers: Record<string, string>): void {
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name)) throw new Fault('configuration', `"${name}" is not a valid header name.`);
    if (/[^\t -~\x80-\xff]/.test(value)) {
      throw new Fault('configuration', `The header ${name} holds a line break or a character that HTTP cannot carry.`);
    }
  }
}

/** Reads an address: http(s), or `unix:///run/a.sock#/mcp` and `pipe:///pipe/a#/mcp` for HTTP over a local socket. */
export function parseEndpoint(address: string, headers: Record<string, string> = {}): Endpoint {
  checkHeaders(headers);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') {
    if (!url.username && !url.password) return { url, headers };
    // fetch refuses credentials in an address.
    const basic = Buffer.from(decode(`${url.username}:${url.password}`)).toString('base64');
    Object.assign(url, { username: '', password: '' });
    return { url, headers: { Authorization: `Basic ${basic}`, ...headers } };
  }
  if (url?.protocol !== 'unix:' && url?.protocol !== 'pipe:') {
    throw new Fault('configuration', `"${address}" is not an http, https, unix or pipe address.`);
  }
  const file = decode(url.pathname);
  const socketPath = url.protocol === 'pipe:' ? `\\\\.${file.replaceAll('/', '\\')}` : file;
  return { url: new URL(`http://localhost/${url.hash.replace(/^#\/?/, '')}`), socketPath, headers };
}
