import { entry, expect, test } from './support/test.ts';

const SECRET = `long-secret-${'0123456789'.repeat(400)}`;

function configure(sandbox) {
  const inputs = [
    { id: 'token', type: 'promptString', description: 'The API token', password: true },
    {
      id: 'stage',
      type: 'pickString',
      description: 'Which stage?',
      options: ['test', { label: 'Production', value: 'live' }],
    },
    { id: 'picked', type: 'command', command: 'extension.pick' },
  ];
  const env = { API_TOKEN: '${input:token}', MODE: '${input:stage}-${input:picked}-${lineNumber}' };
  sandbox.write('project/.vscode/mcp.json', { inputs, servers: { vault: entry('results-server.mjs', { env }) } });
}

async function answerAll(workbench, note: string) {
  await workbench.trustAndStart('vault');
  await expect(workbench.dialog).toContainText(note);
  await workbench.dialog.getByLabel('The API token').fill(SECRET);
  await workbench.page.keyboard.press('Enter');
  await workbench.dialog.getByLabel('Which stage?').selectOption('live');
  await workbench.button('Continue').click();
  for (const [question, value] of [
    ['extension.pick', 'one'],
    ['lineNumber', '7'],
  ]) {
    await workbench.dialog.getByLabel(question).fill(value);
    await workbench.button('Continue').click();
  }
  await expect(workbench.main).toContainText('API_TOKEN=••••••MODE=live-one-7');
}

test('answers live in the keyring, for the window and the command line, and in no file', async ({
  launch,
  sandbox,
  cli,
}) => {
  configure(sandbox);
  let workbench = await launch([sandbox.project]);
  await answerAll(workbench, "kept in the system's keychain");
  await workbench.app.close();

  workbench = await launch([sandbox.project, '--server', 'vault']);
  await workbench.call('print_token');
  await expect(workbench.result).toContainText(`token •••••• length ${SECRET.length}`);
  expect((await cli(['call', 'print_token', '--server', 'vault'])).stdout).toContain(SECRET);

  await workbench.command('manage saved inputs');
  const token = workbench.main.getByRole('listitem').filter({ hasText: 'The API token' });
  await workbench.button('Change', token).click();
  await workbench.dialog.getByLabel('The API token').fill('a-shorter-one');
  await workbench.button('Continue').click();
  await expect
    .poll(async () => (await cli(['call', 'print_token', '--server', 'vault'])).stdout)
    .toBe('token a-shorter-one length 13\n');
  await workbench.button('Clear', token).click();
  await expect(token).toBeHidden();
  expect(await cli(['call', 'print_token', '--server', 'vault'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--input token=VALUE'),
  });
  expect((await cli(['call', 'print_token', '--server', 'vault', '--input', 'token=given'])).stdout).toContain(
    'token given',
  );
  await workbench.app.close();
  expect([...sandbox.filesHolding('long-secret'), ...sandbox.filesHolding('a-shorter-one')]).toEqual([]);
});

test('with no keychain, answers stay in memory and the app says so', async ({ launch, sandbox }) => {
  configure(sandbox);
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${sandbox.root}/no-bus` };
  let workbench = await launch([sandbox.project], env);
  await answerAll(workbench, 'stays in memory only');
  await workbench.button('Restart').click();
  await workbench.call('print_token');
  await expect(workbench.result).toContainText(`length ${SECRET.length}`);
  await workbench.app.close();
  expect(sandbox.filesHolding('long-secret')).toEqual([]);

  workbench = await launch([sandbox.project, '--server', 'vault'], env);
  await expect(workbench.dialog).toContainText('The API token');
  await workbench.button('Cancel').click();
  await workbench.expectState('vault', 'stopped');
});

test('--add-mcp saves servers untrusted, and their secrets in the keyring', async ({ cli, sandbox }) => {
  sandbox.write(
    'data/mcp.json',
    '{\n  // kept\n  "inputs": [{ "id": "old", "description": "mine" }],\n  "servers": { "vault": { "command": "old" } }\n}',
  );
  const vault = {
    name: 'vault',
    ...entry('results-server.mjs', { env: { API_TOKEN: 'added-secret', MODE: '${input:old}' } }),
    inputs: [{ id: 'old', description: 'theirs' }],
  };
  expect(
    await cli(['--add-mcp', JSON.stringify(vault), '--add-mcp', '{"name":"web","url":"https://a.example"}']),
  ).toMatchObject({ status: 0, stderr: '' });
  expect(sandbox.read('data/mcp.json')).toMatch(/\/\/ kept[\s\S]*"mine"[\s\S]*"web"/);
  expect(sandbox.filesHolding('added-secret')).toEqual([]);
  const call = (...options) => cli(['call', 'print_token', '--server', 'vault', '--input', 'old=x', ...options]);
  expect((await call()).stderr).toContain('not trusted yet');
  expect((await call('--trust')).stdout).toContain('token added-secret');
  expect(await cli(['--add-mcp', '{"command":"a"}'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs a "name"'),
  });
});

test('a changed definition gets a saved answer only when the user says so', async ({ launch, sandbox }) => {
  const write = (...args) => {
    const vault = entry('results-server.mjs', { env: { API_TOKEN: '${input:token}' } }, ...args);
    sandbox.write('project/.vscode/mcp.json', { inputs: [{ id: 'token', password: true }], servers: { vault } });
  };
  write();
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('vault');
  await workbench.dialog.getByLabel('token').fill('asked-once');
  await workbench.button('Continue').click();
  await workbench.expectState('vault', 'connected');
  write('--templates');
  await workbench.button('Trust and start').click();
  await workbench.button('Use the Saved Value').click();
  await expect(workbench.main).toContainText('1 template');
  await expect(workbench.button('Change')).toHaveCount(1);
  await workbench.call('print_token');
  await expect(workbench.result).toContainText('length 10');
});
