import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { stringify as toToml } from 'smol-toml';
import { stringify as toYaml } from 'yaml';
import { measure, painted, timed, when } from '../../bench/measure.ts';
import { command, report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { fixture, ROOT } from '../../support/processes.ts';
import { listed, TIDES } from '../../support/registry.ts';
import { entry, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const FILE = 'project/.vscode/mcp.json';

/** Packages, containers and addresses, some with a variable, a secret or a name that gets a remark. */
const sampleServers = (count: number, prefix = 'team') =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      index % 5 === 4 ? `${prefix}-tools-${index}` : `${prefix}${index}`,
      [
        {
          command: 'npx',
          args: ['-y', `@acme/server-${index}@1.4.2`, '--port', `${4000 + index}`],
          env: { MODE: 'ci' },
        },
        { command: 'docker', args: ['run', '-i', '--rm', `acme/mcp-${index}`], env: { HOME_DIR: '${env:HOME}' } },
        { url: `https://mcp${index}.example/mcp`, headers: { 'X-Team': `team-${index}` } },
        { command: 'uvx', args: [`acme-${index}`], env: { API_KEY: `written-out-${index}` } },
      ][index % 4],
    ]),
  );

const withComments = (value) => JSON.stringify(value, null, 2).replace(/^( {4})"team/gm, '$1// Ask the team.\n$&');

function inOneFile(sandbox, count: number) {
  sandbox.write(FILE, withComments({ servers: { first: entry('load-server.mjs'), ...sampleServers(count) } }));
}

function inEveryLanguage(sandbox, count: number) {
  const part = (prefix: string) => sampleServers(count / 5, prefix);
  const listOf = (servers) => Object.entries(servers).map(([name, server]) => ({ name, ...server }));
  inOneFile(sandbox, count / 5);
  sandbox.write('project/.mcp.json', { mcpServers: part('claude') });
  sandbox.write('project/.gemini/settings.json', { mcpServers: part('gemini') });
  sandbox.write('project/.codex/config.toml', toToml({ mcp_servers: part('codex') }));
  sandbox.write('home/.continue/config.yaml', toYaml({ mcpServers: listOf(part('continue')) }));
  sandbox.write('data/settings.json', { discovery: { continue: true } });
}

for (const scale of SCALES) {
  const count = 200 * scale;

  for (const [layout, configure] of Object.entries({ 'one file': inOneFile, 'five files': inEveryLanguage })) {
    test(`${count} servers in ${layout}`, async ({ launch, sandbox }) => {
      configure(sandbox, count);
      await report(`servers, ${count} in ${layout}`, () => command(sandbox, ['servers']), 1);
      const call = ['call', 'echo', '--arg', 'message=hi', '--server', 'first', '--trust'];
      await report('  call --server', () => command(sandbox, call), 1);
      const addition = JSON.stringify({ name: 'added', command: 'node' });
      await report('  --add-mcp', () => command(sandbox, ['--add-mcp', addition]), 1);

      const workbench = await launch([sandbox.project]);
      const { page } = workbench;
      const inWindow = await reporterFor(workbench);
      const inTree = (text: string) => shows('[role=tree]', text);
      await painted(page, inTree('team0'));
      await inWindow('  a save of the file, which is polled, to the tree', (run) => {
        sandbox.write(FILE, sandbox.read(FILE).replace(`"team${run}"`, `"saved${run}"`));
        return timed(() => painted(page, inTree(`saved${run}`)));
      });
      await inWindow('  edit and rename one in the form', async (run) => {
        await workbench.menu(`saved${run}`, 'Edit Server…');
        await workbench.field('Name').fill(`renamed${run}`);
        if (run < 2) await workbench.field('Variable 1 value').fill('edited');
        return measure(page, workbench.button('Save'), inTree(`renamed${run}`));
      });
      await inWindow('  remove one', (run) =>
        timed(() => page.evaluate((at) => window.ask('servers.remove', { serverId: window.serverIds[at] }), run + 5)),
      );
      await workbench.trustAndStart('first');
      await inWindow('  restart one, which reads the files first', () =>
        timed(() => page.evaluate(() => window.ask('servers.restart', { serverId: window.serverIds[0] }))),
      );
      await inWindow('  check the text of the file, as its editor does', () => {
        const checked = { file: `${sandbox.root}/${FILE}`, text: sandbox.read(FILE) };
        return timed(() => page.evaluate((input) => window.ask('files.check', input).then(() => {}), checked));
      });
      const pasted = { text: JSON.stringify({ mcpServers: sampleServers(count, 'pasted') }), destination: 'user' };
      const isAsking = when(() => document.querySelector('dialog[open], [role=dialog], [role=alertdialog]'));
      await inWindow(
        `  paste ${count} more, until the first review`,
        async () => {
          await page.evaluate((input) => void window.ask('servers.add', input).catch(() => {}), pasted);
          return timed(() => painted(page, isAsking));
        },
        1,
      );
    });
  }

  test(`the gallery, at ${scale} times`, async ({ launch, sandbox }) => {
    const source = fs.readFileSync(`${ROOT}/package-lock.json`).subarray(0, 20_000);
    const modules = Array.from({ length: 300 * scale }, (_, index) => [
      `node_modules/p${index % 90}/${index}.js`,
      source,
    ]);
    const manifest = { server: { mcp_config: { command: 'node', args: [fixture('load-server.mjs')] } } };
    const bundle = zipSync(
      { 'manifest.json': strToU8(JSON.stringify(manifest)), ...Object.fromEntries(modules) },
      { level: 1 },
    );
    const registry = createServer(({ url }, response) => response.end(url === '/bundle' ? bundle : listing));
    await once(registry.listen(0, '127.0.0.1').unref(), 'listening');
    const address = `http://127.0.0.1:${registry.address().port}`;
    const fileSha256 = createHash('sha256').update(bundle).digest('hex');
    const bundled = listed('bundled', [{ registryType: 'mcpb', identifier: `${address}/bundle`, fileSha256 }]);
    const others = Array.from({ length: 30 * scale - 1 }, (_, index) => listed(`tides${index}`, [TIDES, TIDES, TIDES]));
    const listing = JSON.stringify({ servers: [bundled, ...others] });
    sandbox.write('data/settings.json', { galleryUrl: address });

    const workbench = await launch();
    const inWindow = await reporterFor(workbench);
    const press = (button: string, condition: string) => measure(workbench.page, workbench.button(button), condition);
    await inWindow(`A gallery page of ${30 * scale}`, () => press('Browse the Gallery', shows('body', 'tides0')), 1);
    await workbench.button('Install org.example/bundled').click();
    await inWindow(
      `A bundle of ${modules.length} files and ${6 * scale} MB, until its review`,
      () => press('Install', shows('body', 'Trust and start')),
      1,
    );
  });
}
