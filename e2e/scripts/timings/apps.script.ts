import path from 'node:path';
import { painted, timed, when } from '../../bench/measure.ts';
import { command, report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { inPuppet } from '../../support/apps.ts';
import { CONNECT, serving } from '../../support/pages.ts';
import { test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const ORDERS = `<h1>Orders</h1><input aria-label="Filter"><button>Add</button><p></p><script>${CONNECT}
  let added = 0;
  document.querySelector('button').onclick = () => (document.querySelector('p').textContent = \`\${++added} added\`);
  addEventListener('message', ({ data: { method, params } }) => {
    if (method?.endsWith('tool-result')) document.body.append(\`\${params.structuredContent?.orders.length ?? 0} orders\`);
  });
</script>`;

/** About 100 bytes each. */
const orders = (length: number) =>
  Array.from({ length }, (_, id) => ({
    id,
    customer: `Customer ${(id * 7919) % 5003} of Leeds`,
    placedAt: new Date(id * 6e6).toISOString(),
    total: (id % 977) / 4,
  }));

const runUntil = (workbench, condition: string) => () =>
  timed(async () => {
    const attached = workbench.page.waitForEvent('framenavigated');
    await workbench.run();
    await painted(await attached, condition);
  });

test('an App', async ({ launch }) => {
  const workbench = await launch();
  await workbench.command('Try the Demo');
  await workbench.open('show_week');
  const hasItem = when(() => document.querySelector('li'));
  await report("Run until an App's content is there", runUntil(workbench, hasItem));
});

for (const scale of SCALES) {
  test(`a busy App, at ${scale} times`, async ({ launch, sandbox }) => {
    const count = 10_000 * scale;
    const result = { content: [], structuredContent: { orders: orders(count) } };
    sandbox.write('pages/orders.result.json', JSON.stringify(result));
    const workbench = await launch(serving(sandbox, { orders: [ORDERS], empty: [ORDERS] }));
    const inWindow = await reporterFor(workbench);
    await workbench.open('orders');
    await inWindow(`Run until an App has ${scale} MB`, runUntil(workbench, shows('body', `${count} orders`)));

    await workbench.open('empty');
    const loadAnew = runUntil(workbench, shows('body', '0 orders'));
    await loadAnew();
    await workbench.button('Console', workbench.result).click();
    const flood = (label: string, lines: number, say) =>
      inWindow(`  ${lines} ${label} at once`, async (run) => {
        // One App may only say so much in a second.
        await loadAnew();
        const mark = `${label} ${run}`;
        return timed(async () => {
          await inPuppet(workbench.result, say, [mark, lines]);
          await painted(workbench.page, shows('.console-lines', `${mark}: ${lines}`));
        });
      });
    await flood('console lines', 90 * scale, ([mark, lines]) => {
      for (let line = 1; line <= lines; line++) console.log(`${mark}: ${line}`, { line, tags: ['a', 'b'] });
    });
    await flood('bridge messages', 45 * scale, ([mark, lines]) => {
      for (let line = 1; line <= lines; line++) {
        const params = { level: 'info', data: `${mark}: ${line}` };
        parent.postMessage({ jsonrpc: '2.0', method: 'notifications/message', params }, '*');
      }
    });
  });

  test(`an App in the player, at ${scale} times`, async ({ sandbox }) => {
    const server = serving(sandbox, { orders: [ORDERS] });
    const result = { content: [], structuredContent: { orders: orders(10_000 * scale) } };
    sandbox.write('pages/orders.result.json', JSON.stringify(result));
    const out = path.join(sandbox.root, 'app.png');
    await report(
      `screenshot of an App with ${scale} MB`,
      () => command(sandbox, ['screenshot', 'orders', '--out', out, ...server]),
      1,
    );

    sandbox.write('pages/orders.result.json', { content: [] });
    const app = Array.from({ length: 3 * scale }, (_, index) => [
      { fill: 'Filter', with: `open ${index}` },
      { click: 'Add' },
      { see: `${index + 1} added` },
    ]).flat();
    sandbox.write('project/mcp-calls/orders.call.json', {
      version: 1,
      server: 'pages',
      steps: [{ tool: 'orders', app }],
    });
    await report(`test, ${app.length} actions in an App`, () => command(sandbox, ['test', ...server]), 1);
  });
}
