import { spawn } from 'node:child_process';
import { on } from 'node:events';
import { measure, timed } from '../../bench/measure.ts';
import { command, report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { CLI, entry, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const MAIN = '#work-area';
const ECHO = { tool: 'echo', arguments: { message: 'hi' } };
const WRITE = { tool: 'crm_create_attachment', arguments: { attachment_id: 'a' } };
/** A snapshot has room for 10,000 rows, but not for the text that repeats them. */
const table = (rows: number) => ({
  tool: 'big_json',
  arguments: { rows },
  expect: { ignore: ['/content'], snapshot: { structuredContent: { rows: [] } } },
});

const configure = (sandbox) => sandbox.write('project/.vscode/mcp.json', { servers: { s0: entry('load-server.mjs') } });
const save = (sandbox, name: string, step) =>
  sandbox.write(`project/mcp-calls/${name}.call.json`, { version: 1, server: 's0', steps: [step] });

function saveMany(sandbox, folder: string, count: number, step) {
  for (let index = 0; index < count; index++) save(sandbox, `${folder}/${index}`, step);
}

async function open(launch, sandbox) {
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('s0');
  await workbench.expectState('s0', 'connected');
  await workbench.command('Show Saved Calls');
  return { workbench, inWindow: await reporterFor(workbench) };
}

for (const scale of SCALES) {
  test(`saved calls on the command line, at ${scale} times`, async ({ sandbox }) => {
    const run = (args: string[], status = 0) => command(sandbox, ['test', '--trust', ...args], status);
    const rows = 1000 * scale;
    configure(sandbox);
    saveMany(sandbox, 'reads', 100 * scale, ECHO);
    await report(`test, ${100 * scale} saved calls`, () => run(['mcp-calls/reads']));
    saveMany(sandbox, 'writes', 5 * scale, WRITE);
    await report(`test, ${5 * scale} saved calls that write`, () => run(['mcp-calls/writes']), 1);
    await report(`test --update, ${rows} rows`, () => {
      save(sandbox, 'table/rows', table(rows));
      return run(['mcp-calls/table', '--update']);
    });
    await report(`test, a snapshot of ${rows} rows`, () => run(['mcp-calls/table']));
    sandbox.write(
      'project/mcp-calls/table/rows.call.json',
      sandbox.read('project/mcp-calls/table/rows.call.json').replaceAll('"open"', '"new"'),
    );
    await report(`test, a snapshot of ${rows} rows that differs`, () => run(['mcp-calls/table'], 1));

    const watching = spawn(process.execPath, [CLI, 'test', '--trust', '--watch', 'mcp-calls/reads'], {
      env: sandbox.env,
      cwd: sandbox.project,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const said = on(watching.stderr, 'data');
    const roundEnded = async () => {
      while (!String((await said.next()).value).includes('Waiting for a save'));
    };
    await roundEnded();
    await report(`test --watch, from a save through ${100 * scale} saved calls`, (count) => {
      save(sandbox, 'reads/0', { ...ECHO, arguments: { message: `edit ${count}` } });
      return timed(roundEnded);
    });
    watching.kill();
  });

  test(`many saved calls in the window, at ${scale} times`, async ({ launch, sandbox }) => {
    const count = 100 * scale;
    configure(sandbox);
    saveMany(sandbox, 'reads', count, ECHO);
    const { workbench, inWindow } = await open(launch, sandbox);
    const { page } = workbench;
    const ask = (name: string, input = {}) => timed(() => page.evaluate((sent) => window.ask(...sent), [name, input]));
    await inWindow(`Run All, ${count} saved calls`, () => ask('saved.run'), 1);
    await inWindow(`Look for changes among ${count} saved calls`, () => ask('saved.scan'));
    const runIds = [await page.evaluate(() => window.call('echo', { message: 'new' }))];
    await inWindow(`Save a call beside ${count}`, () => ask('saved.create', { runIds }));
  });

  test(`a large saved call in the window, at ${scale} times`, async ({ launch, sandbox }) => {
    const rows = 1000 * scale;
    configure(sandbox);
    const file = save(sandbox, 'rows', table(rows));
    const { workbench, inWindow } = await open(launch, sandbox);
    const { page, main } = workbench;
    const ask = (name: string, input = {}) => timed(() => page.evaluate((sent) => window.ask(...sent), [name, input]));
    const run = () => ask('saved.run', { files: [file] });
    await inWindow(`Run a saved call whose ${rows} rows are new`, run, 1);
    await inWindow(
      `Accept the New Snapshot, ${rows} rows`,
      () => measure(page, workbench.button('Accept the New Snapshot', main), shows(MAIN, '200 fields shown')),
      1,
    );
    await inWindow(`Run a saved call of ${rows} rows`, run);
    await inWindow(`Leave out a field of ${rows} rows`, () =>
      ask('saved.ignore', { file, step: 0, pointer: '/structuredContent/rows/*/amount', isIgnored: true }),
    );

    // With the text that repeats them, these just fit in a snapshot.
    const flowRows = 700 * scale;
    const runIds = await page.evaluate(
      async (count) => [
        await window.call('big_json', { rows: count }),
        await window.call('echo', { message: 'branch-4' }),
      ],
      flowRows,
    );
    await inWindow(`Plan a flow over ${flowRows} rows`, () => ask('saved.plan', { runIds }));
    await inWindow(`Save a flow over ${flowRows} rows`, () => ask('saved.create', { runIds }));
  });
}
