// Prints how long the window and the command line take on the load server, at one size and at ten times that.

import { execFileSync } from 'node:child_process';
import { fixture } from '../support/processes.ts';
import { CLI, target, test } from '../support/test.ts';

const RUNS = 3;
const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

async function report(label: string, measure) {
  const samples = [];
  for (let run = 0; run < RUNS; run++) samples.push(await measure(run));
  const longest = Math.max(...samples.map(({ stall = 0 }) => stall));
  console.log(
    `${label.padEnd(44)} ${median(samples.map(({ ms }) => ms))} ms${longest ? `, longest task ${Math.round(longest)} ms` : ''}`,
  );
}

async function timed(work) {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

/** From a real click or key press until a frame with the text has been drawn, and the longest task until the page is idle. */
async function untilPainted({ page }, act, selector: string, text: string) {
  await page.evaluate(
    ([place, wanted]) => {
      const tasks = [];
      const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
      observer.observe({ type: 'longtask' });
      const began = new Promise((resolve) => {
        for (const type of ['click', 'keydown']) addEventListener(type, resolve, { once: true, capture: true });
      });
      window.timing = began.then(async ({ timeStamp }) => {
        const shows = (selector, part) => document.querySelector(selector)?.textContent.includes(part);
        do await new Promise(requestAnimationFrame);
        while (!shows(place, wanted));
        await new Promise((resolve) => setTimeout(resolve));
        const ms = performance.now() - timeStamp;
        while (shows(place, 'Loading all')) await new Promise(requestAnimationFrame);
        await new Promise((resolve) => requestIdleCallback(resolve));
        observer.disconnect();
        return { ms, stall: Math.max(0, ...tasks.map(({ duration }) => duration)) };
      });
    },
    [selector, text],
  );
  await act();
  return page.evaluate(() => window.timing);
}

async function clearStore(workbench) {
  for (const command of ['clear history', 'clear traffic']) {
    await workbench.command(command);
    await workbench.button('Clear').click();
  }
  await workbench.traffic.getByText('Start a server').waitFor();
}

test.describe.configure({ mode: 'serial', timeout: 300_000 });

test('starting', async ({ launch, sandbox }) => {
  const node = (...args) => timed(() => execFileSync(process.execPath, args, { env: sandbox.env, input: '' }));
  await report('Node alone', () => node('-e', ''));
  await report('The server alone', () => node(fixture('load-server.mjs')));
  await report('call echo, whole process', () =>
    node(CLI, 'call', 'echo', '--arg', 'message=hi', ...target('load-server.mjs')),
  );
  const launchUntil = (args, row) => async () => {
    const start = performance.now();
    const workbench = await launch(args);
    await workbench.row(row).waitFor();
    const ms = performance.now() - start;
    await workbench.app.close();
    return { ms };
  };
  await report('Launch until tools are listed', launchUntil(target('load-server.mjs'), 'echo'));
  for (const count of [200, 2000]) {
    const servers = Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`s${index}`, { command: 'a', args: ['${workspaceFolder}'] }]),
    );
    const file = sandbox.write('project/.vscode/mcp.json', { servers });
    await report(`Launch on a folder of ${count} servers`, launchUntil([sandbox.project], 's0'));
    await report(`servers, ${count} of them`, () => node(CLI, 'servers', '--config', file));
  }
});

for (const scale of [1, 10]) {
  test(`the window at ${scale} times`, async ({ launch }) => {
    const tools = 5000 * scale;
    const workbench = await launch(target('load-server.mjs', '--tools', String(tools)));
    await workbench.row('echo').waitFor();
    await report(`Filter keystroke, ${tools} tools`, async () => {
      await workbench.filter.clear();
      return untilPainted(workbench, () => workbench.page.keyboard.press('e'), '[role=tree]', ' of ');
    });
    const runs = [
      ['echo', 'message', 'hello', 'hello'],
      ['big_text', 'megabytes', 10 * scale, '00000001'],
      ['big_json', 'rows', 1000 * scale, 'account-1'],
      ['big_json', 'rows', 50_000 * scale, 'account-1'],
      ['flood', 'count', 20_000 * scale, 'flood done'],
    ];
    for (const [tool, field, value, text] of runs) {
      await report(`${tool}, ${field} ${value}`, async () => {
        await clearStore(workbench);
        await workbench.open(tool);
        await workbench.field(field).fill(String(value));
        await workbench.result.getByText('Press Run').waitFor();
        return untilPainted(workbench, () => workbench.run(), '[aria-label=Result]', text);
      });
    }
  });
}
