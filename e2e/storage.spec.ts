import fs from 'node:fs';
import { fixture } from './support/processes.ts';
import { expect, target, test } from './support/test.ts';

test('tabs, drafts, runs and traffic survive a quit', async ({ launch }) => {
  let workbench = await launch(target('load-server.mjs'));
  for (const message of ['first', 'second']) {
    await workbench.call('echo', { message });
    await expect(workbench.result).toContainText(message);
  }
  await workbench.field('message').fill('unsent');
  await workbench.call('slow', { ms: '600000' });
  await expect(workbench.result).toContainText('running');
  await workbench.app.close();

  workbench = await launch(target('load-server.mjs'));
  await expect(workbench.result.getByRole('status')).toContainText('cancelled');
  await workbench.tab('echo').click();
  await expect(workbench.field('message')).toHaveValue('unsent');
  await expect(workbench.result).toContainText(/2 of 2.*second/);
  await workbench.button('Older').click();
  await expect(workbench.result).toContainText(/1 of 2.*first/);
  await workbench.button('Use these arguments').click();
  await expect(workbench.field('message')).toHaveValue('first');
  await workbench.traffic.getByRole('searchbox').fill('"second"');
  await expect(workbench.traffic.getByRole('row')).toHaveCount(2);
  await workbench.tab('History').click();
  await workbench.page.getByRole('row', { name: /second/ }).click();
  await expect(workbench.result).toContainText(/2 of 2.*second/);
});

test('pasted JSON is reviewed, and its secret reaches the server but no file', async ({ launch, sandbox }) => {
  const secret = 'sk-very/secret+42';
  const entry = { command: process.execPath, args: [fixture('results-server.mjs')], env: { API_TOKEN: secret } };
  sandbox.write('data/mcp.json', '\uFEFF{\r\n\t// mine\r\n\t"servers": {},\r\n}\r\n');
  let workbench = await launch();
  await workbench.paste(JSON.stringify({ mcpServers: { vault: entry } }));
  await expect(workbench.dialog).toContainText(/results-server\.mjs.*API_TOKEN=/);
  await workbench.button('Deny').click();
  expect(sandbox.read('data/mcp.json')).not.toContain('vault');

  await workbench.button('Connect').click();
  await workbench.button('Trust and start').click();
  await workbench.call('print_token');
  await expect(workbench.result).toContainText(`token •••••• length ${secret.length}`);
  await expect(workbench.traffic).toContainText('using ••••••');
  await workbench.app.close();
  expect(sandbox.read('data/mcp.json')).toMatch(
    /^\uFEFF\{\r\n\t\/\/ mine\r\n[\s\S]*"API_TOKEN": "\$\{input:vault-api-token\}"/,
  );
  expect(sandbox.filesHolding('very/secret')).toEqual([]);
  expect(sandbox.filesHolding('using ••••••')).not.toEqual([]);

  workbench = await launch();
  await expect(workbench.result).toContainText('length');
  await workbench.menu('vault', 'Uninstall Server…');
  await workbench.button('Uninstall').click();
  await expect(workbench.row('vault')).toBeHidden();
});

test('a password among the arguments is sent but not stored', async ({ launch, sandbox }) => {
  const workbench = await launch(target('forms-server.mjs'));
  await workbench.call('login', { user: 'someone', password: 'hunter2hunter2' });
  await expect(workbench.result).toContainText('"user":"someone","password":"••••••"');
  await workbench.app.close();
  expect(sandbox.filesHolding('hunter2')).toEqual([]);
  expect(sandbox.filesHolding('someone')).not.toEqual([]);

  // The mask is never sent in the secret's place unasked.
  const reopened = await launch(target('forms-server.mjs'));
  await reopened.run();
  await expect(reopened.main).toContainText('stands for a secret that was not stored');
});

test('files that cannot be used are named and left alone', async ({ launch, sandbox }) => {
  const files = {
    'mcp.json': '{ "servers": {\n  oops\n}',
    'workbench.db': 'not a database, though long enough',
    'trust.json': '{"version":99}',
  };
  for (const [name, text] of Object.entries(files)) sandbox.write(`data/${name}`, text);
  const workbench = await launch(target('load-server.mjs'));
  await expect(workbench.page.getByRole('alert')).toContainText('workbench.db cannot be opened');
  await workbench.call('echo', { message: 'still works' });
  await expect(workbench.result).toContainText('still works');
  await workbench.paste('some-server');
  await expect(workbench.main.getByRole('alert')).toContainText(/mcp.json was not changed.*line 2, column 3/);
  await workbench.app.close();
  for (const [name, text] of Object.entries(files))
    expect(fs.readFileSync(`${sandbox.data}/${name}`, 'utf8')).toBe(text);
});

test("the window's size and zoom are remembered", async ({ launch }) => {
  const first = await launch();
  await first.app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows();
    window.setSize(1100, 720);
    window.webContents.setZoomLevel(1);
  });
  await expect.poll(() => first.page.evaluate(() => innerWidth)).toBeLessThan(1000);
  await first.app.close();
  const { app } = await launch();
  const place = await app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows();
    return [...window.getSize(), window.webContents.getZoomLevel()];
  });
  expect(place).toEqual([1100, 720, 1]);
});
