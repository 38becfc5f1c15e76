import { type Failure, Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { asArray, asObject, asString, tryParseJson } from '#shared/json.ts';
import type { ModelApi, ModelEndpoint } from '#shared/models.ts';
import { type Network, networkFault, readBody } from '../transports/network.ts';

const ERROR_BODY_BYTES = 2 ** 16;

/** An endpoint's own error. One in a stream has no status. */
export class Refusal extends Fault {
  constructor(
    message: string,
    readonly said: string,
    details: Pick<Failure, 'hint' | 'httpStatus' | 'retryAfterMs'>,
  ) {
    super('model', message, details);
  }
}

export const isPastContext = (said: string) => /context.(length|size|window)|prompt is too long/i.test(said);

/** The words of an error, in any of the APIs' shapes. OpenRouter wraps those of the provider behind it. */
export function wordsOf(given: unknown): string | undefined {
  if (typeof given === 'string') return wordsOf(tryParseJson(given)) ?? truncate(given.trim(), 1000);
  const { error, message, metadata } = asObject([given].flat()[0]);
  const inner = asObject(metadata).raw || error || message;
  return inner ? wordsOf(inner) : undefined;
}

/** A request to a model's endpoint. It follows no redirect, which would carry the key elsewhere. */
export async function requestEndpoint(
  { name, network }: { name: string; network: Network },
  url: URL,
  init: RequestInit,
): Promise<Response> {
  const response = await network.fetch(url, { ...init, redirect: 'manual' }).catch((error) => {
    throw networkFault(error, { url });
  });
  if (response.ok) return response;
  const { text } = await readBody(response, ERROR_BODY_BYTES);
  const location = response.headers.get('location');
  if (!location) throw endpointFault(name, response, text);
  throw new Fault('model', `${name} redirects to ${location}.`, { hint: 'If that is right, use it as the address.' });
}

function meaningOf(status: number, said: string): [what: string, hint?: string] {
  // Google answers a wrong key with 400.
  if (status === 401 || status === 403 || /API key/i.test(said))
    return ['refused the key', 'Enter the right one under Manage Models.'];
  if (status === 429) return ['is limiting your requests', 'Wait, or check your quota, and try again.'];
  if (isPastContext(said)) return ['has no room for all this', 'Untick some tools, or begin a new conversation.'];
  if (/support tool/i.test(said)) return ['refused the tools', 'Untick them all, or choose another model.'];
  // OpenRouter answers 404 to what a model does not support.
  if (status === 404 && !/support/i.test(said))
    return ['has no such model or path', 'Check the model, and the address. It often ends in /v1.'];
  return [status >= 500 ? 'failed' : 'refused the request'];
}

/** It is a number of seconds, or a date. */
function retryAfterMsOf(headers: Headers): number | undefined {
  const given = headers.get('retry-after') ?? '';
  const ms = /^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** Names the cause of an HTTP error from a model's endpoint. */
function endpointFault(name: string, { status, headers }: Response, body: string): Refusal {
  const said = wordsOf(body) ?? '';
  const [what, hint] = meaningOf(status, said);
  const retryAfterMs = retryAfterMsOf(headers);
  return new Refusal(`${name} ${what} (HTTP ${status})${said ? `: ${said}` : '.'}`, said, {
    hint: retryAfterMs ? `It asks you to wait ${Math.ceil(retryAfterMs / 1000)} s.` : hint,
    httpStatus: status,
    retryAfterMs,
  });
}

const DEADLINE_MS = 15_000;
const LISTING_BYTES = 16 * 2 ** 20;

export const bearer = (key: string): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

const LISTINGS: Record<ModelApi, (key: string) => [query: string, headers: Record<string, string>]> = {
  openai: (key) => ['', bearer(key)],
  anthropic: (key) => ['?limit=1000', { 'x-api-key': key, 'anthropic-version': '2023-06-01' }],
  google: (key) => ['?pageSize=1000', { 'x-goog-api-key': key }],
};

/** The names of the models that an endpoint offers for chat. */
export async function listModels(
  { name, api, baseUrl }: ModelEndpoint,
  key: string,
  network: Network,
): Promise<string[]> {
  const [query, headers] = LISTINGS[api](key);
  const url = new URL(`${baseUrl}/models${query}`);
  const response = await requestEndpoint({ name, network }, url, { headers, signal: AbortSignal.timeout(DEADLINE_MS) });
  const { data, models } = asObject(tryParseJson((await readBody(response, LISTING_BYTES)).text));
  const names = asArray(data ?? models)
    .map(asObject)
    .filter(({ supportedGenerationMethods: methods }) => !methods || asArray(methods).includes('generateContent'))
    .flatMap((model) => asString(model.id) ?? asString(model.name)?.replace(/^models\//, '') ?? []);
  if (names.length > 0) return [...new Set(names)];
  throw new Fault('model', `${url.href} lists no model.`, { hint: 'Load a model there, or type the name of one.' });
}
