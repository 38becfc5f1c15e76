// Apps that others wrote are played by `test`: ext-apps' examples, and those of two frameworks for ChatGPT.

import fs from 'node:fs';
import path from 'node:path';
import { freePort, startProcess } from '../support/processes.ts';
import { test as base, expect } from '../support/test.ts';
import { against, cached, fromCondaForge, output } from './setup.ts';

const see = (...texts: string[]) => texts.map((text) => ({ see: text }));
const basic = (kind: string) => ({
  name: `basic-${kind}`,
  tool: 'get-time',
  app: [...see(`${new Date().getUTCFullYear()}-`), { click: 'Get Server Time' }, { called: 'get-time' }],
  troubles: ['message'],
});

const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 120]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 24 Tf 20 50 Td (A page of one) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

/** `troubles` are all that `check --for` may say of it in the four hosts that have Apps. Each was read in its code. */
const EXAMPLES = [
  ...['preact', 'react', 'solid', 'svelte', 'vanillajs', 'vue'].map(basic),
  { name: 'budget-allocator', tool: 'get-budget-data', app: see('Engineering', 'Allocated') },
  { name: 'cohort-heatmap', tool: 'get-cohort-data', app: [{ called: 'get-cohort-data' }, ...see('M1', '100')] },
  {
    name: 'customer-segmentation',
    tool: 'get-customer-data',
    app: [{ called: 'get-customer-data' }, ...see('Enterprise')],
  },
  { name: 'scenario-modeler', tool: 'get-scenario-data', app: see('Starting MRR', 'End MRR') },
  { name: 'system-monitor', tool: 'get-system-info', app: [{ called: 'poll-system-stats' }, ...see('linux')] },
  {
    name: 'sheet-music',
    tool: 'play-sheet-music',
    values: { abcNotation: 'X:1\nT:A Scale\nK:C\nCDEF GABc|' },
    app: see('A Scale'),
  },
  {
    name: 'transcript',
    tool: 'transcribe',
    app: see('Start'),
    troubles: ['permissions', 'message', 'updateModelContext'],
  },
  {
    name: 'pdf',
    version: '2.0.4',
    tool: 'display_pdf',
    app: [{ called: 'read_pdf_bytes' }, ...see('A page of one'), { called: 'poll_pdf_commands' }],
    troubles: ['message', 'blob-worker'],
  },
].map((example) => ({ version: '2.0.3', values: {}, troubles: [], ...example }));

const installed = (name: string, packages: string[]) =>
  cached(name, packages, (into) =>
    output('npm', ['install', '--ignore-scripts', '--no-audit', '--legacy-peer-deps', '--prefix', into, ...packages]),
  );

const test = base.extend({
  /** Plays one step, and leaves a picture of its end among the test's results. */
  async play({ sandbox, cli }, use, testInfo) {
    await use(async (step, target: string[], as?: string) => {
      const steps = [{ ...step, app: [...step.app, { picture: 'end' }] }];
      sandbox.write('project/mcp-calls/app.call.json', { version: 1, server: 'app', steps });
      const { status, stdout, stderr } = await cli(['test', '--update', ...(as ? ['--as', as] : []), ...target]);
      expect(status, stdout + stderr).toBe(0);
      const picture = as ? `end.${as}.png` : 'end.png';
      fs.copyFileSync(path.join(sandbox.project, 'mcp-calls', picture), testInfo.outputPath(picture));
    });
  },

  /** Runs a framework's server on Node 22, which both need, and with no telemetry. */
  async start({ sandbox }, use) {
    const started = [];
    await use(async (cwd: string, args: string[]) => {
      const node = path.join(await fromCondaForge('node-22', ['nodejs=22']), 'node');
      const port = String(await freePort());
      const env = {
        ...sandbox.env,
        NODE_ENV: 'production',
        DO_NOT_TRACK: '1',
        HOST: '127.0.0.1',
        PORT: port,
        __PORT: port,
      };
      started.push(await startProcess(node, args, { env, cwd, ready: /listening/i }));
      return ['--url', `http://127.0.0.1:${port}/mcp`];
    });
    await Promise.all(started.map(({ stop }) => stop()));
  },
});

for (const { name, version, tool, values, app, troubles } of EXAMPLES)
  test(`the example ${name} shows its content`, async ({ sandbox, cli, play }) => {
    against(`server-${name} ${version}`);
    const packages = EXAMPLES.map((each) => `@modelcontextprotocol/server-${each.name}@${each.version}`);
    const modules = path.join(await installed('example-apps', packages), 'node_modules/@modelcontextprotocol');
    const url = name === 'pdf' ? sandbox.write('project/one.pdf', PDF) : undefined;
    const target = [
      '--',
      process.execPath,
      path.join(modules, `server-${name}/dist/index.js`),
      '--stdio',
      url ?? [],
    ].flat();
    await play({ tool, arguments: { ...values, url }, app }, target);
    const { stdout } = await cli(['check', '--for', 'claude,chatgpt,vscode,cursor', '--json', ...target]);
    const said = new Set();
    JSON.parse(stdout, (_, value) => (value?.code?.startsWith?.('app-') && said.add(value.cause) ? undefined : value));
    expect(said).toEqual(new Set(troubles));
  });

const FRAMEWORKS = ['skybridge@2.0.0', 'sunpeak@0.20.79', 'react@19.2.8', 'react-dom@19.2.8', 'zod@4.4.3'];

async function projectIn(sandbox, template: (modules: string) => string) {
  const modules = path.join(await installed('app-frameworks', FRAMEWORKS), 'node_modules');
  const project = path.join(sandbox.root, 'app');
  fs.cpSync(template(modules), project, { recursive: true, filter: (file) => path.basename(file) !== 'node_modules' });
  fs.symlinkSync(modules, path.join(project, 'node_modules'));
  return project;
}

test('a skybridge App works by the standard alone, and mixed with window.openai', async ({ sandbox, start, play }) => {
  against('skybridge 2.0.0');
  const project = await projectIn(sandbox, () => path.join(import.meta.dirname, 'servers/skybridge'));
  const bundling = ['shelf.mjs', '--bundle', '--minify', '--format=esm', '--define:import.meta.env={}'];
  output('node_modules/.bin/esbuild', [...bundling, '--outfile=dist/assets/shelf.js'], { cwd: project });
  sandbox.write('app/dist/assets/style.css', '');
  sandbox.write('app/dist/assets/.vite/manifest.json', {
    shelf: { isEntry: true, name: 'shelf', file: 'shelf.js' },
    'style.css': { file: 'style.css' },
  });
  const target = await start(project, ['server.mjs']);
  const using = [
    { click: 'Count' },
    { click: 'Rate' },
    ...see('5 stars, 12 books'),
    { click: 'Ask' },
    { said: 'Tell me more' },
  ];
  const step = (bridge: string) => ({
    tool: 'show_shelf',
    arguments: {},
    app: [...see(`Emma by way of ${bridge}`), ...using],
  });
  await play(step('the standard'), target);
  await play(step('both bridges'), target, 'chatgpt');
});

test("sunpeak's own template works in the workbench, and as ChatGPT", async ({ sandbox, start, play }) => {
  against('sunpeak 0.20.79');
  const project = await projectIn(sandbox, (modules) => path.join(modules, 'sunpeak/template'));
  const target = await start(project, ['node_modules/sunpeak/bin/sunpeak.js', 'start']);
  const post = { content: 'Books are in', platforms: ['x'], schedule: 'now', scheduledTime: '', visibility: 'public' };
  const step = { tool: 'review-post', arguments: post, app: see('Review Your Post', 'Books are in') };
  await play(step, target);
  await play(step, target, 'chatgpt');
});
