import { painted, timed, when } from '../../bench/measure.ts';
import { report } from '../../bench/timings.ts';
import { test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

test('an App', async ({ launch }) => {
  const workbench = await launch();
  await workbench.command('Try the Demo');
  await workbench.open('show_week');
  await report("Run until an App's content is there", () =>
    timed(async () => {
      const attached = workbench.page.waitForEvent('framenavigated');
      await workbench.run();
      await painted(
        await attached,
        when(() => document.querySelector('li')),
      );
    }),
  );
});
