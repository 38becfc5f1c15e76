import fs from 'node:fs';
import path from 'node:path';
import { appIn } from '../support/apps.ts';
import { addFirstApp, examplesOf, writeFirstServer } from '../support/manual.ts';
import { test } from '../support/pages.ts';
import { freePort, startProcess } from '../support/processes.ts';
import { expect } from '../support/test.ts';
import { against, cached, output } from './setup.ts';

const CREATE = ['create', '--yes', 'vite@9.4.1', 'app', '--', '--template', 'react-ts', '--no-interactive'];
const PACKAGES = ['vite@8.4.6', '@vitejs/plugin-react@6.4.0', 'react@19.3.1', '@modelcontextprotocol/ext-apps@2.2.0'];

const recipe = (caption) => examplesOf('docs/apps.md').find(({ text }) => text.startsWith(`// ${caption}`)).text;

test("a new Vite React App reloads with its state kept, by the manual's recipe", async ({ launch, sandbox }) => {
  const made = await cached('vite-app', [CREATE, PACKAGES], (cwd) => {
    output('npm', CREATE, { cwd });
    output('npm', ['install', '--ignore-scripts', '--no-audit', ...PACKAGES], { cwd: path.join(cwd, 'app') });
  });
  against(PACKAGES.join(', '));
  const cwd = path.join(sandbox.root, 'app');
  fs.cpSync(path.join(made, 'app'), cwd, { recursive: true, verbatimSymlinks: true });
  const edit = (file, from, to) =>
    sandbox.write(
      file,
      sandbox.read(file).replace(from, () => to),
    );
  const port = String(await freePort());
  edit('app/src/main.tsx', /$/, recipe('app/src/main.tsx'));
  writeFirstServer(sandbox);
  addFirstApp(sandbox);
  edit('project/tools.mjs', / {2}const \{ readFile \}.*\n.*\n/, recipe("in the resource's").replace('5173', port));
  const command = ['node_modules/vite/bin/vite.js', '--port', port, '--strictPort'];
  const vite = await startProcess(process.execPath, command, { cwd, ready: /ready in/ });
  try {
    const workbench = await launch(['--', process.execPath, 'server.mjs']);
    const { result } = workbench;
    const [app, log] = [appIn(result), result.getByRole('log')];
    await workbench.call('show_chart');
    await result.getByRole('button', { name: /^Console/ }).click();
    await workbench.button('Allow for Development').click();
    await app.getByRole('button', { name: 'Count is 0' }).click();
    await expect(log).toContainText('[vite] connected');
    await expect.poll(() => app.locator('img.base').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);

    edit('app/src/App.tsx', 'Get started', 'Changed in place');
    await expect(app.getByRole('heading', { name: 'Changed in place' })).toBeVisible();
    await expect(app.getByRole('button', { name: 'Count is 1' })).toBeVisible();
    await expect(result.getByRole('alert')).toHaveCount(0);

    edit('app/src/App.tsx', '  return (', "  if (count) throw new Error('no count')\n  return (");
    const line = sandbox.read('app/src/App.tsx').split('no count')[0].split('\n').length;
    await expect(log).toContainText(new RegExp(`Uncaught Error: no count\\s*at App \\(src/App.tsx:${line}:`));
  } finally {
    await vite.stop();
  }
});
