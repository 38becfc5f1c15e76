// The manual's React App, by its own lines and files, with real Vite and React.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseYaml } from 'yaml';
import { appIn } from '../support/apps.ts';
import { captionOf, examplesOf } from '../support/manual.ts';
import { ROOT } from '../support/processes.ts';
import { expect, test } from '../support/test.ts';
import { against, output } from './setup.ts';

const examples = examplesOf('docs/app-tests.md').map(({ text }) => text);
const files = Object.fromEntries(examples.filter(captionOf).map((text) => [captionOf(text), text]));
const TEST_FILE = 'mcp-calls/show_planets.call.json';

const BREAKS = [
  [' onClick={search}', '', /called "show_planets".*It was not called/],
  ['planets.length', 'planets.size.toFixed()', /The App threw: .*TypeError/],
  ['.then(show)', '', /see "2 planets": It is not there .* 4 planets/],
];

test('a React App goes from a new folder to a click test in CI, which fails when the App is broken', async ({
  sandbox,
  launch,
}) => {
  const installing = { cwd: sandbox.project, env: { ...process.env, npm_config_prefer_offline: 'true' } };
  const adding = examplesOf('docs/installing.md').find(({ text }) => text.includes('git+URL')).text;
  output('sh', ['-ec', examples.find((text) => text.startsWith('npm init'))], installing);
  output('sh', ['-ec', adding.replace('URL', pathToFileURL(ROOT).href)], installing);
  for (const [file, text] of Object.entries(files)) if (file !== TEST_FILE) sandbox.write(`project/${file}`, text);
  const versionOf = (name) =>
    `${name} ${JSON.parse(sandbox.read(`project/node_modules/${name}/package.json`)).version}`;
  against(['vite', 'react', '@modelcontextprotocol/ext-apps'].map(versionOf).join(', '));
  output('npm', ['run', 'build'], installing);

  const workbench = await launch(['.']);
  await workbench.trustAndStart('planets');
  await workbench.call('show_planets');
  const app = appIn(workbench.result);
  await expect(app.getByText('4 planets')).toBeVisible();
  await workbench.button('Record').click();
  await workbench.button('Start Recording').click();
  await expect(workbench.result.getByText('Recording. Use the App.')).toBeVisible();
  await app.getByRole('textbox').pressSequentially('M');
  await app.getByRole('button').click();
  await workbench.button('See 2 planets').click();
  await workbench.page.keyboard.press('ControlOrMeta+S');
  await expect(workbench.main.getByRole('list', { name: 'App actions' })).toBeVisible();
  expect(JSON.parse(sandbox.read(`project/${TEST_FILE}`))).toMatchObject(parseJsonc(files[TEST_FILE]));
  await workbench.app.close();

  // The job gets what is committed, a new home and no display. This machine's kernel is left as it is.
  const checkout = path.join(sandbox.root, 'checkout');
  fs.cpSync(sandbox.project, checkout, { recursive: true, filter: (file) => !/[\\/](node_modules|dist)$/.test(file) });
  const { steps } = parseYaml(files['.github/workflows/test.yml']).jobs.test;
  const [install, testing] = steps.flatMap(({ run }) => (run && !run.startsWith('sudo') ? run : []));
  output('sh', ['-ec', install], { ...installing, cwd: checkout });
  const env = {
    ...sandbox.env,
    CI: 'true',
    DISPLAY: undefined,
    MCP_WORKBENCH_HOME: path.join(sandbox.root, 'new'),
    // The runtime is at hand, so it is not downloaded again.
    ELECTRON_OVERRIDE_DIST_PATH: path.dirname(createRequire(import.meta.url)('electron')),
  };
  const job = () => spawnSync('sh', ['-ec', testing], { cwd: checkout, env, encoding: 'utf8' });
  expect(job()).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed, 0 failed') });
  for (const [good, bad, reason] of BREAKS) {
    sandbox.write('checkout/Planets.jsx', files['Planets.jsx'].replace(good, bad));
    expect(job()).toMatchObject({ status: 1, stdout: expect.stringMatching(reason) });
  }
});
