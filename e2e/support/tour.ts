// Every screen, in six walks. Each stops at a screen once its landmark is there.

import { published } from './processes.ts';
import { startProtectedServer } from './protected-server.ts';
import { startRegistry } from './registry.ts';
import { standInHost } from './stand-in-host.ts';
import { entry, expect } from './test.ts';

function stopping(workbench, stop) {
  const at = async (name: string, landmark) => {
    await expect(landmark.first(), name).toBeVisible();
    await stop(name, workbench);
  };
  const byCommand = async (screens) => {
    for (const [command, landmark] of screens) {
      await workbench.command(command);
      await at(command, landmark);
      if (await workbench.dialog.isVisible()) await workbench.page.keyboard.press('Escape');
    }
  };
  return { at, byCommand };
}

async function project({ launch, sandbox }, stop) {
  sandbox.write('project/.vscode/mcp.json', {
    inputs: [{ id: 'key', type: 'promptString', description: 'API key', password: true }],
    servers: {
      load: entry('load-server.mjs', { env: { KEY: '${input:key}' } }),
      broken: { command: 'no-such-program' },
    },
  });
  const workbench = await launch([sandbox.project]);
  const { page, main, dialog } = workbench;
  const { at, byCommand } = stopping(workbench, stop);
  await workbench.trustAndStart('broken');
  await at('failed server', main.getByRole('alert'));
  await workbench.start('load');
  await at('trust', dialog);
  await workbench.button('Trust and start').click();
  await at('input', dialog.getByLabel('API key'));
  await dialog.getByLabel('API key').fill('a-secret-key');
  await page.keyboard.press('Enter');
  await at('server', main.getByText('What it says of itself'));
  await workbench.row('load').click({ button: 'right' });
  await at('menu', page.getByRole('menu'));
  await page.keyboard.press('Escape');
  await workbench.call('big_json', { rows: '3' });
  await workbench.traffic
    .getByRole('row', { name: /big_json/ })
    .last()
    .click();
  await at('tool', workbench.result.getByText('Structured content'));
  await page.keyboard.press('ControlOrMeta+S');
  await at('saved calls', main.getByText('Expects'));
  await workbench.call('crash');
  await at('approval', dialog);
  await dialog.getByLabel('How long to allow').selectOption('always');
  await workbench.button('Allow always').click();
  await workbench.tab('History').click();
  await at('failure', workbench.result.getByRole('alert'));
  await workbench.tab('Problems').click();
  await byCommand([
    ['Copy Call as Code', dialog.locator('pre')],
    ['Copy for Another Host', dialog.locator('pre')],
    ['Show Checks', main.getByRole('table')],
    ['Compose JSON-RPC', page.locator('.monaco-editor')],
    ['Edit Server', main.getByRole('textbox')],
    ['Open Workspace Folder MCP', page.locator('.codelens-decoration')],
    ['Settings', main.getByRole('heading', { name: 'Settings' })],
    ['Manage Tool Approvals', workbench.button('Revoke')],
    ['Manage Saved Inputs', workbench.button('Change')],
    ['Clear History', dialog],
  ]);
}

async function demo({ launch }, stop) {
  const workbench = await launch();
  const { page, result, dialog } = workbench;
  const { at } = stopping(workbench, stop);
  await at('welcome', workbench.button('Try the Demo'));
  await workbench.button('Try the Demo').click();
  await workbench.open('book_trip');
  await at('form', result.getByText('The answer appears here'));
  await page.keyboard.press('ControlOrMeta+K');
  await at('palette', dialog.getByRole('option'));
  await page.keyboard.press('Escape');
  await workbench.call('survey_stations');
  await at('running', result.getByRole('progressbar'));
  await workbench.call('get_forecast');
  await at('markdown', result.getByRole('table'));
  await workbench.field('city').selectOption({ index: 2 });
  await workbench.run();
  await expect(result).toContainText('2 of 2');
  await workbench.tab('Diff').click();
  await at('diff', result.locator('.diff-line'));
  await workbench.open('Today');
  await at('resource', result.getByRole('table'));
  await workbench.row('plan-a-trip').first().click();
  await at('skill', page.getByRole('heading', { name: 'Plan a trip' }));
  await workbench.call('packingList', { city: 'Lisbon' });
  await at('prompt', result.getByText('What should I pack'));
  await workbench.call('pick_city');
  await at('elicitation', workbench.button('Accept'));
  await workbench.button('Accept').click();
  await workbench.call('write_headline');
  await at('sampling', workbench.button('Send Reply'));
  await workbench.button('Send Reply').click();
  await workbench.call('show_week');
  await at('app', result.frameLocator('iframe').getByRole('listitem'));
  for (const [drawer, landmark] of [
    ['Console', result.getByRole('log')],
    ['Replay', workbench.button('Send Both')],
    ['Host', result.getByText('Time zone')],
  ]) {
    await workbench.button(drawer, result).click();
    await at(`app ${drawer}`, landmark);
  }
  await workbench.button('Two hosts side by side').click();
  await workbench.button('Maximise').click();
  await at('two hosts, maximised', result.getByText('As in ChatGPT'));
}

async function outside({ launch, sandbox, model }, stop) {
  const [guarded] = await Promise.all([startProtectedServer(), startRegistry(sandbox, 'all')]);
  sandbox.write('data/mcp.json', { servers: { guarded: { url: guarded.url } } });
  const workbench = await launch();
  const { main, chat, dialog } = workbench;
  const { at, byCommand } = stopping(workbench, stop);
  await workbench.followLinks();
  await workbench.trustAndStart('guarded');
  await at('sign-in needed', workbench.button('Sign In', main));
  await workbench.button('Debug Sign-in').click();
  await workbench.button('Sign In', main).click();
  await workbench.expectState('guarded', 'connected');
  await main.getByRole('button', { name: /^Resource metadata/ }).click();
  await at('sign-in steps', main.getByText('Expected:'));
  await byCommand([
    ['Manage Accounts', workbench.button('Sign Out')],
    ['Browse MCP Servers', main.getByText('deprecated')],
  ]);
  await workbench.button('Install org.example/tides').click();
  await at('install', main.getByText('Install as'));

  await workbench.command('Try the Demo');
  await workbench.command('Focus Chat');
  await model.addTo(workbench);
  await at('models', workbench.button('List Again'));
  model.willAnswer(
    { text: 'Let me look.', calls: [['mcp_weather-stati_get_forecast', '{"city":"Lisbon","days":2}']] },
    { text: 'It is **mild**:\n\n- Pack a jacket.\n- Leave the umbrella.' },
    { status: 429 },
  );
  await workbench.say('What should I pack for Lisbon?');
  await at('chat', chat.getByText('Leave the umbrella'));
  await workbench.say('And tomorrow?');
  await expect(chat.getByRole('alert')).toBeVisible();
  await workbench.message.fill('#');
  await at('chat suggestions', chat.getByRole('option'));
  await workbench.message.fill('');
  await byCommand([
    ['Pick Tools', dialog.getByRole('checkbox')],
    ['What the Model Sees', main.getByText('An estimated')],
  ]);
  guarded.stop();
}

async function hosts({ launch, sandbox }, stop) {
  const name = 'issue-tracker-of-the-web-team';
  sandbox.write('project/.vscode/mcp.json', { servers: { [name]: entry('tracker-server.mjs') } });
  const workbench = await launch([sandbox.project], { PATH: standInHost(`${sandbox.root}/bin`, 'surprising').PATH });
  const { page, main, result, dialog } = workbench;
  const { at } = stopping(workbench, stop);
  const detail = page.getByRole('region', { name: 'Reason and fix' });
  await workbench.menu(name, 'Show Hosts: What Each Gets');
  await at('hosts before a start', main.getByText('Start the server to see'));
  await workbench.button('Start', main).click();
  await workbench.button('Trust and start').click();
  await at('hosts', main.getByRole('rowheader', { name: 'get_issue' }));
  await workbench.button('See the fix').click();
  await at('hosts, a whole server', detail.getByText('Fix:'));
  await main.getByRole('columnheader', { name: /^Claude Code/ }).click();
  await workbench.button('Run in the Real Host').click();
  await at('hosts, run for real', detail.getByText('did otherwise'));
  await main
    .getByRole('row', { name: /^search_issues/ })
    .getByRole('gridcell')
    .nth(1)
    .click();
  await at('hosts, one tool', detail.locator('del'));
  await workbench.button('Choose Hosts…').click();
  await at('hosts to choose', dialog.getByRole('checkbox'));
  await page.keyboard.press('Escape');
  await workbench.button('Open Tool').click();
  await workbench.run();
  for (const tab of await workbench.tab('As seen by').all()) await tab.click();
  await at('as seen by', result.locator('del'));
  await result.getByRole('combobox').selectOption('claude-code');
  await workbench.button('Run in the Real Host', result).click();
  await at('called for real', result.getByText('did otherwise'));
  await workbench.row(name).click();
  await main.getByLabel('Connect as').selectOption('Gemini CLI');
  await at('connected as a host', workbench.button('See why'));
  // A host that the machine has is never run.
  const { value: isMissing } = await page.evaluate(() =>
    window.workbench.request('hosts.missing', { host: 'opencode' }),
  );
  if (!isMissing) return;
  await workbench.command('Run in the Real Host');
  await dialog.getByRole('option', { name: 'OpenCode' }).click();
  await at('a host that is not installed', dialog.getByText('npm install -g opencode-ai'));
}

async function evals({ launch, sandbox, model }, stop) {
  sandbox.write('project/.vscode/mcp.json', { servers: { chores: entry('chores-server.mjs') } });
  sandbox.write('project/description.txt', 'Lists things.');
  const workbench = await launch([sandbox.project]);
  const { page, main, dialog } = workbench;
  const { at } = stopping(workbench, stop);
  const call = (tool: string) => ({ calls: [[`mcp_chores_${tool}`, '{"due":"today"}']] });
  await workbench.trustAndStart('chores');
  await workbench.command('Show Evals');
  await at('no evals', workbench.button('Write a Case…'));
  await model.addTo(workbench);
  model.willAnswer(call('list_chores'), { text: 'Water the plants.' });
  await workbench.say('What is due today?');
  await workbench.button('Save as an Eval Case…').click();
  await at('eval case', dialog.getByLabel('Argument 1 value'));
  await page.keyboard.press('Enter');
  await at('eval not tried', main.getByText('Not tried yet'));
  await workbench.button('Close chat').click();
  await workbench.button('Run…').click();
  await dialog.getByLabel('Grand-Thinker').check();
  await dialog.getByLabel('Trials a case').fill('1');
  await at('eval options', dialog.getByLabel('delete_chores'));
  await page.keyboard.press('Enter');
  await at('eval plan', workbench.button('Start Trials'));
  model.willAnswer(call('list_chores'), call('delete_chores'), { text: 'Done.' });
  await page.keyboard.press('Enter');
  await main
    .getByRole('gridcell', { name: /^failed/ })
    .last()
    .click();
  await at('eval results', main.getByText('in place of'));
  await main.getByRole('button', { name: /^1 failed/ }).click();
  await at('eval trial', main.getByText('Done.'));
  sandbox.write('project/description.txt', 'Lists the chores that are due.');
  model.willAnswer({ status: 403 }, call('list_chores'));
  await workbench.button('Run…').click();
  await workbench.button('Count Requests').click();
  await workbench.button('Start Trials').click();
  await at('eval compared', main.getByText('could be chance'));
  await main.getByRole('columnheader', { name: /run error/ }).click();
  await at('eval outage', main.getByRole('alert'));
}

async function wordy({ launch, sandbox }, stop) {
  const name = 'accounting-and-invoicing-of-the-northern-subsidiaries-on-staging';
  const tool = 'accounting_customers_invoices_reconcile_outstanding_balances_with_the_general_ledger';
  const real = (server: string, argument: string) => ({
    command: process.execPath,
    args: [published(server), argument],
  });
  sandbox.write('project/.vscode/mcp.json', {
    servers: {
      [name]: entry('wordy-server.mjs', { dev: { watch: 'broken' } }),
      everything: real('server-everything', 'stdio'),
      filesystem: real('server-filesystem', sandbox.project),
    },
  });
  const workbench = await launch([sandbox.project]);
  const { page, main, result, dialog } = workbench;
  const { at, byCommand } = stopping(workbench, stop);
  await workbench.start(name);
  await at('long names, trust', dialog);
  await workbench.button('Trust and start').click();
  await at('long names, server', workbench.button('Show More'));
  await workbench.open(tool);
  await at('long names, form', workbench.field('street'));
  await workbench.run({ floor: '41' });
  await at('long names, errors', main.getByText('floor must be at most 40'));
  await workbench.button('Send anyway').click();
  await at('long names, approval', workbench.button('Edit Arguments'));
  await workbench.button('Edit Arguments').click();
  await at('long names, approval edited', workbench.field('street', dialog));
  await dialog.getByLabel('How long to allow').selectOption('always');
  await workbench.button('Allow always').click();
  await expect(result).toContainText('Row 59');
  await page.keyboard.press('ControlOrMeta+S');
  await expect(main.getByText('Expects')).toBeVisible();
  await workbench.call('rows');
  await expect(result).toContainText('Row 59');
  sandbox.write('project/broken', '');
  await at('long names, failed again', result.locator('.diff-line'));
  await workbench.tab('History').click();
  await workbench.command('Show Saved Calls');
  await workbench.button('Run', main).click();
  await at('long names, saved call', main.getByRole('alert'));
  await workbench.tab('Problems').click();
  await byCommand([
    [`Show Checks ${name}`, main.getByRole('table')],
    [`Show Hosts ${name}`, main.getByRole('rowheader', { name: 'rows' })],
    [`Uninstall ${name}`, dialog],
  ]);
  await workbench.trustAndStart('filesystem');
  await workbench.open('edit_file');
  await workbench.button('Add item').click();
  await at('filesystem', workbench.field('oldText'));
  await workbench.trustAndStart('everything');
  await at('everything', workbench.button('Show More'));
  await workbench.call('trigger-elicitation-request');
  await workbench.button('Allow once').click();
  await workbench.button('Accept').click();
  await at('everything asks', result.getByText('name is required'));
}

export const TOURS = { project, demo, outside, hosts, evals, wordy };
