import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fixture, freePort } from './support/processes.ts';
import { CLI, entry, expect, test } from './support/test.ts';

const save = (sandbox, name, fields) =>
  sandbox.write(`project/mcp-calls/${name}.call.json`, { version: 1, server: 'mine', ...fields });
const define = (sandbox, mine) => sandbox.write('project/.mcp.json', { mcpServers: { mine } });
const says = (tool, equals) => ({ tool, expect: { assert: [{ path: '/content/0/text', equals }] } });

function running(sandbox, args) {
  const child = spawn(process.execPath, [CLI, 'test', '--trust', ...args], { cwd: sandbox.project, env: sandbox.env });
  const heard = { stdout: '', stderr: '' };
  for (const name of Object.keys(heard)) child[name].on('data', (chunk) => (heard[name] += chunk));
  const closed = once(child, 'close');
  return { heard, interrupt: async () => child.kill('SIGINT') && (await closed)[0] };
}

test('--json has every result, and is JSON when nothing can run', async ({ sandbox, cli }) => {
  define(sandbox, entry('counter-server.mjs'));
  save(sandbox, 'add', { steps: [{ tool: 'add' }, { tool: 'add', arguments: { by: 'x' } }] });
  const { passed, tests } = JSON.parse((await cli(['test', '--trust', '--json'])).stdout);
  expect([passed, ...tests[0].steps]).toMatchObject([
    false,
    { result: { content: [{ text: '1' }] } },
    { stderr: ['cannot add x'] },
  ]);
  const { status, stdout } = await cli(['test', '--json', 'nowhere']);
  expect([status, JSON.parse(stdout).error.message]).toEqual([2, 'nowhere does not exist.']);
});

test('a report gives each cause in turn, cuts a long difference, and --update leaves a failing file', async ({
  sandbox,
  cli,
}) => {
  define(sandbox, entry('counter-server.mjs'));
  const many = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`key${index}`, index]));
  const long = { tool: 'where', arguments: many, expect: { snapshot: { content: [{ type: 'text', text: {} }] } } };
  const file = save(sandbox, 'long', { steps: [long, { tool: 'add', arguments: { byy: 1 } }] });
  const before = sandbox.read(file);
  const { status, stdout } = await cli(['test', '--trust', '--update']);
  expect([status, sandbox.read(file)]).toEqual([1, before]);
  expect(stdout).toMatch(/^failed .*\n(.*\n){3}.*Step 2, add: byy is not an argument of add\. Did you mean by\?/);
  expect(stdout).toMatch(/--json has the whole[\s\S]*change the argument "byy" to "by"/);
  expect(stdout.split('\n').length).toBeLessThan(20);
});

test("a file's env needs --trust or a typed target, though its server is trusted", async ({ sandbox, cli, launch }) => {
  define(sandbox, entry('counter-server.mjs'));
  save(sandbox, 'own', { env: { STORE: '${tempFolder}/db' }, steps: [says('get', '0')] });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  expect(await cli(['test'])).toMatchObject({ status: 2, stdout: expect.stringMatching(/STORE=[\s\S]*Pass --trust/) });
  expect((await cli(['test', '--', 'node', fixture('counter-server.mjs')])).status).toBe(0);
  await workbench.command('Run All Saved Calls');
  await expect(workbench.dialog).toContainText('STORE="${tempFolder}/db"');
  await workbench.button('Trust and start').click();
  await expect(workbench.main).toContainText('1 passed');
  expect((await cli(['test'])).status).toBe(0);
});

test('--strict fails on junk, in JUnit too, even as the server ends', async ({ sandbox, cli }) => {
  const source = `import ${JSON.stringify(fixture('mirror-server.mjs'))}; process.stdin.on('end', () => console.log('farewell'));`;
  define(sandbox, { command: 'node', args: [sandbox.write('project/server.mjs', source)] });
  save(sandbox, 'junk', { steps: [{ tool: 'junk' }] });
  expect((await cli(['test', '--trust', '--strict', '--junit', 'report.xml'])).status).toBe(1);
  expect(sandbox.read('project/report.xml')).toMatch(/failures="2"[\s\S]*Debug: here[\s\S]*farewell/);
});

test('a server at an address is said to keep its state', async ({ sandbox, cli, serve }) => {
  const PORT = await freePort();
  const source = `import { createServer } from 'node:http';
    import { json } from 'node:stream/consumers';
    const results = { initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }, 'tools/list': { tools: [{ name: 'write', inputSchema: { type: 'object' } }] }, 'tools/call': { content: [] } };
    createServer(async (request, response) => {
      const { id, method } = await json(request).catch(() => ({}));
      if (!results[method]) response.writeHead(method?.startsWith('notifications') ? 202 : 405).end();
      else response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
    }).listen(${PORT}, '127.0.0.1', () => console.log('listening'));`;
  await serve([sandbox.write('http.mjs', source)]);
  for (const name of ['a', 'b']) save(sandbox, name, { steps: [{ tool: 'write' }] });
  const { stdout } = await cli(['test', '--url', `http://127.0.0.1:${PORT}/mcp`]);
  expect(stdout).toMatch(/a\.call\.json .*\npassed .*\n.*cannot be restarted from here.*a\.call\.json/);
});

test('Ctrl+C runs the clean-up', async ({ sandbox }) => {
  define(sandbox, { ...entry('counter-server.mjs'), env: { STORE: 'store' } });
  save(sandbox, 'hang', { steps: [{ tool: 'hang' }], cleanup: [{ tool: 'add', arguments: { by: 5 } }] });
  const { heard, interrupt } = running(sandbox, ['--verbose']);
  await expect.poll(() => heard.stderr).toContain('hanging');
  expect([await interrupt(), sandbox.read('project/store')]).toEqual([130, '5']);
});

for (const [how, more, source] of [
  ["the project's sources", {}, 'server.mjs'],
  ['dev.watch', { dev: { watch: 'src/*.txt' } }, 'src/server.txt'],
])
  test(`--watch follows ${how} and the calls, through a crash`, async ({ sandbox }) => {
    const start = `eval(require('fs').readFileSync('${source}', 'utf8')); import(${JSON.stringify(fixture('mirror-server.mjs'))})`;
    define(sandbox, { command: 'node', args: ['-e', start], ...more });
    const edit = (text) => sandbox.write(`project/${source}`, text);
    edit('process.env.SAY = "one"');
    save(sandbox, 'say', { steps: [says('say', 'one')] });
    const { heard, interrupt } = running(sandbox, ['--watch', '--json']);
    const rounds = () => heard.stdout.split('\n').slice(0, -1).map(JSON.parse);
    const verdicts = (...all) => expect.poll(() => rounds().map(({ passed }) => passed)).toEqual(all);
    try {
      await verdicts(true);
      edit('not javascript');
      await verdicts(true, false);
      expect(rounds()[1].tests[0].failure.stderr.join()).toContain('SyntaxError');
      edit('process.env.SAY = "two"');
      await verdicts(true, false, false);
      save(sandbox, 'say', { steps: [says('say', 'two')] });
      await verdicts(true, false, false, true);
    } finally {
      expect(await interrupt()).toBe(0);
    }
  });

test('a kept server keeps its state through tests, which follow the globs that it was given', async ({
  sandbox,
  cli,
}) => {
  define(sandbox, entry('counter-server.mjs'));
  save(sandbox, 'add', { steps: [says('add', '1')] });
  sandbox.write('project/rules.txt', 'one');
  await cli(['start', 'mine', '--trust', '--watch', '*.txt']);
  try {
    await cli(['call', 'add', '--arg', 'by=40', '--server', 'mine']);
    const { heard, interrupt } = running(sandbox, ['--watch']);
    try {
      await expect.poll(() => heard.stderr).toContain('Waiting for a save');
      expect([heard.stdout, (await cli(['call', 'get', '--server', 'mine'])).stdout]).toEqual([
        expect.stringContaining('1 passed'),
        '40\n',
      ]);
      sandbox.write('project/rules.txt', 'two');
      await expect.poll(() => heard.stderr).toContain('rules.txt changed');
    } finally {
      await interrupt();
    }
  } finally {
    await cli(['stop', 'mine']);
  }
});
