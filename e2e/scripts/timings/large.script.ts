import { measure, memoryOf, painted, when } from '../../bench/measure.ts';
import { launchUntil, pressRun, RESULT, report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { listed } from '../../bench/workbench-driver.ts';
import { target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  test(`large work, at ${scale} times`, async ({ launch }) => {
    const lists = { Tools: 5000 * scale, Resources: 10_000 * scale };
    for (const [list, count] of Object.entries(lists)) {
      const workbench = await launch(target('load-server.mjs', `--${list.toLowerCase()}`, String(count)));
      const isListed = listed(list, count);
      await painted(workbench.page, isListed);
      await report(`Filter keystroke, ${count} ${list}`, async () => {
        await workbench.filter.clear();
        return measure(workbench.page, 'v', shows('[role=tree]', ' of '));
      });
      await workbench.app.close();
      await report(
        `Launch until ${count} ${list} are listed`,
        launchUntil(
          launch,
          target('load-server.mjs', `--${list.toLowerCase()}`, String(count), `--page-size=${count}`),
          isListed,
        ),
        1,
      );
    }
    const workbench = await launch(target('load-server.mjs'));
    const inWindow = await reporterFor(workbench);
    for (const [tool, field, value, text] of [
      ['big_json', 'rows', 1000 * scale, 'account-1'],
      ['flood', 'count', 20_000 * scale, 'flood done'],
      ['big_text', 'megabytes', 10 * scale, '00000001'],
      ['big_json', 'rows', 50_000 * scale, 'account-1'],
    ]) {
      const prepare = async () => {
        await workbench.page.evaluate(() =>
          Promise.all([window.ask('runs.clear', {}), window.ask('traffic.clear', {})]),
        );
        await workbench.open(tool);
        await workbench.field(field).fill(String(value));
        await workbench.result.getByText('Press Run').waitFor();
      };
      await inWindow(`${tool}, ${field} ${value}`, () =>
        prepare().then(() => pressRun(workbench, shows(RESULT, text))),
      );
      const isWhole = when(() => document.querySelector('.result-parts:enabled'));
      const showAll = workbench.button('Show All', workbench.result);
      const isHeldBack = await showAll.isVisible();
      if (tool !== 'flood')
        await inWindow(`  until whole, from ${isHeldBack ? 'Show All' : 'Run'}`, async () => {
          await prepare();
          if (!isHeldBack) return pressRun(workbench, isWhole);
          await workbench.run();
          return measure(workbench.page, showAll, isWhole);
        });
      console.log(`=   then ${Math.round(memoryOf([workbench.app.process().pid]))} MiB`);
    }
    await workbench.page.evaluate(
      async (rows) => [await window.call('big_json', { rows }), await window.call('big_json', { rows: rows + 1 })],
      1000 * scale,
    );
    await inWindow(`Diff of ${1000 * scale} rows`, async () => {
      await workbench.tab('Result').click();
      return measure(workbench.page, workbench.tab('Diff'), shows(RESULT, `"id": ${1000 * scale + 1}`));
    });
  });
}
