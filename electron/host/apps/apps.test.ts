import { expect, test, vi } from 'vitest';
import { toolMistakes } from '#shared/apps/tool-mistakes.ts';
import { hostWith } from '../../../e2e/support/direct-host.ts';
import { fixture } from '../../../e2e/support/processes.ts';
import { troublesOf } from '../checks/app-findings.ts';
import { checkLists } from '../checks/check-server.ts';
import { checkFor } from '../checks/for-hosts.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { summarize } from '../traffic/recorder.ts';
import { Apps } from './apps.ts';
import { withOpenAi } from './document.ts';
import { readMetadata } from './metadata.ts';

async function pizzeria(more = {}) {
  const host = hostWith({ command: 'node', args: [fixture('chatgpt-server.mjs')] });
  await host.server.start();
  await host.server.listed('tools');
  const apps = new Apps({ ...host, ...more });
  async function open(name, source = {}) {
    const app = await apps.open({ serverId: host.server.entry.id, uri: `ui://widget/${name}`, ...source });
    const ask = async (method, params) =>
      JSON.parse(await apps.request(app.id, method, JSON.stringify(params), source));
    return { ...app, ask };
  }
  return { ...host, apps, open };
}

test("an App's _meta reaches its server, but for the protocol's own keys, and progress comes back", async () => {
  const app = await (await pizzeria()).open('mixed', { locale: 'de-DE' });
  const _meta = { progressToken: 'mine', trace: 7, 'io.modelcontextprotocol/clientInfo': { name: 'forged' } };
  const { result, notices } = await app.ask('tools/call', { name: 'top_up', arguments: { note: 'progress' }, _meta });
  expect(result.structuredContent.meta).toEqual({
    trace: 7,
    'openai/locale': 'de-DE',
    progressToken: expect.any(Number),
  });
  expect(notices.map(({ params }) => params)).toEqual(
    [1, 2].map((progress) => ({ progressToken: 'mine', progress, total: 2 })),
  );
});

test.each([
  ['stamp', 'a', false],
  ['stamp', 'b', true],
  ['append', 'b', false],
  ['shred', 'a', true],
])('after %s was allowed once with a, its App calling it with %s asks: %s', async (name, note, asks) => {
  const host = await pizzeria();
  host.user.approval = (question) => ({ scope: 'once', arguments: question.arguments });
  const { run } = await host.call(name, { note: 'a' });
  const isAskedBy = async (source, called = name) => {
    const before = host.asked.length;
    await (await host.open('mixed', source)).ask('tools/call', { name: called, arguments: { note } });
    return host.asked.length > before;
  };
  expect(await isAskedBy({ runId: run.id })).toBe(asks);
  expect(await isAskedBy({ runId: run.id }, name === 'append' ? 'stamp' : 'append')).toBe(true);
  expect(await isAskedBy({})).toBe(true);
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
  expect(await isAskedBy({ runId: run.id })).toBe(true);
  later.mockRestore();
  host.approvals.revoke();
  expect(await isAskedBy({ runId: run.id })).toBe(true);
});

test('an App is told of its model context, and when that is gone', async () => {
  const chat = { attach: vi.fn(), detach() {} };
  const { apps, open } = await pizzeria({ chat });
  const app = await open('mixed');
  const content = [{ type: 'text', text: 'M6', _meta: { 'openai/title': 'Bolt' } }];
  const { result } = await app.ask('ui/update-model-context', { content });
  const [attached, onGone] = chat.attach.mock.lastCall;
  expect(attached.label).toMatch(/^Bolt/);
  expect(JSON.parse((await open('mixed')).modelContext)).toEqual({ ...result._meta['openai/modelContext'], content });
  const listening = apps.listen(app.id);
  onGone();
  expect(JSON.parse(await listening)).toEqual([{ method: 'openai/modelContext', params: { context: null } }]);
});

test("ChatGPT's dialect holds in the workbench and as ChatGPT, and as no other host", async () => {
  const { open } = await pizzeria();
  for (const as of [undefined, 'chatgpt']) {
    const { hasOpenAi, meta } = await open('pizzas', { as });
    expect([hasOpenAi, JSON.parse(meta).csp.connectDomains]).toEqual([true, ['https://oven.invalid']]);
  }
  expect((await open('mixed', { as: 'claude' })).hasOpenAi).toBe(false);
  await expect(open('library', { as: 'claude' })).rejects.toThrow('does not read "openai/outputTemplate"');
  await expect(open('mixed', { as: 'opencode' })).rejects.toThrow('OpenCode shows no Apps');
});

test('window.openai adds no line to the HTML', () => {
  expect(withOpenAi('<p>\n</p>')).toMatch(/^<!doctype html><script>[^\n<]*<\/script><p>\n<\/p>$/);
});

test('mistaken keys are named to the App and by check, and check --for says what a host lacks', async () => {
  const { open, server } = await pizzeria();
  const mistakes = [
    '"permissions" directly in _meta is ignored. It belongs in _meta.ui.',
    expect.stringMatching(/^"connect_domains" in _meta.ui.csp is ignored.*connectDomains/),
  ];
  expect((await open('mistaken')).problems).toEqual(mistakes);
  const found = (await checkLists(server)).filter(({ code }) => code.startsWith('app-'));
  expect(found.map(({ message }) => message)).toEqual([expect.stringContaining('has no App'), ...mistakes]);
  const causes = async (host) => (await checkFor(host, server)).findings.map(({ cause }) => cause);
  expect(await causes('claude')).toEqual(['app-only-offered', 'not-shown', 'not-shown', 'not-shown']);
  expect(await causes('chatgpt')).toEqual(['transport']);
});

test.each([
  [{ csp: {} }, '"csp" directly in _meta'],
  [{ ui: { connectDomains: [] } }, 'belongs in _meta.ui.csp'],
  [{ ui: { csp: "default-src 'self'" } }, 'must be an object'],
  [{ ui: { csp: { 'connect-src': [] } } }, '"connect-src" in _meta.ui.csp'],
  [{ 'openai/widgetCSP': { connectDomains: [] } }, 'connect_domains'],
  [{ 'openai/widgetCSP': { resource_domains: ['*'] } }, '_meta["openai/widgetCSP"].resource_domains'],
])('%j is named as a mistake', (meta, words) => {
  expect(readMetadata({}, meta, true).mistakes).toEqual([expect.stringContaining(words)]);
});

test('an entry point must take no arguments', () => {
  const _meta = { ui: { resourceUri: 'ui://a', entrypoints: [{ type: 'thread' }] } };
  expect([[], ['id']].map((required) => toolMistakes({ _meta, inputSchema: { required } }).length)).toEqual([0, 1]);
});

test.each([
  ['cursor', 'app.sendMessage({ role: "user" })', {}, ['message']],
  ['cursor', 'post("ui/update-model-context")', {}, ['updateModelContext']],
  ['cursor', 'getHostCapabilities(){} sendMessage(a){ send("ui/message") }', {}, []],
  ['chatgpt', 'app.downloadFile({ contents })', {}, ['downloadFile']],
  ['chatgpt', 'if (app.getHostCapabilities()?.downloadFile) app.downloadFile({ contents })', {}, []],
  ['vscode', 'new Function(code); WebAssembly.instantiate(bytes)', {}, ['eval', 'wasm']],
  ['vscode', 'new Function(""); new Function("return this")(); a.eval(b)', {}, []],
  ['claude', 'new Function(code); window.openai.callTool()', {}, ['window-openai']],
  ['claude', '', { 'openai/widgetCSP': { connect_domains: ['https://a.example'] } }, ['widget-csp']],
  ['claude', '', { ui: { csp: { frameDomains: ['https://a.example'] } } }, ['frameDomains']],
  [
    'vscode',
    '',
    { ui: { availableDisplayModes: ['fullscreen'], permissions: { camera: {} } } },
    ['display-mode', 'permissions'],
  ],
])('in %s, the App %j with %j has the troubles %j', (host, html, meta, causes) => {
  const troubles = troublesOf({ html, meta, contents: {}, tools: [], isSkybridge: false }, HOSTS[host].apps);
  expect(troubles.map(([cause]) => cause)).toEqual(causes);
});

test.each([
  ['{"result":{},"jsonrpc":"2.0","id":2}', '{}'],
  ['{"id":2,"result":{"a":1} }\r', '{"a":1}'],
  ['{"_meta":{"result":1},"result":null,"id":2}', 'null'],
])('the summary of %s is its result alone', (text, summary) => {
  expect(summarize(JSON.parse(text), text)).toBe(summary);
});
