import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/test.ts';
import { tour } from './support/tour.ts';

for (const theme of ['light', 'dark']) {
  test(`axe finds no violation on any screen, in the ${theme} theme`, async ({ launch, sandbox }) => {
    test.setTimeout(120_000);
    sandbox.write('data/settings.json', { theme });
    const found = [];
    await tour(launch, sandbox, async (name, { page }) => {
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
      found.push(...violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html.slice(0, 150)}`));
    });
    expect(found).toEqual([]);
  });
}
