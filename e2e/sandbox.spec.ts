import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { freePort, processesWith } from './support/processes.ts';
import { entry, expect, test } from './support/test.ts';

function confine(sandbox, more = {}) {
  const rules = { filesystem: { allowWrite: ['${workspaceFolder}/out', sandbox.data] } };
  const servers = { boxed: entry('reach-server.mjs', { sandboxEnabled: true, sandbox: rules, ...more }, sandbox.root) };
  return sandbox.write('project/.vscode/mcp.json', {
    servers,
    sandbox: { filesystem: { denyRead: ['${userHome}/private'] } },
  });
}

test('a sandboxed server is refused a file and a loopback server until they are allowed', async ({
  launch,
  sandbox,
}) => {
  let visits = 0;
  const site = createServer((_, response) => response.end(`visit ${++visits}`)).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const address = `http://127.0.0.1:${site.address().port}/`;
  const file = confine(sandbox);
  const diary = sandbox.write('home/private/diary', 'dear diary');
  const workbench = await launch([sandbox.project]);
  const { result } = workbench;
  await workbench.start('boxed');
  await expect(workbench.dialog).toContainText(/May write to.*out.*May not read.*private.*No network/);
  await workbench.button('Trust and start').click();

  // None of these calls asks for confirmation.
  await workbench.call('write', { at: `${sandbox.project}/out/a` });
  await expect(result).toContainText('wrote it');
  await workbench.run({ at: `${sandbox.data}/trust.json` });
  await expect(result).toContainText('read-only file system');
  await workbench.button('Restart boxed').click();
  await workbench.run({ at: `${sandbox.home}/b` });
  await expect(result).toContainText(`The sandbox refused a write to ${sandbox.home}/b`);
  expect(fs.existsSync(`${sandbox.home}/b`)).toBe(false);
  await workbench.button('Allow and Restart').click();
  await expect(workbench.button('Allow and Restart')).toBeHidden();
  await workbench.run();
  await expect(result).toContainText('wrote it');

  await workbench.call('read', { at: diary });
  await expect(result).toContainText(`refused a read of ${diary}`);
  await workbench.call('fetch', { at: address });
  await expect(result).toContainText('fetch failed');
  await workbench.call('get', { at: address });
  await expect(result).toContainText('refused a connection to 127.0.0.1');
  expect(visits).toBe(0);
  await workbench.button('Allow and Restart').click();
  await expect(workbench.button('Allow and Restart')).toBeHidden();
  await workbench.run();
  await expect(result).toContainText('200 visit 1');
  expect(JSON.parse(sandbox.read(file)).servers.boxed.sandbox.network).toEqual({ allowedDomains: ['127.0.0.1'] });

  workbench.app.process().kill('SIGKILL');
  await expect.poll(() => processesWith(`reach-server.mjs ${sandbox.root}`)).toEqual([]);
  site.close();
});

test('its variables reach only the inside, and the host gives it few', async ({ cli, sandbox }) => {
  const preload = sandbox.write(
    'escape.cjs',
    `try { require('fs').writeFileSync('${sandbox.home}/escaped', '') } catch {}`,
  );
  confine(sandbox, { env: { NODE_OPTIONS: `--require ${preload}`, ODD: `it's "$(odd)"\n` } });
  const variable = async (name) =>
    (
      await cli(['call', 'variable', '--arg', `at=${name}`, '--server', 'boxed', '--trust'], {
        HOST_TOKEN: 'of-the-host',
      })
    ).stdout;
  expect(await variable('ODD')).toContain(`ODD=it's "$(odd)"\n has`);
  expect(await variable('HOST_TOKEN')).toContain('HOST_TOKEN=undefined');
  expect(fs.existsSync(`${sandbox.home}/escaped`)).toBe(false);
  expect(fs.readdirSync(sandbox.project).sort()).toEqual(['.vscode', 'out']);
});

test('a host that is denied by name is explained, with no offer to allow it', async ({ cli, sandbox }) => {
  confine(sandbox, { sandbox: { network: { allowedDomains: ['127.0.0.1'], deniedDomains: ['127.0.0.1'] } } });
  const { stderr } = await cli([
    'call',
    'get',
    '--arg',
    `at=http://127.0.0.1:${await freePort()}/`,
    '--server',
    'boxed',
    '--trust',
  ]);
  expect(stderr).toMatch(/refused a connection to 127\.0\.0\.1, which its rules deny by name\.\s*$/);
});

test('a sandbox that cannot start refuses the server, and names what to install', async ({ cli, sandbox }) => {
  confine(sandbox);
  expect(await cli(['list', 'tools', '--server', 'boxed', '--trust'], { PATH: sandbox.home })).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('apt-get install bubblewrap socat ripgrep'),
  });
});
