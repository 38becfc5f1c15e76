import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MODEL_PRESETS, modelChoices, providerOf } from '#shared/models.ts';
import { places } from '../../../e2e/support/direct-host.ts';
import { BROKEN_IMAGE, OLLAMA_CONTEXT, TEXT_ONLY_MODEL } from '../../../e2e/support/model-apis.ts';
import { MODEL_KEY, startModelEndpoint } from '../../../e2e/support/model-endpoint.ts';
import { Recorder } from '../traffic/recorder.ts';
import { requestBody } from './ask.ts';
import { generate } from './generate.ts';
import { sample } from './sample.ts';

const PROVIDERS = ['OpenAI', 'OpenRouter', 'Ollama', 'Anthropic', 'Google', 'OpenAI-compatible'];
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const tool = (name) => ({ name, inputSchema: { type: 'object', properties: {} } });
const file = (data, mediaType = 'image/png') => ({ parts: [{ type: 'file', mediaType, data }] });
const calling = { text: 'Looking.', calls: [['look', '{"at":"it"}']] };

/** A conversation with the stand-ins, kept as the chat keeps it. */
async function conversation(firstProvider, firstModel = 'gpt-5.5') {
  const endpoint = await startModelEndpoint();
  onTestFinished(endpoint.stop);
  const place = places();
  const { models, secrets } = place.open();
  const recorder = new Recorder('chat', secrets, undefined);
  const chat = {
    endpoint,
    secrets,
    turns: [],
    tools: [tool('look')],
    access: undefined,
    sent: () => JSON.parse(endpoint.requests.at(-1)),
    async use(name, model, servedBy = name) {
      const given = { ...MODEL_PRESETS.find((preset) => preset.name === name), key: MODEL_KEY, models: [model] };
      const added = await models.add({ ...given, baseUrl: endpoint.addressOf(servedBy) });
      chat.access = await models.access(modelChoices([added.endpoint])[0]);
    },
    /** As version 0.1.0 stored it. */
    async useStored(name, servedBy = name) {
      const stored = { id: 'a', name: `${name} at host`, api: 'openai', baseUrl: endpoint.addressOf(servedBy) };
      const entries = { a: { ...stored, hasKey: true, models: [firstModel] } };
      fs.writeFileSync(path.join(place.data, 'models.json'), JSON.stringify({ version: 1, entries }));
      chat.access = await models.access(models.choices[0], MODEL_KEY);
    },
    async say(text, answer = { text: 'Fine.' }, attachments = []) {
      chat.turns.push({ role: 'user', text, attachments });
      endpoint.willAnswer(...[answer].flat());
      const reply = await generate(chat.access, { turns: chat.turns, tools: chat.tools }, { recorder });
      const calls = reply.calls.map((call) => ({ ...call, status: 'ok', parts: [{ type: 'text', text: 'Seen.' }] }));
      chat.turns.push(JSON.parse(JSON.stringify({ ...reply, calls, role: 'assistant', author: chat.access.name })));
      return reply;
    },
    async sample(params, answer) {
      const warnings = [];
      endpoint.willAnswer(answer);
      const messages = [{ role: 'user', content: params.content ?? { type: 'text', text: 'Name a colour.' } }];
      const warn = (warning) => warnings.push(warning);
      return { ...(await sample(chat.access, { messages, maxTokens: 50, ...params }, { recorder, warn })), warnings };
    },
  };
  await chat.use(firstProvider, firstModel);
  return chat;
}

describe.each(PROVIDERS)('%s', (provider) => {
  test('a call and its result go round with no refusal, and the preview is the request', async () => {
    const chat = await conversation(provider);
    expect(await chat.say('Look.', calling)).toMatchObject({
      text: 'Looking.',
      calls: [{ name: 'look', arguments: '{"at":"it"}', status: 'waiting' }],
      usage: { input: 120, output: 7 },
    });
    const turns = [...chat.turns, { role: 'user', text: 'And?' }];
    const preview = await requestBody(chat.access, { turns, tools: chat.tools });
    expect(await chat.say('And?')).toMatchObject({ text: 'Fine.', finishReason: 'stop' });
    expect(chat.endpoint.requests.slice(1)).toEqual([preview]);
    expect(preview).toMatch(/Look\..*Looking\..*Seen\..*And\?/);
  });

  test('an error in mid-stream is shown in its own words, and a cut stream as cut', async () => {
    const chat = await conversation(provider);
    await expect(chat.say('Go', { text: 'Half', error: 'Out of cheese' })).rejects.toThrow(
      /failed in the middle of its answer: Out of cheese$/,
    );
    for (const answer of [{ text: 'Half' }, calling])
      for (const ending of ['cut', 'dropped'])
        await expect(chat.say('Go', { ...answer, ending })).rejects.toThrow('was cut before the answer ended');
    expect(chat.endpoint.requests).toHaveLength(5);
  });

  test('a refused image is left out from then on, and the others stay', async () => {
    const chat = await conversation(provider);
    const { text, leftOut } = await chat.say('', undefined, [file(BROKEN_IMAGE), file(PIXEL)]);
    expect(text).toBe('Fine.');
    expect(leftOut).toMatch(/^gpt-5.5 answered without 1 file \(image\/png\)\. .*refused.*(image|Invalid request)/);
    chat.endpoint.requests.length = 0;
    await chat.say('And?');
    expect(chat.endpoint.requests).toEqual([expect.stringContaining('image/png that you cannot read, left out')]);
    expect(chat.endpoint.requests[0]).toContain(PIXEL);
  });

  test('sampling keeps to a few tokens and a stop sequence, and goes on without a refused image', async () => {
    const chat = await conversation(provider);
    expect(await chat.sample({ maxTokens: 9, stopSequences: ['\n'] }, { text: 'Red.\nBlue.' })).toMatchObject({
      content: { text: 'Red.' },
      stopReason: 'stopSequence',
    });
    expect(chat.endpoint.requests).toEqual([expect.stringMatching(/(tokens|num_predict)":(9|16)\b/i)]);
    const content = { type: 'image', mimeType: 'image/png', data: BROKEN_IMAGE };
    expect(await chat.sample({ content }, { text: 'None.' })).toMatchObject({
      content: { text: 'None.' },
      stopReason: 'endTurn',
      warnings: [expect.stringContaining('without 1 file')],
    });
  });
});

describe('reasoning', () => {
  const seals = ({ endpoint }) => endpoint.requests.at(-1).match(/signed-\w+/g)?.length ?? 0;

  test('OpenAI stores nothing, and gets back its encrypted reasoning and the phase of its text', async () => {
    const chat = await conversation('OpenAI');
    await chat.say('Look.', calling);
    await chat.say('And?');
    expect(chat.sent()).toMatchObject({ store: false, tools: [{ name: 'look', strict: false }] });
    expect(chat.sent().input.slice(1, 4)).toMatchObject([
      { type: 'reasoning', encrypted_content: expect.stringMatching(/^signed/) },
      { role: 'assistant', phase: 'commentary' },
      { type: 'function_call' },
    ]);
  });

  test("OpenRouter's details go back, also those that come last and with no text", async () => {
    const chat = await conversation('OpenRouter');
    await chat.say('Look.', calling);
    await chat.say('And?');
    await chat.say('And?');
    expect(seals(chat)).toBe(2);
  });

  test.each([
    ['Anthropic', 'claude-a', 2],
    ['OpenRouter', 'anthropic/claude-a', 1],
  ])('%s gets back only the thoughts that were made with the same tools', async (provider, model, ofCall) => {
    const chat = await conversation(provider, model);
    const counts = [];
    await chat.say('Look.', calling);
    for (const names of [['look'], ['look', 'more'], ['look', 'more'], ['look'], []]) {
      chat.tools = names.map(tool);
      await chat.say('And?');
      counts.push(seals(chat));
    }
    expect(counts).toEqual([ofCall, 0, 1, ofCall + 1, 0]);
    expect(chat.endpoint.requests).toHaveLength(6);
  });

  test('a conversation passes through every provider and back with no refusal', async () => {
    const chat = await conversation('OpenAI-compatible', 'first');
    for (const id of ['functions.look:0', 'same', 'same'])
      await chat.say('Look.', { text: '\n\n', calls: [['look', '{}', id]] });
    for (const model of ['gpt-5.5', 'gpt-5.4']) {
      for (const provider of PROVIDERS) {
        await chat.use(provider, provider === 'OpenAI' ? model : `${provider}-${model}`);
        await chat.say('Look.', calling);
        expect(seals(chat)).toBe(0);
      }
    }
    expect(chat.endpoint.requests).toHaveLength(3 + 2 * PROVIDERS.length);
  });

  test("Claude's thoughts from version 0.1.0, of which the tools are not known, stay out", async () => {
    const chat = await conversation('Anthropic');
    const reasoning = [{ text: 'Hm.', providerOptions: { anthropic: { signature: 'signed-before' } } }];
    chat.turns.push({ role: 'user', text: 'Hi.' }, { role: 'assistant', author: 'gpt-5.5', text: 'Hi.', reasoning });
    await chat.say('And?');
    expect(chat.endpoint.requests).toHaveLength(1);
  });

  test.each(['OpenAI', 'OpenRouter', 'Anthropic'])('%s may refuse a seal, but only once', async (provider) => {
    const chat = await conversation(provider);
    await chat.say('Hi.');
    chat.turns = JSON.parse(JSON.stringify(chat.turns).replaceAll('signed-', 'signed-elsewhere'));
    await chat.say('And?');
    await chat.say('And?');
    expect([chat.endpoint.requests.length, seals(chat)]).toEqual([4, 1]);
  });
});

describe('files', () => {
  test.each(['OpenAI-compatible', 'OpenRouter', 'Ollama'])('%s: a model that reads only text', async (provider) => {
    const chat = await conversation(provider, TEXT_ONLY_MODEL);
    const images = ['AAAA', 'BBBB', 'CCCC', 'DDDD', 'EEEE'].map((data) => file(data));
    expect((await chat.say('See?', undefined, images)).leftOut).toContain('without 5 files');
    expect(chat.sent().messages).toMatchObject([{ content: expect.stringMatching(/left out\]\nSee\?$/) }]);
    await chat.use(provider, 'seeing');
    expect((await chat.say('And you?')).leftOut).toBeUndefined();
    expect(chat.endpoint.requests.at(-1)).toContain('EEEE');
  });

  test('a file is not blamed for a failure that has another cause', async () => {
    const chat = await conversation('OpenAI-compatible');
    const refusal = { status: 400, message: 'Bad schema.' };
    await expect(chat.say('See?', [refusal, refusal], [file(PIXEL)])).rejects.toThrow('Bad schema.');
    for (const answer of [{ status: 429 }, { status: 500 }, { status: 400, message: 'Past the context length.' }])
      await expect(chat.say('See?', answer)).rejects.toThrow(`HTTP ${answer.status}`);
    expect((await chat.say('See?')).leftOut).toBeUndefined();
    expect(chat.endpoint.requests.map((request) => request.includes(PIXEL)).join()).toBe(
      'true,false,true,true,true,true',
    );
  });

  test('one that holds a secret is left out whole', async () => {
    const chat = await conversation('OpenAI');
    await chat.say('See?', undefined, [file(Buffer.from(`Before ${MODEL_KEY} after`).toString('base64'))]);
    expect(chat.endpoint.requests).toEqual([expect.stringContaining('[image/png with a secret, left out]')]);
  });
});

describe('Ollama', () => {
  const words = (tokens) => 'abc '.repeat(tokens);
  const contexts = ({ endpoint }) => endpoint.requests.map((request) => JSON.parse(request).options.num_ctx);

  test("its own setting holds until a prompt needs more, and past the model's limit that is said", async () => {
    const chat = await conversation('Ollama');
    for (const tokens of [100, 5000, 100]) expect((await chat.say(words(tokens))).text).toBe('Fine.');
    await expect(chat.say(words(OLLAMA_CONTEXT.most))).rejects.toThrow('has no room for all this');
    expect(contexts(chat)).toEqual([undefined, undefined, 8192, 8192, 8192, OLLAMA_CONTEXT.most]);
  });

  test('an answer that fills the context is asked for again with more, once', async () => {
    const chat = await conversation('Ollama');
    const [long, endless] = [{ text: words(500) }, { text: words(20_000) }];
    expect(await chat.say(words(3900), [long, long])).toMatchObject({ ...long, finishReason: 'stop' });
    expect(await chat.say('More.', [endless, endless])).toMatchObject({ finishReason: 'length' });
    expect(contexts(chat)).toEqual([undefined, 8192, 8192, 16_384]);
  });

  test('it thinks, and is given settings, tool names and a lone image where it reads them', async () => {
    const chat = await conversation('Ollama');
    expect((await chat.say('', calling, [file(PIXEL)])).reasoning).toMatchObject([{ text: 'Let me see.' }]);
    const { leftOut } = await chat.say('Read.', undefined, [file('AAAA', 'application/pdf')]);
    expect(leftOut).toContain('(application/pdf). Ollama takes no files but images.');
    expect(chat.sent().messages).toMatchObject([{ content: '', images: [PIXEL] }, {}, { tool_name: 'look' }, {}]);
    await chat.sample({ temperature: 0, stopSequences: ['x'] }, { text: 'Red.' });
    expect(chat.sent().options).toEqual({ temperature: 0, num_predict: 50, stop: ['x'] });
  });
});

describe('endpoints that were stored before', () => {
  test.each([
    ['OpenAI', 'https://api.openai.com/v1', 'openai'],
    ['OpenAI-compatible at eu.api.openai.com', 'https://eu.api.openai.com/v1', 'openai'],
    ['OpenRouter', 'https://openrouter.ai/api/v1', 'openrouter'],
    ['Ollama', 'http://localhost:11434/v1', 'ollama'],
    ['Ollama at box:8000', 'http://box:8000/v1', 'ollama'],
    ['OpenAI at box:11434', 'http://box:11434/v1', 'ollama'],
    ['OpenAI at notapi.openai.com.test', 'https://notapi.openai.com.test/v1', 'compatible'],
    ['LM Studio', 'http://localhost:1234/v1', 'compatible'],
  ])('%s', (name, baseUrl, provider) => expect(providerOf({ name, baseUrl, api: 'openai' })).toBe(provider));

  const apisUsed = ({ endpoint }) =>
    endpoint.requests.map((text) => (/"input"/.test(text) ? 'responses' : /"truncate"/.test(text) ? 'ollama' : 'chat'));

  test.each([
    ['Ollama', 'Ollama', ['ollama', 'ollama']],
    ['Ollama', 'OpenAI-compatible', ['ollama', 'chat', 'chat']],
    ['OpenAI', 'OpenAI-compatible', ['chat', 'chat']],
    ['OpenAI', 'OpenAI', ['chat', 'responses', 'responses']],
  ])('%s at an address that serves %s', async (name, servedBy, expected) => {
    const chat = await conversation(name);
    await chat.useStored(name, servedBy);
    for (const text of ['One.', 'Two.']) await chat.say(text);
    expect(apisUsed(chat)).toEqual(expected);
  });

  test('where the Responses API is asked for and is absent, the first refusal is the one shown', async () => {
    const chat = await conversation('OpenAI-compatible');
    await expect(chat.say('Hi.', { status: 400, message: 'Use /v1/responses.' })).rejects.toThrow('Use /v1/responses');
    await chat.say('Hi.');
    expect(apisUsed(chat)).toEqual(['chat', 'responses', 'chat']);
  });

  test("llama.cpp's Responses API, whose events have no output_index, gives way to its chat completions", async () => {
    const chat = await conversation('OpenAI');
    chat.tools = [];
    const loose = { text: 'Lost.', edit: (event) => event.replace(/"output_index":\d+,/, '') };
    expect((await chat.say('Hi.', [loose, { text: 'Fine.' }])).text).toBe('Fine.');
    expect(apisUsed(chat)).toEqual(['responses', 'chat']);
  });

  test('OpenAI falls back on chat completions where its API is absent, and not where a model is', async () => {
    const chat = await conversation('OpenAI');
    await expect(chat.say('Hi.', { status: 404, message: 'The model does not exist.' })).rejects.toThrow('not exist');
    await chat.use('OpenAI', 'other', 'OpenAI-compatible');
    await chat.say('Hi.');
    expect(apisUsed(chat)).toEqual(['responses', 'responses', 'chat']);
  });
});

test('a secret that becomes known later is hidden in the turns and tools that were sent before', async () => {
  const chat = await conversation('OpenAI-compatible');
  const secret = 'Zq81mXw07LpRt52v';
  chat.tools[0].description = `Looks with ${secret}.`;
  const timesSent = () => chat.endpoint.requests.at(-1).split(secret).length - 1;
  await chat.say(`Use ${secret}.`);
  await chat.say('Again.');
  expect(timesSent()).toBe(2);
  chat.secrets.add(secret);
  await chat.say('Once more.');
  expect(timesSent()).toBe(0);
});

test('a turn that was previewed while its call ran is sent with the result', async () => {
  const chat = await conversation('OpenAI-compatible');
  await chat.say('Look.', calling);
  const [call] = chat.turns.at(-1).calls;
  const ended = { ...call };
  Object.assign(call, { status: 'running', parts: undefined });
  expect(await requestBody(chat.access, { turns: chat.turns, tools: chat.tools })).not.toContain('Seen.');
  Object.assign(call, ended);
  await chat.say('And?');
  expect(chat.endpoint.requests.at(-1)).toContain('Seen.');
});
