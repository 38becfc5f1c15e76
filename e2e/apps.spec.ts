import fs from 'node:fs';
import { appIn, askAs, contextIn, expectHeard, inPuppet } from './support/apps.ts';
import { published } from './support/processes.ts';
import { expect, target, test } from './support/test.ts';

const apps = target('app-server.mjs');
const example = (name: string) => ['--', process.execPath, published(`server-${name}`), '--stdio'];
const ran = (name: string) => ({ content: [{ type: 'text', text: `${name} ran` }], _meta: { forTheApp: true } });
const sizeOfPng = (file: string) => [16, 20].map((offset) => fs.readFileSync(file).readUInt32BE(offset));

async function callAllowed(workbench, tool: string) {
  await workbench.call(tool);
  await workbench.field('How long to allow', workbench.dialog).selectOption('until quit');
  await workbench.field('What to allow', workbench.dialog).selectOption('server');
  await workbench.button('Allow until quit').click();
  return appIn(workbench.result);
}

for (const name of ['basic-react', 'basic-vanillajs']) {
  test(`${name} shows its result, calls its server, fills the chat box, logs and opens a link`, async ({ launch }) => {
    const workbench = await launch(example(name));
    const nextLink = await workbench.catchLinks();
    const app = await callAllowed(workbench, 'get-time');
    const time = app.locator('code');
    await expect(time).toHaveText(/^\d{4}-/);
    const first = await time.innerText();
    await app.getByRole('button', { name: 'Get Server Time' }).click();
    await expect(time).not.toHaveText(first);
    await app.getByRole('button', { name: 'Send Message' }).click();
    await expect(workbench.message).toHaveValue('This is message text.');
    await expect(workbench.chat.getByRole('article')).toHaveCount(0);
    await app.getByRole('button', { name: 'Send Log' }).click();
    await workbench.result.getByRole('button', { name: /^Console/ }).click();
    await expect(workbench.result.getByRole('log')).toContainText('LogThis is log text.');
    await app.getByRole('button', { name: 'Open Link' }).click();
    await workbench.button('Open in Browser').click();
    expect(await nextLink()).toBe('https://modelcontextprotocol.io/');
  });
}

test('budget-allocator draws its sliders, which move', async ({ launch }) => {
  const app = await callAllowed(await launch(example('budget-allocator')), 'get-budget-data');
  await expect(app.getByRole('slider')).toHaveCount(5);
  await app.getByRole('slider').first().fill('60');
  await expect(app.locator('body')).toContainText(/60(\.0)?%/);
});

test('system-monitor polls its app-only tool, and stops', async ({ launch }) => {
  const workbench = await launch(example('system-monitor'));
  const app = await callAllowed(workbench, 'get-system-info');
  await expect(app.locator('#memory-percent')).toHaveText(/\d+%/);
  await app.getByRole('button', { name: 'Stop' }).click();
  await expect(app.getByRole('button', { name: 'Start' })).toBeVisible();
  await workbench.openChat();
  await expect(workbench.button('Pick tools: 1 ticked')).toBeVisible();
});

test('the bridge carries input, result, calls, reads, context, downloads, view state and teardown', async ({
  launch,
  sandbox,
}) => {
  const workbench = await launch(apps);
  const { result, dialog } = workbench;
  await workbench.call('puppet');
  await expectHeard(result).toEqual([
    ['tool-input', { arguments: {} }],
    ['tool-result', ran('puppet')],
  ]);
  expect(await askAs(result, 'tools/call', { name: 'for_app' })).toEqual(ran('for_app'));
  expect((await askAs(result, 'tools/call', { name: 'for_model' })).message).toContain('does not include "app"');
  expect((await askAs(result, 'resources/read', { uri: 'note://a' })).contents[0].text).toBe('a note');
  expect((await askAs(result, 'resources/list')).resources).toHaveLength(1);
  expect((await askAs(result, 'ui/open-link', { url: 'file:///etc/passwd' })).message).toContain('Only https');

  await askAs(result, 'ui/update-model-context', { structuredContent: { row: 1 } });
  await askAs(result, 'ui/update-model-context', { structuredContent: { row: 2 } });
  await workbench.openChat();
  await workbench.button('Show Context from ui://test/puppet').click();
  await expect(workbench.chat.locator('pre')).toHaveText('{"row":2}');

  await workbench.answerFileDialog(`${sandbox.root}/saved.csv`);
  const saving = askAs(result, 'ui/download-file', {
    contents: [{ type: 'resource', resource: { uri: 'file:///a.csv', text: 'a,b' } }],
  });
  await expect(dialog).toContainText('a.csv, 3 B');
  await workbench.button('Save…').click();
  expect([await saving, sandbox.read('saved.csv')]).toEqual([{}, 'a,b']);

  const wiping = inPuppet(result, () => Promise.all([1, 2, 3].map(() => window.ask('tools/call', { name: 'wipe' }))));
  await expect(dialog).toContainText('Its App asks for this');
  await workbench.button('Deny').click();
  expect((await wiping).map(({ message }) => message)).toEqual(Array(3).fill('The user denied this.'));

  await workbench.tab('Timeline').click();
  await expect(result).toContainText(/← ui\/download-file/);
  await workbench.tab('App').click();
  await inPuppet(result, () => window.post({ method: 'ui/notifications/request-teardown' }));
  await expect(result.getByRole('alert')).toContainText('asked to be closed');
  await expect(workbench.page.locator('iframe')).toHaveCount(0);
  await workbench.button('Reload').click();
  expect((await inPuppet(result, () => window.ready)).hostContext.viewState).toEqual({ tornDown: true });
});

test('the preview tools change the surroundings live, and replay a call without making it', async ({ launch }) => {
  const workbench = await launch(apps);
  const { result, page } = workbench;
  await workbench.call('puppet', { note: 'a rather long note' });
  const context = () => contextIn(result);
  await inPuppet(result, () => window.post({ method: 'ui/notifications/size-changed', params: { height: 123 } }));
  await expect(result.locator('iframe')).toHaveCSS('height', '123px');

  await result.getByLabel('App theme').selectOption('Dark');
  await result.getByLabel('Viewport').selectOption('Phone');
  await workbench.button('Host').click();
  await result.getByLabel('Locale').fill('ja-JP');
  await result.getByLabel('Time zone').fill('Asia/Tokyo');
  await expect.poll(context).toMatchObject({
    theme: 'dark',
    styles: { variables: { '--color-background-primary': 'rgb(23, 24, 28)' } },
    containerDimensions: { width: 390, height: 700 },
    locale: 'ja-JP',
    timeZone: 'Asia/Tokyo',
  });
  expect(await askAs(result, 'ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'fullscreen' });
  await expect
    .poll(context)
    .toMatchObject({ displayMode: 'fullscreen', containerDimensions: { width: 390, height: 700 } });
  await workbench.button('Back Inline').click();
  await result.getByLabel('Viewport').selectOption('Fit');
  await result.getByLabel('Display mode').selectOption('fullscreen');
  await expect.poll(context).toMatchObject({ containerDimensions: { width: await page.evaluate(() => innerWidth) } });
  await workbench.button('Back Inline').click();
  await result.getByLabel('Display mode').selectOption('pip');
  await expect.poll(context).toMatchObject({ displayMode: 'pip', containerDimensions: { width: 420 } });
  await workbench.button('Back Inline').click();
  await expectHeard(result).toHaveLength(2);

  await result.getByLabel('Connect as').selectOption('VS Code');
  await expect.poll(context).toMatchObject({ availableDisplayModes: ['inline'] });
  expect(await askAs(result, 'ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'inline' });
  expect((await askAs(result, 'ui/message', { role: 'user', content: [] })).code).toBe(-32601);
  expect((await context()).toolInfo).toBeUndefined();
  await expect(result).toContainText('As in VS Code (documented');

  await workbench.button('Replay').click();
  await result.getByLabel('Result for the App').fill('{"content":[],"structuredContent":{"edited":true}}');
  const input = ['tool-input', { arguments: { note: 'a rather long note' } }];
  const edited = ['tool-result', { content: [], structuredContent: { edited: true } }];
  await workbench.button('Send Both').click();
  await expectHeard(result).toEqual([input, edited]);
  await workbench.button('As Cancelled').click();
  await expectHeard(result).toEqual([input, ['tool-cancelled', expect.anything()]]);
  await workbench.button('As an Error').click();
  await expectHeard(result).toEqual([input, ['tool-result', expect.objectContaining({ isError: true })]]);
  await workbench.button('Stream Input').click();
  await expectHeard(result).toEqual(
    expect.arrayContaining([
      ['tool-input-partial', { arguments: { note: expect.stringMatching(/^a rat\w*$/) } }],
      input,
      edited,
    ]),
  );
  await expect(result).toContainText('1 of 1');

  await workbench.button('Host').click();
  await result.getByLabel('Connect as').selectOption('Gemini CLI');
  await expect(result.getByRole('alert')).toContainText('connected as Gemini CLI, which shows no Apps');
  await expect(workbench.main.getByRole('note')).toContainText('This tool has an App');

  await result.getByLabel('Apps off').check();
  await expect(result).toContainText('puppet ran');
  await expect(page.locator('iframe')).toHaveCount(0);
});

test('an App loads again, with its call, when its resource changes or its server restarts; a resource previews', async ({
  launch,
}) => {
  const workbench = await launch(apps);
  const { result } = workbench;
  const heading = appIn(result).locator('h1');
  await workbench.call('puppet');
  await inPuppet(result, () => void window.ask('tools/call', { name: 'edit_app' }));
  await expect(heading).toContainText('Edition 2');
  await workbench.command('Restart Server');
  await expect(heading).toContainText('Edition 1');
  await expectHeard(result).toEqual([
    ['tool-input', { arguments: {} }],
    ['tool-result', ran('puppet')],
  ]);
  await workbench.open('sibling.html');
  await expectHeard(result).toEqual([['tool-input', { arguments: {} }]]);
});

test('in chat, an App sees the arguments as the model writes them', async ({ launch, model }) => {
  const workbench = await launch(apps);
  await model.addTo(workbench);
  const heardPartial = () =>
    expectHeard(workbench.chat).toEqual([['tool-input-partial', { arguments: { note: 'slo' } }]]);
  model.willAnswer(
    { calls: [['mcp_apps_puppet', '{"note":"slowly written"}']], midway: heardPartial },
    { text: 'There.' },
  );
  await workbench.say('Show me');
  await expect(workbench.chat).toContainText('There.');
  await expectHeard(workbench.chat, (name) => /tool-(input|result)$/.test(name)).toEqual([
    ['tool-input', { arguments: { note: 'slowly written' } }],
    ['tool-result', ran('puppet')],
  ]);
});

test("the demo's App changes city, and speaks to the chat", async ({ launch }) => {
  const workbench = await launch();
  await workbench.button('Try the Demo').click();
  await workbench.call('show_week');
  const app = appIn(workbench.result);
  await expect(app.getByRole('listitem')).toHaveCount(7);
  await app.getByRole('button', { name: 'Osaka' }).click();
  await expect(app.getByRole('heading')).toHaveText('Osaka');
  await app.getByRole('button', { name: 'Ask what to pack' }).click();
  await expect(workbench.message).toHaveValue('What should I pack for Osaka?');
  const opening = workbench.app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) =>
        BrowserWindow.getAllWindows()[0].webContents.once('devtools-opened', () => resolve(true)),
      ),
  );
  await workbench.button('Inspect in DevTools').click();
  expect(await opening).toBe(true);
});

test('screenshot needs no display, reports errors and violations, and fails for an App that never initializes', async ({
  cli,
  sandbox,
}) => {
  const out = `${sandbox.root}/app.png`;
  const TMPDIR = fs.mkdtempSync(`${sandbox.root}/tmp-`);
  const shoot = (tool, ...rest) => cli(['screenshot', tool, '--out', out, ...rest], { TMPDIR });
  expect(await shoot('get-time', '--theme', 'dark', '--width', '500', ...example('basic-react'))).toMatchObject({
    status: 0,
    stdout: `${out}\n`,
  });
  const [width, height] = sizeOfPng(out);
  expect([width, height > 300, fs.statSync(out).size > 10_000]).toEqual([500, true, true]);

  expect((await shoot('get-time', '--as', 'vscode', ...example('basic-react'))).status).toBe(0);
  expect(sizeOfPng(out)[0]).toBe(494);
  expect(await shoot('get-time', '--as', 'gemini-cli', ...example('basic-react'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Gemini CLI shows no Apps'),
  });

  const noisy = JSON.parse((await shoot('noisy', '--json', ...apps)).stdout);
  expect(noisy.errors).toEqual([
    expect.stringContaining('out of cheese'),
    expect.stringContaining('Pass --allow wipe'),
  ]);
  expect(noisy.violations).toEqual([expect.stringContaining('"connectDomains": ["https://undeclared.invalid"]')]);
  expect((await shoot('noisy', '--allow', 'wipe', ...apps)).stderr).not.toContain('--allow');
  expect(await shoot('silent', '--timeout', '2', ...apps)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has not initialized'),
  });
  expect(await shoot('plain', ...apps)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has the type text/html'),
  });
  expect(fs.readdirSync(TMPDIR)).toEqual([]);
});

test('one setting switches every App off', async ({ launch }) => {
  const workbench = await launch();
  const { result, main } = workbench;
  await workbench.button('Try the Demo').click();
  await workbench.call('show_week');
  await expect(result.locator('iframe')).toBeVisible();
  await workbench.command('Settings');
  await main.getByLabel('MCP Apps').click();
  await expect(main.getByLabel('MCP Apps')).not.toBeChecked();
  await workbench.open('show_week');
  await expect(result.getByRole('alert')).toContainText('Apps are switched off');
  await workbench.run();
  await expect(result).toContainText('2 of 2');
  await expect(workbench.tab('App', result)).toBeHidden();
});
