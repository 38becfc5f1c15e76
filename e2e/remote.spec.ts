import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { processesWith } from './support/processes.ts';
import { entry, expect, needs, test } from './support/test.ts';

const SSHD = '/usr/sbin/sshd';
const AWKWARD = `it's "$(awkward)"\n\\n`;

function program(sandbox, name: string, script: string) {
  fs.chmodSync(sandbox.write(`bin/${name}`, `#!/bin/sh\n${script}`), 0o755);
  return { PATH: `${sandbox.root}/bin:${process.env.PATH}` };
}

/** A real ssh and sshd, joined by a pipe, with keys and a home of their own. */
function sshHost(sandbox) {
  needs('sshd', fs.existsSync(SSHD));
  const key = `${sandbox.root}/key`;
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  if (process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const force = 'ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"';
  const server = sandbox.write(
    'sshd_config',
    `HostKey ${key}\nAuthorizedKeysFile ${key}.pub\nStrictModes no\nSetEnv HOME=${sandbox.root}/far\n${force}\n`,
  );
  const client = sandbox.write(
    'ssh_config',
    `IdentityFile ${key}\nProxyCommand ${SSHD} -i -f ${server}\nUserKnownHostsFile ${sandbox.root}/known\nStrictHostKeyChecking accept-new\n`,
  );
  return program(sandbox, 'ssh', `exec /usr/bin/ssh -F ${client} "$@"`);
}

async function expectVariable(workbench, name: string, shown: string) {
  await workbench.call('variable', { at: name });
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText(shown);
}

test("a remote machine's servers are imported and run through ssh", async ({ launch, sandbox, cli }) => {
  const env = sshHost(sandbox);
  const far = entry('reach-server.mjs', { cwd: '~', env: { API_TOKEN: 'remote-secret', ODD: AWKWARD } });
  sandbox.write('far/.vscode-server/data/User/mcp.json', { servers: { far } });
  const workbench = await launch([], env);
  await workbench.command('open remote user');
  await workbench.dialog.getByRole('combobox', { name: /ssh host/ }).fill('test-box');
  await workbench.page.keyboard.press('Enter');
  await expect(workbench.dialog).toContainText('test-box, through ssh');
  await workbench.button('Trust and start').click();
  await expectVariable(workbench, 'API_TOKEN', 'has length 13');
  await expectVariable(workbench, 'PWD', `PWD=${sandbox.root}/far`);
  expect(processesWith('remote-secret')).toEqual([]);
  expect((await cli(['call', 'variable', '--arg', 'at=ODD', '--server', 'far'], env)).stdout).toContain(
    `ODD=${AWKWARD} has`,
  );
});

// These two check the command lines that are used. The programs are stand-ins, since a container needs an engine.
test('a server runs in a container, by choice or because devcontainer.json defines it', async ({ launch, sandbox }) => {
  program(sandbox, 'docker', 'export ENTERED="docker $1 $2 $3"; shift 3; exec "$@"');
  const env = program(sandbox, 'devcontainer', 'export ENTERED="devcontainer $1 $2 $3"; shift 3; exec "$@"');
  const servers = { boxed: entry('reach-server.mjs', { env: { INSIDE: '${workspaceFolder}' } }) };
  sandbox.write('project/.devcontainer.json', { customizations: { vscode: { mcp: { servers } } } });
  const workbench = await launch([sandbox.project], env);
  await workbench.trustAndStart('boxed');
  await expectVariable(workbench, 'ENTERED', `devcontainer exec --workspace-folder ${sandbox.project}`);
  await expectVariable(workbench, 'INSIDE', 'INSIDE=/workspaces/project');

  await workbench.menu('boxed', 'Edit Server…');
  await workbench.main.getByLabel('Runs on').selectOption('docker');
  await workbench.field('Container').fill('db-1');
  await workbench.button('Save').click();
  await expect(workbench.main).toContainText('the container db-1');
  await expectVariable(workbench, 'ENTERED', 'docker exec -i db-1');
});
