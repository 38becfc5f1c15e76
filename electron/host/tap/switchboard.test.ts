import { setImmediate as settled } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Fault } from '#shared/failure.ts';
import { Switchboard } from './switchboard.ts';

const SUBSCRIPTION = 'io.modelcontextprotocol/subscriptionId';
const line = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });
const methods = (messages) => messages.map(({ method }) => method);

/** A host and each of the server's processes, played by hand. `take` empties what one has been sent. */
async function playing() {
  const party = (hear) => {
    const lines = [];
    const say = async (...messages) => {
      for (const message of messages) hear(typeof message === 'string' ? message : line(message));
      await settled();
    };
    return { lines, say, take: () => lines.splice(0).map((text) => JSON.parse(text)) };
  };
  const processes = [];
  const said = [];
  const host = party((text) => board.fromHost(text));
  const board = new Switchboard({
    openChannel: async () => (listener) => {
      const crash = async (fault = new Fault('process', 'It exited.', { stderr: ['at hunter2.js:1'] })) => {
        listener.lost(fault);
        await settled();
      };
      const server = { ...party(listener.received), crash };
      processes.push(server);
      return { start() {}, send: ({ text }) => server.lines.push(text), close() {} };
    },
    capture: { text() {}, line() {} },
    catchUp() {},
    toHost: (text) => host.lines.push(text),
    say: (text) => said.push(text),
    hide: (text) => text.replace('hunter2', '•••'),
  });
  await board.start();
  const save = async () => {
    board.restart('Saved.');
    await settled();
    return processes.at(-1);
  };
  return { host, first: processes[0], processes, save, said };
}

const opened = (capabilities = { tools: {} }) => ({ id: 0, result: { capabilities } });

async function legacy(capabilities?) {
  const played = await playing();
  const { host, first } = played;
  await host.say({ id: 0, method: 'initialize' });
  await first.say(opened(capabilities));
  await host.say({ method: 'notifications/initialized' });
  first.take();
  const [{ result: told }] = host.take();
  const restarted = async () => {
    const next = await played.save();
    await next.say(opened(capabilities));
    next.take();
    return next;
  };
  return { ...played, told, restarted };
}

test('only listChanged is added, and every other line passes to the letter', async () => {
  const { host, first, told } = await legacy({ tools: {}, resources: { subscribe: true }, logging: {} });
  expect(told.capabilities).toEqual({
    tools: { listChanged: true },
    resources: { subscribe: true, listChanged: true },
    logging: {},
  });
  const sent = ['{ "jsonrpc":"2.0", "id":12345678901234567890, "method":"tools/call" }', 'junk'];
  const answers = ['junk', 'glued{"jsonrpc":"2.0","id":12345678901234567890,"result":{"n":1.0}}'];
  await host.say(...sent);
  await first.say(...answers);
  expect([first.lines, host.lines]).toEqual([sent, answers]);
});

test('a new process gets the handshake, the last log level and the standing subscriptions before any call', async () => {
  const { host, first, save } = await legacy();
  const settings = [
    ['logging/setLevel', { level: 'info' }],
    ['logging/setLevel', { level: 'debug' }],
    ['resources/subscribe', { uri: 'a:kept' }],
    ['resources/subscribe', { uri: 'a:left' }],
    ['resources/unsubscribe', { uri: 'a:left' }],
    ['resources/subscribe', { uri: 'a:refused' }],
  ];
  for (const [at, [method, params]] of settings.entries()) {
    await host.say({ id: at + 1, method, params });
    await first.say({ id: at + 1, ...(params.uri === 'a:refused' ? { error: {} } : { result: {} }) });
  }
  host.take();
  const next = await save();
  await host.say({ id: 7, method: 'tools/call' }, { id: 8, method: 'tools/call' }, { id: 9, method: 'ping' });
  await host.say({ method: 'notifications/cancelled', params: { requestId: 7 } });
  for (const answer of [opened(), { id: 2, result: {} }, { id: 3, result: {} }]) await next.say(answer);
  expect(next.take()).toMatchObject([
    { method: 'initialize' },
    { method: 'notifications/initialized' },
    { params: { level: 'debug' } },
    { params: { uri: 'a:kept' } },
    { id: 8 },
  ]);
  expect(host.take()).toMatchObject([
    { id: 9, result: {} },
    { method: 'notifications/tools/list_changed' },
    { method: 'notifications/resources/updated', params: { uri: 'a:kept' } },
  ]);
});

test('a request in flight fails once, and one that is held goes once, however many saves follow', async () => {
  const { host, first, save, processes } = await legacy();
  await host.say({ id: 1, method: 'tools/call' });
  const second = await save();
  await host.say({ id: 2, method: 'tools/call' });
  const third = await save();
  await first.say({ id: 1, result: {} });
  await second.say(opened());
  await third.say(opened());
  expect(host.take()).toMatchObject([
    { id: 1, error: { message: expect.stringContaining('was not sent again') } },
    { method: 'notifications/tools/list_changed' },
  ]);
  expect(processes.map(({ take }) => take().flatMap(({ id }) => id ?? []))).toEqual([[1], [0], [0, 2]]);
});

test("an old process's question is withdrawn, and its answer never reaches the next", async () => {
  const { host, first, restarted } = await legacy();
  await first.say({ id: 0, method: 'elicitation/create' });
  const next = await restarted();
  await next.say({ id: 0, method: 'elicitation/create' }, { id: 1, method: 'roots/list' });
  await next.say({ method: 'notifications/cancelled', params: { requestId: 1 } });
  const [old, withdrawal, , fresh, roots, rootsWithdrawal] = host.take();
  expect([withdrawal.params.requestId, rootsWithdrawal.params.requestId]).toEqual([old.id, roots.id]);
  await host.say({ id: old.id, result: { to: 'old' } }, { id: fresh.id, result: { to: 'new' } });
  expect(next.take()).toMatchObject([{ id: 0, result: { to: 'new' } }]);
});

test('after a crash the lists stay, and a call tries again and gets the cause without secrets', async () => {
  const { host, first, save, processes } = await legacy();
  const page = (id, cursor?) => ({ id, method: 'tools/list', params: { cursor } });
  await host.say(page(1), page(2, 'more'));
  await first.say({ id: 1, result: { tools: ['a'] } }, { id: 2, result: { tools: ['b'] } });
  host.take();
  await (await save()).crash();
  await host.say(page(3, 'more'), page(4));
  expect(processes).toHaveLength(2);
  await host.say({ id: 5, method: 'tools/call' });
  await processes[2].crash();
  await host.say({ id: 6, method: 'tools/call' });
  await processes[3].crash(new Fault('process', 'The build failed.', { buildErrors: ['main.go:1:1: oops'] }));
  expect(host.take()).toMatchObject([
    { id: 3, result: { tools: ['b'] } },
    { id: 4, result: { tools: ['a'] } },
    { id: 5, error: { message: expect.stringContaining('It exited.\nat •••.js:1') } },
    { id: 6, error: { message: expect.stringContaining('main.go:1:1: oops') } },
  ]);
});

test('a refused handshake and a new kind of list are named', async () => {
  const { host, save, said } = await legacy();
  const refusing = await save();
  await host.say({ id: 1, method: 'tools/call' });
  await refusing.say({ id: 0, error: { message: 'too old' } });
  expect(host.take()[0].error.message).toMatch(/refused the host's initialize.*too old/);
  await (await save()).say(opened({ tools: {}, prompts: {} }));
  expect(said.at(-1)).toContain('now has prompts');
});

test('a save during the handshake is not noticed, and a server that dies of the probe is started again', async () => {
  const { host, save, processes } = await playing();
  await host.say({ id: 'probe', method: 'server/discover' });
  const second = await save();
  expect(methods(second.take())).toEqual(['server/discover']);
  await second.crash();
  await host.say({ id: 0, method: 'initialize' });
  await processes[2].say(opened({ prompts: { listChanged: true } }));
  expect(host.take()).toEqual([
    { jsonrpc: '2.0', id: 'probe', error: expect.objectContaining({ code: -32601 }) },
    { jsonrpc: '2.0', ...opened({ prompts: { listChanged: true } }) },
  ]);
});

test('under 2026-07-28, the host hears of the lists though the server refuses or ends its listening', async () => {
  const { host, first, save } = await playing();
  const listen = (id, notifications) => ({ id, method: 'subscriptions/listen', params: { notifications } });
  const acknowledged = (id, notifications = {}) => ({
    method: 'notifications/subscriptions/acknowledged',
    params: { notifications, _meta: { [SUBSCRIPTION]: id } },
  });
  const [tools, prompts] = [{ toolsListChanged: true }, { promptsListChanged: true }];
  await host.say(listen('refused', tools), listen('ended', prompts), listen('left', tools));
  await first.say(
    { id: 'refused', error: {} },
    acknowledged('ended'),
    { id: 'ended', result: {} },
    acknowledged('left'),
  );
  await host.say({ method: 'notifications/cancelled', params: { requestId: 'left' } });
  expect(host.take()).toMatchObject([
    acknowledged('refused', tools),
    acknowledged('ended', prompts),
    acknowledged('left', tools),
  ]);
  const next = await save();
  await next.say({ id: 'refused', error: {} });
  await next.say(acknowledged('ended'));
  expect(next.take().map(({ id }) => id)).toEqual(['refused', 'ended']);
  expect(host.take()).toMatchObject([
    { method: 'notifications/tools/list_changed', params: { _meta: { [SUBSCRIPTION]: 'refused' } } },
    { method: 'notifications/prompts/list_changed', params: { _meta: { [SUBSCRIPTION]: 'ended' } } },
  ]);
});
