import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { fixture } from './support/processes.ts';
import { CLI, entry, expect, target, test } from './support/test.ts';

/** A server that leaves a mark whenever it starts. */
function marking(sandbox, more = {}) {
  const mark = `${sandbox.root}/started`;
  const script = sandbox.write(
    'marking.mjs',
    `(await import('node:fs')).appendFileSync('${mark}', '.'); await import('${fixture('load-server.mjs')}');`,
  );
  return {
    entry: { command: process.execPath, args: [script], ...more },
    starts: () => (fs.existsSync(mark) ? sandbox.read(mark).length : 0),
  };
}

test('an untrusted server starts by no route', async ({ launch, sandbox, cli }) => {
  const server = marking(sandbox, { dev: { watch: '*.js', debug: { type: 'node' } } });
  const file = sandbox.write('project/.vscode/mcp.json', { servers: { shady: server.entry } });
  // Nothing in a project can speak for the user.
  sandbox.write('project/.vscode/settings.json', { 'chat.mcp.autostart': 'newAndOutdated', trusted: true });
  for (const route of [
    ['list', 'tools'],
    ['call', 'echo'],
    ['read', 'a:b', '--config', file],
  ]) {
    expect(await cli([...route, '--server', 'shady'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not trusted yet'),
    });
  }
  const workbench = await launch([sandbox.project, '--server', 'shady']);
  const deny = async () => {
    await expect(workbench.dialog).toContainText(new RegExp(`Trust “shady”.*marking\\.mjs.*${file}`));
    await workbench.button('Deny').click();
    await workbench.expectState('shady', 'stopped');
  };
  await deny();
  await workbench.start('shady');
  await deny();
  for (const item of ['Restart Server', 'Debug Server', 'Reload Lists']) {
    await workbench.menu('shady', item);
    await deny();
  }
  await workbench.menu('shady', 'Compose JSON-RPC Message');
  await workbench.page.locator('.view-lines').waitFor();
  await workbench.button('Send', workbench.main).click();
  await deny();
  await workbench.menu('shady', 'Show Configuration');
  await workbench.button('Start', workbench.main).click();
  await deny();
  sandbox.write('project/a.js', '');
  await workbench.app.close();
  await (await launch([sandbox.project])).app.close();
  expect(server.starts()).toBe(0);
});

test('trust is shared with the command line, and ends with a change or a reset', async ({ launch, sandbox, cli }) => {
  const server = marking(sandbox, { envFile: '.env' });
  const write = (more) =>
    sandbox.write('project/.vscode/mcp.json', { servers: { notes: { ...server.entry, ...more } } });
  const list = async (...options) => (await cli(['list', 'tools', '--server', 'notes', ...options])).status;
  write({});
  sandbox.write('project/.env', 'A=1');
  expect([await list('--trust'), await list()]).toEqual([0, 2]);
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('notes');
  await workbench.expectState('notes', 'connected');
  expect(await list()).toBe(0);
  const twin = sandbox.write('other/.vscode/mcp.json', {
    servers: { notes: { ...server.entry, cwd: sandbox.project, envFile: `${sandbox.project}/.env` } },
  });
  expect(await list('--config', twin)).toBe(2);

  const before = server.starts();
  write({ env: { NEW: 'variable' } });
  await expect(workbench.dialog).toContainText(/has changed since.*A=1.*NEW=variable/);
  expect(server.starts()).toBe(before);
  await workbench.button('Trust and start').click();
  await workbench.expectState('notes', 'connected');
  sandbox.write('project/.env', 'NODE_OPTIONS=--no-warnings');
  expect(await list()).toBe(2);
  sandbox.write('project/.env', 'A=1');

  await workbench.command('reset trust');
  await workbench.expectState('notes', 'stopped');
  expect(await list()).toBe(2);
});

test('disabling, autostart and cached lists', async ({ launch, sandbox, cli }) => {
  const file = sandbox.write('project/.mcp.json', {
    eager: entry('load-server.mjs'),
    lazy: entry('results-server.mjs'),
  });
  const written = sandbox.read(file);
  let workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('lazy');
  await expect(workbench.main).toContainText('300 prompts');
  await workbench.row('lazy').locator('.twisty').click();
  await workbench.trustAndStart('eager');
  await workbench.main.getByRole('checkbox', { name: /Start when/ }).check();
  await workbench.row('echo').waitFor();
  await workbench.app.close();

  workbench = await launch();
  await workbench.expectState('eager', 'connected');
  await workbench.expectState('lazy', 'stopped');
  await workbench.filter.fill('grow');
  await expect(workbench.row('Tools')).toContainText('cached');
  await workbench.call('grow');
  await expect(workbench.result).toContainText('grown');

  await workbench.menu('eager', 'Disable Server in Workspace');
  await workbench.expectState('eager', 'disabled');
  expect(await cli(['list', 'tools', '--server', 'eager'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is disabled'),
  });
  await workbench.command('reset cached tools');
  await expect(workbench.row('echo')).toBeHidden();
  expect(sandbox.read(file)).toBe(written);
});

test('the policy binds the window and the command line', async ({ launch, sandbox, cli }) => {
  sandbox.write('project/.mcp.json', { good: entry('load-server.mjs'), bad: entry('results-server.mjs') });
  const env = { MCP_WORKBENCH_POLICY: sandbox.write('policy.json', { deny: [{ command: '*results-server*' }] }) };
  const workbench = await launch([sandbox.project], env);
  await workbench.expectState('bad', 'forbidden');
  await workbench.paste(`node ${fixture('results-server.mjs')}`);
  await expect(workbench.main.getByRole('alert')).toContainText('denied by the policy');
  expect(await cli(['list', 'tools', ...target('results-server.mjs')], env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('denied by the policy'),
  });
  await workbench.trustAndStart('good');
  await workbench.expectState('good', 'connected');

  sandbox.write('policy.json', { access: 'registry' });
  await workbench.expectState('good', 'forbidden');
  await expect(workbench.traffic).toContainText('Stopped.');
  sandbox.write('policy.json', '{ "access": ');
  expect(await cli(['list', 'tools', '--server', 'good', '--trust'], env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be read'),
  });
});

test('a link goes to the running instance, is reviewed, and brings no other argument', async ({ launch, sandbox }) => {
  const server = marking(sandbox);
  const link = `mcp-workbench:mcp/install?${encodeURIComponent(JSON.stringify({ name: 'linked', ...server.entry, env: { API_KEY: 'from-the-link' } }))}`;
  const workbench = await launch([sandbox.project]);
  const follow = () =>
    execFileSync(process.execPath, [CLI, link, '--', server.entry.command, ...server.entry.args], {
      env: sandbox.env,
      stdio: 'ignore',
    });
  follow();
  await expect(workbench.dialog).toContainText(/Trust “linked”.*An install link/);
  await workbench.button('Deny').click();
  expect([server.starts(), fs.existsSync(`${sandbox.data}/mcp.json`)]).toEqual([0, false]);

  follow();
  await workbench.dialog.getByLabel('Save to').selectOption('vscode');
  await workbench.button('Trust and start').click();
  await workbench.expectState('linked', 'connected');
  await expect(workbench.serverRows).toHaveText([/linked.*\.vscode/]);
  await workbench.menu('linked', 'Copy Install Link');
  const copied = async () => decodeURIComponent(await workbench.page.evaluate(() => navigator.clipboard.readText()));
  await expect
    .poll(copied)
    .toMatch(/^mcp-workbench:mcp\/install\?\{"name":"linked".*\$\{input:linked-api-key\}.*"password":true/);
});

test('the window takes a file, its inputs and trust from the command line, for that launch only', async ({
  launch,
  sandbox,
  cli,
}) => {
  const servers = { given: entry('results-server.mjs', { env: { MODE: '${input:mode}' } }) };
  const options = [
    '--server',
    'given',
    '--config',
    sandbox.write('elsewhere/servers.json', { servers, inputs: [{ id: 'mode' }] }),
    '--input',
    'mode=typed',
  ];
  const workbench = await launch(['--some-chromium-switch=1', ...options, '--trust']);
  await workbench.call('environment');
  await expect(workbench.result).toContainText('mode: "typed"');
  expect((await cli(['list', 'tools', ...options])).stderr).toContain('not trusted yet');
});

test('a typo in the settings lifts no restriction', async ({ cli, sandbox }) => {
  for (const text of ['{"theme": "dark" "access": "none"}', '{"access": "noone"}']) {
    sandbox.write('data/settings.json', text);
    expect(await cli(['list', 'tools', ...target('load-server.mjs')])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/settings\.json[\s\S]*No server may run/),
    });
  }
});
