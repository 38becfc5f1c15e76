import { measure, timed, when } from '../../bench/measure.ts';
import { report, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { readRequest } from '../../support/model-choices.ts';
import { MODEL_KEY } from '../../support/model-endpoint.ts';
import { entry, expect, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const TRIALS = 2;
const MAIN = '#work-area';

function prepare({ sandbox, model }, count: number) {
  const cases = Array.from({ length: count }, (_, index) => ({
    prompt: `Say the number ${index} back to me, as it is.`,
    calls: [{ tool: 'echo', arguments: { message: String(index) } }],
  }));
  sandbox.write('project/.vscode/mcp.json', { servers: { s0: entry('load-server.mjs') } });
  sandbox.write('project/mcp-calls/numbers.eval.json', { version: 1, server: 's0', cases });
  model.willDecide((body) => {
    const { prompt, results, call } = readRequest(body);
    const [number] = /\d+/.exec(prompt);
    if (results.length > 0) return { text: 'There you are.' };
    return number % 7 === 0 ? call('big_json', { rows: 20 }) : call('echo', { message: number });
  });
}

for (const scale of SCALES) {
  const count = 20 * scale;

  test(`evals on the command line, at ${scale} times`, async ({ sandbox, model, cli }) => {
    prepare({ sandbox, model }, count);
    const asking = ['--endpoint', model.addressOf('openai-compatible'), '--model', 'tiny-fast'];
    const run = async () => {
      const ended = await cli(['eval', '--trust', '--trials', String(TRIALS), ...asking], {
        MCP_WORKBENCH_MODEL_KEY: MODEL_KEY,
      });
      expect(ended.stdout).toMatch(/[1-9]\d* passed/);
    };
    await report(`eval, ${count} cases, ${TRIALS} trials each`, () => timed(run), 1);
  });

  test(`evals in the window, at ${scale} times`, async ({ launch, sandbox, model }) => {
    prepare({ sandbox, model }, count);
    const workbench = await launch([sandbox.project]);
    const { page, dialog } = workbench;
    await workbench.trustAndStart('s0');
    await workbench.expectState('s0', 'connected');
    await model.addTo(workbench);
    const inWindow = await reporterFor(workbench);
    await inWindow(
      `Show an eval of ${count} cases`,
      () => timed(() => workbench.command('Show Evals').then(() => page.getByRole('gridcell').first().waitFor())),
      1,
    );
    const hasEnded = when(() => !document.querySelector('.eval-work'));
    for (const label of [`Run ${count} cases by 2 models`, '  again, and compare']) {
      await workbench.command('Run an Eval');
      for (const box of await dialog.getByRole('group', { name: 'Models' }).getByRole('checkbox').all())
        await box.check();
      await workbench.field('Trials a case', dialog).fill(String(TRIALS));
      await page.keyboard.press('Enter');
      await inWindow(label, () => measure(page, workbench.button('Start Trials'), hasEnded), 1);
    }
    await inWindow('  and go to the next case', (row) => measure(page, 'ArrowDown', shows(MAIN, `Case ${row + 1} `)));
  });
}
