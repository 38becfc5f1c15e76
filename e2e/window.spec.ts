import { instrument } from './support/host-requests.ts';
import { entry, expect, target, test } from './support/test.ts';

const LONG = 'accounting_customers_invoices_reconcile_outstanding_balances_with_the_general_ledger';

const sized = (sandbox, width: number, height: number) =>
  sandbox.write('data/window.json', { version: 1, entries: { main: { width, height } } });

const requestPane = ({ main }) => main.locator('.request');

/** How many parts of a pane, itself included, have a vertical scrollbar. */
const scrollbarsIn = (pane) =>
  pane.evaluate(
    (root) =>
      [root, ...root.querySelectorAll(':not(textarea)')].filter(
        (part) => /auto|scroll/.test(getComputedStyle(part).overflowY) && part.scrollHeight > part.clientHeight + 1,
      ).length,
  );

const topOf = async (locator) => (await locator.boundingBox()).y;

test("a form's errors sit at their fields, and take none of its room", async ({ launch, sandbox }) => {
  sized(sandbox, 1024, 700);
  const workbench = await launch(target('wordy-server.mjs'));
  const { main, result } = workbench;
  await workbench.open(LONG);
  await workbench.button('Add item').click();
  await workbench.field('email').fill('ada');
  await workbench.field('floor').fill('41');
  await workbench.field('extra').fill('{"x-rate": "high"}');
  const before = await requestPane(workbench).boundingBox();
  await workbench.run();
  await expect(result.getByRole('listitem')).toHaveText([
    'address.street is required',
    'address.floor must be at most 40',
    'lines[0].email must be a valid email, as in name@example.com',
    'extra.x-rate must be a number',
  ]);
  await expect(workbench.field('street')).toHaveAccessibleDescription('street is required');
  await expect(workbench.field('street')).toBeInViewport();
  await expect(workbench.field('floor')).toHaveAccessibleDescription('floor must be at most 40');
  await expect(workbench.field('email')).toHaveAccessibleDescription(/^email must be a valid email/);
  await expect(workbench.field('extra')).toHaveAccessibleDescription('extra.x-rate must be a number');
  expect(await requestPane(workbench).boundingBox()).toEqual(before);
  await expect(workbench.button('Run')).toBeInViewport();

  await workbench.button('Show More', main).click();
  await expect(workbench.button('Show Less', main)).toBeVisible();
  expect(await scrollbarsIn(requestPane(workbench))).toBe(1);
});

test('a form takes the width that it needs, until its divider is moved', async ({ launch, sandbox }) => {
  sized(sandbox, 1920, 1080);
  const workbench = await launch(target('wordy-server.mjs'));
  const width = async () => Math.round((await requestPane(workbench).boundingBox()).width / 10) * 10;
  await workbench.open('rows');
  await expect.poll(width).toBe(360);
  await workbench.tab('Schema').click();
  await expect.poll(width).toBe(600);
  await workbench.tab('Form').click();
  await workbench.open(LONG);
  await expect.poll(width).toBe(460);
  await workbench.page.getByRole('separator', { name: 'Resize request' }).press('ArrowRight');
  await expect.poll(width).toBeGreaterThan(460);
  const chosen = await width();
  await workbench.open('rows');
  await expect.poll(width).toBe(chosen);
});

test('a failure leads with its cause, above any diff, in one scrolling pane', async ({ launch, sandbox }) => {
  sized(sandbox, 1024, 700);
  sandbox.write('project/.mcp.json', {
    mcpServers: { wordy: entry('wordy-server.mjs', { dev: { watch: 'src/**' } }) },
  });
  sandbox.write('project/src/a.js', '');
  sandbox.write('project/mcp-calls/flow.call.json', {
    version: 1,
    server: 'wordy',
    steps: [
      { tool: 'rows', arguments: {}, expect: { error: true } },
      { tool: 'rows', arguments: {} },
    ],
  });
  const workbench = await launch([sandbox.project]);
  const { main, result } = workbench;
  await workbench.trustAndStart('wordy');
  await workbench.call('rows');
  await expect(result).toContainText('Row 59');
  sandbox.write('project/broken', '');
  // Someone else's run, as of a saved call, meets the change first. The diff is still with the form's own.
  await instrument(workbench);
  await workbench.page.evaluate(() => {
    const call = { serverId: window.serverIds[0], kind: 'tools', key: 'rows', arguments: '{}' };
    return window.ask('runs.start', { ...call, force: false, isAutomatic: false });
  });
  await expect(result).toContainText('2 of 2');
  sandbox.write('project/src/a.js', '// changed');
  const [cause, diff] = [result.getByRole('alert'), result.locator('.diff-line').first()];
  await expect(diff).toBeVisible();
  await expect(cause).toBeInViewport();
  await expect(result.getByText(/^The ledger is locked by 0/)).toBeInViewport();
  expect(await topOf(cause)).toBeLessThan(await topOf(diff));
  expect(await scrollbarsIn(result)).toBe(1);
  await workbench.button('Show the Whole Diff').click();
  await expect(result).toContainText('Since the run before');
  expect(await topOf(cause)).toBeLessThan(await topOf(diff));
  expect(await scrollbarsIn(result)).toBe(1);

  await workbench.command('Run All Saved Calls');
  const lead = main.getByText(/^Step 2 failed\. \S/);
  await expect(lead).toBeInViewport();
  expect(await topOf(lead)).toBeLessThan(await topOf(main.getByRole('region', { name: 'Step 1' })));
  expect(await scrollbarsIn(main.locator('.page-scroll'))).toBeLessThanOrEqual(1);
});

test('in a low window, the panel under an App is only its tabs until one is picked', async ({ launch, sandbox }) => {
  sized(sandbox, 1024, 700);
  const workbench = await launch();
  const height = async () => (await workbench.traffic.boundingBox()).height;
  await workbench.button('Try the Demo').click();
  await workbench.open('show_week');
  await expect.poll(height).toBeLessThan(40);
  await workbench.tab('Traffic').click();
  await expect.poll(height).toBeGreaterThan(100);
});

test('the palette finds an exact name behind hundreds that contain it', async ({ launch, sandbox }) => {
  const names = [...Array.from({ length: 600 }, (_, index) => `fetch_${index}`), 'fetch'];
  const tools = names.map((name) => ({ name, inputSchema: { type: 'object' } }));
  const workbench = await launch(target('described-server.mjs', sandbox.write('tools.json', { tools })));
  await workbench.row('fetch_0').waitFor();
  await workbench.command('fetch');
  await expect(workbench.page.getByRole('heading', { name: 'fetch', exact: true })).toBeVisible();
});
