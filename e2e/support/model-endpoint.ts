// An endpoint for each model provider, which says what a test tells it to.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import * as apis from './model-apis.ts';

export const MODEL_KEY = 'sk-model-key-0123456789';
export const MODELS = ['tiny-fast', 'Grand-Thinker'];

/** By the provider's name in the window, and then by the end of the path. */
const SERVED = {
  'openai-compatible': { '/chat/completions': apis.chatCompletions },
  openai: { '/responses': apis.responses, '/chat/completions': apis.openAiChatCompletions },
  openrouter: { '/chat/completions': apis.openRouter },
  ollama: { '/ollama/api/chat': apis.ollama },
  anthropic: { '/messages': apis.anthropic },
  google: { '?alt=sse': apis.google },
};

const GOOGLE_MODELS = [...MODELS, 'embedder'].map((id) => ({
  name: `models/${id}`,
  supportedGenerationMethods: [id === 'embedder' ? 'embedContent' : 'generateContent'],
}));

const KEY_HEADERS = { anthropic: 'x-api-key', google: 'x-goog-api-key' };

const ollamaDescription = ({ model }) => ({
  capabilities: ['completion', 'tools', ...(model === apis.TEXT_ONLY_MODEL ? [] : ['vision'])],
  model_info: { 'general.architecture': 'llama', 'llama.context_length': apis.OLLAMA_CONTEXT.most },
});

/**
 * An answer is `{ text, calls: [[name, arguments]] }`, with `ending: 'cut' | 'dropped' | 'never'`, an `error` in
 * mid-stream or an `edit` of each event. Or it is `{ status, message }` or `{ page }`. A refusal uses up none.
 */
export async function startModelEndpoint() {
  const answers = [];
  const requests: string[] = [];
  let abandoned = 0;
  let script: (body) => unknown;
  const server = createServer(async (request, response) => {
    const provider = request.url.split('/')[1];
    const key = request.headers[KEY_HEADERS[provider] ?? 'authorization']?.replace('Bearer ', '');
    const refuse = (status, message, headers = {}) => {
      const error = provider === 'ollama' || typeof message === 'object' ? message : { message };
      response.writeHead(status, headers).end(JSON.stringify({ error }));
    };
    if (key !== MODEL_KEY) return refuse(401, `Incorrect API key provided: ${key}`);
    const listing = provider === 'google' ? { models: GOOGLE_MODELS } : { data: MODELS.map((id) => ({ id })) };
    if (request.method === 'GET') return response.end(JSON.stringify(listing));
    const text = await readText(request);
    const body = JSON.parse(text);
    if (request.url === '/ollama/api/show') return response.end(JSON.stringify(ollamaDescription(body)));
    requests.push(text);
    const [, api] = Object.entries(SERVED[provider]).find(([path]) => request.url.endsWith(path)) ?? [];
    const refusal = api ? api.refusal(body) : [404, 'Not found'];
    if (refusal) return refuse(...refusal);
    const answer = answers.shift() ?? (await script?.(body)) ?? { status: 500 };
    await answer.after?.();
    if (answer.status)
      return refuse(answer.status, answer.message ?? 'Not now.', { 'retry-after': answer.retryAfter ?? '20' });
    if (answer.page) return response.writeHead(200, { 'content-type': 'text/html' }).end(answer.page);
    const events = api.stream(answer, body).map(answer.edit ?? String);
    if (answer.error) events.splice(-1, 1, api.error(answer.error));
    response
      .writeHead(200, { 'content-type': api.type ?? 'text/event-stream' })
      .on('close', () => (abandoned += Number(!response.writableEnded)));
    // `midway` is waited for before the last piece of the answer.
    if (answer.midway) response.write(events.splice(0, events.length - 2).join(''));
    await answer.midway?.();
    response.write(events.slice(0, -1).join(''), () => {
      if (answer.ending === 'dropped') response.destroy();
      else if (answer.ending !== 'never') response.end(answer.ending === 'cut' ? '' : events.at(-1));
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const addressOf = (provider: string) => `http://127.0.0.1:${server.address().port}/${provider.toLowerCase()}/v1`;
  return {
    requests,
    addressOf,
    abandoned: () => abandoned,
    willAnswer: (...next) => answers.push(...next),
    /** Answers from the request's body, once those of `willAnswer` are used up. */
    willDecide: (decide) => (script = decide),
    async addTo(workbench, provider = 'OpenAI-compatible', key = MODEL_KEY) {
      await addEndpoint(workbench, provider, addressOf(provider), key);
      if (key === MODEL_KEY) await workbench.button('Model: tiny-fast').waitFor();
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Adds an endpoint as a person would. */
export async function addEndpoint(workbench, provider: string, address: string, key: string) {
  await workbench.openChat();
  await workbench.command('Manage Models');
  await workbench.main.getByLabel('Provider').selectOption(provider);
  await workbench.field('Address').fill(address);
  await workbench.field('API key').fill(key);
  await workbench.button('Add Endpoint').click();
}
