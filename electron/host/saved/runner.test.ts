import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Cancelled } from '#shared/failure.ts';
import { hostWith, mirror, textOf, until } from '../../../e2e/support/direct-host.ts';
import { fixture, freePort, startProcess } from '../../../e2e/support/processes.ts';
import { targetEntry } from '../config/entry.ts';
import { SAVED_CALLS } from './files.ts';
import { SavedCallRunner } from './runner.ts';

const counter = (env = {}) => ({ command: 'node', args: [fixture('counter-server.mjs')], env });
const says = (tool, equals, more = {}) => ({
  tool,
  expect: { assert: [{ path: '/content/0/text', equals }] },
  ...more,
});
const UPDATED = 'notifications/resources/updated';
const starts = ({ traffic }) => traffic.filter(({ body }) => body.startsWith('Starting')).length;
const statuses = (steps) => steps.map(({ status }) => status);
const parsed = (fields) => SAVED_CALLS.parse(JSON.stringify({ version: 1, server: 'mirror', ...fields }));

/** Each file is its fields, or just its steps. */
async function run(host, files, { update, server = host.server, ...options } = {}) {
  const runner = new SavedCallRunner(host, { by: 'test command', ...options });
  const outcomes = [];
  try {
    for (const [index, fields] of files.entries()) {
      const { value: call, problem } = parsed(Array.isArray(fields) ? { steps: fields } : fields);
      expect(problem).toBeUndefined();
      outcomes.push(await runner.run({ file: `${index}.call.json`, call, server, folder: host.place.project }, update));
    }
  } finally {
    await runner.close();
  }
  return outcomes;
}

test('a file gets a fresh process only after one that wrote, and unless it shares', async () => {
  const host = hostWith(counter({ LOCK: 'lock' }));
  const outcomes = await run(host, [
    [says('get', '0')],
    [says('add', '1')],
    { shareServer: true, steps: [says('get', '1')] },
    [says('get', '0')],
    [says('add', '1')],
  ]);
  expect([statuses(outcomes), starts(host)]).toEqual([Array(5).fill('passed'), 2]);
  expect(fs.existsSync(path.join(host.place.project, 'lock'))).toBe(false);
});

test("tests neither see nor change the person's server, and show under it", async () => {
  const host = hostWith(counter());
  await host.call('add', { by: 40 }, { by: 'command' });
  const [{ status, steps }] = await run(host, [[says('add', '1')]]);
  expect([status, textOf(await host.call('get'))]).toEqual(['passed', '40']);
  const { id } = host.server.entry;
  expect([host.stored.get(steps[0].runId).run.serverId, host.state.servers[id].status.state]).toEqual([id, 'running']);
});

test("a lock or a port that the person's server holds is named as the cause", async () => {
  const host = hostWith(counter({ LOCK: 'lock' }));
  await host.server.start();
  await expect(run(host, [[says('get', '0')]])).rejects.toMatchObject({
    failure: { hint: expect.stringContaining('holds a port or a lock') },
  });
  expect(statuses(await run(host, [{ env: { LOCK: '${tempFolder}/lock' }, steps: [says('get', '0')] }]))).toEqual([
    'passed',
  ]);

  const port = await freePort();
  const launch = { command: 'node', args: [fixture('modern-server.mjs'), '--listen', String(port)] };
  const server = host.servers.addUnsaved(
    targetEntry({ transport: 'http', url: `http://127.0.0.1:${port}/mcp`, launch }),
  );
  await server.start();
  await expect(run(host, [[{ tool: 'grow' }]], { server })).rejects.toThrow('is taken');
  await server.stop();
  expect(statuses(await run(host, [[{ tool: 'grow' }]], { server }))).toEqual(['passed']);
});

test('a temporary folder serves env and arguments, is a variable in snapshots, and is removed', async () => {
  const host = hostWith(counter());
  const text = { store: '${tempFolder}/db', near: '${tempFolder}/x' };
  const file = {
    env: { STORE: text.store },
    steps: [
      says('add', '1'),
      { tool: 'where', arguments: { near: text.near }, expect: { snapshot: { content: [{ type: 'text', text }] } } },
    ],
  };
  const sharing = { shareServer: true, env: file.env, steps: [says('add', '2'), file.steps[1]] };
  const outcomes = await run(host, [file, file, sharing, { shareServer: true, steps: [says('get', '2')] }]);
  expect(outcomes.map(({ status, tempFolder }) => [status, fs.existsSync(tempFolder)])).toEqual(
    Array(4).fill(['passed', false]),
  );
});

test("a file's env is trusted apart from its server, once for each way of writing it", async () => {
  const host = hostWith(counter());
  await host.server.start();
  const withEnv = (env, options) => run(host, [{ env, steps: [{ tool: 'get' }] }], options);
  await expect(withEnv({ STORE: 'a' }, { mayAsk: false })).rejects.toThrow(Cancelled);
  await withEnv({ STORE: '${tempFolder}/a' });
  expect(host.asked.at(-1).launch.notes['The saved call sets']).toContain('STORE="${tempFolder}/a"');
  host.user.trust = undefined;
  await withEnv({ STORE: '${tempFolder}/a' });
  const before = starts(host);
  await expect(withEnv({ NODE_OPTIONS: '--no-warnings' })).rejects.toThrow(Cancelled);
  host.place.configure({ mirror: counter({ BY: 'other' }) });
  await host.server.stop();
  host.servers.reload();
  await expect(withEnv({ STORE: '${tempFolder}/a' }, { mayAsk: false })).rejects.toThrow(Cancelled);
  expect(starts(host)).toBe(before);
});

test('clean-up runs after a failure, a crash and a cancellation, but for what was never made', async () => {
  const host = hostWith(counter());
  const cleanup = [{ tool: 'add', arguments: { by: '${steps.never/id}' } }, says('get', '1')];
  const setup = [{ tool: 'add' }];
  const [failed, crashed] = await run(host, [
    { setup, steps: [says('get', '7'), { id: 'never', tool: 'get' }], cleanup },
    { steps: [{ tool: 'leave', expect: { log: 'never' } }], cleanup: [says('get', '0')] },
  ]);
  expect([failed.setup, failed.steps, failed.cleanup].flatMap(statuses)).toEqual([
    'passed',
    'failed',
    'skipped',
    'skipped',
    'passed',
  ]);
  expect([crashed.status, ...statuses(crashed.cleanup)]).toEqual(['failed', 'passed']);

  const stop = new AbortController();
  const running = run(host, [{ setup, steps: [{ tool: 'hang' }], cleanup }], { signal: stop.signal });
  await until(() => host.traffic.some(({ body }) => body === 'hanging'));
  stop.abort(new Cancelled());
  const [cancelled] = await running;
  expect([cancelled.status, ...statuses(cancelled.cleanup)]).toEqual(['cancelled', 'skipped', 'passed']);
});

test.each([undefined, 60])('notifications, progress and logs count when they come %s ms late', async (lateMs) => {
  const wanted = {
    notifications: [{ method: UPDATED, params: { uri: 'count://now' } }],
    progress: { total: 2 },
    log: ['now at 1', '"added":1'],
  };
  const [outcome] = await run(hostWith(counter()), [
    [{ subscribe: 'count://now' }, { tool: 'add', arguments: { lateMs }, expect: wanted }],
  ]);
  expect(outcome).toMatchObject({ status: 'passed' });
});

test("what did not come is named with what did, and an earlier step's or file's does not count", async () => {
  const waiting = (tool, wanted) => ({ tool, expect: { ...wanted, waitMs: 20 } });
  const once = { method: UPDATED };
  const [twice, earlier, unsubscribed] = await run(hostWith(counter()), [
    [{ subscribe: 'count://now' }, waiting('add', { notifications: [once, once] })],
    [{ subscribe: 'count://now' }, { tool: 'add' }, waiting('get', { log: 'now at', progress: true })],
    { shareServer: true, steps: [waiting('add', { notifications: [once] })] },
  ]);
  expect(twice.steps[1].failures).toEqual([expect.stringMatching(/none came within 20 ms.*progress 2 of 2.*now at 1/)]);
  expect(earlier.steps[2].failures).toEqual(Array(2).fill(expect.stringContaining('Nothing else came')));
  expect(unsubscribed.status).toBe('failed');
});

test.each(['stdio', 'http'])('a server of 2026-07-28 is asked for what a step expects, over %s', async (transport) => {
  const [port, script] = [await freePort(), fixture('modern-server.mjs')];
  if (transport === 'http')
    onTestFinished((await startProcess('node', [script, '--listen', String(port)], { ready: /listening/ })).stop);
  const host = hostWith(
    transport === 'http' ? { url: `http://127.0.0.1:${port}/mcp` } : { command: 'node', args: [script] },
  );
  const [outcome] = await run(host, [
    [
      { tool: 'locate', arguments: { region: 'Oz' }, expect: { log: 'looking in Oz' } },
      { tool: 'grow', expect: { notifications: [{ method: 'notifications/tools/list_changed' }] } },
      { tool: 'sprout' },
      { subscribe: 'clock://now' },
      { tool: 'tick_soon', expect: { notifications: [{ method: UPDATED, params: { uri: 'clock://now' } }] } },
    ],
  ]);
  expect(outcome).toMatchObject({ status: 'passed' });
  if (transport === 'http')
    await expect(run(host, [{ env: { A: 'b' }, steps: [{ tool: 'grow' }] }])).rejects.toThrow('does not start');
});

test('a call whose arguments were edited in the approval does not pass', async () => {
  const host = hostWith(counter());
  const approving = async (edited) => {
    host.user.approval = () => ({ scope: 'once', arguments: edited });
    return (await run(host, [[says('add', '2', { arguments: { by: 1, lateMs: 0 } })]], { by: 'saved call' }))[0]
      .steps[0];
  };
  expect((await approving('{"by":2}')).failures).toEqual([expect.stringContaining('were edited')]);
  expect((await approving('{"lateMs":0,"by":1}')).failures).toEqual([expect.stringContaining('It is "1"')]);
});

test('snapshots are handed over only if the whole file passes', async () => {
  const written = [];
  const steps = [{ tool: 'get', expect: { snapshot: null } }];
  const outcomes = await run(
    hostWith(counter()),
    [[...steps, says('get', '7')], { steps, cleanup: [says('get', '7')] }, steps],
    { update: (snapshots) => written.push(...snapshots.keys()) },
  );
  expect([statuses(outcomes), outcomes[0].steps[0].status, written]).toEqual([
    ['failed', 'failed', 'updated'],
    'failed',
    [0],
  ]);
});

test('a renamed tool or argument is the cause, unless an error is expected or the schema takes more', async () => {
  const host = hostWith(counter({ ADD: 'increase', BY: 'amount' }));
  const outcomes = await run(host, [
    [{ tool: 'add', arguments: { amount: 1 }, expect: { error: true } }],
    [{ tool: 'increase', arguments: { by: 1.5, lateMs: 0 } }],
    [{ tool: 'increase', arguments: { amount: 'x', stray: true }, expect: { error: true } }],
    [{ tool: 'where', arguments: { more: 1 } }],
  ]);
  expect(outcomes.map(({ status, steps }) => [status, steps[0].outdated])).toEqual([
    ['failed', [{ of: 'tool', name: 'add', meant: 'increase' }]],
    ['failed', [{ of: 'argument', parent: [], name: 'by', meant: 'amount' }]],
    ['passed', undefined],
    ['passed', undefined],
  ]);
});

test('a failed step has the stderr of that call alone', async () => {
  const [{ steps }] = await run(hostWith(counter()), [[{ tool: 'add' }, { tool: 'add', arguments: { by: 'x' } }]]);
  expect(steps.map(({ stderr }) => stderr)).toEqual([undefined, ['cannot add x']]);
});

test('junk fails a strict run only, and only the file that caused it', async () => {
  const [host, files] = [hostWith(mirror()), [[{ tool: 'junk' }], [{ tool: 'pid' }]]];
  expect(statuses(await run(host, files))).toEqual(['passed', 'passed']);
  expect(await run(host, files, { isStrict: true })).toMatchObject([
    { status: 'failed', faults: [expect.stringContaining('Debug: here')] },
    { status: 'passed' },
  ]);
});

test.each([
  [{ steps: [{ subscribe: 'a://b', expect: { error: true } }] }, 'steps/0/expect/error does not go with "subscribe"'],
  [
    { steps: [{ tool: 'a' }], setup: [{ tool: 'a', expect: { snapshot: null } }] },
    'setup/0/expect/snapshot belongs in',
  ],
  [{ steps: [{ id: 'a', tool: 'a' }], cleanup: [{ id: 'a', tool: 'a' }] }, 'cleanup/0/id is that of an earlier step'],
  [{ steps: [{ tool: 'a', expect: { notifications: [{ method: 'updated' }] } }] }, 'must be whole'],
  [{ steps: [{ tool: 'a', expect: { log: [] } }] }, 'must not be empty'],
  [{ steps: [{ tool: 'a' }], env: { 'A=B': 'c' } }, 'is not a name for a variable'],
])('%j is refused', (fields, message) => {
  expect(parsed(fields).problem.message).toContain(message);
});
