import fs from 'node:fs';
import path from 'node:path';
import { appIn } from './support/apps.ts';
import { violationsIn } from './support/axe.ts';
import { entry, expect, test } from './support/test.ts';

const stepsOf = (sandbox, name) => JSON.parse(sandbox.read(`project/mcp-calls/${name}.call.json`)).steps;
const configure = (sandbox, name, more = {}) =>
  sandbox.write('project/.mcp.json', { mcpServers: { [name]: entry(`${name}-server.mjs`, more) } });

async function onStage(launch, sandbox, name) {
  configure(sandbox, name);
  const workbench = await launch(['.']);
  await workbench.trustAndStart(name);
  await workbench.call(`show_${name}`);
  await expect(appIn(workbench.result).locator('body')).toContainText(/visit ?1/);
  return workbench;
}

async function startRecording(workbench) {
  await workbench.button('Record').click();
  await workbench.button('Start Recording').click();
  await expect(workbench.result.getByText('Recording. Use the App.')).toBeVisible();
  return appIn(workbench.result);
}

test('what a person does in an App is saved by names that test finds, and nothing else is', async ({
  launch,
  sandbox,
  cli,
}) => {
  const workbench = await onStage(launch, sandbox, 'controls');
  const { page, result } = workbench;
  const app = await startRecording(workbench);
  await app.getByPlaceholder('Search').click();
  await page.keyboard.type('cats');
  await page.keyboard.press('Enter');
  await workbench.button('See Found cats at').click();
  await app.getByText('Styled').click();
  await app.getByLabel('Sort').press('ArrowDown');
  await app.getByLabel('Volume').press('End');
  for (const id of ['two', 'one', 'link', 'icon', 'idle']) await app.locator(`#${id}`).click();
  await expect(result.getByRole('list', { name: 'Recorded actions' })).toContainText('This <button> has no name');
  await app.locator('#forge').click();
  await app.locator('#card').click();
  await app.locator('#erase').click();
  await workbench.button('Deny').click();
  await expect(app.locator('#log')).toContainText('refused');
  await workbench.button('Remove click "Erase"').click();
  await app.getByLabel('PIN').pressSequentially('plum');
  await expect(workbench.button('See Your PIN is now')).toBeVisible();
  expect(await violationsIn(page)).toEqual([]);
  await app.getByLabel('PIN').press('ControlOrMeta+S');
  await expect(workbench.main.getByRole('list', { name: 'App actions' })).toBeVisible();

  const [step] = stepsOf(sandbox, 'show_controls');
  expect(step.app).toEqual([
    { fill: 'Search', with: 'cats' },
    { press: 'Enter' },
    { called: 'search', arguments: { query: 'cats' } },
    { see: 'Found cats at' },
    { check: 'Styled' },
    { select: 'Sort', option: 'Oldest' },
    { fill: 'Volume', with: '100' },
    { click: 'Twin', nth: 2 },
    { click: 'Twin', nth: 1 },
    { click: 'Open', role: 'link' },
    { click: 'Forge' },
    { click: 'A plain card' },
    { fill: 'PIN', with: '${input:PIN}' },
  ]);
  step.app.push({ see: 'Did: visit1 styled Oldest volume100 two one link forged card' }, { see: 'is now pear' });
  sandbox.write('project/mcp-calls/show_controls.call.json', { version: 1, server: 'controls', steps: [step] });
  expect(await cli(['test', '--trust', '--input', 'PIN=pear'])).toMatchObject({ status: 0 });
});

test("a recording's picture is the player's, and the page shows a failed action and a picture that differs", async ({
  launch,
  sandbox,
  cli,
}) => {
  const workbench = await onStage(launch, sandbox, 'orders');
  const { main, page } = workbench;
  await workbench.field('App theme').selectOption('dark');
  await workbench.field('Viewport').selectOption('Phone');
  const app = await startRecording(workbench);
  await app.getByRole('button', { name: 'Clear' }).press('Enter');
  await workbench.button('Allow once').click();
  await expect(app.locator('#count')).toHaveText('0 orders');
  await app.locator('#count').selectText();
  await workbench.button('The Selected Text').click();
  await workbench.button('A Picture').click();
  await page.keyboard.press('ControlOrMeta+S');
  await workbench.button('Allow once').click();
  const step = main.getByRole('region', { name: 'Step 1' });
  await expect(step).toContainText('updated');
  expect(stepsOf(sandbox, 'show_orders')).toMatchObject([
    {
      theme: 'dark',
      size: 'phone',
      app: [{ click: 'Clear' }, { called: 'clear_orders' }, { see: '0 orders' }, { picture: 'show_orders' }],
    },
  ]);
  expect(await cli(['test', '--trust'])).toMatchObject({ status: 0 });

  const actions = [{ picture: 'show_orders' }, { click: 'Refesh' }];
  const steps = [{ tool: 'show_orders', size: 'phone', theme: 'dark', app: actions, expect: { waitMs: 500 } }];
  sandbox.write('project/mcp-calls/show_orders.call.json', { version: 1, server: 'orders', steps });
  await workbench.button('Run All').click();
  await expect(step.getByRole('alert')).toContainText('Nothing has that name. Did you mean');
  await expect(step.getByRole('listitem').nth(1)).toContainText('failed');
  for (const name of ['Old', 'New', 'Difference'])
    await expect(step.getByRole('img', { name, exact: true })).toHaveJSProperty('naturalWidth', 390);
  const folder = path.join(sandbox.project, 'mcp-calls');
  const other = { file: path.join(folder, 'show_orders.call.json'), path: path.join(sandbox.project, 'other.png') };
  fs.copyFileSync(path.join(folder, 'show_orders.png'), other.path);
  expect(await page.evaluate((input) => window.workbench.request('saved.picture', input), other)).toHaveProperty(
    'failure',
  );
  const taken = fs.readFileSync(path.join(folder, 'show_orders.new.png'));
  await workbench.button('Accept the New Picture').click();
  await expect(step.getByRole('img', { name: 'Old' })).toHaveCount(0);
  expect(fs.readFileSync(path.join(folder, 'show_orders.png')).equals(taken)).toBe(true);
  await workbench.button('Remove click "Refesh"').click();
  await expect.poll(() => stepsOf(sandbox, 'show_orders')[0].app).toEqual([actions[0]]);
});

test('states are made from the real result, kept, picked and seen together', async ({ launch, sandbox }) => {
  const workbench = await onStage(launch, sandbox, 'orders');
  const { result, dialog } = workbench;
  const keep = async (start, shown) => {
    await workbench.button(start, result).click();
    await expect(appIn(result).locator('#count')).toHaveText(shown);
    await workbench.button('Keep').click();
    await expect(workbench.button(start.toLowerCase(), result)).toBeVisible();
  };
  await workbench.button('States').click();
  await keep('Long', '50 orders');
  await keep('Streaming', 'Still streaming');
  await keep('Error', 'Loading');
  await workbench.field('App theme').selectOption('dark');
  await workbench.field('Viewport').selectOption('Phone');
  await keep('Empty', '0 orders');
  expect(stepsOf(sandbox, 'show_orders-states')).toMatchObject([
    { id: 'long' },
    { id: 'streaming', streaming: true },
    { id: 'error', result: { isError: true } },
    { id: 'empty', theme: 'dark', size: 'phone', result: { structuredContent: { orders: [] } } },
  ]);
  await workbench.button('Show All').click();
  const cell = (name) => dialog.getByRole('region', { name });
  await expect(appIn(cell('empty')).locator('body')).toContainText(/0 orders\s*dark \S+ inline 390/);
  await expect(appIn(cell('streaming')).locator('body')).toContainText('Still streaming');
  await expect(cell('error').getByRole('alert')).toContainText('TypeError');
  await workbench.button('Open long').click();
  await expect(appIn(result).locator('body')).toContainText(/50 orders\s*light/);
  // The App's own error, in its state "error".
  workbench.pageErrors.splice(0, Infinity, ...workbench.pageErrors.filter((error) => !error.includes('mcp-app:')));
});

test('a call that is saved with no recording still fails when its App does', async ({ sandbox, cli }) => {
  configure(sandbox, 'orders', { env: { FLAW: 'throws' } });
  await cli(['call', 'show_orders', '--server', 'orders', '--trust', '--save', 'shown']);
  expect(await cli(['test', '--trust'])).toMatchObject({ status: 1, stdout: expect.stringContaining('The App threw') });
});
