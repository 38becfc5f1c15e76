import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hostWith } from '../../../e2e/support/direct-host.ts';
import { readRequest } from '../../../e2e/support/model-choices.ts';
import { MODEL_KEY, startModelEndpoint } from '../../../e2e/support/model-endpoint.ts';
import { fixture } from '../../../e2e/support/processes.ts';
import { startProtectedServer } from '../../../e2e/support/protected-server.ts';
import { deferred } from '../waiting.ts';
import { runEvals } from './evals.ts';
import { keepRun, pastRuns } from './past-runs.ts';

const TOKEN = 'k8Hq2LmZp4Xv9RtB6wNc';
const DUE = { prompt: 'What is due?', calls: [{ tool: 'list_notes', arguments: { due: 'today' } }] };
const right = ({ call }) => call('list_notes', { due: 'today', limit: 3 });
const thenTelling = (tool, values) => (request) =>
  request.results.length > 0 ? { text: request.results[0] } : request.call(tool, values);

const agenda = { command: 'node', args: [fixture('agenda-server.mjs')], env: { AGENDA_TOKEN: TOKEN } };

async function setUp(entry = agenda) {
  const host = hostWith(entry);
  const endpoint = await startModelEndpoint();
  onTestFinished(endpoint.stop);
  const models = await host.models.at(endpoint.addressOf('openai-compatible'), ['tiny-fast'], MODEL_KEY);
  const file = path.join(host.place.project, 'notes.eval.json');
  async function run(cases, decide, more = {}) {
    endpoint.requests.length = 0;
    endpoint.willDecide((body) => decide(readRequest(body)));
    const files = [{ file, suite: { version: 1, server: 'mirror', cases }, server: async () => host.server }];
    return (await runEvals(host, { files, models, trials: 2, ...more }))[0];
  }
  const sent = () => host.traffic.filter(({ method, kind }) => method === 'tools/call' && kind === 'request');
  return { host, endpoint, file, run, sent };
}

test('the plan comes first, names what the server lacks, and bounds the requests', async () => {
  const { run, endpoint, host } = await setUp();
  const cases = [
    DUE,
    { prompt: 'A joke', calls: [] },
    { prompt: 'Typo', calls: [{ tool: 'list_note' }] },
    { prompt: 'Typo', calls: [{ tool: 'list_notes', arguments: { dew: 1 } }], forbid: ['remove'] },
  ];
  let plan = {};
  const onPlan = (made) => (plan = { ...made, before: endpoint.requests.length });
  const ran = await run(cases, ({ call }) => call('search_notes'), { onPlan });
  expect(plan).toMatchObject({ trials: 4, before: 0, requests: { least: 4, most: endpoint.requests.length } });
  expect(ran.cases).toMatchObject([
    {
      status: 'failed',
      trials: 2,
      tokens: { input: 960 },
      confusions: [{ expected: 'list_notes', chosen: 'search_notes', count: 2 }],
    },
    { status: 'failed', confusions: [{ chosen: 'search_notes', count: 2 }] },
    { status: 'invalid', trials: 0, problem: expect.stringContaining('Did you mean list_notes?') },
    { status: 'invalid', problem: expect.stringMatching(/no tool named "remove".*dew is not an argument/) },
  ]);
  expect([host.server.status.state, host.asked.map(({ kind }) => kind)]).toEqual(['stopped', ['trust']]);
});

test('a tool that is not read-only runs only if it is allowed, and then on a fresh process each time', async () => {
  const { run, sent } = await setUp();
  const adding = { prompt: 'Add', calls: [{ tool: 'add_note' }] };
  const skipped = await run([{ ...adding, answerContains: 'was received' }], thenTelling('add_note', { title: 'Tea' }));
  expect([skipped.cases[0].passed, sent()]).toEqual([2, []]);
  const broken = await run([adding], thenTelling('add_note', { title: 7 }));
  expect(broken.cases[0].outcomes[0].reasons[0]).toMatch(/refused.*break the schema/);
  const counted = [{ ...adding, answerContains: 'are 2 notes' }];
  const allowed = await run(counted, thenTelling('add_note', { title: 'Tea' }), { allow: ['add_note'], trials: 3 });
  expect([allowed.cases[0].passed, sent().length]).toEqual([3, 3]);
});

test('nobody is asked, no secret leaves, and a trial leads to its traffic', async () => {
  const { run, host, endpoint } = await setUp();
  const asking = await run(
    [{ prompt: 'Ask', answerContains: 'cancel' }],
    thenTelling('search_notes', { query: 'ask' }),
  );
  expect([asking.cases[0].passed, host.asked.length]).toEqual([2, 1]);

  const handed = [];
  const history = [
    { role: 'user', text: 'Before' },
    { role: 'assistant', calls: [{ tool: 'delete_note', result: 'Gone for good.' }] },
  ];
  const cases = [{ history, prompt: `Is it ${TOKEN}?`, forbid: ['delete_note'] }];
  const ran = await run(cases, thenTelling('search_notes', { query: 'secrets' }), {
    onTrial: (...given) => handed.push(given),
  });
  expect(ran.cases[0].passed).toBe(2);
  expect(endpoint.requests[1]).toMatch(/Before.*mcp_notes_delete_note.*Gone for good.*Is it.*and no key/);
  expect(JSON.stringify([endpoint.requests, handed, ran]) + host.everythingKept()).not.toContain(TOKEN);
  const { requestId, calls } = handed[0][1][3];
  expect(host.traffic.find(({ id }) => id === requestId).body).toBe(endpoint.requests[0]);
  expect(host.stored.get(calls[0].runId).run.key).toBe('search_notes');
});

test.each([
  ['claude-code', 'ToolSearch', 'select:mcp__mirror__list_notes', /mcp__mirror__add_note.*may be due/s],
  ['codex', 'tool_search', 'list', /mirror.*Keeps notes\.$/s],
])('as %s, a tool must be found first, and a search is no wrong choice', async (as, search, query, told) => {
  const { run, endpoint } = await setUp();
  const decide = (request) => {
    if (request.results.length === 0) return request.call(search, { query });
    return request.prompt === DUE.prompt ? right(request) : { text: 'No.' };
  };
  const ran = await run([DUE, { prompt: 'A joke', calls: [] }], decide, { as, trials: 1 });
  expect(ran.cases.map(({ passed }) => passed)).toEqual([1, 1]);
  const [first, second] = endpoint.requests.map((body) => readRequest(JSON.parse(body)));
  expect([first.names, first.instructions, second.names.length]).toEqual([[search], expect.stringMatching(told), 2]);
  const guessed = await run([DUE], ({ call }) => call(second.names[1], { due: 'today' }), { as, trials: 1 });
  expect(guessed.cases[0].outcomes[0].reasons[0]).toMatch(/is not loaded/);
});

test('a rate limit is waited out, and one that lasts ends the run and fails no case', async () => {
  const { run, endpoint } = await setUp();
  const [times, waits] = [[], []];
  endpoint.willAnswer({ status: 429, retryAfter: '0.2', after: () => times.push(performance.now()) });
  const timed = (request) => times.push(performance.now()) && right(request);
  const patient = await run([DUE], timed, { onRetry: (_, ms) => waits.push(ms) });
  expect([patient.status, patient.cases[0].passed, waits]).toEqual(['finished', 2, [200]]);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(200);

  for (const [refusal, requests] of [
    [{ status: 503, retryAfter: '0' }, 5],
    [{ status: 429, retryAfter: new Date(Date.now() + 3_600_000).toUTCString() }, 2],
    [{ status: 400 }, 2],
  ]) {
    const ended = await run([DUE], (request) => (endpoint.requests.length === 1 ? right(request) : refusal));
    expect(ended).toMatchObject({
      status: 'error',
      failure: { httpStatus: refusal.status },
      cases: [{ status: 'unfinished', passed: 1, trials: 1 }],
    });
    expect(endpoint.requests).toHaveLength(requests);
  }
});

test('a crash of the server and a silent model are errors of the run', async () => {
  const { run, host } = await setUp();
  const crashed = await run([DUE], ({ call }) => call('search_notes', { query: 'crash' }));
  expect(crashed).toMatchObject({ status: 'error', failure: { side: 'process' }, cases: [{ trials: 0 }] });
  const onPlan = () => (host.configuration.givenTimeoutMs = 50);
  const silent = await run([DUE], () => ({ text: 'Hm', ending: 'never' }), { onPlan });
  expect(silent).toMatchObject({ failure: { message: 'tiny-fast said nothing for 50 ms.' }, cases: [{ trials: 0 }] });
});

test('trials run four at once, and a cancelled run keeps those that ended, but is no measure for the next', async () => {
  const { run, host, endpoint, file } = await setUp();
  const first = await run([DUE], () => ({ text: 'No.' }), { trials: 5 });
  const stopping = new AbortController();
  const stalling = (request) => {
    if (endpoint.requests.length === 5) stopping.abort();
    return endpoint.requests.length === 1 ? right(request) : deferred().promise;
  };
  const cancelled = await run([DUE], stalling, { trials: 9, signal: stopping.signal });
  expect(cancelled).toMatchObject({ status: 'cancelled', cases: [{ status: 'unfinished', passed: 1, trials: 1 }] });
  expect(pastRuns(host, file).map(({ id }) => id)).toEqual([cancelled.id, first.id]);

  const { comparison } = await run([{ prompt: 'New', calls: [] }, DUE], right, { trials: 5 });
  expect(comparison).toMatchObject({
    changes: [],
    overall: { before: { passed: 0, trials: 5 }, after: { passed: 5, trials: 5 }, couldBeChance: false },
  });
  expect((await run([DUE], right, { as: 'vscode' })).comparison).toBeUndefined();

  const folder = path.join(host.place.data, 'evals');
  fs.writeFileSync(path.join(folder, 'old.json'), '');
  fs.truncateSync(path.join(folder, 'old.json'), 32 * 2 ** 20);
  fs.utimesSync(path.join(folder, 'old.json'), 0, 0);
  await keepRun(host, first, {});
  expect(fs.readdirSync(folder)).toHaveLength(2);
});

test('a call that needs a new sign-in ends the run, and asks nobody', async () => {
  const provider = await startProtectedServer('asks in results');
  onTestFinished(provider.stop);
  const { run, host } = await setUp({ url: provider.url });
  const ran = await run([{ prompt: 'Write', calls: [{ tool: 'write' }] }], ({ call }) => call('write'), {
    allow: ['write'],
  });
  expect(ran).toMatchObject({ status: 'error', failure: { side: 'sign-in' }, cases: [{ trials: 0 }] });
  expect(host.asked.map(({ kind }) => kind)).not.toContain('sign-in');
});
