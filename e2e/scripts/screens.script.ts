import { ROOT } from '../support/processes.ts';
import { test } from '../support/test.ts';
import { TOURS } from '../support/tour.ts';

for (const [width, height] of [
  [1024, 700],
  [1920, 1080],
]) {
  for (const [tourName, tour] of Object.entries(TOURS)) {
    test(`the ${tourName} screens at ${width}x${height}`, async ({ launch, sandbox, model }) => {
      sandbox.write('data/window.json', { version: 1, entries: { main: { width, height } } });
      await tour({ launch, sandbox, model }, async (name, { page }) => {
        for (const colorScheme of ['dark', 'light']) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: `${ROOT}/dist/screens/${width}-${colorScheme}/${name}.png` });
        }
      });
    });
  }
}
