import fs from 'node:fs';
import { PNG } from 'pngjs';
import { askAs, contextIn, expectHeard, inPuppet } from './support/apps.ts';
import { entry, expect, target, test } from './support/test.ts';

const apps = target('app-server.mjs');

const resize = ({ app }, width: number, height: number) =>
  app.evaluate(({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setSize(...size), [width, height]);

test('an App gets the room, keeps Run in reach, and can have the whole window', async ({ launch }) => {
  const workbench = await launch(apps);
  const { page, result, chat } = workbench;
  await expect(workbench.row('puppet')).toHaveAccessibleName('puppet, has an App');
  await expect(workbench.row('for_app')).toHaveAccessibleName('for_app, App only');
  await expect(workbench.row('for_model')).toHaveAccessibleName('for_model');
  await workbench.call('puppet');
  await expect(chat).toBeHidden();
  const whole = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
  const { width, height } = await result.boundingBox();
  expect(width / whole.width).toBeGreaterThan(0.6);
  expect(height / whole.height).toBeGreaterThan(0.75);

  await workbench.button('Maximise').click();
  await expect(workbench.filter).toBeHidden();
  expect((await result.boundingBox()).width).toBe(whole.width);
  await workbench.button('Run').click();
  await expect(result).toContainText('2 of 2');
  await page.keyboard.press('ControlOrMeta+L');
  await expect(workbench.message).toBeFocused();
  await page.keyboard.press('ControlOrMeta+Shift+L');

  await resize(workbench, 1024, 700);
  await workbench.field('note').fill('differs');
  await result.getByLabel('App theme').selectOption('Light and dark');
  const isOneLine = (bar) => bar.offsetHeight <= 36 && bar.scrollWidth <= bar.clientWidth;
  for (const bar of await page.locator('.tab-page .bar').all())
    await expect.poll(() => bar.evaluate(isOneLine)).toBe(true);
});

test('Apps stay alive behind other tabs, the last four of them', async ({ launch }) => {
  const workbench = await launch(apps);
  const { page, result } = workbench;
  await workbench.call('puppet');
  const left = await inPuppet(result, () => {
    document.body.style.height = '2000px';
    scrollTo(0, 500);
    return { origin: performance.timeOrigin, innerWidth, scrollY };
  });
  await workbench.tab('Raw').click();
  await workbench.tab('App').click();
  await workbench.call('for_app');
  await workbench.call('sibling');
  await workbench.tab('puppet').click();
  const now = () => inPuppet(result, () => ({ origin: performance.timeOrigin, innerWidth, scrollY }));
  await expect.poll(now).toEqual(left);
  expect(JSON.stringify(await inPuppet(result, () => window.heard))).not.toMatch(/"width":(0|-)/);

  for (const name of ['modest', 'growing', 'silent']) await workbench.call(name);
  await expect(page.locator('iframe[title$="silent"]')).toBeVisible();
  await expect(page.locator('iframe[title$="sibling"]')).toHaveCount(0);
  await expect(page.locator('iframe')).toHaveCount(4);
  await workbench.tab('puppet').click({ button: 'middle' });
  await expect(page.locator('iframe')).toHaveCount(3);
});

test('a restart on save keeps the display mode and an edited replay', async ({ launch, sandbox }) => {
  sandbox.write('project/source.txt', 'one');
  const mine = entry('app-server.mjs', { dev: { watch: ['*.txt'] } });
  sandbox.write('project/.vscode/mcp.json', { servers: { mine } });
  const workbench = await launch([sandbox.project]);
  const { result } = workbench;
  await workbench.trustAndStart('mine');
  await workbench.call('puppet');
  await expectHeard(result).toHaveLength(2);
  const edited = { content: [], structuredContent: { edited: true } };
  await workbench.button('Replay').click();
  await result.getByLabel('Result for the App').fill(JSON.stringify(edited));
  await workbench.button('Send Both').click();
  await result.getByLabel('Display mode').selectOption('fullscreen');

  sandbox.write('project/source.txt', 'two');
  await expect(result).toContainText('2 of 2');
  await expectHeard(result).toContainEqual(['tool-result', edited]);
  await expect.poll(() => contextIn(result)).toMatchObject({ displayMode: 'fullscreen' });
  await expect(result.getByLabel('Result for the App')).toHaveValue(JSON.stringify(edited));

  await workbench.button('Run').click();
  await expectHeard(result).toContainEqual(['tool-result', expect.objectContaining({ _meta: { forTheApp: true } })]);
  await workbench.button('Discard Edits').click();
  await expect(result.getByLabel('Result for the App')).toHaveValue(/puppet ran/);
});

test('a viewport is zoomed to fit, and the camera takes all of it at its true size', async ({ launch, sandbox }) => {
  const workbench = await launch(apps);
  const { result } = workbench;
  await resize(workbench, 1024, 700);
  await workbench.call('modest');
  await expect(result.getByRole('option', { name: 'fullscreen' })).toBeDisabled();
  await expect(result.getByRole('option', { name: 'pip' })).toBeEnabled();
  await result.getByLabel('Viewport').selectOption('Desktop');
  await expect(result).toContainText(/1280 × 760 at 4\d%/);
  await expect(result.locator('iframe')).toBeInViewport({ ratio: 0.99 });
  await expect.poll(() => inPuppet(result, () => [innerWidth, innerHeight])).toEqual([1280, 760]);

  await inPuppet(result, () => {
    document.querySelector('h1').style.cssText =
      'position: fixed; inset: 0; margin: 0; font-size: 0; background: conic-gradient(#f00 25%, #0f0 0 50%, #00f 0 75%, #ff0 0)';
  });
  const file = `${sandbox.root}/app.png`;
  await workbench.answerFileDialog(file);
  await workbench.button('Save a screenshot').click();
  await expect.poll(() => fs.existsSync(file)).toBe(true);
  const { width, height, data } = PNG.sync.read(fs.readFileSync(file));
  expect([width, height]).toEqual([1280, 760]);
  const quarters = [0xffff00ff, 0xff0000ff, 0x0000ffff, 0x00ff00ff];
  let wrong = 0;
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++)
      wrong += Number(data.readUInt32BE((y * width + x) * 4) !== quarters[Number(x >= 640) + 2 * Number(y >= 380)]);
  expect(wrong).toBe(0);
  await expect(result.locator('iframe')).toBeInViewport({ ratio: 0.99 });

  await result
    .getByTitle('Drag to resize')
    .dragTo(result.getByText(/1280 × 760/), { targetPosition: { x: 400, y: 5 } });
  await expect(result.getByLabel('Viewport')).toHaveValue('');
  await expect.poll(() => inPuppet(result, () => innerHeight)).toBe(40);
});

test('light and dark, or two hosts, stand side by side', async ({ launch }) => {
  const workbench = await launch(apps);
  const { result } = workbench;
  const [left, right] = [0, 1].map((side) => result.locator('.app-stand').nth(side));
  await workbench.call('puppet');
  await result.getByLabel('App theme').selectOption('Light and dark');
  await expect.poll(() => contextIn(left)).toMatchObject({ theme: 'light' });
  await expect.poll(() => contextIn(right)).toMatchObject({ theme: 'dark' });
  await expectHeard(right).toHaveLength(2);

  await workbench.button('Two hosts side by side').click();
  await result.getByLabel('Host on the right').selectOption('VS Code');
  await expect.poll(() => contextIn(right)).toMatchObject({ availableDisplayModes: ['inline'] });
  expect(await askAs(left, 'ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'fullscreen' });
  await expect.poll(() => contextIn(left)).toMatchObject({ displayMode: 'fullscreen' });
  expect(await contextIn(right)).toMatchObject({ displayMode: 'inline' });

  await inPuppet(right, () => console.warn('only on the right'));
  await result.getByRole('button', { name: /^Console/ }).click();
  await expect(result.getByRole('log')).not.toContainText('only on the right');
  await result.getByLabel('Tools on the right').check();
  await expect(result.getByRole('log')).toContainText('only on the right');
});
