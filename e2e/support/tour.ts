import { entry, expect } from './test.ts';

/** Goes through every screen, and stops at each. */
export async function tour(launch, sandbox, stop: (name: string, workbench) => Promise<void>) {
  const remote = { url: 'https://mcp.example.com/mcp' };
  const first = await launch();
  await expect(first.button('Try the Demo')).toBeVisible();
  await stop('welcome', first);
  await first.app.close();

  sandbox.write('project/.vscode/mcp.json', { servers: { load: entry('load-server.mjs'), remote } });
  const workbench = await launch([sandbox.project]);
  const { page, main, dialog } = workbench;
  const at = async (name: string, landmark) => {
    await expect(landmark.first(), name).toBeVisible();
    await stop(name, workbench);
  };
  await workbench.start('load');
  await at('trust', dialog);
  await workbench.button('Trust and start').click();
  await at('server', main.getByText('What it says of itself'));
  await workbench.call('big_json', { rows: '3' });
  await workbench.traffic
    .getByRole('row', { name: /big_json/ })
    .last()
    .click();
  await at('tool', workbench.result.getByText('Structured content'));
  await page.keyboard.press('Control+s');
  await at('saved calls', main.getByText('Expects'));
  await workbench.call('crash');
  await at('approval', dialog);
  await workbench.button('Allow once').click();
  await workbench.tab('History').click();
  await at('failure', workbench.result.getByRole('alert'));
  await workbench.tab('Problems').click();
  for (const [command, landmark] of [
    ['Copy Call as Code', dialog.locator('pre')],
    ['Copy for Another Host', dialog.locator('pre')],
    ['Pick Tools', dialog.getByRole('checkbox')],
    ['Show Checks', main.getByRole('table')],
    ['Compose JSON-RPC', page.locator('.monaco-editor')],
    ['Edit Server', main.getByRole('textbox')],
    ['Open Workspace Folder MCP', page.locator('.codelens-decoration')],
    ['Settings', main.getByRole('heading', { name: 'Settings' })],
    ['Manage Models', main.getByRole('heading', { name: 'Models' })],
    ['Manage Accounts', main.getByRole('heading', { name: 'Accounts' })],
    ['Manage Tool Approvals', main.getByRole('heading', { name: 'approvals' })],
    ['Manage Saved Inputs', main.getByRole('heading', { name: 'inputs' })],
    ['Debug Sign-in', main.getByRole('heading', { name: 'Sign-in' })],
  ]) {
    await workbench.command(command);
    await at(command, landmark);
    if (await dialog.isVisible()) await page.keyboard.press('Escape');
  }
}
