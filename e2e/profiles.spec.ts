import fs from 'node:fs';
import { fixture, ROOT } from './support/processes.ts';
import { entry, expect, test } from './support/test.ts';

test('a profile has its own servers, settings and approvals, and travels without secrets or consents', async ({
  launch,
  sandbox,
  cli,
}) => {
  sandbox.write('data/mcp.json', {
    servers: { first: entry('reach-server.mjs', { env: { API_KEY: 'literal-secret' } }) },
  });
  sandbox.write('data/settings.json', { theme: 'dark', providers: ['nowhere.mjs'] });
  sandbox.write('project/.mcp.json', { shared: entry('load-server.mjs', {}, '--tools', '10') });
  const workbench = await launch([sandbox.project]);
  const background = (colour) => expect(workbench.page.locator('body')).toHaveCSS('background-color', colour);
  await workbench.trustAndStart('shared');
  await workbench.call('crm_create_attachment', { attachment_id: 'a' });
  await workbench.dialog.getByLabel('How long to allow').selectOption('always');
  await workbench.button('Allow always').click();
  const exported = `${sandbox.root}/exported.json`;
  await workbench.answerFileDialog(exported);
  await workbench.command('export profile');
  await expect.poll(() => fs.existsSync(exported) && sandbox.read(exported)).toContain('${input:first-api-key}');
  expect(sandbox.read(exported)).not.toContain('literal-secret');

  await workbench.command('new profile');
  await workbench.dialog.getByRole('combobox', { name: 'Name the new profile' }).fill('Work');
  await workbench.page.keyboard.press('Enter');
  await expect(workbench.serverRows).toContainText(['shared']);
  await background('rgb(255, 255, 255)');
  await workbench.run();
  await workbench.button('Deny').click();
  expect((await cli(['servers'])).stdout).not.toContain('first');
  expect((await cli(['servers', '--profile', 'default'])).stdout).toContain('first');

  await workbench.command('import profile');
  await expect(workbench.page.getByRole('alert')).toContainText('providers of "imported" were not imported');
  await background('rgb(23, 24, 28)');
  await workbench.start('first');
  await workbench.button('Deny').click();
  await workbench.button('imported').click();
  await workbench.dialog.getByRole('option', { name: 'default' }).click();
  await workbench.command('manage tool approvals');
  await expect(workbench.main.getByRole('listitem')).toHaveCount(1);
});

test('the example provider supplies, updates and resolves servers', async ({ launch, sandbox, cli }) => {
  const script = `await import(${JSON.stringify(fixture('results-server.mjs'))});`;
  sandbox.write('data/provider.mjs', fs.readFileSync(`${ROOT}/docs/examples/folder-provider.mjs`, 'utf8'));
  sandbox.write('data/servers/one.mjs', script);
  sandbox.write('data/throws.mjs', 'throw new Error("no licence")');
  sandbox.write('data/settings.json', { providers: ['provider.mjs', 'throws.mjs'] });
  const workbench = await launch();
  await expect(workbench.serverRows).toHaveText([/one.*Scripts/]);
  sandbox.write('data/servers/two.mjs', script);
  await workbench.start('two');
  await expect(workbench.dialog).toContainText('MODE=provided');
  await workbench.button('Trust and start').click();
  await workbench.expectState('two', 'connected');
  expect((await cli(['call', 'environment', '--server', 'two'])).stdout).toContain('"mode":"provided"');
  await workbench.tab('Problems').click();
  await expect(workbench.main).toContainText('throws.mjs: no licence');
});
