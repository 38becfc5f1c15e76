// A model endpoint that speaks the wire formats of OpenAI, Anthropic and Google, and says what a test tells it to.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

export const MODEL_KEY = 'sk-model-key-0123456789';
export const MODELS = ['tiny-fast', 'Grand-Thinker'];

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

let lastCallId = 0;

/** Each gives the events of an answer. The last of them ends it. */
const FORMATS = {
  openai: {
    keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
    listing: { data: MODELS.map((id) => ({ id })) },
    stream({ text = '', calls = [], reason = calls.length ? 'tool_calls' : 'stop' }) {
      const chunk = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] });
      const callChunks = calls.flatMap(([name, written], index) => [
        chunk({
          tool_calls: [{ index, id: `call_${++lastCallId}`, type: 'function', function: { name, arguments: '' } }],
        }),
        ...halves(written).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]);
      const usage = event({ choices: [], usage: { prompt_tokens: 120, completion_tokens: 7 } });
      const end = `${chunk({}, reason)}${usage}data: [DONE]\n\n`;
      return [...halves(text).map((content) => chunk({ content })), ...callChunks, end];
    },
  },
  anthropic: {
    keyOf: (headers) => headers['x-api-key'],
    listing: { data: MODELS.map((id) => ({ id, type: 'model' })) },
    stream({ text = '', calls = [] }) {
      const block = (index, content_block, deltas) => [
        event({ type: 'content_block_start', index, content_block }),
        ...deltas.map((delta) => event({ type: 'content_block_delta', index, delta })),
        event({ type: 'content_block_stop', index }),
      ];
      const thinking = [
        { type: 'thinking_delta', thinking: 'Let me see.' },
        { type: 'signature_delta', signature: 'signed' },
      ];
      const delta = { stop_reason: calls.length ? 'tool_use' : 'end_turn' };
      return [
        event({
          type: 'message_start',
          message: { id: 'msg_1', role: 'assistant', usage: { input_tokens: 120, output_tokens: 1 } },
        }),
        ...block(0, { type: 'thinking', thinking: '' }, thinking),
        ...block(
          1,
          { type: 'text', text: '' },
          halves(text).map((piece) => ({ type: 'text_delta', text: piece })),
        ),
        ...calls.flatMap(([name, written], index) =>
          block(
            index + 2,
            { type: 'tool_use', id: `toolu_${++lastCallId}`, name, input: {} },
            halves(written).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
          ),
        ),
        event({ type: 'message_delta', delta, usage: { output_tokens: 7 } }) + event({ type: 'message_stop' }),
      ];
    },
  },
  google: {
    keyOf: (headers) => headers['x-goog-api-key'],
    listing: {
      models: [...MODELS, 'embedder'].map((id) => ({
        name: `models/${id}`,
        supportedGenerationMethods: [id === 'embedder' ? 'embedContent' : 'generateContent'],
      })),
    },
    stream({ text = '', calls = [] }) {
      const parts = [
        ...halves(text).map((piece) => ({ text: piece })),
        ...calls.map(([name, written]) => ({
          functionCall: { name, args: JSON.parse(written) },
          thoughtSignature: 'signed',
        })),
      ];
      const usageMetadata = { promptTokenCount: 120, candidatesTokenCount: 7 };
      return [
        ...parts.map((part) => event({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
        event({ candidates: [{ content: { role: 'model', parts: [] }, finishReason: 'STOP' }], usageMetadata }),
      ];
    },
  },
};

/** An answer is `{ text, calls: [[name, arguments]] }`, with `ending: 'cut' | 'dropped' | 'never'`, or is `{ status }` or `{ page }`. */
export async function startModelEndpoint() {
  const answers = [];
  const requests: string[] = [];
  let abandoned = 0;
  const server = createServer(async (request, response) => {
    const format = FORMATS[request.url.split('/')[1]];
    const key = format.keyOf(request.headers);
    const refuse = (status, message, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));
    if (key !== MODEL_KEY) return refuse(401, `Incorrect API key provided: ${key}`);
    if (request.method === 'GET') return response.end(JSON.stringify(format.listing));
    requests.push(await readText(request));
    const answer = answers.shift() ?? { status: 500 };
    await answer.after?.();
    if (answer.status) return refuse(answer.status, 'Not now.', { 'retry-after': '20' });
    if (answer.page) return response.writeHead(200, { 'content-type': 'text/html' }).end(answer.page);
    const events = format.stream(answer);
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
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
  const addressOf = (api: string) => `http://127.0.0.1:${server.address().port}/${api}`;
  return {
    requests,
    addressOf,
    abandoned: () => abandoned,
    willAnswer: (...next) => answers.push(...next),
    /** Adds this endpoint as a person would. */
    async addTo(workbench, provider = 'OpenAI', key = MODEL_KEY) {
      await workbench.command('Manage Models');
      await workbench.main.getByLabel('Provider').selectOption(provider);
      await workbench.field('Address').fill(addressOf(provider.toLowerCase()));
      await workbench.field('API key').fill(key);
      await workbench.button('Add Endpoint').click();
      if (key === MODEL_KEY) await workbench.button('Model: tiny-fast').waitFor();
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
