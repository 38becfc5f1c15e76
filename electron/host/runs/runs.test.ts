import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { hostWith, mirror, textOf, until } from '../../../e2e/support/direct-host.ts';
import { reportOn } from '../checks/reports.ts';
import { resultIssues } from '../protocol/spec-issues.ts';
import { deferred } from '../waiting.ts';
import { compareResponses } from './compare.ts';
import { isPlainText } from './verdict.ts';

const RANDOM = 'q8Zr3LmN0pXv7TbK2wYd5HcJ9fGs4AeU6iOt1RnB';
const CALLERS = [
  'person',
  'person, sending anyway',
  'restart on save',
  'model',
  'app',
  'saved call',
  'test command',
  'command',
];
const reply = (text) => ({ action: 'accept', content: JSON.stringify({ reply: text }) });

test.each(CALLERS)("a tool's own error is the tool's, when the run is by %s", async (by) => {
  const { run } = await hostWith().call('fail', { count: 1 }, { by });
  expect(run).toMatchObject({ status: 'error', failure: { side: 'tool' }, key: 'fail', serverName: 'mirror' });
});

test('arguments that break the schema are held back, or else blamed for the failure', async () => {
  const host = hostWith();
  const outcomes = {};
  for (const by of CALLERS) {
    const started = await host.start('fail', { count: 'x' }, { by });
    outcomes[by] = started.issues ? 'held back' : (await started.ended).run.failure.side;
  }
  expect(CALLERS.filter((by) => outcomes[by] === 'held back')).toEqual(['person', 'restart on save', 'model']);
  expect(new Set(Object.values(outcomes))).toEqual(new Set(['held back', 'arguments']));
});

test('a tool that writes is confirmed unless a command was typed, and a denial sends nothing', async () => {
  const host = hostWith();
  for (const by of ['person', 'model', 'app', 'saved call'])
    await expect(host.call('write', {}, { by })).rejects.toThrow('Cancelled');
  await expect(host.call('write', {}, { by: 'restart on save' })).rejects.toThrow('not read-only');
  expect(textOf(await host.call('write', {}, { by: 'command' }))).toBe('write 1');
  host.user.approval = () => ({ scope: 'session', wholeServer: false, arguments: '{"edited":true}' });
  expect((await host.call('write')).run.arguments).toBe('{"edited":true}');
  delete host.user.approval;
  expect(textOf(await host.call('write'))).toBe('write 3');
});

test('what is checked is what the server sent, and what is kept has no secret', async () => {
  const secret = 'pa"ss/wörd+7';
  const host = hostWith(mirror({ env: { API_TOKEN: secret } }), { DB_PASSWORD: '123456' });
  const word = fc.constantFrom(secret, `<${secret}>`, encodeURIComponent(secret), '123456', 91234567, 'USDC');
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(fc.constantFrom('id', 'token', 'note'), fc.oneof(word, fc.array(word))),
      async (value) => {
        const ended = await host.call('say', { value });
        expect(textOf(ended)).toBe(JSON.stringify(value));
        expect(await host.runs.history.answered(ended.run.id)).toMatchObject({
          run: { arguments: JSON.stringify({ value }) },
          response: ended.reply.text,
        });
      },
    ),
    { numRuns: 40 },
  );
  expect(host.everythingKept()).toContain('91234567');
  expect(host.everythingKept()).not.toMatch(/rd(\+|%2B)7/);
});

test('a result with an inherited everyday password in it is shown untouched', async () => {
  const host = hostWith(mirror(), { DB_PASSWORD: '123456' });
  const { run, reply } = await host.call('say', { value: { id: 91234567, text: 'no. 123456' } });
  expect(host.state.runs[run.id]).toMatchObject({ response: reply.text, isMasked: undefined });
});

test('inherited secrets that a server prints are kept nowhere, and the run says where they were', async () => {
  const env = { DATABASE_URL: 'postgres://me:tiger@db/app', GH_PAT: 'first-pat', STRIPE_KEY: 'second-key' };
  const host = hostWith(mirror(), env);
  const { run } = await host.call('print', { names: Object.keys(env) });
  await host.call('x', {}, { kind: 'resources', key: 'notes://first-pat' });
  await until(() => host.traffic.filter(({ kind }) => kind === 'stderr').length === 3);
  expect(JSON.stringify([host.traffic, [...host.stored.values()]])).not.toMatch(/tiger|first-pat|second-key/);
  expect(host.state.runs[run.id].hiddenAt).toEqual([0, 1, 2].map((index) => `/result/content/${index}/text`));
});

test('a comparison sees a secret change, and says "hidden" once it cannot', async () => {
  const host = hostWith();
  const ids = [];
  for (const value of [
    { token: 'IDENT' },
    { token: 'NUMBER' },
    { access_token: RANDOM },
    { access_token: `${RANDOM}2` },
  ])
    ids.push((await host.call('say', { value })).run.id);
  const compare = (a, b) => host.runs.history.compare(a, b, async (...both) => compareResponses(...both));
  const changed = async (a, b) => (await compare(a, b)).lines.filter((line) => /^[+-]/.test(line));
  expect(await changed(ids[0], ids[1])).toEqual(['-  "token": "IDENT"', '+  "token": "NUMBER"']);
  expect(await changed(ids[2], ids[3])).toEqual(['-  "access_token": "••••••"', '+  "access_token": "••••••"']);
  host.secrets.originals.clear('');
  expect(await compare(ids[2], ids[3])).toEqual({
    lines: [],
    hiddenAt: ['/result/content/0/text/access_token'],
  });
  expect((await host.runs.history.exact(ids[2])).isMasked).toBe(true);
});

test('a run during which the server wrote junk says so, and the next does not', async () => {
  const host = hostWith();
  expect((await host.call('junk')).run).toMatchObject({
    status: 'ok',
    troubles: [expect.stringContaining('Debug: here')],
  });
  expect((await host.call('pid')).run.troubles).toBeUndefined();
});

test('a check that could not run does not look clean', async () => {
  const host = hostWith();
  const codes = async () => (await reportOn(host.server, undefined)).findings.map(({ code }) => code);
  await host.server.start();
  await host.server.stop();
  expect(await codes()).toEqual(['not-checked']);
  await host.server.start();
  const reporting = codes();
  await host.server.stop();
  expect(await reporting).toEqual(['not-checked']);
  await host.server.start();
  expect(await codes()).not.toContain('not-checked');
});

test('a run can be cancelled, and one whose server dies has its last words', async () => {
  const host = hostWith();
  const [first, second] = [await host.start('wait'), await host.start('wait')];
  host.runs.cancel(first.runId);
  expect((await first.ended).run.status).toBe('cancelled');
  await host.start('crash');
  expect((await second.ended).run.failure).toMatchObject({ side: 'process', stderr: ['Out of luck'] });
  expect(host.stored.get(second.runId).run.status).toBe('error');
});

test('two runs at once each get their own question and keep its answer', async () => {
  const host = hostWith();
  const open = new Map();
  host.user.elicitation = ({ message }) => open.set(message, deferred()).get(message).promise;
  const [slow, first, second] = [
    await host.start('wait'),
    await host.start('ask', { message: 'A' }),
    await host.start('ask', { message: 'B' }),
  ];
  await until(() => open.size === 2);
  open.get('B').resolve(reply('b'));
  expect((await second.ended).run.answers).toContain('"reply":"b"');
  open.get('A').resolve(reply('a'));
  expect((await first.ended).run.answers).toContain('"reply":"a"');
  await host.call('release');
  expect((await slow.ended).run.answers).toBeUndefined();
});

test("a saved call's answer is given while another run is under way, whose end takes no question with it", async () => {
  const host = hostWith();
  const slow = await host.start('wait');
  const answers = [{ elicitation: { action: 'accept', content: { reply: 'recorded' } } }];
  expect(textOf(await host.call('ask', { message: 'A' }, { by: 'saved call', answers }))).toBe('A: recorded');

  const asking = deferred();
  host.user.elicitation = (_, signal) => new Promise(() => asking.resolve(signal));
  const other = await host.start('ask', { message: 'B' });
  const signal = await asking.promise;
  host.runs.cancel(slow.runId);
  expect(signal.aborted).toBe(false);
  host.runs.cancel(other.runId);
  expect(signal.aborted).toBe(true);
});

test("the time that a person takes over a question is not the server's", async ({ onTestFinished }) => {
  const host = hostWith();
  const [hour, now] = [3_600_000, performance.now.bind(performance)];
  onTestFinished(() => vi.restoreAllMocks());
  host.user.elicitation = () => {
    vi.spyOn(performance, 'now').mockImplementation(() => now() + hour);
    return reply('late');
  };
  const { run } = await host.call('ask', { message: 'A' });
  expect(run.durationMs).toBeLessThan(hour);
  expect(run.durationMs).toBeGreaterThan(0);
});

const hold = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test('an answer that waited for the workbench does not time out, and its time is known to be an upper bound', async () => {
  const { call, server } = hostWith();
  await call('say', { value: 1 });
  const holdOnceSent = ({ kind }) => kind === 'request' && setImmediate(hold, 1500);
  server.recorder.listeners.add(holdOnceSent);
  const { run } = await call('say', { value: 1 }, { timeoutMs: 1000 });
  expect(run).toMatchObject({ status: 'ok', wasReadLate: true });
});

test("the time that the workbench spends on an answer is not the server's", async () => {
  const { call, server } = hostWith();
  let readFrom = 0;
  server.recorder.listeners.add(({ kind, method }) => {
    if (kind !== 'response' || method !== 'tools/call') return;
    readFrom = Date.now();
    hold(200);
  });
  const { run } = await call('say', { value: 1 });
  expect(run.startedAt + run.durationMs).toBeLessThan(readFrom + 100);
});

test("a result that is taken as plain text has no fault by the specification's schemas", () => {
  const orAnything = (...usual) => fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...usual) }, fc.jsonValue());
  const someOf = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });
  const block = someOf({ type: orAnything('text'), text: orAnything('hi'), annotations: orAnything({}) }, 'type');
  const result = someOf({
    content: fc.oneof({ weight: 5, arbitrary: fc.array(block, { maxLength: 2 }) }, fc.jsonValue()),
    structuredContent: orAnything({}),
    isError: orAnything(true),
    resultType: orAnything('complete'),
    _meta: orAnything({ 'io.modelcontextprotocol/serverInfo': 1 }, { progressToken: {} }),
  });
  const plain = fc
    .sample(fc.tuple(result, fc.boolean()), { seed: 1, numRuns: 5000 })
    .filter((sample) => isPlainText(...sample));
  expect(plain.length).toBeGreaterThan(500);
  expect(plain.flatMap((sample) => resultIssues('tools', ...sample))).toEqual([]);
});
