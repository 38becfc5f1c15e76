import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { hostWith, mirror, places, textOf, until } from '../../../e2e/support/direct-host.ts';

const isAlive = (pid) => {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
};

test('a server goes through its states, with one process at a time', async () => {
  const { server, call, state } = hostWith();
  const starting = server.start();
  expect([server.status.state, server.start()]).toEqual(['starting', starting]);
  const first = textOf(await call('pid'));
  expect(state.servers[server.entry.id]).toMatchObject({
    status: { state: 'running' },
    lists: { tools: { cached: false } },
  });

  await server.restart();
  expect(isAlive(first)).toBe(false);
  const second = textOf(await call('pid'));
  const stopping = server.stop();
  expect(server.status.state).toBe('stopping');
  await Promise.all([stopping, server.stop()]);
  expect([server.status.state, isAlive(second), server.catalog.tools.state.cached]).toEqual(['stopped', false, true]);
});

test('a stop during the start ends it, and a burst of restarts leaves one server', async () => {
  const { server, traffic } = hostWith();
  const starting = server.start();
  await server.stop();
  await expect(starting).rejects.toThrow('Cancelled');
  expect(server.status.state).toBe('stopped');
  await Promise.allSettled([server.restart(), server.restart(), server.restart()]);
  expect(server.status.state).toBe('running');
  expect(traffic.filter(({ body }) => body.startsWith('Starting'))).toHaveLength(1);
});

test('a crash is a state with its cause, and the next run starts the server again', async () => {
  const { server, call } = hostWith();
  await expect(call('crash')).rejects.toThrow('exited with code 7');
  await until(() => server.status.state === 'error');
  expect(server.status.failure).toMatchObject({
    side: 'process',
    stderr: ['Out of luck'],
    inFlight: ['tools/call crash'],
  });
  expect((await call('pid')).run.status).toBe('ok');
});

test('nothing starts without trust, which ends with a change of the definition', async () => {
  const { server, user, asked, place, servers, traffic } = hostWith();
  const { trust } = user;
  delete user.trust;
  await expect(server.start()).rejects.toThrow('Cancelled');
  expect([server.status.state, traffic]).toEqual(['stopped', []]);
  user.trust = trust;
  await server.start();
  await server.restart();
  place.configure({ mirror: mirror({ env: { MODE: 'other' } }) });
  servers.reload();
  await server.start();
  expect(asked.map(({ changed }) => changed)).toEqual([false, false, true]);
});

test('on Windows, a server that asks for a sandbox needs leave to run without one, even if it is trusted', async ({
  onTestFinished,
}) => {
  const place = places();
  place.configure({ mirror: mirror({ sandboxEnabled: true }) });
  const { launcher, servers, asked, user } = place.open();
  const server = servers.named('mirror');
  const { platform } = process;
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  Object.defineProperty(process, 'platform', { value: 'win32' });
  await launcher.grantTrust(launcher.asker(server.entry));
  const { trust } = user;
  delete user.trust;
  expect(await servers.autostart()).toEqual([]);
  await expect(server.start()).rejects.toThrow('Cancelled');
  user.trust = trust;
  for (const _ of [1, 2]) expect((await server.prepare(new AbortController().signal)).isConfined).toBe(false);
  expect(asked).toMatchObject([{ isUnconfined: true, changed: false }, { isUnconfined: true }]);
});

test('no update of a resource is lost, and one watcher leaving does not end the subscription of another', async () => {
  const { server, call, state, traffic } = hostWith();
  const connection = await server.start();
  const [leaving, staying] = [new AbortController(), new AbortController()];
  const watch = (uri, { signal }) => server.watches.watch(connection, uri, signal);
  expect(await Promise.all([watch('n://a', leaving), watch('n://a', staying), watch('n://b', staying)])).toEqual([
    true,
    true,
    true,
  ]);
  leaving.abort();
  await call('touch', { uris: ['n://a', 'n://b', 'n://a/part', 'n://ab', 'n://c'] });
  expect(state.servers[server.entry.id].resourceChanges).toEqual({ 'n://a': 2, 'n://b': 1 });
  const sent = (method) => traffic.filter((line) => line.kind === 'request' && line.method === method).length;
  expect([sent('resources/subscribe'), sent('resources/unsubscribe')]).toEqual([2, 0]);
  staying.abort();
  await until(() => sent('resources/unsubscribe') === 2);
});

test('a call that a server refuses for a forgotten session goes once more, in a new one', async ({
  onTestFinished,
}) => {
  let session = 1;
  const calls = [];
  const http = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    const isKnown = method === 'initialize' || request.headers['mcp-session-id'] === String(session);
    if (!isKnown || id === undefined) return response.writeHead(isKnown ? 202 : 404).end();
    if (method === 'tools/call') calls.push(session);
    const result = { protocolVersion: params.protocolVersion, capabilities: {}, tools: [{ name: 'any' }], content: [] };
    response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': session });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void http.close());
  await once(http, 'listening');
  const { call, server } = hostWith({ url: `http://127.0.0.1:${http.address().port}/mcp` });
  await call('any', {}, { by: 'command' });
  session = 2;
  expect((await call('any', {}, { by: 'command' })).run.status).toBe('ok');
  expect([calls, server.log.problems]).toMatchObject([[1, 2], [{ code: 'session-renewed' }]]);
});
