// Prints how long the app takes on work that the benchmark leaves out, at one size and at ten times that.

import { execFileSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { measure, median, memoryOf, painted, timed, when } from '../bench/measure.ts';
import { listed } from '../bench/workbench-driver.ts';
import { instrument } from '../support/host-requests.ts';
import { fixture } from '../support/processes.ts';
import { CLI, entry, target, test } from '../support/test.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const RESULT = '[aria-label=Result]';

const shows = (selector: string, text: string) =>
  when((place, part) => document.querySelector(place)?.textContent.includes(part), selector, text);

async function report(label: string, work, runs = RUNS) {
  const samples = [];
  for (let run = 0; run < runs; run++) samples.push(await work(run));
  const [ms, stall] = [median(samples.map(({ ms }) => ms)), Math.max(...samples.map(({ stall = 0 }) => stall))];
  console.log(
    `= ${label.padEnd(48)}${ms.toFixed(ms < 10 ? 2 : 0)} ms${stall ? ` (task of ${Math.round(stall)} ms)` : ''}`,
  );
}

const run = (workbench, condition: string) =>
  measure(workbench.page, workbench.button('Run', workbench.main), condition);

const launchUntil = (launch, args, condition) => async () => {
  const start = performance.now();
  const workbench = await launch(args);
  await painted(workbench.page, condition);
  const ms = performance.now() - start;
  await workbench.app.close();
  return { ms };
};

test.describe.configure({ timeout: 300_000 });

for (const scale of [1, 10]) {
  test(`large work, at ${scale} times`, async ({ launch }) => {
    const lists = { Tools: 5000 * scale, Resources: 10_000 * scale };
    for (const [list, count] of Object.entries(lists)) {
      const workbench = await launch(target('load-server.mjs', `--${list.toLowerCase()}`, String(count)));
      const isListed = listed(list, count);
      await painted(workbench.page, isListed);
      await report(`Filter keystroke, ${count} ${list}`, async () => {
        await workbench.filter.clear();
        return measure(workbench.page, 'v', shows('[role=tree]', ' of '));
      });
      await workbench.app.close();
      await report(
        `Launch until ${count} ${list} are listed`,
        launchUntil(
          launch,
          target('load-server.mjs', `--${list.toLowerCase()}`, String(count), `--page-size=${count}`),
          isListed,
        ),
        1,
      );
    }
    const workbench = await launch(target('load-server.mjs'));
    await instrument(workbench);
    await workbench.app.evaluate(() => {
      globalThis.delays = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
      globalThis.delays.enable();
    });
    for (const [tool, field, value, text] of [
      ['big_json', 'rows', 1000 * scale, 'account-1'],
      ['flood', 'count', 20_000 * scale, 'flood done'],
      ['big_text', 'megabytes', 10 * scale, '00000001'],
      ['big_json', 'rows', 50_000 * scale, 'account-1'],
    ]) {
      const prepare = async () => {
        await workbench.page.evaluate(() =>
          Promise.all([window.ask('runs.clear', {}), window.ask('traffic.clear', {})]),
        );
        await workbench.open(tool);
        await workbench.field(field).fill(String(value));
        await workbench.result.getByText('Press Run').waitFor();
      };
      await report(`${tool}, ${field} ${value}`, () => prepare().then(() => run(workbench, shows(RESULT, text))));
      const isWhole = when(() => document.querySelector('.result-parts:enabled'));
      const showAll = workbench.button('Show All', workbench.result);
      const isHeldBack = await showAll.isVisible();
      if (tool !== 'flood')
        await report(`  until whole, from ${isHeldBack ? 'Show All' : 'Run'}`, async () => {
          await prepare();
          if (!isHeldBack) return run(workbench, isWhole);
          await workbench.run();
          return measure(workbench.page, showAll, isWhole);
        });
      const delay = await workbench.app.evaluate(() => [globalThis.delays.max / 1e6, globalThis.delays.reset()][0]);
      console.log(
        `=   then ${Math.round(memoryOf([workbench.app.process().pid]))} MiB; main thread held ${Math.round(delay)} ms at most`,
      );
    }
    await workbench.page.evaluate(
      async (rows) => [await window.call('big_json', { rows }), await window.call('big_json', { rows: rows + 1 })],
      1000 * scale,
    );
    await report(`Diff of ${1000 * scale} rows`, async () => {
      await workbench.tab('Result').click();
      return measure(workbench.page, workbench.tab('Diff'), shows(RESULT, `"id": ${1000 * scale + 1}`));
    });
  });

  test(`hosts, at ${scale} times`, async ({ launch }) => {
    const count = 500 * scale;
    const workbench = await launch(target('load-server.mjs', '--tools', String(count)));
    const { page, main } = workbench;
    await main.getByRole('button', { name: /^See w/ }).waitFor();
    const hasRows = when(() => document.querySelector('.hosts-grid [aria-rowindex="3"]'));
    await report(`Open Hosts, ${count} tools`, () => measure(page, workbench.button('Hosts'), hasRows), 1);
    await report('  open a cell', async (row) => {
      const name = await page.locator(`.hosts-grid [aria-rowindex="${row + 3}"] > :first-child`).innerText();
      const cell = page.locator(`.hosts-grid [aria-rowindex="${row + 3}"] > :nth-child(3)`);
      return measure(page, cell, shows('.sides', `name: ${name}`));
    });
    await report('  a keystroke in its filter', async () => {
      await main.getByRole('searchbox', { name: 'Find a tool' }).clear();
      return measure(page, 'v', shows('.matrix-names', ' of '));
    });
    await instrument(workbench);
    for (const [label, request, input] of [
      ['the tool list', 'items.list', { kind: 'tools' }],
      ['every host', 'hosts.table', {}],
    ]) {
      // With the view closed, so that nothing has been worked out beforehand.
      await workbench.open('echo');
      await report(`  restart until ${label} is in the window`, () =>
        page.evaluate(
          async ([request, input]) => {
            const [serverId] = window.serverIds;
            const isListed = new Promise((resolve) =>
              window.workbench.onEvent(({ patch }) => {
                const { status, lists } = patch?.servers?.[serverId] ?? {};
                if (status?.state === 'running' && lists.tools.cached === false) resolve();
              }),
            );
            const start = performance.now();
            await Promise.all([window.ask('servers.restart', { serverId }), isListed]);
            await window.ask(request, { serverId, ...input });
            return { ms: performance.now() - start };
          },
          [request, input],
        ),
      );
    }
  });

  test(`many things, at ${scale} times`, async ({ launch, sandbox }) => {
    const configure = (count) => {
      const servers = Array.from({ length: count }, (_, index) => [`s${index}`, entry('load-server.mjs')]);
      sandbox.write('project/.vscode/mcp.json', { servers: Object.fromEntries(servers) });
    };
    configure(200 * scale);
    await report(
      `Launch on a folder of ${200 * scale} servers`,
      launchUntil(launch, [sandbox.project], shows('[role=tree]', 's0')),
    );

    configure(3 * scale);
    const node = (...args) =>
      timed(() =>
        execFileSync(process.execPath, [CLI, ...args], { env: sandbox.env, cwd: sandbox.project, maxBuffer: 2 ** 28 }),
      );
    await report(`check, ${500 * scale} tools`, () =>
      node('check', ...target('load-server.mjs', '--tools', String(500 * scale))),
    );
    for (let index = 0; index < 100 * scale; index++)
      sandbox.write(`project/mcp-calls/${index}.call.json`, {
        version: 1,
        server: 's0',
        steps: [{ tool: 'echo', arguments: { message: 'hi' } }],
      });
    await report(`test, ${100 * scale} saved calls`, () => node('test', '--trust'));

    let workbench = await launch([sandbox.project]);
    await instrument(workbench);
    await workbench.page.evaluate(() =>
      window.workbench.onEvent(({ patch }) => {
        for (const { id } of Object.values(patch?.questions ?? {}).filter(Boolean))
          window.workbench.request('questions.answer', { id, answer: { trusted: true } });
      }),
    );
    await report(
      `Start ${3 * scale} servers at once`,
      () =>
        timed(() =>
          workbench.page.evaluate(() =>
            Promise.all(window.serverIds.map((serverId) => window.ask('servers.restart', { serverId }))),
          ),
        ),
      1,
    );
    await workbench.row('echo').first().click();
    await report(
      `Run echo beside ${3 * scale} live servers`,
      async (count) => {
        await workbench.field('message').fill(`live-${count}`);
        return run(workbench, shows(RESULT, `live-${count}`));
      },
      7,
    );
    await workbench.page.evaluate(async (count) => {
      for (let done = 0; done < count; done += 50)
        await Promise.all(Array.from({ length: 50 }, () => window.call('echo', { message: 'earlier' })));
    }, 500 * scale);
    await report(
      `Run echo after ${500 * scale} runs`,
      async (count) => {
        await workbench.field('message').fill(`later-${count}`);
        return run(workbench, shows(RESULT, `later-${count}`));
      },
      7,
    );

    await workbench.page.evaluate((count) => window.call('flood', { count }), 100_000 * scale);
    await report(`Search ${100_000 * scale} messages`, async (count) => {
      await workbench.traffic.getByRole('searchbox').fill(`message 7777${count} o`);
      await painted(workbench.page, shows('.panel-tools', '1 line'));
      return measure(workbench.page, 'x', shows('.panel-tools', '0 lines'));
    });
    await workbench.page.evaluate(async (count) => {
      for (let sent = 0; sent < count; sent += 2) {
        await window.ask('chat.send', { text: `Question ${sent}` });
        await window.ask('chat.answer', { text: `**Answer** ${sent}` });
      }
    }, 100 * scale);
    await workbench.openChat();
    await workbench.message.fill('One more');
    await report(
      `Send in a chat of ${100 * scale} messages`,
      () => measure(workbench.page, 'Enter', shows('[role=log]', 'One more')),
      1,
    );
    await workbench.app.close();
    await report(
      'Launch with all that stored',
      launchUntil(launch, [sandbox.project], shows('[role=log]', 'One more')),
    );

    const properties = Object.fromEntries(
      Array.from({ length: 50 * scale }, (_, index) => [`field${index}`, { type: 'string' }]),
    );
    const tools = [
      { name: 'form', inputSchema: { type: 'object', properties } },
      { name: 'other', inputSchema: { type: 'object' } },
    ];
    workbench = await launch(target('described-server.mjs', sandbox.write('form.json', { tools })), {
      MCP_WORKBENCH_HOME: `${sandbox.data}2`,
    });
    await report(`Open a form of ${50 * scale} fields`, async () => {
      await workbench.row('other').click();
      return measure(workbench.page, workbench.row('form'), shows('#work-area', 'field9'));
    });
    await report(`A keystroke in it`, async (count) => {
      await workbench.field('field1').focus();
      return measure(
        workbench.page,
        'a',
        when((length) => document.activeElement.value.length === length, count + 1),
      );
    });
  });
}

test('an App, and tap', async ({ launch, sandbox }) => {
  const workbench = await launch();
  await workbench.command('Try the Demo');
  await workbench.open('show_week');
  await report("Run until an App's content is there", () =>
    timed(async () => {
      const attached = workbench.page.waitForEvent('framenavigated');
      await workbench.run();
      await painted(
        await attached,
        when(() => document.querySelector('li')),
      );
    }),
  );
  for (const [label, before] of [
    ['directly', []],
    ['through tap', [CLI, 'tap', '--', process.execPath]],
  ]) {
    const client = new Client({ name: 'timings', version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [...before, fixture('load-server.mjs')],
        env: sandbox.env,
      }),
    );
    for (const [size, runs] of [
      [10, 1000],
      [1e6, 20],
    ])
      await report(
        `echo of ${size} characters, ${label}`,
        () => timed(() => client.callTool({ name: 'echo', arguments: { message: 'x'.repeat(size) } })),
        runs,
      );
    await client.close();
  }
});
