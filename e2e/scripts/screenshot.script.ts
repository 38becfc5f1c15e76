import { ROOT } from '../support/processes.ts';
import { entry, expect, test } from '../support/test.ts';

test("the README's pictures", async ({ launch }) => {
  const workbench = await launch();
  await workbench.button('Try the Demo').click();
  await workbench.call('draw_chart');
  await workbench.call('get_forecast');
  await expect(workbench.result.getByRole('table')).toBeVisible();
  await expect(workbench.traffic.getByRole('row').last()).toContainText('## Lisbon');
  await expect(workbench.result).toContainText('1 of 1');
  await workbench.page.screenshot({ path: `${ROOT}/docs/screenshot.png` });
  await workbench.command('Theme: Dark');
  await workbench.call('show_week');
  await expect(workbench.result.frameLocator('iframe').getByRole('listitem')).toHaveCount(7);
  await expect(workbench.traffic).toContainText('size-changed');
  await workbench.page.screenshot({ path: `${ROOT}/docs/screenshot-app.png`, animations: 'disabled' });
});

test('the picture of the Hosts view', async ({ launch, sandbox }) => {
  sandbox.write('project/.vscode/mcp.json', { servers: { tracker: entry('tracker-server.mjs') } });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('tracker');
  await workbench.command('Toggle Bottom Panel');
  await workbench.button('See why').click();
  await expect(workbench.page.getByRole('region', { name: 'Reason and fix' })).toContainText('Fix:');
  await workbench.page.mouse.move(0, 0);
  await workbench.page.screenshot({ path: `${ROOT}/docs/screenshot-hosts.png` });
});
