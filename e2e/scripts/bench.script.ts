// Times the built app and the MCP Inspector on the same work, in turns, and prints the ratios.
// BENCH_RUNS sets the number of runs, and BENCH_ONLY=Workbench leaves the Inspector out.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { InspectorDriver, installInspector, MCPDO, NODE } from '../bench/inspector-driver.ts';
import { measure, median, painted, timed, when } from '../bench/measure.ts';
import { shows } from '../bench/timings.ts';
import { WorkbenchDriver } from '../bench/workbench-driver.ts';
import { fixture } from '../support/processes.ts';
import { CLI, Sandbox, target, test } from '../support/test.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const PATIENCE_MS = 30_000;
const IDLE_MS = 3000;
const DRIVERS = [InspectorDriver, WorkbenchDriver].filter(({ label }) => label === (process.env.BENCH_ONLY ?? label));

const connecting = (list: string, count: number) => async (driver) => {
  await driver.open([`--${list.toLowerCase()}`, String(count)]);
  return driver.connect(list, count);
};

const running = (tool: string, value, text: string) => async (driver) => {
  await driver.launchConnected();
  await driver.select(tool);
  await pause(IDLE_MS / 3);
  return driver.run(value, text, 1000);
};

const middle = (samples) => ({
  ms: median(samples.map(({ ms }) => ms)),
  stall: Math.max(...samples.map(({ stall = 0 }) => stall)),
});

const WORK = {
  'Launch until tools are listed': (driver) => timed(() => driver.launchConnected()),
  async 'Run echo until painted'(driver) {
    const samples = [await running('echo', 'first', 'first')(driver)];
    for (let count = 0; count < 8; count++) samples.push(await driver.run(`echo-${count}`, `echo-${count}`, 100));
    return middle(samples);
  },
  'Connect until 5,000 tools are usable': connecting('Tools', 5000),
  'Connect until 10,000 resources are usable': connecting('Resources', 10_000),
  async 'Slowest filter keystroke, 5,000 tools'(driver) {
    const listing = [CLI, 'list', 'tools', '--json', ...target('load-server.mjs', '--tools', '5000')];
    const { tools } = JSON.parse(execFileSync(NODE, listing, { env: driver.sandbox.env, maxBuffer: 2 ** 26 }));
    await driver.launchConnected(['--tools', '5000'], 5000);
    await driver.focusFilter();
    await pause(IDLE_MS / 3);
    const samples = [];
    for (const [key, query] of [
      ['i', 'i'],
      ['n', 'in'],
      ['v', 'inv'],
      ['Backspace', 'in'],
      ['Backspace', 'i'],
      ['Backspace', ''],
    ])
      samples.push(
        await measure(
          driver.page,
          key,
          driver.filtered(query, tools.filter(({ name }) => name.includes(query)).length),
          100,
        ),
      );
    return { ...middle(samples), ms: Math.max(...samples.map(({ ms }) => ms)) };
  },
  '10 MB of text until painted': running('big_text', 10, '00000001'),
  '1,000 JSON rows until painted': running('big_json', 1000, 'account-1'),
  '50,000 JSON rows until painted': running('big_json', 50_000, 'account-1'),
  async '20,000 notifications until responsive'(driver) {
    const { settledMs, stall } = await running('flood', 20_000, 'flood done')(driver);
    return { ms: settledMs, stall };
  },
  async 'Memory, idle'(driver) {
    await driver.launchConnected();
    await pause(IDLE_MS);
    return { mebibytes: driver.memory() };
  },
  async 'Memory, after that flood'(driver) {
    await running('flood', 20_000, 'flood done')(driver);
    return { mebibytes: driver.memory() };
  },
};

async function sample(Driver, work, desktop) {
  const driver = new Driver(new Sandbox(desktop.env));
  try {
    return await Promise.race([work(driver), pause(PATIENCE_MS, { ms: Number.POSITIVE_INFINITY }, { ref: false })]);
  } finally {
    if (driver.page) await driver.close();
    fs.rmSync(driver.sandbox.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function summarize(samples) {
  const value = median(samples.map(({ ms, mebibytes }) => ms ?? mebibytes));
  const { stall } = middle(samples);
  const amount = `${Math.round(value).toLocaleString('en')} ${samples[0].mebibytes ? 'MiB' : 'ms'}`;
  return {
    value,
    text:
      (Number.isFinite(value) ? amount : `over ${PATIENCE_MS / 1000} s`) +
      (stall ? ` (task of ${Math.round(stall)} ms)` : ''),
  };
}

function print(name: string, samples) {
  const results = samples.map(summarize);
  const ratio = results[0].value / results[1]?.value;
  const cells = results.map(({ text }, index) => `${DRIVERS[index].label} ${text}`.padEnd(40));
  console.log(`= ${name.padEnd(44)}${cells.join('')}${Number.isFinite(ratio) ? `${ratio.toFixed(2)}x` : ''}`);
}

/** Works with the server through the least that a client can be. */
const bareServer =
  (...args: string[]) =>
  async (work) => {
    const server = spawn(NODE, [fixture('load-server.mjs'), ...args]);
    const lines = createInterface({ input: server.stdout });
    await work(async (method, params) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
      return JSON.parse((await once(lines, 'line'))[0]);
    });
    server.kill();
  };

// These are short, so they take turns call by call, and a slow spell of the machine falls on both.
test('call echo, whole process', async ({ sandbox }) => {
  const commands = [[fixture('load-server.mjs')], ...DRIVERS.map(({ callEcho }) => callEcho)];
  const samples = commands.map(() => []);
  for (let run = 0; run < RUNS * 7; run++) {
    for (const [index, command] of commands.entries())
      samples[index].push(
        await timed(() => execFileSync(NODE, command, { env: sandbox.env, cwd: sandbox.project, input: '' })),
      );
  }
  console.log(`= The server alone, from start to end: ${summarize(samples[0]).text}`);
  print('call echo, whole process', samples.slice(1));
});

test('call echo on a kept server', async ({ sandbox }) => {
  const run = (args) => execFileSync(NODE, args, { env: sandbox.env, cwd: sandbox.project, stdio: 'pipe' });
  const server = ['--', NODE, fixture('load-server.mjs')];
  run([MCPDO, 'connect', '--connection', 'load', ...server]);
  run([CLI, 'start', 'load', ...server]);
  const commands = [
    [MCPDO, '@load', 'tools/call', 'echo', 'message:=hello'],
    [CLI, 'call', 'echo', '--arg', 'message=hello', '--server', 'load'],
  ];
  const samples = commands.map(() => []);
  try {
    for (let turn = 0; turn < RUNS * 7; turn++)
      for (const [index, command] of commands.entries()) samples[index].push(await timed(() => run(command)));
  } finally {
    run([MCPDO, 'daemon', 'stop']);
    run([CLI, 'stop', 'load']);
  }
  print('call echo on a kept server', samples.slice(-DRIVERS.length));
});

test('From a save to the new result', async ({ sandbox }) => {
  const run = (...args) =>
    execFileSync(NODE, args, { env: sandbox.env, cwd: sandbox.project, stdio: 'pipe', input: '' });
  run(CLI, 'start', 'load', '--watch', '*.js', '--', NODE, fixture('load-server.mjs'));
  const [saves, starts] = [[], []];
  for (let turn = 0; turn < RUNS * 7; turn++) {
    sandbox.write('project/source.js', `// ${turn}`);
    saves.push(await timed(() => run(CLI, 'call', 'echo', '--arg', 'message=hello', '--server', 'load')));
    starts.push(await timed(() => run(fixture('load-server.mjs'))));
  }
  run(CLI, 'stop', 'load');
  console.log(
    `= From a save to a command's result: ${summarize(saves).text}, of which the server ${summarize(starts).text}`,
  );
});

test('From a save to the new result, in the window', async ({ launch, sandbox }) => {
  const load = { command: NODE, args: [fixture('load-server.mjs')], dev: { watch: '*.js' } };
  sandbox.write('project/.vscode/mcp.json', { servers: { load } });
  const workbench = await launch([sandbox.project, '--server', 'load', '--trust']);
  await workbench.call('echo', { message: 'hello' });
  const isRun = (count) => shows('.pager', `${count} of ${count}`);
  const isAnswered = when(() => document.querySelector('.result-parts'));
  const [saves, starts] = [[], []];
  for (let count = 2; count < RUNS * 7; count++) {
    starts.push(await timed(() => execFileSync(NODE, [fixture('load-server.mjs')], { input: '' })));
    await pause(IDLE_MS / 3);
    const shown = painted(workbench.page, `() => (${isRun(count)})() && (${isAnswered})()`);
    sandbox.write('project/source.js', `// ${count}`);
    saves.push(await timed(() => shown));
  }
  console.log(
    `= From a save to the window's result: ${summarize(saves).text}, of which the server ${summarize(starts).text}`,
  );
});

test('The floor of a long list: the server started, and its list received and parsed', async () => {
  for (const [list, count] of Object.entries({ tools: 5000, resources: 10_000 })) {
    const samples = [];
    for (let run = 0; run < RUNS * 3; run++)
      samples.push(await timed(() => bareServer(`--${list}`, String(count))((ask) => ask(`${list}/list`, {}))));
    console.log(`= The floor of ${count.toLocaleString('en')} ${list}: ${summarize(samples).text}`);
  }
});

test('The floor of 50,000 rows: the answer received and parsed, and nothing drawn', async () => {
  const samples = [];
  for (let run = 0; run < RUNS; run++)
    await bareServer()(async (ask) => {
      await ask('ping', {});
      samples.push(await timed(() => ask('tools/call', { name: 'big_json', arguments: { rows: 50_000 } })));
    });
  console.log(`= The floor of 50,000 JSON rows: ${summarize(samples).text}`);
});

test.describe.configure({ timeout: 600_000 });
test.beforeAll(installInspector);

for (const [name, work] of Object.entries(WORK)) {
  test(name, async ({ desktop }) => {
    const samples = DRIVERS.map(() => []);
    for (let run = 0; run < RUNS; run++) {
      for (const [index, Driver] of DRIVERS.entries())
        if (samples[index][0]?.ms !== Number.POSITIVE_INFINITY)
          samples[index].push(await sample(Driver, work, desktop));
    }
    print(name, samples);
  });
}
