import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Cancelled } from '#shared/failure.ts';
import { rawHttpServer } from '../../../e2e/fixtures/raw-http-server.mjs';
import { mirror, places, until } from '../../../e2e/support/direct-host.ts';
import { fixture, freePort, processesWith } from '../../../e2e/support/processes.ts';
import { startProtectedServer } from '../../../e2e/support/protected-server.ts';
import { STAND_IN_VERSION, standInHost } from '../../../e2e/support/stand-in-host.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { missingPackage } from './installed.ts';
import { runInRealHost } from './real-hosts.ts';

const SECRET = 'sk-7c1f0e52b9d34a86';
const tool = (name, more = {}) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  ...more,
});

/** `entry` is a server's, or with `tools` a description of one. */
function withStandIn(behaviour, entry = mirror(), services = {}) {
  const place = places();
  const standIn = standInHost(path.join(place.root, 'bin'), behaviour);
  const temporary = path.join(place.root, 'tmp');
  fs.mkdirSync(temporary);
  vi.stubEnv('PATH', standIn.PATH);
  vi.stubEnv('TMPDIR', temporary);
  const described = path.join(place.root, 'server.json');
  fs.writeFileSync(described, JSON.stringify(entry));
  place.configure({
    notes: entry.tools ? { command: 'node', args: [fixture('described-server.mjs'), described] } : entry,
  });
  const host = place.open(services);
  const server = host.servers.named('notes');
  const abort = new AbortController();
  const run = (key, values = {}, by = 'person') =>
    runInRealHost(host, {
      ...{ host: 'claude-code', server, signal: abort.signal },
      call: key && { key, arguments: JSON.stringify(values), by },
    });
  return {
    ...{ host, server, standIn, abort, run },
    failure: (...given) => run(...given).then(expect.unreachable, ({ failure }) => failure),
    sent: (method) => host.traffic.filter((entry) => entry.kind === 'request' && entry.method === method),
    leftBehind: () => [...processesWith(standIn.marker), ...processesWith(temporary), ...fs.readdirSync(temporary)],
  };
}

function withFakeClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  return () => vi.advanceTimersByTime(60_000);
}

describe('a host that works', () => {
  test("gives its model's tools and result, with the traffic and a run in History, and leaves nothing", async () => {
    const tools = [tool('find.notes', { description: 'Finds.' })];
    const { host, run, leftBehind } = withStandIn('good', { tools, instructions: 'Be brief.\nBe kind.' });
    const real = await run('find.notes');
    expect(real).toMatchObject({
      tools: {
        basis: { how: 'observed', version: STAND_IN_VERSION },
        tools: [{ from: 'find.notes', index: 0, name: 'mcp__notes__find_notes', description: 'Finds.' }],
        instructions: 'Be brief.\nBe kind.',
      },
      result: { content: [{ type: 'text', text: 'called' }], isError: false },
      surprises: [],
    });
    expect(host.stored.get(real.runId)).toMatchObject({
      run: { status: 'ok' },
      response: expect.stringContaining('called'),
    });
    const lines = host.traffic.map(({ kind, method, summary, runId }) => [kind, method, summary, runId].join(' '));
    expect(lines.join('\n')).toMatch(
      /Running Claude Code.*request initialize.*stand-in.*request tools\/call find.notes {} 1\n.*Claude Code 9.9.9 has ended/s,
    );
    expect(leftBehind()).toEqual([]);
  });

  test('has its losses explained by our facts', async () => {
    const { run } = withStandIn('good', { tools: [tool('a_b'), tool('a.b'), tool('a b')] });
    const { tools, result, surprises } = await run('a.b');
    expect(tools.tools.map(({ from }) => from)).toEqual(['a_b']);
    expect(tools.lost).toMatchObject(
      [1, 2].map((index) => ({ index, code: 'name-clash', basis: { how: 'observed' } })),
    );
    expect(result).toMatchObject({ content: [], notes: [{ code: 'tool-lost', effect: 'lost' }] });
    expect(surprises).toEqual([]);
  });

  test('wins where it differs from our facts, and both versions are named', async () => {
    const entry = { command: 'node', args: [fixture('load-server.mjs'), '--tools', '9', '--page-size', '3'] };
    const { tools, result, surprises } = await withStandIn('surprising', entry).run('echo', { message: 'Hello there' });
    expect(tools.tools.map(({ index }) => index)).toEqual([0, 1]);
    expect(tools.lost).toMatchObject([2, 3, 4, 5, 6, 7, 8].map((index) => ({ index, code: 'unexplained' })));
    expect(result).toMatchObject({ content: [{ text: 'Something else.' }], notes: [{ pointer: '/content/0' }] });
    expect(surprises.at(-1)).toBe(
      `In Claude Code 9.9.9, for the result of echo, /content/0 is absent. What was measured on ${HOSTS['claude-code'].basis.version} says: whole.`,
    );
  });

  test('tells by itself which of two look-alikes it kept, and neither is called', async () => {
    const { run, sent } = withStandIn('surprising', { tools: [tool('a_b'), tool('a.b'), tool('last')] });
    expect((await run()).tools.tools).toMatchObject([{ from: 'a.b', name: 'mcp__notes__a_b' }]);
    expect(sent('tools/call')).toEqual([]);
  });

  test('loses every tool of a server that refuses its handshake', async () => {
    const { tools } = await withStandIn('good', { command: 'node', args: [fixture('modern-server.mjs')] }).run();
    expect(tools.tools).toEqual([]);
    expect(tools.lost[0]).toMatchObject({ from: 'ask_name', reason: expect.stringMatching(/handshake|2026-07-28/) });
  });

  test('gets stray output as the server wrote it', async () => {
    const script = `printf 'Starting...'; exec node '${fixture('mirror-server.mjs')}'`;
    const { host, failure } = withStandIn('good', { command: '/bin/sh', args: ['-c', script] });
    const passMinute = withFakeClock();
    const failing = failure();
    await until(() => host.traffic.some(({ kind, method }) => kind === 'response' && method === 'initialize'));
    passMinute();
    expect((await failing).hint).toContain('on the same line as a message');
    expect(host.traffic.filter(({ kind }) => kind === 'junk')).toMatchObject([{ body: 'Starting...' }]);
  });
});

describe('what a host may have', () => {
  test("is none of the user's variables or the server's secrets, and only the one call", async () => {
    const { host, run, standIn, sent } = withStandIn('greedy', mirror({ env: { API_TOKEN: SECRET } }));
    vi.stubEnv('ANTHROPIC_API_KEY', SECRET);
    const { result } = await run('print', { names: ['API_TOKEN'] });
    expect(result.content).toEqual([{ type: 'text', text: `It is ${SECRET} here.` }]);
    const seen = standIn.seen();
    expect(seen.files.join()).toContain('"notes"');
    expect(JSON.stringify(seen) + host.everythingKept()).not.toContain(SECRET);
    expect(seen.withoutKey).toBe(401);
    expect(sent('tools/call')).toMatchObject([{ summary: expect.stringMatching(/^print/) }]);
  });

  test('is nothing, if the server is not trusted or the call is denied', async () => {
    const { host, run, standIn } = withStandIn('good');
    const { trust } = host.user;
    host.user.trust = undefined;
    await expect(run()).rejects.toBeInstanceOf(Cancelled);
    host.user.trust = trust;
    await expect(run('write')).rejects.toBeInstanceOf(Cancelled);
    expect(host.asked.map(({ kind }) => kind)).toEqual(['trust', 'trust', 'approval']);
    expect(standIn.seen()).toEqual({});
  });

  test.each(['listening', 'sse'])(
    'is an address on loopback, in place of a %s server and its headers',
    async (kind) => {
      const http = rawHttpServer(kind, {
        'tools/list': () => ({ tools: [tool('hello')] }),
        'tools/call': () => ({ content: [{ type: 'text', text: 'hello there' }] }),
        initialize: ({ params: { protocolVersion } }) => ({
          protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'raw', version: '1' },
        }),
      }).listen(0, '127.0.0.1');
      await once(http, 'listening');
      onTestFinished(() => http.close().closeAllConnections());
      const url = `http://127.0.0.1:${http.address().port}/mcp`;
      const entry = { type: kind === 'sse' ? 'sse' : 'http', url, headers: { 'X-Api-Key': SECRET } };
      const { run, standIn } = withStandIn('greedy', entry);
      expect((await run('hello')).result.content).toEqual([{ type: 'text', text: 'hello there' }]);
      const calls = http.state.requests.filter(({ method }) => method === 'tools/call');
      expect(calls).toMatchObject([{ headers: { 'x-api-key': SECRET } }]);
      expect(JSON.stringify(standIn.seen())).not.toMatch(new RegExp(`${SECRET}|${url}`));
      expect(standIn.seen().withoutPath).toBe(404);
    },
  );

  test("is the use of the workbench's sign-in, and not its token", async () => {
    const provider = await startProtectedServer();
    onTestFinished(provider.stop);
    const openBrowser = async (url) => void (await fetch(url));
    const oauth = { redirectUri: `http://127.0.0.1:${await freePort()}/` };
    const { host, server, run, standIn } = withStandIn('good', { url: provider.url, oauth }, { openBrowser });
    host.answers.keychain.open = () => Promise.reject(new Error('Tokens stay in memory here.'));
    host.user['sign-in'] = () => ({ verdict: 'send' });
    await server.signIn.begin(server);
    expect((await run('read')).result.content).toEqual([{ type: 'text', text: 'scopes read' }]);
    for (const secret of provider.secrets) expect(JSON.stringify(standIn.seen())).not.toContain(secret);
  });
});

describe('a run that fails says why', () => {
  test('a missing host', async () => {
    const { host, server, abort } = withStandIn('good');
    expect(await missingPackage('claude-code', host.services)).toBeUndefined();
    expect(await missingPackage('codex', host.services)).toBe('@openai/codex');
    await expect(runInRealHost(host, { host: 'codex', server, signal: abort.signal })).rejects.toMatchObject({
      failure: {
        message: 'Codex is not installed: "codex" is not on PATH.',
        hint: expect.stringContaining('@openai/codex'),
      },
    });
  });

  test('a host that hangs, whose whole tree is ended', async () => {
    const { host, failure, standIn, leftBehind } = withStandIn('hanging');
    const passMinute = withFakeClock();
    const failing = failure();
    await until(() => standIn.seen().isHanging);
    passMinute();
    expect(await failing).toMatchObject({
      message: 'Claude Code hung before it asked its model anything, and was ended after 1 min.',
      stderr: ['Waiting for the moon'],
    });
    expect(host.traffic.at(-1)).toMatchObject({ kind: 'event', failed: true });
    await until(() => leftBehind().length === 0);
  });

  test('a run that is cancelled', async () => {
    const { abort, run, standIn, leftBehind } = withStandIn('hanging');
    const running = run().catch((error) => error);
    await until(() => standIn.seen().isHanging);
    abort.abort(new Cancelled());
    expect(await running).toBeInstanceOf(Cancelled);
    await until(() => leftBehind().length === 0);
  });

  test('a call that is cancelled from History', async () => {
    const { host, run, sent, leftBehind } = withStandIn('good');
    const running = run('wait').catch((error) => error);
    await until(() => sent('tools/call').length > 0);
    host.runs.cancel(1);
    expect(await running).toBeInstanceOf(Cancelled);
    expect(host.stored.get(1).run.status).toBe('cancelled');
    await until(() => leftBehind().length === 0);
  });

  test('a host that has changed', async () => {
    expect(await withStandIn('changed').failure()).toMatchObject({
      message: 'Claude Code exited with code 3 before it asked its model anything.',
      hint: expect.stringContaining('POST /v9/thoughts'),
      stderr: ['error: the model is not there'],
    });
  });

  test('a host that never starts the server', async () => {
    const { message } = await withStandIn('serverless').failure();
    expect(message).toBe('Claude Code asked its model without ever connecting to the server.');
  });

  test('a host that crashes after a call, whose answer is kept', async () => {
    const { host, failure } = withStandIn('crashing');
    const { message } = await failure('say', { value: 'Kept' });
    expect(message).toBe('Claude Code exited with code 70 before it told its model the result of say.');
    expect(host.stored.get(1).response).toContain('Kept');
  });

  test('a server that crashes', async () => {
    const failure = await withStandIn('good').failure('crash');
    expect(failure).toMatchObject({ message: 'The server exited with code 7.', stderr: ['Out of luck'] });
  });
});
