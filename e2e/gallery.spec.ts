import fs from 'node:fs';
import { fixture, freePort } from './support/processes.ts';
import { listed, startRegistry } from './support/registry.ts';
import { expect, test } from './support/test.ts';

/** An `npx` that starts a fixture, since the package is fictional. */
function standInNpx(sandbox, commandLine: string) {
  fs.chmodSync(
    sandbox.write('bin/npx', `#!/bin/sh\necho "npx $*" >&2\nexec "${process.execPath}" ${commandLine}`),
    0o755,
  );
  return { PATH: `${sandbox.root}/bin:${process.env.PATH}` };
}

test('the gallery pages, searches and installs, and is contacted only when opened', async ({ launch, sandbox }) => {
  const asked = await startRegistry(sandbox);
  const workbench = await launch([], standInNpx(sandbox, fixture('results-server.mjs')));
  const { main } = workbench;
  expect(asked).toEqual([]);
  await workbench.button('Browse the Gallery').click();
  await expect(main.getByRole('listitem')).toHaveCount(29);
  await expect(main.getByRole('listitem').nth(1)).toContainText(/old.*deprecated/);
  await workbench.button('Next').click();
  await expect(main.getByRole('listitem')).toHaveCount(14);
  await main.getByRole('searchbox', { name: 'Search by name' }).fill('tides');
  await workbench.button('Install org.example/tides').click();
  await workbench.field('API_TOKEN').fill('gallery-secret');
  await workbench.button('Install').click();
  await expect(workbench.dialog).toContainText('npx -y @example/tides@2.1.0 --units metric');
  await workbench.button('Trust and start').click();
  await workbench.call('print_token');
  await expect(workbench.result).toContainText('length 14');
  expect(JSON.parse(sandbox.read('data/mcp.json')).servers.tides.env).toEqual({
    API_TOKEN: '${input:tides-API_TOKEN}',
  });

  // Under "access": "registry", it may run only as it was installed.
  sandbox.write('data/mcp.json', sandbox.read('data/mcp.json').replace('@example/tides', '@example/other'));
  await workbench.expectState('tides', 'forbidden');
  await workbench.tab('Gallery').click();
  await workbench.app.close();
  const before = asked.length;
  await expect((await launch()).button('Load the Gallery')).toBeVisible();
  expect(asked).toHaveLength(before);
});

test('a bundle is checked, unpacked and started', async ({ launch, sandbox }) => {
  await startRegistry(sandbox);
  const workbench = await launch();
  await workbench.command('browse mcp servers');
  await workbench.button('Install org.example/bundled').click();
  await workbench.button('Install').click();
  await expect(workbench.main.getByRole('alert')).toContainText('does not match its fileSha256');
  await workbench.main.getByLabel('Install as').selectOption({ index: 2 });
  await workbench.button('Install').click();
  await expect(workbench.main.getByRole('alert')).toContainText('"../escaped.txt" points outside of it');
  expect(fs.existsSync(`${sandbox.data}/bundles/escaped.txt`)).toBe(false);
  await workbench.main.getByLabel('Install as').selectOption({ index: 1 });
  await workbench.button('Install').click();
  await workbench.button('Trust and start').click();
  await expect(workbench.row('echo')).toBeVisible();
});

test('a gallery that is out of reach says so calmly', async ({ launch, sandbox }) => {
  sandbox.write('data/settings.json', { galleryUrl: `http://127.0.0.1:${await freePort()}` });
  const workbench = await launch();
  await workbench.button('Browse the Gallery').click();
  await expect(workbench.main).toContainText(/out of reach.*ECONNREFUSED/);
  await expect(workbench.page.getByRole('alert')).toHaveCount(0);
});

test('a server.json whose package serves HTTP is started, then reached', async ({ launch, sandbox }) => {
  const port = { type: 'named', name: '--port', description: 'The port', default: String(await freePort()) };
  const web = {
    registryType: 'npm',
    identifier: 'web',
    packageArguments: [port],
    transport: { type: 'streamable-http', url: 'http://127.0.0.1:{port}/mcp' },
  };
  const workbench = await launch([], standInNpx(sandbox, `${fixture('modern-server.mjs')} --listen "$4"`));
  await workbench.answerFileDialog(sandbox.write('server.json', listed('web', [web]).server));
  await workbench.command('install server from manifest');
  await workbench.button('Install').click();
  await expect(workbench.dialog).toContainText('npx -y web --port');
  await workbench.button('Trust and start').click();
  await workbench.call('locate', { region: 'north' });
  await expect(workbench.result).toContainText('found in north');
});
