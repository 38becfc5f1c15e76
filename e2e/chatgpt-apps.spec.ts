import { appIn, askAs, expectHeard, inPuppet } from './support/apps.ts';
import { expect, target, test } from './support/test.ts';

const pizzeria = target('chatgpt-server.mjs');
const inPage = async (region, work) =>
  (await (await region.locator('iframe').elementHandle()).contentFrame()).evaluate(work);

async function consoleOf({ result }) {
  await result.getByRole('button', { name: /^Console/ }).click();
  return result.getByRole('log');
}

test('an App for ChatGPT has window.openai from its first script on', async ({ launch }) => {
  const workbench = await launch(pizzeria);
  const { result } = workbench;
  const app = appIn(result);
  await workbench.call('pizzas', { note: 'thin' });
  await expect(app.getByRole('heading')).toHaveText('Margherita light inline');
  await expect(result.getByRole('status').first()).toContainText('Baked');
  await expect(result.locator('.app-frame')).toHaveClass(/borderless/);
  await expect.poll(async () => (await result.locator('iframe').boundingBox()).height).toBeLessThan(200);
  await workbench.field('App theme', result).selectOption('Dark');
  await expect(app.getByRole('heading')).toHaveText('Margherita dark inline');
  await app.getByRole('button', { name: 'Top Up' }).click();
  await expect(app.getByText('Topped up')).toBeVisible();
  const refusal = await inPage(result, () => openai.callTool('closed').catch(({ message }) => message));
  expect(refusal).toContain('"openai/widgetAccessible": true');
  expect(await inPage(result, () => typeof openai.uploadFile)).toBe('undefined');
  const log = await consoleOf(workbench);
  await expect(log).toContainText('window.openai.uploadFile is not supported');
  await expect(log).toContainText(/burnt.*(line |:)6\b/s);

  await app.getByRole('button', { name: 'Remember' }).click();
  await app.getByRole('button', { name: 'Order' }).click();
  await expect(workbench.message).toHaveValue('Order one');
  await expect(workbench.chat).toContainText('Context from ui://widget/pizzas');
  await workbench.button('Reload the App').click();
  await expect
    .poll(() => inPage(result, () => window.first).catch(() => ({})))
    .toMatchObject({
      toolInput: { note: 'thin' },
      toolOutput: { pizza: 'Margherita', meta: { 'openai/locale': expect.any(String) } },
      toolResponseMetadata: { oven: 3 },
      widgetState: { privateContent: { tab: 2 } },
      userAgent: { device: { type: 'desktop' } },
    });

  await workbench.call('library');
  await expect(app.getByRole('heading')).toHaveText('Margherita dark fullscreen');
  await workbench.button('Back Inline').click();
  await expect(app.getByRole('heading')).toHaveText('Margherita dark inline');

  await workbench.call('once', { note: 'hold' });
  await expect(app.getByRole('heading')).toHaveText('undefined');
  await inPage(result, () => void openai.callTool('top_up'));
  await expect(app.getByRole('heading')).toHaveText('Margherita');
});

test('an App that mixes both bridges hears each thing once, and its own tools can be called', async ({ launch }) => {
  const workbench = await launch(pizzeria);
  const { result } = workbench;
  await workbench.open('mixed');
  await workbench.button('Open as Entry Point').click();
  await expectHeard(result).toMatchObject([
    ['tool-input', { arguments: {} }],
    ['tool-result', {}],
  ]);
  expect(await inPuppet(result, async () => [hadOpenAi, openai.displayMode])).toEqual([true, 'fullscreen']);
  expect(await inPuppet(result, async () => (await openai.callTool('closed')).result)).toBe('closed ran');
  await askAs(result, 'tools/call', {
    name: 'closed',
    arguments: { note: 'progress' },
    _meta: { progressToken: 'mine' },
  });
  const heard = await inPuppet(result, () => window.heard);
  expect(heard.filter(([name]) => /stray|globals|progress/.test(name))).toEqual(
    [1, 2].map((progress) => ['progress', { progressToken: 'mine', progress, total: 2 }]),
  );
  expect((await askAs(result, 'openai/files/open', { path: 'a' })).message).toContain('not supported');

  await result.getByRole('button', { name: "App's tools" }).click();
  await workbench.field('amount', result).fill('5');
  await workbench.button('Call', result).click();
  await expect(result.getByRole('region', { name: "The App's answer" })).toContainText('Now 5');
  await expect(appIn(result).locator('#count')).toHaveText('5');
});

test('an App calls the tool that was just allowed with no second question', async ({ launch }) => {
  const workbench = await launch(pizzeria);
  await workbench.call('stamp', { note: 'a' });
  await workbench.button('Allow once').click();
  const { content } = await askAs(workbench.result, 'tools/call', { name: 'stamp', arguments: { note: 'a' } });
  expect(content).toEqual([{ type: 'text', text: 'stamp ran' }]);
});

test('test plays an App for ChatGPT, and says why another host does not show it', async ({ sandbox, cli }) => {
  const app = [{ see: 'Margherita light inline' }, { click: 'Top Up' }, { called: 'top_up' }, { see: 'Topped up' }];
  const asked = { path: '/structuredContent/meta/openai~1locale', equals: 'de-DE' };
  sandbox.write('project/mcp-calls/pizzas.call.json', {
    version: 1,
    server: 'pizzeria',
    steps: [
      { tool: 'pizzas', arguments: {}, app, locale: 'de-DE', expect: { assert: [asked] } },
      { tool: 'once', arguments: {}, app: [{ see: 'Margherita' }] },
    ],
  });
  expect(await cli(['test', ...pizzeria])).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
  expect(await cli(['screenshot', 'pizzas', '--as', 'claude', '--out', 'a.png', ...pizzeria])).toMatchObject({
    stderr: expect.stringContaining('Claude does not show this App: it does not read the type text/html+skybridge'),
  });
});

test("in chat, an App for ChatGPT is shown with its tool's status text", async ({ launch, model }) => {
  const workbench = await launch(pizzeria);
  await model.addTo(workbench);
  model.willAnswer({ calls: [['mcp_pizzeria_pizzas', '{}']] }, { text: 'There.' });
  await workbench.say('Show me');
  await expect(appIn(workbench.chat).getByRole('heading')).toHaveText('Margherita light inline');
  await expect(workbench.chat).toContainText('Baked');
});
