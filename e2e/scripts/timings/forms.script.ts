import { measure, painted, when } from '../../bench/measure.ts';
import { RESULT, reporterFor, SCALES, shows } from '../../bench/timings.ts';
import { startRegistry } from '../../support/registry.ts';
import { entry, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const WORK = '#work-area';
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const object = (properties, required = []) => ({ type: 'object', properties, required });
const has = (selector: string) => when((wanted) => document.querySelector(wanted), selector);

const KINDS = [
  { type: 'string', description: 'What the customer calls it.', minLength: 3 },
  { type: 'integer', minimum: 1, default: 5 },
  { type: 'boolean' },
  { enum: ['low', 'normal', 'high'] },
];
const nested = (depth) => object({ name: KINDS[0], ...(depth > 0 && { inner: nested(depth - 1) }) });
const nestedValue = (depth) => ({ name: 'level', ...(depth > 0 && { inner: nestedValue(depth - 1) }) });
const rows = (count) => times(count, (id) => ({ id, name: `customer ${id}`, isOpen: id % 2 === 0 }));

const toolsAt = (scale) =>
  Object.entries({
    wide: Object.fromEntries(times(500 * scale, (index) => [`field${index}`, KINDS[index % KINDS.length]])),
    deep: { field0: KINDS[0], tree: { ...nested(5 * scale), default: nestedValue(5 * scale) } },
    choice: { field0: KINDS[0], airport: { enum: times(1000 * scale, (index) => `airport-${index}`) } },
    list: {
      field0: KINDS[0],
      rows: {
        type: 'array',
        items: object({ id: KINDS[1], name: KINDS[0], isOpen: KINDS[2] }),
        default: rows(100 * scale),
      },
    },
    plain: { text: { type: 'string' } },
  }).map(([name, properties]) => ({ name, inputSchema: object(properties), annotations: { readOnlyHint: true } }));

const copy = ({ app }, text: string) => app.evaluate(({ clipboard }, copied) => clipboard.writeText(copied), text);
const typeOne = ({ page }) => measure(page, 'a', '() => true');
/** Until the page is quiet again. */
const paste = async ({ page }, condition: string) => ({
  ms: (await measure(page, 'ControlOrMeta+V', condition)).settledMs,
});

for (const scale of SCALES) {
  test(`forms, at ${scale} times`, async ({ launch, sandbox }) => {
    const workbench = await launch(
      target('described-server.mjs', sandbox.write('tools.json', { tools: toolsAt(scale) })),
    );
    const { page } = workbench;
    const inWindow = await reporterFor(workbench);
    for (const [tool, what] of Object.entries({
      wide: `${500 * scale} fields`,
      deep: `${5 * scale} levels`,
      choice: `an enum of ${1000 * scale}`,
      list: `${100 * scale} items`,
    })) {
      await inWindow(`Open a form of ${what}`, async () => {
        await workbench.row('plain').click();
        return measure(page, workbench.row(tool), shows(WORK, 'field0'));
      });
      await page
        .locator('.form textarea')
        .nth(tool === 'list' ? 1 : 0)
        .focus();
      await inWindow(`  a key in ${what}`, () => typeOne(workbench));
    }

    await workbench.row('plain').click();
    await copy(workbench, 'A line of a long report, as people paste them.\n'.repeat(2128 * scale));
    await workbench.field('text').focus();
    await inWindow(
      `Paste ${100 * scale} kB into a field`,
      () =>
        paste(
          workbench,
          when(() => document.activeElement.value),
        ),
      1,
    );
    await workbench.button('Reset arguments').click();
    await workbench.tab('JSON').click();
    await page.locator('.view-lines').click();
    await page.keyboard.press('ControlOrMeta+A');
    await copy(workbench, JSON.stringify({ rows: rows(2100 * scale), text: '' }));
    await inWindow(
      `Paste ${100 * scale} kB of minified JSON`,
      () => paste(workbench, shows('.view-lines', 'customer')),
      1,
    );
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.press('ArrowLeft');
    await inWindow(`  a key in ${100 * scale} kB of it`, () => typeOne(workbench));
  });

  test(`long lists in the window, at ${scale} times`, async ({ launch, sandbox }) => {
    // Each tool has several findings, and each file is a problem.
    const tools = times(5000 * scale, (index) => ({ name: `a tool ${index}`, inputSchema: object({ id: {} }) }));
    for (let index = 0; index < 200 * scale; index++) sandbox.write(`project/mcp-calls/${index}.call.json`, '{');
    const server = target('described-server.mjs', sandbox.write('tools.json', { tools }));
    const workbench = await launch([sandbox.project, ...server]);
    const { page } = workbench;
    const inWindow = await reporterFor(workbench);
    await workbench.tab('Problems').click();
    await workbench.row('a tool 0').waitFor();
    await inWindow(`Problems of ${200 * scale} files`, async () => {
      await workbench.tab('Traffic').click();
      return measure(page, workbench.tab('Problems'), has('[aria-label="All problems"] [role=row]'));
    });
    await inWindow(
      `Check and report on ${5000 * scale} tools`,
      () => measure(page, workbench.button('Report', page.locator('.bottom-panel')), shows(WORK, 'Cost to a model')),
      1,
    );
    await inWindow(`A key in the palette, ${5000 * scale} tools`, async () => {
      await page.keyboard.press('ControlOrMeta+K');
      const time = await typeOne(workbench);
      await page.keyboard.press('Escape');
      return time;
    });
  });

  test(`stored things in the window, at ${scale} times`, async ({ launch, sandbox }) => {
    await startRegistry(sandbox, 'all');
    const servers = times(50 * scale, (index) => [`s${index}`, entry('load-server.mjs')]);
    sandbox.write('project/.vscode/mcp.json', { servers: Object.fromEntries(servers) });
    for (let index = 0; index < 200 * scale; index++)
      sandbox.write(`project/mcp-calls/${index}.call.json`, {
        version: 1,
        server: 's0',
        steps: [{ tool: 'echo', arguments: { message: 'hi' } }],
      });
    const workbench = await launch([sandbox.project]);
    const { page } = workbench;
    const inWindow = await reporterFor(workbench);
    const byCommand = async (command: string, condition: string) => {
      await page.keyboard.press('ControlOrMeta+K');
      await workbench.dialog.getByRole('combobox').fill(command);
      return measure(page, 'Enter', condition);
    };
    await inWindow(`Open ${200 * scale} saved calls`, () => byCommand('Show Saved Calls', shows(WORK, 'Expects')), 1);
    await page.getByRole('grid', { name: 'Saved calls' }).focus();
    await inWindow(`  the next of ${200 * scale}`, () => measure(page, 'ArrowDown', shows(WORK, 'Expects')));
    await inWindow('Open the gallery', () => byCommand('Browse MCP Servers', shows(WORK, 'deprecated')), 1);
    await inWindow(
      `Open an mcp.json of ${50 * scale} servers`,
      () => byCommand('Open Workspace Folder MCP', has('.codelens-decoration')),
      1,
    );
    await page.locator('.view-line', { hasText: '"command"' }).first().getByText('node').click();
    await inWindow(`  a key in ${50 * scale} servers`, () => typeOne(workbench));

    await workbench.trustAndStart('s0');
    await workbench.call('big_json', { rows: '1' });
    await painted(page, shows(RESULT, 'account-1'));
    await page.evaluate(async (count) => {
      for (let done = 0; done < count; done += 50)
        await Promise.all(Array.from({ length: 50 }, () => window.call('echo', { message: 'earlier' })));
    }, 500 * scale);
    await inWindow(`History of ${500 * scale} runs`, async () => {
      await workbench.tab('Problems').click();
      return measure(page, workbench.tab('History'), shows('[aria-label="All runs"]', 'earlier'));
    });
    await page.evaluate(async (count) => {
      for (const rows of [1, count]) await window.call('big_json', { rows });
    }, 100 * scale);
    await inWindow(`Draw a diff of ${100 * scale} new rows`, async () => {
      await workbench.tab('Result').click();
      return measure(page, workbench.tab('Diff'), has('.diff-line'));
    });
  });
}
