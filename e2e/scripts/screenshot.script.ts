// The README's three pictures, each of which should show its point at a glance.

import fs from 'node:fs';
import path from 'node:path';
import { appIn } from '../support/apps.ts';
import { ROOT } from '../support/processes.ts';
import { entry, expect, test } from '../support/test.ts';

const SHOP = `import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const DISCOUNT = 0;

serveStdio(() => {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });
  const tool = (name, description, inputSchema, answer) =>
    server.registerTool(name, { description, inputSchema, annotations: { readOnlyHint: true } }, answer);
  const product = z.string().describe('Its name in the catalogue.');
  const order = z.object({ product, quantity: z.int().min(1).describe('Ten or more get a discount.') });
  tool('list_products', 'Lists the catalogue.', z.object({}), () => ({ content: [] }));
  tool('check_stock', 'Says how many are left.', z.object({ product }), () => ({ content: [] }));
  tool('quote_order', 'Works out the price of an order.', order, ({ product, quantity }) => {
    const discount = quantity >= 10 ? quantity * 40 * DISCOUNT : 0;
    return { content: [], structuredContent: { product, quantity, discount, total: quantity * 40 - discount } };
  });
  return server;
});
`;

/** Opens a project of one server, in a window that the picture's subject fills. */
async function open(launch, sandbox, size: [number, number], name: string, definition) {
  sandbox.write('project/.vscode/mcp.json', { servers: { [name]: definition } });
  const workbench = await launch([sandbox.project]);
  await workbench.app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setContentSize(...to), size);
  await workbench.trustAndStart(name);
  await workbench.expectState(name, 'connected');
  // Traffic names this machine's folders.
  await workbench.command('Toggle Bottom Panel');
  await expect(workbench.traffic).toBeHidden();
  return workbench;
}

async function takePicture(workbench, sandbox, name: string) {
  const { page } = workbench;
  await page.mouse.move(0, 0);
  const shown = await page.locator('body').innerText();
  for (const folder of [sandbox.root, ROOT]) expect(shown).not.toContain(folder);
  await page.screenshot({ path: path.join(ROOT, `docs/screenshot-${name}.png`), animations: 'disabled' });
}

test('a save runs the call again, and shows what changed', async ({ launch, sandbox }) => {
  sandbox.write('project/shop.mjs', SHOP);
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(sandbox.project, 'node_modules'), 'junction');
  const workbench = await open(launch, sandbox, [1200, 560], 'shop', {
    command: 'node',
    args: ['shop.mjs'],
    dev: { watch: '*.mjs' },
  });
  await workbench.call('quote_order', { product: 'Desk lamp', quantity: '12' });
  await expect(workbench.result).toContainText('480');
  sandbox.write('project/shop.mjs', SHOP.replace('DISCOUNT = 0', 'DISCOUNT = 0.1'));
  await expect(workbench.result.getByRole('region', { name: 'Change since the last run' })).toContainText('432');
  await takePicture(workbench, sandbox, 'save');
});

test('the Hosts view says which tools are lost, and why', async ({ launch, sandbox }) => {
  const workbench = await open(launch, sandbox, [1360, 870], 'tracker', entry('tracker-server.mjs'));
  await workbench.button('See why').click();
  await expect(workbench.page.getByRole('region', { name: 'Reason and fix' })).toContainText('Fix:');
  await takePicture(workbench, sandbox, 'hosts');
});

test('clicks in an App become a test', async ({ launch, sandbox }) => {
  const demo = { command: 'node', args: [path.join(ROOT, 'out/main/demo.cjs')] };
  const workbench = await open(launch, sandbox, [1240, 870], 'weather', demo);
  await workbench.call('show_week');
  const app = appIn(workbench.result);
  await expect(app.getByRole('listitem')).toHaveCount(7);
  await workbench.button('Record').click();
  await workbench.button('Start Recording').click();
  await expect(workbench.result.getByText('Recording. Use the App.')).toBeVisible();
  await workbench.button('Osaka', app).click();
  await workbench.result.getByRole('button', { name: /^See .*chance of rain/ }).click();
  await workbench.button('A Picture').click();
  await expect(workbench.result.getByRole('list', { name: 'Recorded actions' })).toContainText(
    /click.*called.*see.*picture/s,
  );
  await takePicture(workbench, sandbox, 'test');
});
