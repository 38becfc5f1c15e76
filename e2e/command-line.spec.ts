import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { freePort } from './support/processes.ts';
import { inTerminal } from './support/terminal.ts';
import { CLI, everything, expect, target, test } from './support/test.ts';

const load = target('load-server.mjs', '--tools', '250', '--page-size', '3');

test('list prints every page', async ({ cli }) => {
  expect(JSON.parse((await cli(['list', 'tools', '--json', ...load])).stdout).tools).toHaveLength(250);
  expect((await cli(['list', 'tools', ...load])).stdout).toMatch(/^echo +Returns the message unchanged\.\n/);
  expect(await cli(['list', 'prompts', '--json', ...load])).toMatchObject({ status: 0, stdout: '{"prompts":[]}\n' });
  expect(await cli(['list', 'templates', ...target('results-server.mjs')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('-32601'),
  });
});

test('--arg is typed by the schema', async ({ cli }) => {
  const sent = async (tool, ...args) => (await cli(['call', tool, ...args, ...target('forms-server.mjs')])).stdout;
  expect(await sent('optionals', '--arg', 'text=007', '--arg', 'limit=5', '--arg', 'tint=null')).toBe(
    'got {"text":"007","limit":5,"tint":null} end\n',
  );
  expect(await sent('falsy', '--arg', 'flag=false', '--arg', 'level=0')).toBe('got {"flag":false,"level":0} end\n');
  expect(await sent('numbers', '--args', '{"amount":1}', '--arg', 'serial=9223372036854775001')).toBe(
    'got {"amount":1,"serial":9223372036854775001} end\n',
  );
  expect(await sent('shares_text', '--arg', 'text={"a":"b=c"}')).toBe('got {"text":"{\\"a\\":\\"b=c\\"}"} end\n');
});

test('arguments come from a file or the input, and a question is answered from the command line', async ({
  cli,
  sandbox,
}) => {
  const creating = ['call', 'create_note', '--answer', '{"shared":true}', '--json'];
  sandbox.write('project/note.json', '\uFEFF{"title": "Milk"}\r\n');
  const notes = target('notes-server.mjs');
  expect(JSON.parse((await cli([...creating, '--args', '@note.json', ...notes])).stdout).structuredContent.id).toBe(1);
  const piped = { input: '{"title":""}', env: sandbox.env, encoding: 'utf8' };
  expect(spawnSync(process.execPath, [CLI, ...creating, '--args', '-', ...notes], piped)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('The title is empty'),
    stderr: expect.stringContaining('did not ask for 1 answer'),
  });
});

test('--json prints JSON however a command fails', async ({ cli }) => {
  const FAILURES = [
    [/Share it\?/, 'call', 'create_note', '--arg', 'title=a', ...target('notes-server.mjs')],
    [/exited with code 1/, 'call', 'crash', ...load],
    [/unknown option/, 'call', 'echo', '--nonsense'],
    [/No usable server/, 'list', 'tools', '--server', 'x'],
  ];
  for (const [message, command, ...args] of FAILURES)
    expect(JSON.parse((await cli([command, '--json', ...args])).stdout).error.message).toMatch(message);
});

test('a large result arrives whole through a pipe', async ({ cli }) => {
  expect((await cli(['call', 'big_text', '--arg', 'megabytes=10', ...load])).stdout).toHaveLength(10_000_000);
});

const STATUSES = [
  [1, /your arguments.*\n.*\/message is required/, ['call', 'echo', ...load]],
  [1, /lists no tool named "nope"[\s\S]*Unknown tool/, ['call', 'nope', ...load]],
  [2, /Give a target/, ['call', 'echo']],
  [2, /one target only/, ['call', 'echo', '--url', 'http://localhost', ...load]],
  [2, /not valid JSON/, ['call', 'echo', '--args', '{', ...load]],
  [2, /--arg ms takes a number/, ['call', 'slow', '--arg', 'ms=soon', ...load]],
  [2, /mesage is not an argument of echo\. Did you mean message\?/, ['call', 'echo', '--arg', 'mesage=a', ...load]],
  [2, /lists nothing named "ecko"\. Did you mean echo\?/, ['show', 'ecko', ...load]],
  [2, /Allowed choices/, ['list', 'things', ...load]],
  [2, /neither a command nor a folder\.\nDid you mean list\?/, ['lsit']],
  [3, /"no-such-program" was not found/, ['tap', '--', 'no-such-program']],
  [2, /no display/, []],
  [2, /No usable server is named "x"/, ['list', 'tools', '--server', 'x']],
  [2, /not an http, https, unix or pipe address/, ['list', 'tools', '--url', 'ftp://localhost']],
  [3, /exited with code 1\.\nIn flight: tools\/call crash/, ['call', 'crash', ...load]],
  [
    3,
    /the tool.*did not answer tools\/call never_answers within 3 s/,
    ['call', 'never_answers', '--timeout', '3', ...target('results-server.mjs')],
  ],
];

for (const [status, stderr, args] of STATUSES) {
  test(`exits ${status} saying ${stderr}`, async ({ cli }) => {
    expect(await cli(args)).toMatchObject({ status, stderr: expect.stringMatching(stderr) });
  });
}

test('progress keeps a call from timing out', async ({ cli }) => {
  expect(await cli(['call', 'slow', '--arg', 'ms=4000', '--timeout', '3', ...load])).toMatchObject({ status: 0 });
});

test.describe('over HTTP', () => {
  const json = (response, status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

  /** A legacy server. `quirks` take over by JSON-RPC method, or by HTTP method. */
  async function withServer(quirks, use) {
    const seen = [];
    const server = createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      const { id, method = request.method } = JSON.parse(body || '{}');
      seen.push({ method, body, headers: request.headers });
      const answer = (result) => json(response, 200, { jsonrpc: '2.0', id, result });
      if (quirks[method]) quirks[method](response, answer);
      else if (method === 'initialize')
        answer({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'h', version: '1' } });
      else if (method === 'tools/list') answer({ tools: [{ name: 'hello', inputSchema: { type: 'object' } }] });
      else if (method === 'tools/call') answer({ content: [{ type: 'text', text: 'hello there' }] });
      else response.writeHead(method.startsWith('notifications/') ? 202 : 404).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use(`http://127.0.0.1:${server.address().port}/mcp`, seen).finally(() =>
      server.close().closeAllConnections(),
    );
  }

  const PROBE_ANSWERS = {
    'an error without an id': [
      (response) => json(response, 200, { jsonrpc: '2.0', id: null, error: { code: -32600, message: 'no' } }),
      0,
      /^$/,
    ],
    '400': [(response) => response.writeHead(400).end('no session'), 0, /^$/],
    'an empty 200': [(response) => response.writeHead(200).end(), 0, /^$/],
    '401': [(response) => response.writeHead(401).end(), 3, /the sign-in.*401/],
    '503': [(response) => response.writeHead(503).end('database is down'), 3, /HTTP 503: database is down\n$/],
  };
  for (const [name, [quirk, status, stderr]] of Object.entries(PROBE_ANSWERS)) {
    test(`the probe is answered with ${name}`, ({ cli }) =>
      withServer({ 'server/discover': quirk }, async (url, seen) => {
        expect(await cli(['call', 'hello', '--url', url])).toMatchObject({
          status,
          stderr: expect.stringMatching(stderr),
        });
        expect(seen.some(({ method }) => method === 'initialize')).toBe(status === 0);
      }));
  }

  test('digits and headers arrive as given, and a header secret is masked', ({ cli }) =>
    withServer({}, async (url, seen) => {
      const { stderr } = await cli([
        'call',
        'hello',
        '--args',
        '{"n":9223372036854775001}',
        '--url',
        url,
        '--header',
        'Authorization: Bearer top-secret',
        '--verbose',
      ]);
      expect(seen.findLast(({ method }) => method === 'tools/call')).toMatchObject({
        body: expect.stringContaining('9223372036854775001'),
        headers: { authorization: 'Bearer top-secret' },
      });
      expect(stderr).toContain('authorization: ••••••');
      expect(stderr).not.toContain('top-secret');
    }));

  test('a redirect to another origin is followed without the configured headers', ({ cli }) =>
    withServer({}, (destination, seen) => {
      const redirect = (response) => response.writeHead(307, { location: destination }).end();
      const quirks = new Proxy({}, { get: () => redirect });
      return withServer(quirks, async (url) => {
        expect(await cli(['call', 'hello', '--url', url, '--header', 'X-Team: harbour'])).toMatchObject({
          stdout: 'hello there\n',
        });
        expect(seen.filter(({ headers }) => headers['x-team'])).toEqual([]);
      });
    }));

  test('a cut response stream fails the call, which is not sent again', ({ cli }) => {
    const cut = (response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': hi\n\n', () => response.destroy());
    return withServer({ 'tools/call': cut }, async (url, seen) => {
      expect(await cli(['call', 'hello', '--url', url])).toMatchObject({
        status: 3,
        stderr: expect.stringContaining('The stream ended before'),
      });
      expect(seen.filter(({ method }) => method === 'tools/call')).toHaveLength(1);
    });
  });

  test('both attempts are reported when neither transport works', ({ cli }) =>
    withServer({ initialize: (response) => response.writeHead(405).end() }, async (url) => {
      expect((await cli(['list', 'tools', '--url', url])).stderr).toMatch(
        /Streamable HTTP: POST .* 405.*\nHTTP\+SSE: GET .* 404/,
      );
    }));

  test('a refused connection is named', async ({ cli }) => {
    const refused = await cli(['list', 'tools', '--url', `http://127.0.0.1:${await freePort()}/mcp`]);
    expect(refused).toMatchObject({ status: 3, stderr: expect.stringMatching(/the network.*ECONNREFUSED/) });
  });
});

test('a long call shows its progress in a terminal, and takes the line away for its result', async ({
  sandbox,
  cli,
}) => {
  const args = ['call', 'trigger-long-running-operation', '--args', '{"duration":2,"steps":4}', ...everything];
  const terminal = inTerminal(args, sandbox);
  const [piped] = await Promise.all([cli(args), terminal.ended]);
  const [progress, result] = terminal.screen().split(/(?=Long running)/);
  expect(progress).toMatch(/\[\d+ s\] trigger-long-running-operation: \d of 4/);
  expect([progress.endsWith('\x1b[2K'), result.trim(), piped.stderr]).toEqual([true, piped.stdout.trim(), '']);
});

test('the help of each command has an example of it', async ({ cli }) => {
  const listed = /Commands:\n([\s\S]*?)\n\n/.exec((await cli(['--help'])).stdout)[1].match(/(?<=^ {2})\w+/gm);
  expect(listed).toContain('logout');
  for (const command of listed)
    expect((await cli([command, '--help'])).stdout).toContain(`Examples:\n  mcp-workbench ${command}`);
});
