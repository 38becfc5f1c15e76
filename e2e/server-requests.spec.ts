import { fixture, freePort } from './support/processes.ts';
import { inTerminal } from './support/terminal.ts';
import { everything, expect, target, test } from './support/test.ts';

/** Calls a tool of server-everything, whether or not it needs confirming. */
async function callAllowed(workbench, tool: string, fields = {}) {
  await workbench.call(tool, fields);
  await expect(
    workbench.dialog.or(workbench.result.getByRole('status').filter({ hasText: /\w/ })).first(),
  ).toBeVisible();
  if (await workbench.dialog.isVisible()) await workbench.button('Allow once').click();
}

test('a legacy server elicits in its pending call, which does not time out meanwhile', async ({ launch, sandbox }) => {
  const workbench = await launch(everything);
  const { result } = workbench;
  await workbench.row('echo').waitFor();
  sandbox.write('data/settings.json', { requestTimeoutSeconds: 2, theme: 'dark' });
  await expect(workbench.page.locator('body')).toHaveCSS('background-color', 'rgb(23, 24, 28)');
  await callAllowed(workbench, 'trigger-elicitation-request');
  await expect(result.getByRole('heading')).toHaveText('“everything” asks you');
  await expect(workbench.field('integer', result)).toHaveValue('42');
  await workbench.button('Accept').click();
  await expect(result).toContainText('name is required');
  const asked = Date.now();
  await expect.poll(() => Date.now() - asked).toBeGreaterThan(2500);
  await workbench.field('name', result).fill('Ada');
  await workbench.button('Accept').click();
  await expect(result).toContainText('Name: Ada');
});

test('a legacy server samples, and runs a task that asks for input', async ({ launch }) => {
  const workbench = await launch(everything);
  const { result } = workbench;
  await callAllowed(workbench, 'trigger-sampling-request', { prompt: 'Say something' });
  await expect(result).toContainText(/asks for a model's reply.*Say something/);
  await result.getByLabel('Reply', { exact: true }).fill('Something.');
  await workbench.button('Send Reply').click();
  await expect(result).toContainText(/ok.*Something\./s);
  await workbench.menu('everything', 'Show Sampling Requests');
  await expect(workbench.traffic.getByRole('row')).toHaveText([/Say something/, /Something\./]);

  await workbench.open('simulate-research-query');
  await workbench.field('ambiguous').check();
  await callAllowed(workbench, 'simulate-research-query', { topic: 'python' });
  await expect(result).toContainText('Task working');
  await workbench.field('interpretation', result).selectOption({ index: 1 });
  await workbench.button('Accept').click();
  await expect(result).toContainText('Research Report: python');
});

test('a call that needs a visit first is sent once more after it', async ({ launch }) => {
  const workbench = await launch(everything);
  await workbench.catchLinks();
  await workbench.open('trigger-url-elicitation');
  await workbench.field('errorPath').check();
  await callAllowed(workbench, 'trigger-url-elicitation', { url: 'https://form.invalid/a' });
  await workbench.button('Open in Browser').click();
  await workbench.button('Continue').click();
  await expect(workbench.result).toContainText('https://form.invalid/a');
  await workbench.button('Decline').click();
  await expect(workbench.result).toContainText(/declined/i);
  expect(await workbench.openedLinks()).toHaveLength(1);
});

test('capabilities, roots and the log level are set for each server', async ({ launch, sandbox }) => {
  const workbench = await launch(everything);
  const { main, traffic } = workbench;
  await main.getByLabel('Root folders').fill(sandbox.home);
  await main.getByLabel('Log level').focus();
  await main.getByLabel('Log level').selectOption('error');
  await traffic.getByRole('searchbox').fill(`file://${sandbox.home}`);
  await expect(traffic.getByRole('row').first()).toContainText('roots/list');
  await traffic.getByRole('searchbox').fill('"level":"error"');
  await expect(traffic.getByRole('row').first()).toContainText('logging/setLevel');

  await workbench.filter.fill('trigger-sampling');
  await expect(workbench.row('trigger-sampling-request')).toBeVisible();
  await main.getByRole('checkbox', { name: 'sampling' }).uncheck();
  await expect(workbench.row('trigger-sampling-request')).toBeHidden();
});

for (const transport of ['stdio', 'http']) {
  test(`a 2026-07-28 server asks in rounds and tasks, over ${transport}`, async ({ launch, serve, sandbox }) => {
    const port = String(await freePort());
    const remote = transport === 'http' && (await serve([fixture('modern-server.mjs'), '--listen', port]));
    const workbench = await launch([
      sandbox.project,
      ...(remote ? ['--url', `http://127.0.0.1:${port}/mcp`] : target('modern-server.mjs')),
    ]);
    const { result } = workbench;
    await workbench.catchLinks();
    await workbench.call('ask_roots');
    await expect(result).toContainText(`file://${sandbox.project}`);

    await workbench.call('ask_name');
    await workbench.field('name', result).fill('Ada');
    await workbench.button('Accept').click();
    await expect(result).toContainText('answer {"action":"accept","content":{"name":"Ada"}}');
    for (const [button, action] of [
      ['Decline', 'decline'],
      ['Dismiss', 'cancel'],
    ]) {
      await workbench.run();
      await workbench.button(button).click();
      await expect(result).toContainText(`answer {"action":"${action}"}`);
    }

    await workbench.call('ask_visit');
    await expect(result).toContainText('https://book.invalid/sign');
    expect(await workbench.openedLinks()).toEqual([]);
    await workbench.button('Open in Browser').click();
    await workbench.button('Continue').click();
    await expect(result).toContainText('answer {"action":"accept"}');
    expect(await workbench.openedLinks()).toEqual(['https://book.invalid/sign']);

    await workbench.call('ask_model');
    await result.getByLabel('Kind of reply').selectOption('look_up');
    await result.getByLabel('Reply', { exact: true }).fill('{"word": "hello"}');
    await workbench.button('Send Reply').click();
    await expect(result).toContainText(/"tool_use".*"name":"look_up","input":\{"word":"hello"\}/);

    // Away from its run, a question is a dialog, with what was typed so far.
    await workbench.call('long_job');
    await workbench.field('name', result).fill('Half a na');
    await workbench.tab('ask_name').click();
    await expect(workbench.field('name', workbench.dialog)).toHaveValue('Half a na');
    await workbench.button('Use Last Answer', workbench.dialog).click();
    await workbench.button('Accept').click();
    await workbench.tab('long_job').click();
    await expect(result).toContainText('job done for Ada');
    await workbench.run();
    await workbench.button('Accept').waitFor();
    await workbench.button('Cancel').click();
    await expect(result.getByRole('status')).toContainText('cancelled');
    await expect
      .poll(() => (remote ? remote.output() : workbench.traffic.textContent()))
      .toContain('the job was cancelled');
  });
}

test('a question ends with its server', async ({ launch }) => {
  const workbench = await launch();
  await workbench.button('Try the Demo').click();
  await workbench.call('pick_city');
  await workbench.button('Accept').click();
  await expect(workbench.result).toContainText('Go to');
  await workbench.call('write_headline');
  await workbench.button('Send Reply').waitFor();
  await workbench.menu('demo', 'Stop Server');
  await expect(workbench.result.getByRole('status')).toContainText('cancelled');
});

test('the command line asks in a terminal, and otherwise says what was needed', async ({ cli, sandbox }) => {
  const args = ['call', 'ask_name', ...target('modern-server.mjs')];
  expect(await cli(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('asks "Who is it?". Run this in a terminal'),
  });

  const terminal = inTerminal(args, sandbox);
  for (const [shown, typed] of [
    [/Answer\?/, 'y'],
    [/name \(string\)/, 'A'],
    [/at least 2 characters[\s\S]*name \(/, 'Ada'],
  ]) {
    await expect.poll(terminal.screen).toMatch(shown);
    terminal.type(typed);
  }
  await expect.poll(terminal.screen).toContain('answer {"action":"accept","content":{"name":"Ada"}}');
  await terminal.ended;
});

test('a terminal takes yes for a boolean', async ({ sandbox }) => {
  const terminal = inTerminal(['call', 'trigger-elicitation-request', ...everything], sandbox);
  for (const [shown, typed] of [
    [/Answer\?/, 'y'],
    [/name \(/, 'Ada'],
    [/check \(.*y or n/, 'Yes'],
  ]) {
    await expect.poll(terminal.screen).toMatch(shown);
    terminal.type(typed);
  }
  // Enter leaves out each of the other fields.
  await expect.poll(() => terminal.type('') ?? terminal.screen(), { intervals: [50] }).toContain('"check": true');
  await terminal.ended;
});
