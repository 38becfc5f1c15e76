import axe from 'axe-core';

/** Each violation with its first element. Axe is sent to a page once, since that takes longer than its checks. */
export async function violationsIn(page, runOnly?: string[]) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const options = { iframes: false, resultTypes: ['violations'], ...(runOnly && { runOnly }) };
  const violations = await page.evaluate(async (given) => (await window.axe.run(given)).violations, options);
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`);
}
