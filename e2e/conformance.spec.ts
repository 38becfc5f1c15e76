import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { bundle } from './support/bundle.ts';
import { freePort, published, ROOT } from './support/processes.ts';
import { SIGNS_IN } from './support/protected-server.ts';
import { expect, test } from './support/test.ts';

const electron = createRequire(import.meta.url)('electron');
const suite = ['--require', path.join(ROOT, 'e2e/conformance/as-node.cjs'), published('conformance')];
// No keyring is reachable, so tokens stay in memory.
const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NO_COLOR: '1', DBUS_SESSION_BUS_ADDRESS: 'disabled:' };

function requiredFor(revision: string) {
  const text = fs.readFileSync(path.join(published('conformance'), `../../requirements/${revision}.yaml`), 'utf8');
  return [...text.slice(text.indexOf('\nclient:'), text.indexOf('\nnot_scored:')).matchAll(/^ +- (\S+)/gm)].map(
    ([, name]) => name,
  );
}

const required = { '2025-11-25': requiredFor('2025-11-25'), '2026-07-28': requiredFor('2026-07-28') };
const others = [
  ...String(execFileSync(electron, [...suite, 'list', '--client'], { env })).matchAll(
    /- (auth\/\S+|json-schema\S+|sep-2640\S+)/g,
  ),
]
  .map(([, name]) => name)
  .filter((name) => !Object.values(required).flat().includes(name));

const client = () => path.join(test.info().project.outputDir, `conformance-${test.info().workerIndex}`, 'client.cjs');

test.beforeAll(async () => {
  await bundle({
    resolve: { mainFields: ['module', 'main'] },
    ssr: { noExternal: true, external: ['@napi-rs/keyring'], resolve: { mainFields: ['module', 'main'] } },
    build: {
      ssr: true,
      outDir: path.dirname(client()),
      rolldownOptions: {
        input: ['client', 'demo'].map((name) => path.join(ROOT, `e2e/conformance/${name}.ts`)),
        output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
      },
    },
  });
});

function expectToPass(command: string[]) {
  const { status, stdout, stderr } = spawnSync(electron, [...suite, ...command], { env, encoding: 'utf8' });
  expect(stdout + stderr).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
  expect(status, stdout + stderr).toBe(0);
}

test('the demo passes the server scenarios of sep-2640', async ({ serve }) => {
  const PORT = String(await freePort());
  await serve([path.join(path.dirname(client()), 'demo.cjs')], { PORT });
  for (const name of ['enumeration', 'manifest', 'directory'])
    expectToPass(['server', '--scenario', `sep-2640-skills-${name}`, '--url', `http://localhost:${PORT}/mcp`]);
});

test('the suite requires what we think it does', () => {
  expect([...Object.values(required), others].map(({ length }) => length)).toEqual([18, 32, 13]);
});

for (const [revision, scenarios] of [...Object.entries(required), ['not required', others]]) {
  for (const scenario of scenarios) {
    test(`${revision}: ${scenario}`, scenario.startsWith('auth/') ? SIGNS_IN : {}, () => {
      const version = revision in required ? ['--spec-version', revision] : [];
      const command = [
        'client',
        '--scenario',
        scenario,
        '--command',
        `"${process.execPath}" "${client()}"`,
        ...version,
      ];
      expectToPass(command);
    });
  }
}
