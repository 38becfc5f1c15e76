// One request to a model, and its stream.

import { type JSONSchema7, jsonSchema, streamText, type TextStreamPart, type ToolSet } from 'ai';
import type { ChatCall, ChatMessage, Thought } from '#shared/chat.ts';
import { Cancelled, Fault, messageOf } from '#shared/failure.ts';
import { formatCount } from '#shared/format.ts';
import { asArray, asObject, asString, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import type { ModelProvider } from '#shared/models.ts';
import type { Recorder } from '../traffic/recorder.ts';
import { readBody } from '../transports/network.ts';
import { breathing, deferred } from '../waiting.ts';
import { Refusal, requestEndpoint, wordsOf } from './endpoint.ts';
import type { ModelAccess } from './models.ts';
import { type ModelRequest, type Prompt, promptOf } from './prompt.ts';
import { type Fetch, PROVIDERS } from './providers.ts';

const TAIL_LENGTH = 2 ** 14;
/** The AI SDK works through all the events of a piece without a pause. */
const PIECE_BYTES = 2 ** 12;

type Said = 'text' | 'reasoning' | 'providerOptions' | 'promptHash' | 'leftOut' | 'usage' | 'requestId';

export type ModelReply = Pick<ChatMessage, Said> & {
  calls: ChatCall[];
  /** Why the model stopped, in the AI SDK's words. */
  finishReason?: string;
};

export interface AskOptions {
  recorder: Recorder;
  signal?: AbortSignal;
  runId?: number;
  /** It is given the reply as that grows. */
  onChange?(reply: ModelReply): void;
}

globalThis.AI_SDK_LOG_WARNINGS = false;

/** One step of a model. The tools have nothing to execute: the caller does that, once a call is approved. */
async function openStream(access: ModelAccess, { request }: Prompt, fetch: Fetch, abortSignal?: AbortSignal) {
  const tools: ToolSet = Object.fromEntries(
    request.tools.map(({ name, description, inputSchema }) => [
      name,
      { description, inputSchema: jsonSchema(JSON.parse(JSON.stringify(inputSchema)) as JSONSchema7) },
    ]),
  );
  // The key is passed even when it is empty, or a provider would take one from the environment.
  const settings = { apiKey: access.key, baseURL: access.endpoint.baseUrl, fetch };
  const own = await PROVIDERS[access.needs.provider](settings, access, request);
  return streamText({ ...request, ...own, tools, abortSignal, maxRetries: 0, onError: () => {} }).stream;
}

/** The body that would be sent, which is not sent. */
export async function requestBody(access: ModelAccess, request: ModelRequest): Promise<string> {
  const body = deferred<string>();
  const stream = await openStream(access, await promptOf(request, access), async (_, init) => {
    body.resolve(String(init?.body));
    throw new Cancelled();
  });
  for await (const part of stream) if (part.type === 'error') body.reject(part.error);
  return body.promise;
}

function streamFault(name: string, error: unknown): Fault {
  if (error instanceof Fault) return error;
  const said = wordsOf(error instanceof Error ? error.message : error) ?? messageOf(error);
  if (/terminated|process successful response/i.test(said)) return cutFault(name);
  const hint = 'The traffic has its answer as it came.';
  if (/^(Type validation failed|JSON parsing failed|Received a Chat Completions stream)/.test(said))
    return new Refusal(`${name} sent an event that is not in its API's format.`, '', { hint, httpStatus: 200 });
  return new Refusal(`${name} failed in the middle of its answer: ${said}`, said, { hint });
}

/** The error with which a stream ends. The packages of Ollama and OpenRouter pass over some, or say less of them. */
function errorAtEnd(tail: string): string | undefined {
  const events = tail.trimEnd().split(/\n+/).slice(-3);
  const errors = events.map((line) => {
    const { error, choices } = asObject(tryParseJson(line.replace(/^data:/, '')));
    return wordsOf(error ?? asObject(asArray(choices)[0]).error);
  });
  return errors.find(Boolean);
}

/** Hands on a stream of events, and shows each piece of it to a function. Anything else is refused by name. */
async function overheard(access: ModelAccess, response: Response, hear: (text: string) => void): Promise<Response> {
  const type = response.headers.get('content-type') ?? '';
  // Ollama's events are lines of JSON.
  if ((access.needs.provider === 'ollama' ? /html|event-stream/ : /html|json/).test(type)) {
    const { text } = await readBody(response, LIMITS.modelCharacters);
    hear(text);
    const said = wordsOf(tryParseJson(text)) ?? '';
    const what = `${access.endpoint.name} answered with ${type}, and not with a stream of events`;
    throw new Refusal(`${what}${said ? `: ${said}` : '.'}`, said, {
      hint: 'Check the address, and that the endpoint can stream.',
      httpStatus: response.status,
    });
  }
  async function* pieces() {
    const [decoder, breathe] = [new TextDecoder(), breathing()];
    for await (const chunk of response.body ?? []) {
      hear(decoder.decode(chunk, { stream: true }));
      for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
        yield chunk.subarray(start, start + PIECE_BYTES);
        await breathe();
      }
    }
  }
  return new Response(response.body && ReadableStream.from(pieces()), response);
}

const cutFault = (name: string) => new Fault('network', `The stream from ${name} was cut before the answer ended.`);

/** Packages make up a reason for a stream that was cut. The Responses API gives none for one that is whole. */
function hasEnded(provider: ModelProvider, step: Extract<TextStreamPart<ToolSet>, { type: 'finish-step' }>): boolean {
  if (provider === 'ollama') return step.usage.outputTokens !== undefined;
  return step.rawFinishReason !== undefined || (provider === 'openai' && step.finishReason !== 'interrupted');
}

async function readStream(
  { endpoint: { name }, needs: { provider } }: ModelAccess,
  stream: Awaited<ReturnType<typeof openStream>>,
  reply: ModelReply,
  changed: () => void,
) {
  const thoughts = new Map<string, Thought>();
  let length = 0;
  for await (const part of stream) {
    // Whether the stream was whole is decided afterwards.
    if (part.type === 'error' && !/finish reason/i.test(messageOf(part.error))) throw part.error;
    if (part.type === 'text-delta') reply.text += part.text;
    if (part.type === 'text-start' || part.type === 'text-delta' || part.type === 'text-end')
      reply.providerOptions = part.providerMetadata ?? reply.providerOptions;
    if (part.type === 'reasoning-start' || part.type === 'reasoning-delta' || part.type === 'reasoning-end') {
      const after = { characters: reply.text.length, calls: reply.calls.length };
      const thought = thoughts.get(part.id) ?? { text: '', after };
      thought.text += 'text' in part ? part.text : '';
      thought.providerOptions = part.providerMetadata ?? thought.providerOptions;
      reply.reasoning = [...thoughts.set(part.id, thought).values()];
    }
    if (part.type === 'tool-input-start')
      reply.calls.push({ id: part.id, name: part.toolName, arguments: '', status: 'writing' });
    // The arguments are kept as the model wrote them, since parsing would round long numbers.
    const written = part.type === 'tool-input-delta' && reply.calls.findLast(({ id }) => id === part.id);
    if (written) written.arguments += part.delta;
    if (part.type === 'tool-call') {
      const known = reply.calls.find(({ id, status }) => id === part.toolCallId && status === 'writing');
      const call: ChatCall = known ?? { id: part.toolCallId, name: part.toolName, arguments: '', status: 'writing' };
      if (!known) reply.calls.push(call);
      call.arguments = call.arguments.trim() || (asString(part.input) ?? JSON.stringify(part.input ?? {}));
      call.status = 'waiting';
      call.providerOptions = part.providerMetadata;
    }
    if (part.type === 'finish-step') {
      reply.usage = { input: part.usage.inputTokens, output: part.usage.outputTokens };
      if (hasEnded(provider, part)) reply.finishReason = part.finishReason;
      // Only here are they whole: encrypted ones come with no thought, and a signature may follow the text.
      const { reasoning_details } = part.providerMetadata?.openrouter ?? {};
      if (Array.isArray(reasoning_details) && reasoning_details.length > 0)
        reply.providerOptions = { openrouter: { reasoning_details } };
    }
    length += 'text' in part ? part.text.length : 'delta' in part ? part.delta.length : 0;
    if (length > LIMITS.modelCharacters)
      throw new Fault(
        'model',
        `${name} wrote more than the limit of ${formatCount(LIMITS.modelCharacters)} characters.`,
      );
    changed();
  }
}

/** Asks a model once, and records the request as it went out. */
export async function ask(access: ModelAccess, prompt: Prompt, options: AskOptions): Promise<ModelReply> {
  const { recorder, runId, onChange } = options;
  const { name } = access.endpoint;
  // Each field is named, so that this reply replaces all of an earlier attempt's.
  const reply: ModelReply = {
    text: '',
    calls: [],
    reasoning: undefined,
    providerOptions: undefined,
    usage: undefined,
    promptHash: prompt.hash,
  };
  const finished = new AbortController();
  const signal = AbortSignal.any([finished.signal, options.signal ?? finished.signal]);
  const started = performance.now();
  let [received, tail] = ['', ''];
  const line = { kind: 'http', method: 'POST', runId } as const;
  const recordReply = (summary: string, failed: boolean) =>
    recorder.record({
      ...line,
      direction: 'in',
      summary,
      failed,
      body: received || summary,
      pairId: reply.requestId,
      durationMs: performance.now() - started,
    });
  const fetch: Fetch = async (address, init = {}) => {
    const url = new URL(String(address));
    reply.requestId = recorder.record({ ...line, direction: 'out', summary: url.href, body: String(init.body) });
    onChange?.(reply);
    return overheard(access, await requestEndpoint({ name, network: access.network }, url, init), (text) => {
      if (received.length < LIMITS.drawnBytes) received += text;
      tail = (tail + text).slice(-TAIL_LENGTH);
    });
  };
  try {
    await readStream(access, await openStream(access, prompt, fetch, signal), reply, () => onChange?.(reply));
    signal.throwIfAborted();
    if (errorAtEnd(tail) || reply.finishReason === 'error') throw new Error('It gave no reason.');
    if (reply.finishReason === undefined && !tail.trimEnd().endsWith('[DONE]')) throw cutFault(name);
    recordReply(`${access.name} answered`, false);
    reply.leftOut = prompt.leftOut;
    onChange?.(reply);
    return reply;
  } catch (error) {
    const cause = error instanceof Refusal ? error : (errorAtEnd(tail) ?? error);
    const fault = signal.aborted ? signal.reason : streamFault(name, cause);
    recordReply(messageOf(fault), true);
    throw fault;
  } finally {
    finished.abort();
  }
}
