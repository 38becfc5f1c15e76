import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { instrument } from './support/host-requests.ts';
import { fixture, processesWith } from './support/processes.ts';
import { CLI, entry, expect, needs, target, test } from './support/test.ts';

const hasBubblewrap = spawnSync('bwrap', ['--dev-bind', '/', '/', 'true']).status === 0;

test('killed while it records and saves, the app loses no finished run and leaves no process', async ({
  launch,
  sandbox,
}) => {
  const marker = `--page-size=${process.pid}000`;
  const file = sandbox.write('project/.vscode/mcp.json', {
    servers: { load: entry('load-server.mjs', {}, marker, '--ignore-eof') },
  });
  const finished = [];
  for (const [round, moment] of [
    ...fc.sample(fc.integer({ min: 5, max: 60 }), { seed: 8, numRuns: 4 }),
    undefined,
  ].entries()) {
    const workbench = await launch([sandbox.project]);
    await instrument(workbench);
    const stored = await workbench.page.evaluate(
      (ids) => Promise.all(ids.map((id) => window.ask('runs.response', { id }))),
      finished,
    );
    expect(stored.map(({ part }) => part)).toEqual(finished.map(() => expect.stringContaining('kept')));
    await expect(workbench.page.getByRole('alert')).toHaveCount(0);
    if (moment === undefined) break;
    await (round === 0 ? workbench.trustAndStart('load') : workbench.start('load'));
    await workbench.expectState('load', 'connected');
    finished.push(
      ...(await workbench.page.evaluate(
        async ([file, moment]) => {
          const forever = async (step) => {
            for (let count = 1; ; count++) await step(count);
          };
          forever(() => window.call('flood', { count: 500 }));
          forever((count) => window.ask('settings.set', { key: 'requestTimeoutSeconds', value: 60 + count }));
          forever(async () => {
            const { text } = await window.ask('files.read', { file });
            await window.ask('files.write', { file, text: `${text} `, base: text });
          });
          const ids = [];
          while (ids.length < moment) ids.push(await window.call('echo', { message: 'kept' }));
          return ids;
        },
        [file, moment],
      )),
    );
    workbench.app.process().kill('SIGKILL');
    await once(workbench.app.process(), 'exit');
    workbench.pageErrors.length = 0;
    await expect.poll(() => processesWith(marker)).toEqual([]);
    for (const written of [file, ...fs.readdirSync(sandbox.data).filter((name) => name.endsWith('.json'))])
      expect(JSON.parse(sandbox.read(path.resolve(sandbox.data, written))), written).toBeInstanceOf(Object);
  }
});

test('a crashed page comes back with its server connected and its question pending', async ({ launch }) => {
  const workbench = await launch(target('load-server.mjs'));
  await expect(workbench.main).toContainText(/process \d+/);
  const [serverProcess] = /process \d+/.exec(await workbench.main.textContent());
  await workbench.call('crash');
  await expect(workbench.dialog).toContainText('Call crash');
  const shown = await workbench.app.evaluate(async ({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    const loaded = new Promise((resolve) => webContents.once('did-finish-load', resolve));
    process.kill(webContents.getOSProcessId(), 'SIGKILL');
    await loaded;
    return webContents.executeJavaScript(`(async () => {
      const until = async (selector) => { while (!document.querySelector(selector)) await new Promise(requestAnimationFrame); };
      await until('dialog[open]');
      document.querySelector('[role=treeitem]').click();
      await until('.page .facts');
      return document.body.textContent;
    })()`);
  });
  expect(shown).toContain(serverProcess);
  expect(shown).toContain('Call crash');
});

for (const [trouble, mount, message] of [
  ['read-only', (data) => `--ro-bind ${data} ${data}`, /cannot be (opened|written)/],
  ['full', (data) => `--size ${2 ** 23} --tmpfs ${data}`, /cannot be written: .*full/],
]) {
  test(`with a ${trouble} data folder, the app says so and stays usable`, async ({ launch, sandbox }) => {
    needs('bubblewrap', hasBubblewrap);
    sandbox.write('data/settings.json', {});
    const electron = createRequire(import.meta.url)('electron');
    const program = sandbox.write(
      'confined',
      `#!/bin/sh\nexec bwrap --dev-bind / / ${mount(sandbox.data)} ${electron} "$@"`,
    );
    fs.chmodSync(program, 0o755);
    const workbench = await launch(target('load-server.mjs'), {}, program);
    await workbench.call('big_text', { megabytes: '10' });
    await expect(workbench.result).toContainText('00000001');
    await expect(workbench.page.getByRole('alert').first()).toContainText(message);
    await workbench.call('echo', { message: 'still here' });
    await expect(workbench.result).toContainText('still here');
    expect(fs.readdirSync(sandbox.data)).toEqual(['settings.json']);
  });
}

test('the window, the command line and tap share one data folder at once', async ({ launch, sandbox, cli }) => {
  const names = ['one', 'two', 'three'];
  sandbox.write('project/.vscode/mcp.json', {
    servers: Object.fromEntries(
      ['load', ...names].map((name) => [
        name,
        entry(
          name === 'load' ? 'load-server.mjs' : 'awkward-server.mjs',
          {},
          ...(name === 'load' ? [] : ['dies-on-probe']),
        ),
      ]),
    ),
  });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('load');
  await workbench.call('flood', { count: '30000' });
  const throughTap = async () => {
    const client = new Client({ name: 'a host', version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [CLI, 'tap', '--server', 'load'],
        env: sandbox.env,
        cwd: sandbox.project,
      }),
    );
    await client.callTool({ name: 'echo', arguments: { message: 'by way of tap' } });
    await client.close();
  };
  const [, , ...called] = await Promise.all([
    throughTap(),
    throughTap(),
    ...names.map((name) => cli(['call', 'hello', '--trust', '--server', name])),
  ]);
  expect(called.map(({ status }) => status)).toEqual([0, 0, 0]);
  // Each of them remembered its server's era in the one file.
  expect(sandbox.read('data/servers.json').match(/legacy/gi)).toHaveLength(3);
  await expect(workbench.result).toContainText('flood done');
  await workbench.traffic.getByRole('searchbox').fill('by way of tap');
  await expect(workbench.traffic.getByRole('row')).toHaveCount(4);
  await expect(workbench.page.getByRole('alert')).toHaveCount(0);
});

/** The live heaps of the page and of each thread, in MiB, and what the main process holds open. */
async function holdings({ app, page }) {
  const threads = await app.evaluate(async () => {
    const session = new (process.getBuiltinModule('node:inspector/promises').Session)();
    const ids = [];
    session.connect();
    session.on('NodeWorker.attachedToWorker', ({ params }) => ids.push(params.sessionId));
    await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
    const send = (sessionId, method) =>
      new Promise((resolve) => {
        session.once('NodeWorker.receivedMessageFromWorker', ({ params }) =>
          resolve(JSON.parse(params.message).result),
        );
        session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 1, method }) });
      });
    let used = 0;
    for (const id of ids) {
      await send(id, 'HeapProfiler.collectGarbage');
      used += (await send(id, 'Runtime.getHeapUsage')).usedSize;
    }
    session.disconnect();
    return used;
  });
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devTools.send('Runtime.getHeapUsage');
  return {
    threads: threads / 2 ** 20,
    page: usedSize / 2 ** 20,
    handles: fs.readdirSync(`/proc/${app.process().pid}/fd`).length,
  };
}

test('500 restarts and 20,000 calls leak no memory, handles or processes', async ({ launch, sandbox }) => {
  test.skip(process.platform !== 'linux', 'reads /proc');
  test.setTimeout(240_000);
  const workbench = await launch(['--', 'sh', fixture('tiny-server.sh'), sandbox.root]);
  await workbench.call('hello');
  await instrument(workbench);
  const work = (restarts) =>
    workbench.page.evaluate(async (restarts) => {
      for (let count = 0; count < restarts; count++) {
        await window.ask('servers.restart', { serverId: window.serverIds[0] });
        await Promise.all(Array.from({ length: 40 }, () => window.call('hello', {})));
      }
    }, restarts);
  // Drawing takes most of the time, so only some of the work is on screen.
  const unseen = async (restarts) => {
    await workbench.command('Add Server');
    await workbench.button('Toggle bottom panel').click();
    await work(restarts);
    await workbench.button('Toggle bottom panel').click();
    await workbench.tab('hello').click();
  };
  await unseen(60);
  await work(40);
  const before = await holdings(workbench);
  await work(100);
  await unseen(300);
  const after = await holdings(workbench);
  await expect(workbench.result).toContainText('of 20,001');
  expect(before.threads).toBeGreaterThan(5);
  for (const [what, slack] of Object.entries({ threads: 3, page: 3, handles: 10 }))
    expect(after[what], what).toBeLessThan(before[what] + slack);
  expect(processesWith(`tiny-server.sh ${sandbox.root}`).filter((line) => !line.includes('electron'))).toHaveLength(1);
});
