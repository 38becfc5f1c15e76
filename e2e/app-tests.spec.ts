import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { examplesOf } from './support/manual.ts';
import { processesWith } from './support/processes.ts';
import { expect, target, test } from './support/test.ts';

const orders = target('orders-server.mjs');
const showing = (app, more = {}) => ({ tool: 'show_orders', arguments: {}, app, ...more });
const save = (sandbox, name, ...steps) =>
  sandbox.write(`project/mcp-calls/${name}.call.json`, { version: 1, server: 'orders', steps });
const FILTERING = [
  { see: '4 orders' },
  { fill: 'Filter', with: 'open' },
  { click: 'Refresh' },
  { called: 'list_orders', arguments: { status: 'open' } },
  { see: '3 orders' },
];
const failuresIn = ({ stdout }) =>
  Object.fromEntries(JSON.parse(stdout).tests.map(({ name, steps }) => [name, steps[0].failures.join('\n')]));

test('test plays clicks and typing with no display, each step on an App with no past', async ({ sandbox, cli }) => {
  const TMPDIR = fs.mkdtempSync(`${sandbox.root}/tmp-`);
  const rest = [
    { select: 'Sort', option: 'Oldest' },
    { check: 'Urgent' },
    { click: 'Twin', nth: 2 },
    { click: 'Ask' },
    { press: 'Enter' },
    { said: 'Which is late' },
    { click: 'Clear' },
    { called: 'clear_orders' },
    { gone: '3 orders' },
  ];
  save(sandbox, 'a-flow', showing([...FILTERING, ...rest]));
  const state = { result: { structuredContent: { orders: [1, 2] } }, theme: 'dark', locale: 'de-DE', size: 'phone' };
  save(
    sandbox,
    'b-states',
    showing([{ see: '4 orders' }, { see: 'light en-US inline 800 visit 1' }]),
    showing([{ see: '2 orders' }, { see: 'dark de-DE inline 390 visit 1' }], state),
    showing([{ see: 'Still streaming' }, { see: 'fullscreen 1280' }], { streaming: true, mode: 'fullscreen' }),
  );
  expect(await cli(['test', ...orders], { TMPDIR })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('2 passed'),
  });
  expect([fs.readdirSync(TMPDIR), processesWith(TMPDIR)]).toEqual([[], []]);
});

test('a step that cannot be played says why', async ({ sandbox, cli }) => {
  const STEPS = {
    misspelt: [[{ click: 'Refesh' }], /App action 1, click "Refesh": Nothing has that name\. Did you mean ↻ Refresh/],
    twins: [[{ click: 'Twin' }], /2 things have that name/],
    unseen: [[{ see: '14 orders' }], /It is not there .* It shows: Orders.* 4 orders/],
    earlier: [[{ click: 'Ask' }, { called: 'list_orders' }], /It was not called .* The App called nothing/],
    unnamed: [[{ click: 'Clear' }], /clear_orders, which is not read-only/],
  };
  for (const [name, [app]] of Object.entries(STEPS)) save(sandbox, name, showing(app, { expect: { waitMs: 1000 } }));
  save(sandbox, 'plain', { tool: 'list_orders', app: [] });
  const failures = failuresIn(await cli(['test', '--json', ...orders]));
  for (const [name, [, reason]] of Object.entries(STEPS)) expect(failures[name]).toMatch(reason);
  expect(failures.plain).toContain('list_orders has no App');
});

test("the manual's App test passes", async ({ sandbox, cli }) => {
  sandbox.write('project/mcp-calls/example.call.json', examplesOf('docs/app-tests.md')[0].text);
  expect(await cli(['test', '--update', ...orders])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('open-orders.png'),
  });
});

const FLAWS = {
  throws: /The App threw: .*TypeError/,
  spins: /not responding/,
  blocked: /policy blocked .*undeclared\.invalid/,
  dead: /called "list_orders" with .*"open".*: It was not called/,
  covered: /click "Refresh": It cannot be used: .*covers it/,
};
for (const [FLAW, reason] of Object.entries(FLAWS))
  test(`an App test fails when the App is broken: ${FLAW}`, async ({ sandbox, cli }) => {
    save(sandbox, 'flow', showing(FILTERING, { expect: { waitMs: 3000 } }));
    expect(await cli(['test', ...orders], { FLAW })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(reason),
    });
  });

test('a picture that differs leaves the new one and the difference, and can be accepted', async ({ sandbox, cli }) => {
  save(sandbox, 'look', showing([{ picture: 'all' }]));
  const pictures = () =>
    fs.readdirSync(path.join(sandbox.project, 'mcp-calls')).filter((name) => name.endsWith('.png'));
  const run = async (FLAW, ...options) => (await cli(['test', ...options, ...orders], { FLAW })).stdout;
  expect(await run('', '--update')).toContain('Took mcp-calls/all.png');
  expect([await run(''), pictures()]).toEqual([expect.stringContaining('1 passed'), ['all.png']]);
  expect(await run('colour')).toMatch(/all\.png differs in [\d,]+ pixels[\s\S]*pass --update/);
  expect(pictures()).toEqual(['all.diff.png', 'all.new.png', 'all.png']);
  expect([await run('colour', '--update'), pictures()]).toEqual([expect.stringContaining('updated'), ['all.png']]);
});

test('a test without an App starts no Electron', async ({ sandbox, cli }) => {
  const missing = { ELECTRON_OVERRIDE_DIST_PATH: path.join(sandbox.root, 'nowhere') };
  save(sandbox, 'a', { tool: 'show_orders' });
  expect((await cli(['test', ...orders], missing)).status).toBe(0);
  save(sandbox, 'a', showing([]));
  expect(await cli(['test', ...orders], missing)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Electron'),
  });
});

test("screenshot takes a state, fails when the App does, and shows a kept server's state", async ({ sandbox, cli }) => {
  const out = path.join(sandbox.root, 'app.png');
  const shoot = (args, env?) => cli(['screenshot', 'show_orders', '--out', out, ...args], env);
  save(sandbox, 'states', { id: 'broken', tool: 'show_orders', result: {}, size: '300x200' });
  expect(await shoot(['--state', 'broken', ...orders])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/The App threw/),
  });
  expect(PNG.sync.read(fs.readFileSync(out))).toMatchObject({ width: 300, height: 200 });
  expect(await shoot(['--state', 'empty', ...orders])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/It has: broken/),
  });

  await cli(['start', 'orders', ...orders]);
  await cli(['call', 'clear_orders', '--server', 'orders']);
  expect((await shoot(['--server', 'orders', '--mode', 'fullscreen'])).status).toBe(0);
  await cli(['stop', 'orders']);
  const emptied = fs.readFileSync(out);
  await shoot(['--mode', 'fullscreen', ...orders]);
  expect([PNG.sync.read(emptied).width, emptied.equals(fs.readFileSync(out))]).toEqual([1280, false]);
});
