import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from './support/processes.ts';
import { attachTo, ELECTRON_SWITCHES } from './support/remote-window.ts';
import { entry, expect, target, test } from './support/test.ts';
import { Workbench } from './support/workbench.ts';

const SECRET = 'hunter2-hunter2-hunter2';
const RUNTIME = fs.realpathSync(path.dirname(createRequire(import.meta.url)('electron')));

const run = (command, args, options = {}) =>
  execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', ...options });

async function openWith(command, args, sandbox, env = {}) {
  const attached = await attachTo(command, args, { env: { ...sandbox.env, ...env }, cwd: sandbox.project });
  const workbench = new Workbench(undefined, attached.page);
  await workbench.filter.waitFor();
  return { ...attached, workbench };
}

/** These start the workbench's own program again, or load what is not bundled. */
function runsLastingCommands(command, sandbox, env = {}) {
  const options = { cwd: sandbox.project, env: { ...sandbox.env, DISPLAY: undefined, ...env } };
  const steps = [{ tool: 'show_orders', app: [{ click: 'Refresh' }, { called: 'list_orders' }] }];
  sandbox.write('project/mcp-calls/app.call.json', { version: 1, server: 'orders', steps });
  run(command, ['start', 'orders', ...target('orders-server.mjs')], options);
  try {
    expect(run(command, ['call', 'list_orders', '--server', 'orders'], options)).toContain('Orders.');
    expect(run(command, ['test'], options)).toContain('1 passed');
    const serving = ['env', `MCP_WORKBENCH_HOME=${sandbox.data}`, command, 'mcp'];
    expect(run(command, ['call', 'list', '--', ...serving], options)).toContain('show_orders');
    expect(run(command, ['skill'], options)).toContain('name: mcp-workbench');
  } finally {
    run(command, ['stop', 'orders'], options);
  }
}

test.describe.configure({ timeout: 300_000 });
test.skip(process.platform !== 'linux', 'knows the layout of the Linux package');

test('the packaged app runs the demo, an App, the editor, the keychain, the sandbox and the command line', async ({
  sandbox,
}) => {
  const output = path.join(sandbox.root, 'dist');
  const builder = path.join(ROOT, 'node_modules/electron-builder/cli.js');
  run(
    process.execPath,
    [
      builder,
      '--dir',
      '--config',
      'build/electron-builder.yml',
      `-c.electronDist=${RUNTIME}`,
      `-c.directories.output=${output}`,
    ],
    { cwd: ROOT },
  );
  const folder = path.join(output, 'linux-unpacked');
  const command = path.join(sandbox.home, 'mcp-workbench');
  fs.symlinkSync(path.join(folder, 'resources/bin/mcp-workbench'), command);
  expect(sandbox.read(path.join(folder, 'resources/notices/window.md'))).toContain('monaco-editor');
  expect(sandbox.read(path.join(folder, 'resources/notices/host.md'))).toContain('commander');

  const server = entry('reach-server.mjs', { sandboxEnabled: true, env: { KEY: '${input:key}' } });
  sandbox.write('project/.vscode/mcp.json', {
    inputs: [{ id: 'key', type: 'promptString', description: 'Key', password: true }],
    servers: { confined: server },
  });
  const { workbench, close } = await openWith(
    path.join(folder, 'mcp-workbench-app'),
    [...ELECTRON_SWITCHES, '.'],
    sandbox,
    { NODE_OPTIONS: '--require=/no/such/file' },
  );
  try {
    await workbench.command('Try the Demo');
    await workbench.call('show_week');
    await expect(workbench.result.frameLocator('iframe').getByRole('listitem')).toHaveCount(7);
    await workbench.command('Open Workspace Folder MCP');
    await expect(workbench.page.locator('.monaco-editor')).toContainText('sandboxEnabled');
    await workbench.trustAndStart('confined');
    await workbench.dialog.getByLabel('Key').fill(SECRET);
    await workbench.page.keyboard.press('Enter');
    await workbench.expectState('confined', 'connected');
    run(command, target('load-server.mjs'), { env: sandbox.env });
    await expect(workbench.row('load')).toBeVisible();
    expect(workbench.pageErrors).toEqual([]);
  } finally {
    await close();
  }

  const options = { env: { ...sandbox.env, DISPLAY: undefined }, cwd: sandbox.project, encoding: 'utf8' };
  const call = (...args) => spawnSync(command, ['call', ...args, '--server', 'confined'], options).stdout;
  expect(call('variable', '--arg', 'at=KEY')).toContain(SECRET);
  expect(sandbox.filesHolding(SECRET)).toEqual([]);
  const NODE_EXTRA_CA_CERTS = sandbox.write('authorities.pem', '');
  const asking = ['call', 'variable', '--arg', 'at=NODE_EXTRA_CA_CERTS', ...target('reach-server.mjs')];
  expect(run(command, asking, { env: { ...options.env, NODE_EXTRA_CA_CERTS } })).toContain(NODE_EXTRA_CA_CERTS);
  const outside = path.join(sandbox.project, 'escaped');
  expect([call('write', '--arg', `at=${outside}`), fs.existsSync(outside)]).toEqual([
    expect.stringContaining('EROFS'),
    false,
  ]);
  runsLastingCommands(command, sandbox);
});

const SOURCES = {
  "npm pack's file"(sandbox) {
    // Packing builds, which must not disturb the build that other tests run.
    const copy = path.join(sandbox.root, 'copy');
    run('git', ['clone', '-q', ROOT, copy]);
    fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(copy, 'node_modules'));
    return path.join(copy, run('npm', ['pack', '--silent'], { cwd: copy }).trim().split('\n').at(-1));
  },
  'a git URL': () => `git+${pathToFileURL(ROOT)}`,
};

for (const [source, locate] of Object.entries(SOURCES)) {
  test(`the last commit, installed from ${source}, opens its window and runs commands`, async ({ sandbox }) => {
    const prefix = path.dirname(sandbox.write('installed/package.json', {}));
    run('npm', ['install', '--prefer-offline', '--no-audit', locate(sandbox)], { cwd: prefix });
    const command = path.join(prefix, 'node_modules/.bin/mcp-workbench');
    const said = run(command, ['call', 'echo', '--arg', 'message=installed', ...target('load-server.mjs')], {
      env: sandbox.env,
    });
    expect(said).toContain('installed');
    // The runtime is at hand, so it is not downloaded again.
    runsLastingCommands(command, sandbox, { ELECTRON_OVERRIDE_DIST_PATH: RUNTIME });
    const runtime = sandbox.write(
      'runtime/electron',
      `#!/bin/sh\nexec ${RUNTIME}/electron --remote-debugging-port=0 "$@"`,
    );
    fs.chmodSync(runtime, 0o755);
    const { workbench, close } = await openWith(command, target('load-server.mjs'), sandbox, {
      ELECTRON_OVERRIDE_DIST_PATH: path.dirname(runtime),
    });
    try {
      await workbench.call('echo', { message: 'in the window' });
      await expect(workbench.result).toContainText('in the window');
    } finally {
      await close();
    }
  });
}
