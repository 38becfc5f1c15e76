import { measure, when } from '../../bench/measure.ts';
import { reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  test(`hosts, at ${scale} times`, async ({ launch }) => {
    const count = 500 * scale;
    const workbench = await launch(target('load-server.mjs', '--tools', String(count)));
    const { page, main } = workbench;
    const inWindow = await reporterFor(workbench);
    await main.getByRole('button', { name: /^See w/ }).waitFor();
    const hasRows = when(() => document.querySelector('.hosts-grid [aria-rowindex="3"]'));
    await inWindow(`Open Hosts, ${count} tools`, () => measure(page, workbench.button('Hosts'), hasRows), 1);
    await inWindow('  open a cell', async (row) => {
      const name = await page.locator(`.hosts-grid [aria-rowindex="${row + 3}"] > :first-child`).innerText();
      const cell = page.locator(`.hosts-grid [aria-rowindex="${row + 3}"] > :nth-child(3)`);
      return measure(page, cell, shows('.sides', `name: ${name}`));
    });
    await inWindow('  a keystroke in its filter', async () => {
      await main.getByRole('searchbox', { name: 'Find a tool' }).clear();
      return measure(page, 'v', shows('.matrix-names', ' of '));
    });
    for (const [label, request, input] of [
      ['the tool list', 'items.list', { kind: 'tools' }],
      ['every host', 'hosts.table', {}],
    ]) {
      // With the view closed, so that nothing has been worked out beforehand.
      await workbench.open('echo');
      await inWindow(`  restart until ${label} is in the window`, () =>
        page.evaluate(
          async ([request, input]) => {
            const [serverId] = window.serverIds;
            const isListed = new Promise((resolve) =>
              window.workbench.onEvent(({ patch }) => {
                const { status, lists } = patch?.servers?.[serverId] ?? {};
                if (status?.state === 'running' && lists.tools.cached === false) resolve();
              }),
            );
            const start = performance.now();
            await Promise.all([window.ask('servers.restart', { serverId }), isListed]);
            await window.ask(request, { serverId, ...input });
            return { ms: performance.now() - start };
          },
          [request, input],
        ),
      );
    }
  });
}
