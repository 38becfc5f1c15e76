import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hostWith, mirror, until } from '../../../e2e/support/direct-host.ts';
import { notesHost } from '../../../e2e/support/notes.ts';
import { fixture } from '../../../e2e/support/processes.ts';
import { Flow } from './flow.ts';
import { withPlaceholdersOf } from './links.ts';
import { SavedCalls } from './saved-calls.ts';

const UUID = '7f3a9c1e-52b4-4d0a-9e77-0c1d2e3f4a5b';
const read = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const says = (text) => ({ content: [{ type: 'text', text }] });

/** Each call is a tool, its arguments, and its answer as text or as data. */
function flowOf(...calls) {
  const drafts = calls.map(([tool, given, answer]) => {
    const snapshot = typeof answer === 'string' ? says(answer) : { structuredContent: answer ?? {} };
    const step = { tool, arguments: given, expect: { snapshot } };
    return { step, exact: { sent: { arguments: given }, at: Date.now() }, answers: [snapshot] };
  });
  return new Flow(drafts, (value) => value).builtAtOnce();
}

const ID = '${steps.add_note/structuredContent/id}';

test.each([
  [
    { id: 1, done: true },
    { id: 1, limit: 1, done: true },
    { id: ID, limit: 1, done: true },
  ],
  [{ id: 1 }, { noteId: 1, userId: 1 }, { noteId: ID, userId: 1 }],
  [{ id: 7 }, { ids: ['7'] }, { ids: [ID.replace('}', ' as text}')] }],
  [{ id: 7 }, { link: 'app://notes/7/page/7', title: 'note 7' }, { link: `app://notes/${ID}/page/7`, title: 'note 7' }],
  [{ id: UUID }, { text: `see ${UUID}.` }, { text: `see ${ID}.` }],
  [
    { title: 'plan-2027b', count: 3 },
    { query: 'plan-2027b', id: 3 },
    { query: 'plan-2027b', id: 3 },
  ],
  ['Created note 7.', { id: 7 }, { id: "${steps.add_note/content/0/text after 'Created note' as number}" }],
  [`Saved as "${UUID}"`, { id: UUID }, { id: "${steps.add_note/content/0/text after 'Saved as'}" }],
  ['Added 5: milk', { id: 5 }, { id: "${steps.add_note/content/0/text after 'Added' as number}" }],
  [
    { number: 14 },
    { note_number: 14, page_number: 14 },
    { note_number: ID.replace('/id', '/number'), page_number: 14 },
  ],
  ['Added 3 items', { id: 3 }, { id: 3 }],
  ['There are 7 notes: 7', { id: 7 }, { id: 7 }],
])('after the answer %j, %j is linked where it came from there', (answer, given, linked) => {
  expect(flowOf(['add_note', { title: 'plan-2027b' }, answer], ['use', given]).steps[1].arguments).toEqual(linked);
});

test('the ids of what was only looked at are compared', () => {
  const { steps } = flowOf(['list_notes', {}, { notes: [{ id: 4 }, { id: UUID }] }], ['get_owner', {}, { id: 9 }]);
  expect(steps.map((step) => step.expect)).toEqual([
    { snapshot: { structuredContent: { notes: [{ id: 4 }, { id: UUID }] } } },
    { snapshot: { structuredContent: { id: 9 } } },
  ]);
});

test('equal ids of different things are told apart', () => {
  const { steps } = flowOf(
    ['create_user', {}, { id: 1 }],
    ['add_note', { user_id: 1 }, { id: 1, user_id: 1 }],
    ['get_note', { id: 1 }, { id: 1, user: { id: 1 } }],
  );
  const user = '${steps.create_user/structuredContent/id}';
  expect(steps[1].expect).toEqual({
    assert: [{ path: '/structuredContent/id', atLeast: 0 }],
    ignore: ['/structuredContent/id'],
    snapshot: { structuredContent: { id: 1, user_id: user } },
  });
  expect(steps[2]).toMatchObject({
    arguments: { id: ID },
    expect: { snapshot: { structuredContent: { id: ID, user: { id: user } } } },
  });
});

test('times and durations are left out, but not a digest, an old date or what was typed', () => {
  const [now, soon] = [0, 5000].map((ms) => new Date(Date.now() + ms).toISOString());
  const answer = {
    at: now,
    epoch: Date.now(),
    elapsed_ms: 3,
    due: soon,
    born: '1815-12-10',
    sha: '9e107d9d372bb682',
    durationMinutes: 30,
  };
  const { steps } = flowOf(['check', { due: soon }, answer], ['time', {}, `Took 12.5 ms at ${now} for 3 rows`]);
  const [step, text] = steps;
  expect(step.expect.ignore).toEqual(['at', 'epoch', 'elapsed_ms'].map((name) => `/structuredContent/${name}`));
  expect(text.expect.snapshot).toEqual(says(`Took \${any:12.5} ms at \${any:${now}} for 3 rows`));
});

test.each([
  ['Made note 12 of 3.', 'Made note ${any:7} of ${steps.a/id}.'],
  ['Made note undefined of 3.', 'Made note undefined of ${steps.a/id}.'],
  ['Made note 12 of 4.', 'Made note ${any:7} of 4.'],
  ['Added 12 to 3', 'Added ${any:7} to ${steps.a/id}'],
])('%s is compared, and taken as a new snapshot, as %s', (actual, kept) => {
  const results = new Map([['a', { id: 3 }]]);
  expect(withPlaceholdersOf('Made note ${any:7} of ${steps.a/id}.', actual, results)).toBe(kept);
});

test('a long log that has changed keeps the placeholder of each line', () => {
  const log = (word, time) => Array.from({ length: 8000 }, (_, line) => `${word} in ${time(line)} ms`).join('\n');
  const any = (line) => `\${any:${line}}`;
  const changed = log('sent', (line) => line * 3);
  expect(withPlaceholdersOf(log('read', any), changed, new Map())).toBe(log('sent', any));
});

test.each(['data', 'data uuid', 'text', 'text uuid'])(
  'a flow of %s made on a used database passes on any, and fails on each bug',
  async (style) => {
    const { host, saved, status, record } = notesHost(style);
    const file = await saved.save({ runIds: (await record()).reverse(), name: 'life' });
    const used = path.join(host.place.root, 'used.json');
    fs.writeFileSync(
      used,
      JSON.stringify({
        count: 40,
        notes: [
          { id: 3, title: 'a' },
          { id: 40, title: 'b' },
        ],
      }),
    );
    expect(await status(), JSON.stringify([host.state.savedCalls, read(file)])).toBe('passed');
    expect(await status({ NOTES: used })).toBe('passed');
    for (const BUG of ['title', 'wrong id', 'kept', 'stray']) expect(await status({ BUG }), BUG).toBe('failed');
    expect(await status({ BUG: 'stray', NOTES: used })).toBe('failed');
  },
);

const ADD = ['add_note', {}, { id: 7 }];
const LIST = ['list_notes', {}, { notes: [{ id: 2 }, { id: 7 }] }];

test.each([
  ['after a sign-in', ['sign_in', {}, 'Welcome'], ADD, LIST],
  ['after a write that may add others', ADD, ['import_notes', {}, 'Done'], LIST],
  ['that is asked for by what the flow made', ADD, ['list_notes', { noteId: 7 }, LIST[2]]],
  ['whose lines do not mark their ids', ADD, ['list_notes', {}, 'Note 2 old\nNote 7 new']],
])('a list %s is not taken beforehand, and that is said', (_, ...calls) => {
  const { baselines, plan, steps } = flowOf(...calls);
  expect(baselines).toEqual([]);
  expect(JSON.stringify(steps)).toContain('${others} besides');
  expect(plan.warnings).toEqual([expect.stringContaining('a stray one would pass')]);
});

test('steps that are added one by one take their list beforehand once', async () => {
  const { saved, status, record } = notesHost('data');
  const [first, ...rest] = await record();
  const file = await saved.save({ runIds: [first] });
  for (const runId of rest) await saved.save({ runIds: [runId], into: file });
  expect(read(file).setup).toEqual([{ id: 'list_notes_before', tool: 'list_notes', arguments: {} }]);
  expect([await status(), await status({ BUG: 'stray' })]).toEqual(['passed', 'failed']);
});

test('steps are moved, removed and given expectations, and the comments stay', async () => {
  const { host, saved, status, record } = notesHost('data');
  const file = await saved.save({ runIds: await record(), name: 'life' });
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('"tool": "add_note",', '$& // first'));
  const at = (index, section = 'steps') => ({ section, index });
  expect(() => saved.edit(file, { type: 'remove', at: at(0) })).toThrow('get_note uses a value');
  saved.edit(file, { type: 'expect', at: at(4), said: [{ kind: 'update', text: 'notes://2' }] });
  saved.edit(file, {
    type: 'expect',
    at: at(0),
    said: [
      { kind: 'log', text: 'stored' },
      { kind: 'progress', text: '' },
    ],
  });
  saved.edit(file, { type: 'unexpect', at: at(0), path: ['progress'] });
  saved.edit(file, { type: 'move', at: at(0), to: 'setup' });
  saved.edit(file, { type: 'move', at: at(5), to: 'cleanup' });
  saved.edit(file, { type: 'remove', at: at(1) });
  saved.edit(file, { type: 'options', shareServer: false, env: { NOTES: '${tempFolder}/db' } });
  expect(saved.summary(file).steps.map(({ section, key, sends }) => `${section} ${key} ${sends.length}`)).toEqual([
    'setup list_notes 0',
    'setup add_note 1',
    'steps get_note 0',
    'steps list_notes 0',
    `steps notes://${ID} 0`,
    'steps delete_note 1',
    'cleanup list_notes 0',
  ]);
  expect(await status(), JSON.stringify(host.state.savedCalls)).toBe('passed');
  saved.edit(file, { type: 'options', shareServer: true, env: { API_TOKEN: 'top-secret-value' } });
  expect(fs.readFileSync(file, 'utf8')).toMatch(/"add_note", \/\/ first/);
  expect(saved.summary(file)).toMatchObject({ shareServer: true, env: { API_TOKEN: '${input:test-api-token}' } });
});

function writeCall(project, name, steps) {
  const file = path.join(project, `${name}.call.json`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `// kept\n${JSON.stringify({ version: 1, server: 'mirror', steps })}`);
  return file;
}

test('saved calls are found wherever test finds them, and not among packages', async () => {
  const host = hostWith();
  const { project } = host.place;
  for (const name of ['mcp-calls/a', 'test/deep/b', 'c', 'node_modules/d', 'env/lib/e'])
    writeCall(project, name, [{ tool: 'pid' }]);
  fs.writeFileSync(path.join(project, 'env/pyvenv.cfg'), '');
  await new SavedCalls(host).search();
  expect(host.state.savedCalls.map(({ name }) => name)).toEqual(['c', 'a', 'test/deep/b']);
});

function editable(more) {
  const host = hostWith({ command: 'node', args: ['src/server.mjs'], ...more });
  const source = path.join(host.place.project, 'src/server.mjs');
  fs.mkdirSync(path.dirname(source));
  const edit = (options) =>
    fs.writeFileSync(
      source,
      `import { serveNotes } from ${JSON.stringify(fixture('flow-server.mjs'))}; serveNotes(${JSON.stringify(options)});`,
    );
  edit({});
  host.user.approval = (question) => ({ scope: 'always', arguments: question.arguments });
  const verdicts = () => host.state.savedCalls.map(({ outcome, staleBy }) => staleBy ?? outcome?.status).join();
  return { host, edit, verdicts, saved: new SavedCalls(host) };
}

test('a verdict is stale once the file, the definition or the source changes', async () => {
  const { host, edit, verdicts, saved } = editable({});
  writeCall(host.place.project, 'mcp-calls/a', [{ tool: 'list_notes' }]);
  const changes = {
    file: () => writeCall(host.place.project, 'mcp-calls/a', [{ tool: 'list_notes' }, { tool: 'list_notes' }]),
    definition: () => host.place.configure({ mirror: { command: 'node', args: ['src/server.mjs', 'more'] } }),
    source: () => edit({ bug: 'title' }),
  };
  for (const [cause, change] of Object.entries(changes)) {
    await saved.run();
    expect(verdicts()).toBe('passed');
    change();
    await until(() => verdicts() === cause);
  }
});

test('a save runs again what needs no question, and a rename is named and mended in every file', async () => {
  const { host, edit, verdicts, saved } = editable({ dev: { watch: 'src/**' } });
  const get = { tool: 'get_note', arguments: { id: 1 } };
  const files = [
    writeCall(host.place.project, 'mcp-calls/a', [{ ...get, expect: { error: true } }]),
    writeCall(host.place.project, 'mcp-calls/b', [{ tool: 'add_note' }, get]),
  ];
  await host.server.start();
  await saved.run();
  const asked = host.asked.length;
  edit({ bug: 'title' });
  await until(() => verdicts() === 'passed,source');

  for (const [options, cause] of [
    [{ get: 'read_note' }, 'no tool named "get_note". Did you mean read_note?'],
    [{ get: 'read_note', id: 'noteId' }, 'id is not an argument of read_note. Did you mean noteId?'],
  ]) {
    edit(options);
    await until(() => host.state.savedCalls[1].renames?.[0]?.cause.includes(cause));
    await saved.rename(files[1]);
  }
  for (const file of files)
    expect(fs.readFileSync(file, 'utf8')).toMatch(/^\/\/ kept.*"read_note",\s*"arguments":\s*{\s*"noteId"/s);
  await until(() => verdicts().startsWith('passed'));
  expect(host.asked.length).toBe(asked);
});

test('a run that follows a save at once is not stale', async () => {
  const { host, edit, verdicts, saved } = editable({ dev: { watch: 'src/**' } });
  writeCall(host.place.project, 'mcp-calls/a', [{ tool: 'add_note' }]);
  await host.server.start();
  await saved.run();
  edit({ bug: 'title' });
  await saved.run();
  await host.call('list_notes');
  await saved.run([]);
  expect(verdicts()).toBe('passed');
});

test('a secret that an answer gave is linked, and is neither shown nor written', async () => {
  const token = 'q8Zr3LmN0pXv7TbK2wYd5HcJ9fGs4AeU6iOt1RnB';
  const host = hostWith(mirror({ env: { SAY: JSON.stringify({ access_token: token }) } }));
  const saved = new SavedCalls(host);
  const runIds = [(await host.call('say')).run.id, (await host.call('sign_in', { access_token: token })).run.id];
  const plan = await saved.plan({ runIds });
  const call = read(await saved.save({ runIds }));
  expect(call.steps[1].arguments).toEqual({ access_token: '${steps.say/content/0/text/access_token}' });
  expect(JSON.stringify([plan, call])).not.toContain(token.slice(0, 8));
});

test('Add as a Step links to the file, and Accept keeps the links', async () => {
  const { saved, status, record } = notesHost('data');
  const [made, got] = await record();
  const file = await saved.save({ runIds: [made] });
  await saved.save({ runIds: [got], into: file });
  expect(await status({ BUG: 'title' })).toBe('failed');
  for (const step of [0, 1]) await saved.accept(file, step);
  expect(read(file).steps[1]).toMatchObject({
    arguments: { id: ID },
    expect: { snapshot: { structuredContent: { id: ID, title: 'lost' } } },
  });
  expect(await status()).toBe('passed');
});
