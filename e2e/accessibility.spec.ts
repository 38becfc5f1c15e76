import { violationsIn } from './support/axe.ts';
import { SIGNS_IN } from './support/protected-server.ts';
import { expect, test } from './support/test.ts';
import { TOURS } from './support/tour.ts';

for (const [tourName, tour] of Object.entries(TOURS)) {
  const details = tour === TOURS.outside ? SIGNS_IN : {};
  test(
    `axe finds no violation in either theme, on the ${tourName} screens`,
    details,
    async ({ launch, sandbox, model }) => {
      test.setTimeout(120_000);
      const found = [];
      await tour({ launch, sandbox, model }, async (name, { page }) => {
        for (const colorScheme of ['dark', 'light']) {
          await page.emulateMedia({ colorScheme });
          // Only colours differ between the themes.
          const violations = await violationsIn(
            page,
            colorScheme === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined,
          );
          found.push(...violations.map((violation) => `${name}, ${colorScheme}: ${violation}`));
        }
      });
      expect(found).toEqual([]);
    },
  );
}

test('a tool is found, filled in, run and traced with the keyboard alone', async ({ launch }) => {
  const workbench = await launch();
  const { page, result, traffic } = workbench;
  const press = (keys: string) => page.keyboard.press(keys);
  await workbench.command('Try the Demo');
  await expect(workbench.row('get_forecast')).toBeVisible();
  await press('ControlOrMeta+Shift+F');
  await page.keyboard.type('book');
  await press('ArrowDown');
  await press('Enter');
  await expect(page.getByRole('heading', { name: 'book_trip' })).toBeVisible();
  await press('F6');
  await expect(workbench.field('name')).toBeFocused();
  await workbench.filter.clear();
  await workbench.command('get_fore demo');
  await expect(workbench.field('city')).toBeFocused();
  await page.keyboard.type('O');
  await press('ControlOrMeta+Enter');
  await expect(result).toContainText('Osaka');
  await press('F6');
  await press('ArrowRight');
  await expect(workbench.tab('Raw', result)).toBeFocused();
  await press('F6');
  await press('ArrowUp');
  await expect(traffic.getByRole('group', { name: 'Detail' })).toContainText('jsonrpc');
  await press('ControlOrMeta+Shift+L');
  await press('F6');
  await expect(workbench.message).toBeFocused();
  for (const _ of ['traffic', 'result', 'arguments', 'sidebar']) await press('Shift+F6');
  await expect(page.getByRole('tree', { name: 'Servers' })).toBeFocused();
  await workbench.command('Settings');
  await expect(workbench.tab('Settings')).toBeFocused();
});
