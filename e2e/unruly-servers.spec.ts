import fs from 'node:fs';
import { processesWith } from './support/processes.ts';
import { expect, target, test } from './support/test.ts';

const SLOW_TEXT = `${'a'.repeat(60)}!`;
const MEMORY_CAP_MIB = 900;

const peakMemoryOf = ({ app }) =>
  Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${app.process().pid}/status`, 'utf8'))[1]) / 1024;

async function expectUsable(workbench) {
  await workbench.call('hello');
  await expect(workbench.result).toContainText('hello there');
  if (process.platform === 'linux') expect(peakMemoryOf(workbench)).toBeLessThan(MEMORY_CAP_MIB);
}

test('a hang, stray answers and deep nesting cost one call each', async ({ launch }) => {
  const workbench = await launch(target('unruly-server.mjs'));
  await workbench.call('hang');
  await workbench.button('Cancel').click();
  await expect(workbench.result).toContainText('You cancelled');
  await workbench.call('answer_twice');
  await expect(workbench.result).toContainText('first answer');
  await workbench.call('nest_deeply');
  await expect(workbench.result).toContainText('1,000 levels');
  await workbench.tab('Problems').click();
  await expect(workbench.main).toContainText(/nobody.*no open request has/);
  await expectUsable(workbench);
});

test('a pattern or a schema that explodes holds up neither the window nor the command line', async ({
  launch,
  cli,
}) => {
  const workbench = await launch(target('unruly-server.mjs'));
  for (const tool of ['slow_input', 'doubling_input']) {
    await workbench.call(tool, { word: SLOW_TEXT });
    await expect(workbench.result).toContainText('called anyway');
  }
  await workbench.call('slow_output');
  await expect(workbench.result).toContainText('answered anyway');
  await expectUsable(workbench);
  expect(await cli(['call', 'slow_output', ...target('unruly-server.mjs')])).toMatchObject({
    stdout: expect.stringMatching(/answered anyway/),
    stderr: expect.stringMatching(/was not checked/),
  });
  expect((await cli(['check', ...target('unruly-server.mjs')])).stdout).toContain('0 errors');
});

for (const [tool, expected] of [
  ['flood_forever', (workbench) => expect(workbench.traffic).toContainText(/\d{3},\d{3} lines/)],
  ['endless_line', (workbench) => expect(workbench.result).toContainText('256 MiB')],
  [
    'stop_reading',
    async (workbench) => {
      await expect(workbench.result).toContainText('no longer reading');
      await workbench.call('slow_input', { word: 'a'.repeat(300_000) });
      await expect(workbench.result).toContainText('Waiting for the server');
    },
  ],
]) {
  test(`a server that does ${tool} can be restarted`, async ({ launch, sandbox }) => {
    const workbench = await launch(target('unruly-server.mjs', sandbox.root));
    await workbench.call(tool);
    await expected(workbench);
    await workbench.command('Stop Server');
    await expect
      .poll(() => processesWith(`unruly-server.mjs ${sandbox.root}`).filter((line) => !line.includes('electron')))
      .toEqual([]);
    await expectUsable(workbench);
  });
}

test('a list without end, and a file past the limit, are refused by name', async ({ cli, sandbox }) => {
  const capped = { NODE_OPTIONS: '--max-old-space-size=256' };
  expect(await cli(['list', 'tools', ...target('unruly-server.mjs', 'endless-list')], capped)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/200,000/),
  });
  const file = sandbox.write('huge.json', '{}');
  fs.truncateSync(file, 2 ** 32);
  const { status, stdout, stderr } = await cli(['servers', '--config', file], capped);
  expect([status, stdout + stderr]).toEqual([2, expect.stringContaining('64 MiB')]);
});

test('markup in every string of a server stays text on every page', async ({ launch }) => {
  const workbench = await launch(target('markup-server.mjs'));
  const { page } = workbench;
  const shows = async (place, within = page.locator('body')) => {
    await expect(within).toContainText(`${place}"'><img`);
    await expect(page.locator('[data-injected], [href^="javascript"]')).toHaveCount(0);
  };
  const open = (what) => page.getByRole('treeitem', { name: new RegExp(`^${what}"`) }).click();
  await shows('instructions');
  await open('tool');
  await shows('field', workbench.main);
  await workbench.run();
  await shows('tool', workbench.dialog);
  await workbench.button('Allow once').click();
  await shows('question', workbench.result);
  await workbench.button('Accept').click();
  await shows('contents', workbench.result);
  await workbench.tab('Timeline').click();
  await shows('progress', workbench.result);
  await open('resource');
  await shows('contents', workbench.result);
  await open('prompt');
  await workbench.run();
  await shows('said', workbench.result);
  await workbench.run();
  await workbench.button('Send to chat').click();
  await shows('said', workbench.chat);
  for (const [command, place] of [
    ['Show Problems', 'error'],
    ['Show History', 'tool'],
    ['Show Checks', 'tool'],
    ['Show Output', 'stderr'],
    ['Pick Tools', 'tool'],
  ]) {
    await workbench.command(command);
    await shows(place);
  }
  expect(await page.title()).toBe('MCP Workbench');
});

test("the window keeps to Electron's security checklist", async ({ launch }) => {
  const { app, page, pageErrors } = await launch();
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    webSecurity: true,
    nodeIntegration: false,
    nodeIntegrationInSubFrames: false,
    allowRunningInsecureContent: false,
    experimentalFeatures: false,
    webviewTag: false,
  });
  const found = await page.evaluate(async () => {
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.ranInline = true' }));
    return {
      origin: location.origin,
      node: [typeof require, typeof process],
      bridge: Object.keys(window.workbench),
      ranInline: window.ranInline ?? false,
      opened: window.open('about:blank'),
      notifications: await Notification.requestPermission(),
      unknown: await window.workbench.request('constructor', {}),
      anyFile: await window.workbench.request('files.read', { file: '/etc/hosts' }),
      link: await window.workbench.request('desktop.openLink', { url: 'file:///etc/hosts' }),
    };
  });
  const refused = (why) => ({ failure: expect.objectContaining({ message: expect.stringMatching(why) }) });
  expect(found).toEqual({
    origin: 'workbench://app',
    node: ['undefined', 'undefined'],
    bridge: ['request', 'onEvent'],
    ranInline: false,
    opened: null,
    notifications: 'denied',
    unknown: refused(/malformed/),
    anyFile: refused(/hosts/),
    link: refused(/https/),
  });
  expect(pageErrors.splice(0)).toEqual([expect.stringContaining('Content Security Policy')]);

  const [isStopped, fromAnotherPage] = await app.evaluate(async ({ BrowserWindow, app }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    const stopped = new Promise((resolve) =>
      webContents.once('will-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript("location.href = 'workbench://app/player.html'");
    const other = new BrowserWindow({
      show: false,
      webPreferences: { preload: `${app.getAppPath()}/out/preload/index.cjs` },
    });
    await other.loadURL('data:text/html,');
    const answer = await other.webContents.executeJavaScript(
      "window.workbench.request('state.subscribe', {}).then(JSON.stringify)",
    );
    other.destroy();
    return [await stopped, answer];
  });
  expect([isStopped, fromAnotherPage]).toEqual([true, expect.stringContaining('Only the workbench page')]);
});
