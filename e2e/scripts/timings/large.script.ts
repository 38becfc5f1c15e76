import { measure, memoryOf, painted, timed, when } from '../../bench/measure.ts';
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
    for (const rows of [1000 * scale, 2500 * scale]) {
      await workbench.page.evaluate(
        async (rows) => [await window.call('big_json', { rows }), await window.call('big_json', { rows: rows + 1 })],
        rows,
      );
      await inWindow(`Diff of ${rows} rows`, async () => {
        await workbench.tab('Result').click();
        return measure(workbench.page, workbench.tab('Diff'), shows(RESULT, `"id": ${rows + 1}`));
      });
    }
  });

  test(`images, at ${scale} times`, async ({ launch }) => {
    const count = 20 * scale;
    const workbench = await launch(target('images-server.mjs'));
    await workbench.open('pictures');
    const inWindow = await reporterFor(workbench);
    await workbench.run({ count: String(count) });
    const showAll = workbench.button('Show All', workbench.result);
    await showAll.or(workbench.result.locator('.media').first()).waitFor();
    const isDrawn = when(() => document.querySelector('.media :is(img, [style*=aspect])'));
    if (await showAll.isVisible())
      await inWindow(`Show All of ${count} images`, () => measure(workbench.page, showAll, isDrawn), 1);
    const scroll = async (blocks) => {
      do {
        blocks.scrollTop += blocks.clientHeight / 2;
        await new Promise(requestAnimationFrame);
        if (blocks.scrollTop + 2 * blocks.clientHeight > blocks.scrollHeight)
          blocks.querySelector('.result-parts > button')?.click();
      } while (blocks.scrollTop + blocks.clientHeight < blocks.scrollHeight - 2);
    };
    await inWindow(
      `Scroll through ${count} images of 1920x1080`,
      () => timed(() => workbench.result.locator('.blocks').evaluate(scroll)),
      1,
    );
    const drawn = await workbench.result.locator('.media').count();
    console.log(`=   then ${Math.round(memoryOf([workbench.app.process().pid]))} MiB, with ${drawn} images`);
  });
}
