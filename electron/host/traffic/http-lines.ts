import { MASK, mayHoldSecret } from '#shared/config/secrets.ts';
import type { Line } from './recorder.ts';

export const headerLines = (headers: Headers) =>
  [...headers].map(([name, value]) => `${name}: ${mayHoldSecret(name) || name === 'dpop' ? MASK : value}`);

/** Starts the clock on an HTTP request. What it returns makes the request's line, once its outcome is known. */
export function timeExchange(method: string, url: URL, headers: Headers) {
  const started = performance.now();
  return (outcome: string, details: string[], failed: boolean): Line => ({
    kind: 'http',
    direction: 'out',
    method,
    summary: `${url.pathname}${url.search} → ${outcome}`,
    body: [`${method} ${url.href}`, ...headerLines(headers), '', ...details].join('\n'),
    durationMs: performance.now() - started,
    failed,
  });
}
