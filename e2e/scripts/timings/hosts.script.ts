import { measure, timed, when } from '../../bench/measure.ts';
import { command, report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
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
    for (const [what, tool, values] of [
      [`${scale} MB of text`, 'big_text', { megabytes: scale }],
      [`${7000 * scale} rows`, 'big_json', { rows: 7000 * scale }],
    ]) {
      const runId = await page.evaluate((call) => window.call(...call), [tool, values]);
      await inWindow(`As seen by, on ${what}`, (run) =>
        timed(() =>
          page.evaluate((asked) => window.ask('hosts.result', asked), {
            runId,
            host: ['claude-code', 'codex', 'chatgpt'][run % 3],
          }),
        ),
      );
    }
  });

  test(`--as, at ${scale} times`, async ({ sandbox }) => {
    const tools = target('load-server.mjs', '--tools', String(500 * scale));
    const call = ['call', 'big_json', '--arg', `rows=${7000 * scale}`];
    for (const host of ['claude-code', 'codex']) {
      await report(`list tools --as ${host}, ${500 * scale} tools`, () =>
        command(sandbox, ['list', 'tools', '--as', host, ...tools]),
      );
      await report(`call --as ${host}, ${7000 * scale} rows`, () =>
        command(sandbox, [...call, '--as', host, ...target('load-server.mjs')]),
      );
    }
  });
}
