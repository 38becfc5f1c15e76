import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { savedCallSchema } from '#shared/saved/format.ts';
import { fixture, freePort, published, ROOT } from './support/processes.ts';
import { CLI, entry, everything, expect, test } from './support/test.ts';

const SECRET = 'hunter2-hunter2-hunter2';

const source = ({
  greeting = 'hello',
  about = 'Stores.',
  extra = 'old_tool',
}) => `import { send, serve, text } from ${JSON.stringify(fixture('raw-server.mjs'))};
const tool = (name, readOnlyHint, description = 'Does it.') => ({ name, description, annotations: { readOnlyHint }, inputSchema: { type: 'object', properties: { who: { type: 'string' } } } });
let answered;
serve({
  'tools/list': () => ({ tools: [tool('greet', true), tool('ask', true), tool('store', false, '${about}'), tool('${extra}', true)] }),
  response: (_, { result }) => answered(text('you said ' + result.content.colour)),
  'tools/call'({ name, arguments: { who } }) {
    if (name === 'store') return text('${greeting} stored');
    if (who === 'nobody') return { ...text('nobody is here'), isError: true };
    if (name !== 'ask') return text(JSON.stringify({ said: '${greeting} ' + who, process: process.pid, key: process.env.API_KEY }));
    send({ id: 'q', method: 'elicitation/create', params: { message: 'Which?', requestedSchema: { type: 'object', properties: { colour: { type: 'string' } } } } });
    return new Promise((resolve) => { answered = resolve; });
  },
});`;

const edit = (sandbox, changes = {}) => sandbox.write('project/src/server.mjs', source(changes));
function project(sandbox, more = {}) {
  edit(sandbox);
  sandbox.write('project/.vscode/mcp.json', {
    servers: { mine: { command: 'node', args: ['src/server.mjs'], ...more } },
  });
}
const saved = (sandbox, name, steps) =>
  sandbox.write(`project/mcp-calls/${name}.call.json`, { version: 1, server: 'mine', steps });

test('an edit to the source shows a diff with no click, and marks what changed', async ({ launch, sandbox }) => {
  project(sandbox, { dev: { watch: 'src/**' } });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  await workbench.call('greet', { who: 'Ada' });
  await expect(workbench.result).toContainText('hello Ada');
  sandbox.write('project/src/server.mjs', 'not javascript');
  await expect(workbench.result.getByRole('alert')).toContainText('SyntaxError');
  edit(sandbox, { greeting: 'goodbye', about: 'Stores for good.', extra: 'new_tool' });
  const change = workbench.page.getByRole('region', { name: 'Change since the last run' });
  await expect(change).toContainText(/-.*hello Ada.*\+.*goodbye Ada/);
  for (const label of ['store, changed', 'new_tool, added', 'old_tool, removed'])
    await expect(workbench.row(label)).toBeVisible();
  await workbench.row('store, changed').click();
  await workbench.tab('Changes').click();
  await expect(workbench.main).toContainText(/-.*"Stores\.".*\+.*"Stores for good\."/);
});

test('a server that is typed into a folder is watched, tested and renamed without a look at its JSON', async ({
  launch,
  sandbox,
  cli,
}) => {
  edit(sandbox);
  const workbench = await launch([sandbox.project]);
  const configured = () => JSON.parse(sandbox.read('project/.mcp.json')).mcpServers;
  await workbench.paste('node src/server.mjs');
  await workbench.button('name the files to watch').click();
  await workbench.button('Add file pattern').click();
  await workbench.page.keyboard.type('src/**');
  await workbench.button('Save').click();
  await expect(workbench.main).toContainText('What it says of itself');
  await expect(workbench.button('name the files to watch')).toBeHidden();
  await workbench.expectState('project', 'connected');
  await workbench.call('greet', { who: 'Ada' });
  await expect(workbench.result).toContainText('hello Ada');
  edit(sandbox, { greeting: 'goodbye' });
  await expect(workbench.result).toContainText(/2 of 2.*goodbye Ada/);
  await workbench.page.keyboard.press('ControlOrMeta+S');
  await expect(workbench.main.getByText('Expects')).toBeVisible();
  await expect(workbench.main).not.toContainText('CI will not find it');
  expect(configured().project.dev).toEqual({ watch: ['src/**'] });

  await workbench.menu('project', 'Edit Server…');
  await workbench.field('Name').fill('greeter');
  await workbench.button('Save').click();
  await workbench.expectState('greeter', 'connected');
  await workbench.tab('greet').click();
  await expect(workbench.field('who')).toHaveValue('Ada');
  await expect(workbench.result).toContainText(/2 of 2.*goodbye Ada/);
  expect((await cli(['test', '--update'])).stdout).toContain('1 passed');

  await workbench.menu('greeter', 'Edit Server…');
  await workbench.button('Remove', workbench.field('Restart on save')).click();
  await workbench.button('Save').click();
  await expect.poll(configured).toEqual({ greeter: { type: 'stdio', command: 'node', args: ['src/server.mjs'] } });
});

test("a saved call says when CI will not find its server, and test warns of a server's junk", async ({
  launch,
  sandbox,
  cli,
}) => {
  const script = sandbox.write('noisy.mjs', `${source({})}\nconsole.log('started');`);
  sandbox.write('data/mcp.json', { servers: { mine: { command: 'node', args: [script] } } });
  saved(sandbox, 'greet', [{ tool: 'greet' }]);
  expect(await cli(['test', '--trust', '--server', 'mine'])).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^warning: .*started/),
  });
  const workbench = await launch([sandbox.project]);
  await workbench.command('Show Saved Calls');
  await expect(workbench.main).toContainText('“mine” is not defined in this folder, so CI will not find it');
});

test('a tool that writes runs by itself only once marked, and only while its definition stays', async ({
  launch,
  sandbox,
}) => {
  project(sandbox, { dev: { watch: 'src/**' } });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  await workbench.call('store');
  await workbench.dialog.getByLabel('How long to allow').selectOption('always');
  await workbench.dialog.getByRole('button', { name: 'Allow' }).click();
  await expect(workbench.result).toContainText('hello stored');
  edit(sandbox, { greeting: 'second' });
  await expect(workbench.result).toContainText('store was not run again, because it is not read-only');

  const mark = workbench.page.getByLabel('Run without asking whenever the source changes');
  await mark.click();
  await expect(mark).toBeChecked();
  edit(sandbox, { greeting: 'third' });
  await expect(workbench.result).toContainText('third stored');
  edit(sandbox, { greeting: 'fourth', about: 'Deletes everything.' });
  await expect(workbench.result).toContainText('because its definition changed');
  await workbench.run();
  await expect(workbench.dialog).toContainText('Its definition has changed since you allowed it');
});

test('any two runs can be compared', async ({ launch, sandbox }) => {
  project(sandbox);
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  await workbench.call('greet', { who: 'Ada' });
  await workbench.tab('Diff').click();
  await workbench.button('Pin to Compare').click();
  await workbench.call('old_tool', { who: 'Grace' });
  await workbench.tab('Diff').click();
  await expect(workbench.result).toContainText(/pinned run of greet.*-.*hello Ada.*\+.*hello Grace/);
});

test('a call saved in the window passes under test, and fails once the server changes', async ({
  launch,
  sandbox,
  cli,
}) => {
  project(sandbox, { env: { API_KEY: SECRET } });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  await workbench.call('greet', { who: 'Ada' });
  await expect(workbench.result).toContainText('hello Ada');
  await workbench.page.keyboard.press('Control+s');
  await workbench.page.getByText(/^Snapshot, /).click();
  await workbench.button('Leave out /content/0/text/process').click();
  await expect(workbench.main).toContainText('Left out');

  await workbench.call('ask');
  await workbench.field('colour').fill('teal');
  await workbench.button('Accept').click();
  await expect(workbench.result).toContainText('you said teal');
  await workbench.command('Add as a Step');
  await workbench.dialog.getByRole('option', { name: 'greet' }).click();
  await expect(workbench.page.getByRole('region', { name: 'Step 2' })).toBeVisible();
  const [file] = fs.readdirSync(path.join(sandbox.project, 'mcp-calls')).filter((name) => name.endsWith('.call.json'));
  expect(sandbox.read(`project/mcp-calls/${file}`)).not.toContain(SECRET);
  expect(await cli(['test'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/1 passed, 0 failed/) });

  edit(sandbox, { greeting: 'goodbye' });
  const failed = await cli(['test', '--junit', 'report.xml']);
  expect(failed.status).toBe(1);
  expect(failed.stdout).toMatch(/differs at \/content\/0\/text\/said\n\s+- "hello Ada"\n\s+\+ "goodbye Ada"/);
  expect(sandbox.read('project/report.xml')).toMatch(/failures="1"[\s\S]*<failure/);

  await workbench.menu('mine', 'Restart Server');
  await workbench.command('Run All Saved Calls');
  await expect(workbench.main).toContainText('- "hello Ada"+ "goodbye Ada"');
  await workbench.button('Accept the New Snapshot').click();
  await expect(workbench.main).toContainText('1 passed, 0 failed');
  expect((await cli(['test'])).status).toBe(0);
  edit(sandbox, { greeting: 'welcome' });
  expect(await cli(['test', '--update'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^updated/) });
  expect(sandbox.read(`project/mcp-calls/${file}`)).toContain('welcome Ada');
});

test('a flow is made from History, given all that it needs, and kept up with its server, with no look at JSON', async ({
  launch,
  sandbox,
  cli,
}) => {
  const write = (options) =>
    sandbox.write(
      'project/src/server.mjs',
      `import { serveNotes } from ${JSON.stringify(fixture('flow-server.mjs'))}; serveNotes(${JSON.stringify(options)});`,
    );
  project(sandbox, { dev: { watch: 'src/**' }, env: { NOTES: 'notes.json' } });
  write({});
  sandbox.write('project/notes.json', { count: 6, notes: [{ id: 2, title: 'old' }] });
  const workbench = await launch([sandbox.project]);
  const { page, main, dialog, result } = workbench;
  await workbench.trustAndStart('mine');
  await workbench.open('all');
  await page.getByLabel('Subscribe').click();
  await workbench.call('add_note', { title: 'milk' });
  await dialog.getByLabel('How long to allow').selectOption('always');
  await dialog.getByRole('button', { name: 'Allow' }).click();
  await expect(result).toContainText('milk');
  await workbench.call('get_note', { id: '7' });
  await expect(result).toContainText('milk');
  await workbench.call('list_notes');
  await expect(result).toContainText('old');
  await workbench.call('delete_note', { id: '7' });
  await dialog.getByLabel('How long to allow').selectOption('always');
  await dialog.getByRole('button', { name: 'Allow' }).click();
  await workbench.field('reason').fill('done');
  await workbench.button('Accept').click();
  await expect(result).toContainText('deleted');

  await workbench.command('Show History');
  const history = page.getByRole('grid', { name: 'All runs' });
  await history
    .getByRole('row', { name: /add_note/ })
    .getByLabel('Select')
    .click();
  for (const key of ['Shift+ArrowDown', 'Shift+ArrowDown', 'ArrowDown', 'Space']) await page.keyboard.press(key);
  await expect(history.getByRole('row', { selected: true })).toHaveCount(4);
  await workbench.button('Save as a Flow…').click();
  await expect(dialog).toContainText(/createdAt \(time\).*2\. get_note.*id comes from step 1/);
  await page.keyboard.type('../life');
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('cannot be the name');
  await dialog.getByLabel('Name').fill('life');
  await page.keyboard.press('Enter');

  async function change(step, item) {
    await workbench.button(`Change step ${step}`).click();
    await page.getByRole('menuitem', { name: item }).click();
  }
  await expect(main).toContainText(/Set-up.*list_notes.*as list_notes_before/);
  await change(2, 'Expect a Notification');
  await dialog.getByLabel('An update of notes://all').check();
  await dialog.getByLabel('A log line with "stored a note in"').check();
  await workbench.button('Save', dialog).click();
  await expect(page.getByRole('region', { name: 'Step 2' })).toContainText('Subscribe to notes://all');
  await change(6, 'Mark as Clean-up');
  await expect(main).toContainText(/Clean-up.*delete_note/);
  await workbench.button('Environment…').click();
  await workbench.button('Add a path in the temporary folder').click();
  await page.keyboard.type('NOTES');
  await page.keyboard.press('Enter');
  await expect(main).toContainText('NOTES=${tempFolder}/data');
  await workbench.button('Run All').click();
  await workbench.button('Trust and start').click();
  await expect(main).toContainText('1 passed, 0 failed');

  write({ get: 'fetch_note' });
  await expect(main.getByRole('alert')).toContainText('Did you mean fetch_note?');
  await expect(main.getByRole('row', { name: /life/ })).toContainText('passed, stale');
  await workbench.button('Update All Files').click();
  await expect(page.getByRole('region', { name: 'Step 4' })).toContainText('fetch_note');
  expect(await cli(['test', '--trust'])).toMatchObject({ status: 0 });
  write({ get: 'fetch_note', bug: 'title' });
  await workbench.button('Run All').click();
  await expect(main).toContainText('- "milk"+ "lost"');
  await expect(main).toContainText('0 passed, 1 failed');
});

test('steps share values, expectations fail by name, and a malformed file stops nothing', async ({
  sandbox,
  cli,
  launch,
}) => {
  project(sandbox);
  expect(await cli(['test'])).toMatchObject({ status: 1, stdout: expect.stringMatching(/No saved call/) });
  const said = '/content/0/text/said';
  saved(sandbox, 'a-chain', [
    { id: 'first', tool: 'greet', arguments: { who: '${env:WHO}' } },
    {
      tool: 'greet',
      arguments: { who: `\${steps.first${said}}` },
      expect: { assert: [{ path: said, equals: 'hello hello Ada' }] },
    },
    { tool: 'greet', arguments: { who: 'nobody' }, expect: { error: { contains: 'nobody is here' } } },
  ]);
  sandbox.write(
    'project/mcp-calls/b-broken.call.json',
    '{\n  "version": 1,\n  "server": "mine",\n  "steps": [{ "tol": "greet" }]\n}',
  );
  saved(sandbox, 'c-assert', [{ tool: 'greet', expect: { assert: [{ path: said, matches: '^bye' }] } }]);
  saved(sandbox, 'd-budget', [{ tool: 'greet', expect: { withinMs: 0.001 } }]);
  saved(sandbox, 'e-error', [{ tool: 'greet', expect: { error: true } }]);
  saved(sandbox, 'f-unanswered', [{ tool: 'ask' }]);
  saved(sandbox, 'g-unasked', [{ tool: 'greet', answers: [{ elicitation: { action: 'decline' } }] }]);
  saved(sandbox, 'h-typo', [{ tool: 'ask', answers: [{ elicitation: { action: 'acept' } }] }]);
  saved(sandbox, 'i-pattern', [{ tool: 'greet', expect: { assert: [{ path: said, matches: '(' }] } }]);
  const { status, stdout } = await cli(['test', '--trust'], { WHO: 'Ada' });
  expect(status).toBe(1);
  expect(stdout.match(/^(passed|failed)/gm), stdout).toEqual(['passed', ...Array(8).fill('failed')]);
  expect(stdout).toMatch(/b-broken\.call\.json:4:\d+: .*tol/);
  for (const cause of ['^bye', 'the server asked for 0', 'elicitation/action', 'The pattern "("'])
    expect(stdout).toContain(cause);

  const workbench = await launch([sandbox.project]);
  await workbench.command('Show Problems');
  await workbench.page.getByRole('row', { name: /b-broken\.call\.json:4/ }).click();
  await expect(workbench.main).toContainText('"tol"');
});

test("a saved call finds its project's server from anywhere, and the status says when that did not start", async ({
  sandbox,
  cli,
}) => {
  const call = { version: 1, server: 'inner', steps: [{ tool: 'echo', arguments: { message: 'hi' } }] };
  sandbox.write('project/part/mcp-calls/echo.call.json', call);
  const define = (folder, inner) => sandbox.write(`${folder}/.vscode/mcp.json`, { servers: { inner } });
  const outcome = (status, said) => ({ status, stdout: expect.stringContaining(said) });
  expect(await cli(['test'])).toMatchObject(outcome(2, 'No usable server is named "inner"'));
  define('project', { command: 'no-such-program' });
  expect(await cli(['test'])).toMatchObject(outcome(2, 'Pass --trust'));
  expect(await cli(['test', '--trust'])).toMatchObject(outcome(3, 'was not found'));
  define('project/part', entry('load-server.mjs'));
  expect(await cli(['test', '--trust'])).toMatchObject(outcome(0, '1 passed'));
  expect(await cli(['test', '--trust', '--junit', 'part'])).toMatchObject({
    ...outcome(2, '1 passed'),
    stderr: expect.stringContaining('cannot be written: it is a folder'),
  });
});

test('the published schema is the one that files are checked by', () => {
  expect(JSON.parse(fs.readFileSync(path.join(ROOT, 'docs/saved-call.schema.json'), 'utf8'))).toEqual(
    JSON.parse(savedCallSchema()),
  );
});

test('a call copied as a command line, TypeScript or curl runs', async ({ launch, sandbox, serve }) => {
  const message = `it's "$HOME" \`here\``;
  const copied = async (workbench, format) => {
    await workbench.command('Copy Call as Code');
    await workbench.tab(format, workbench.dialog).click();
    await expect(workbench.dialog.locator('pre')).toContainText(
      { curl: 'curl', TypeScript: 'import' }[format] ?? 'mcp-workbench',
    );
    const text = await workbench.dialog.locator('pre').textContent();
    await workbench.button('Cancel', workbench.dialog).click();
    return text;
  };
  const run = (command, ...args) =>
    execFileSync(command, args, { env: sandbox.env, cwd: ROOT, encoding: 'utf8', stdio: 'pipe' });
  const [PORT, modernPort] = [await freePort(), await freePort()];
  await serve([published('server-everything'), 'streamableHttp'], { PORT });
  await serve([fixture('modern-server.mjs'), '--listen', String(modernPort)]);
  const everywhere = ['Command line', 'TypeScript'];
  for (const [args, formats, tool, field] of [
    [everything, everywhere, 'echo', 'message'],
    [['--url', `http://localhost:${PORT}/mcp`], [...everywhere, 'curl'], 'echo', 'message'],
    [['--url', `http://127.0.0.1:${modernPort}/mcp`], [...everywhere, 'curl'], 'locate', 'region'],
  ]) {
    const workbench = await launch(args);
    await workbench.call(tool, { [field]: message });
    await expect(workbench.result).toContainText(message);
    for (const format of formats) {
      const text = await copied(workbench, format);
      const printed =
        format === 'TypeScript'
          ? run(process.execPath, '--input-type=module', '-e', text)
          : run('sh', '-c', text.replace(/^mcp-workbench/, `${process.execPath} ${CLI}`));
      expect(printed, format).toMatch(/it\\?'s \\?"\$HOME\\?" `here`/);
    }
    await workbench.app.close();
  }
});
