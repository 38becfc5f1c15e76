import { RULES } from '#shared/checks.ts';
import { entry, everything, expect, target, test } from './support/test.ts';

const takes = (properties, more = {}) => ({ type: 'object', properties, ...more });
const tool = (more = {}) => ({
  name: 'find_notes',
  description: 'Finds notes.',
  inputSchema: takes({ searchText: { type: 'string' } }),
  annotations: { readOnlyHint: true },
  ...more,
});
const resource = (more = {}) => ({ uri: 'notes://today', name: 'Today', mimeType: 'text/plain', ...more });
const app = { uri: 'ui://notes/board', name: 'Board', mimeType: 'text/html;profile=mcp-app' };
const SOUND = {
  tools: [tool({ _meta: { ui: { resourceUri: app.uri } } })],
  prompts: [{ name: 'reviewNotes', description: 'Reviews notes. 👩‍💻' }],
  resources: [resource(), app],
  resourceTemplates: [{ uriTemplate: 'notes://day/{date}{?tags*}', name: 'Day' }],
};
const withTool = (more) => ({ tools: [tool(more)] });
const withArguments = (properties, more = {}) => withTool({ inputSchema: takes(properties, more) });
const described = (sandbox, differences, name = 'server') =>
  target('described-server.mjs', sandbox.write(`${name}.json`, { ...SOUND, ...differences }));

const TRIPPED_BY_LISTING = {
  'invalid-item': withTool({ inputSchema: undefined }),
  'invalid-result': { capabilities: { tools: [], prompts: {}, resources: {} } },
  'invalid-message': { habit: 'adds a field' },
  'duplicate-item': { tools: [tool(), tool()] },
  'invalid-schema': withArguments({ dueDate: { type: 'date' } }),
  'invalid-uri': { resources: [app, resource({ uri: 'today' })] },
  'unanswered-capability': { without: 'prompts/list' },
  'undeclared-capability': { capabilities: {}, tools: [tool()] },
  'junk-output': { habit: 'prints' },
  'id-type': { habit: 'quotes ids' },
  'unexpected-response': { habit: 'answers twice' },
  'message-too-large': { habit: 'sends too much' },
  'cursor-loop': { habit: 'pages forever', tools: [] },
  'unclaimed-error': { habit: 'refuses notifications' },
  'templates-unanswered': { without: 'resources/templates/list' },
  'tool-name': withTool({ name: 'find_'.repeat(20) }),
  'property-name': withArguments({ 'due date': {} }),
  'root-union': withArguments({}, { anyOf: [{ required: ['title'] }, { required: ['body'] }] }),
  'array-without-items': withArguments({ tags: { type: 'array' } }),
  'too-many-tools': { tools: Array.from({ length: 129 }, (_, index) => tool({ name: `find_${index}` })) },
  'unknown-required': withArguments({}, { required: ['title'] }),
  'remote-reference': withArguments({ note: { $ref: '#/$defs/note' } }),
  'foreign-pattern': withArguments({ note: { type: 'string', pattern: '(?P<name>a)' } }),
  'missing-description': withTool({ description: ' ' }),
  'missing-mime-type': { resources: [app, resource({ mimeType: undefined })] },
  'hidden-characters': withTool({ description: 'Finds notes.\u{e0041}' }),
  'app-resource': { resources: [{ ...app, mimeType: 'text/plain' }] },
  'app-metadata': withTool({ _meta: { ui: { resourceUri: app.uri, csp: {} } } }),
};
const CONVENTIONS = {
  'tool-name-style': withTool({ name: 'findNotes' }),
  'prompt-name-style': { prompts: [{ name: 'review_notes', description: 'Reviews.' }] },
  'parameter-name-style': withArguments({ due_date: {} }),
  'resource-name-style': { resources: [app, resource({ name: 'today' })] },
};
const TRIPPED_BY_CALLING = {
  'silent-long-call': 'slow and silent',
  'unexplained-error': 'fails silently',
  'large-max-tokens': 'samples greedily',
};

/** A fault may cost tools in other hosts as well, which has tests of its own. */
const codesOf = ({ stdout }) => [
  ...new Set(JSON.parse(stdout).problems.flatMap(({ code }) => (code === 'lost-tool' ? [] : code))),
];

test('a sound server trips no rule, and server-everything no error', async ({ cli, sandbox }) => {
  const sound = await cli(['check', '--json', ...described(sandbox, {})]);
  expect([sound.status, JSON.parse(sound.stdout).problems]).toEqual([0, []]);
  const { status, stdout } = await cli(['check', ...everything]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/An estimated [\d,]+ tokens[\s\S]*#+[\s\S]*\n0 errors/);
  // The rules for hosts and for skills have tests of their own.
  const testedElsewhere = /^(lost-tool|directory|changed-\w+|app-on-host|invalid-skill|skill-.+)$/;
  expect(Object.keys({ ...TRIPPED_BY_LISTING, ...CONVENTIONS, ...TRIPPED_BY_CALLING })).toEqual(
    Object.keys(RULES).filter((code) => !testedElsewhere.test(code)),
  );
});

for (const [code, differences] of Object.entries(CONVENTIONS)) {
  test(`${code} is said only for VS Code`, async ({ cli, sandbox }) => {
    const checking = async (...more) =>
      codesOf(await cli(['check', '--json', ...more, ...described(sandbox, differences)]));
    expect([await checking(), await checking('--for', 'vscode')]).toEqual([[], [code]]);
  });
}

for (const [code, differences] of Object.entries(TRIPPED_BY_LISTING)) {
  test(`check finds ${code}, and nothing else`, async ({ cli, sandbox }) => {
    const checked = await cli(['check', '--json', ...described(sandbox, differences)]);
    expect(codesOf(checked)).toEqual(code === 'duplicate-item' ? [code, 'tool-name'] : [code]);
    expect(checked.status).toBe(RULES[code][0] === 'error' ? 1 : 0);
    expect(JSON.parse(checked.stdout).problems[0]).toMatchObject({
      place: expect.stringMatching(/./),
      fix: expect.stringMatching(/./),
    });
  });
}

test('the window advises on what only calls show, and switches a rule off for the project', async ({
  launch,
  sandbox,
  cli,
}) => {
  const habits = { ...TRIPPED_BY_CALLING, sound: undefined };
  const servers = Object.entries(habits).map(([name, habit], index) => [
    name,
    entry(
      'described-server.mjs',
      {},
      sandbox.write(`${name}.json`, {
        habit,
        tools: [tool(habit ? { name: `call_${index}` } : { name: 'findNotes', description: '' })],
      }),
    ),
  ]);
  sandbox.write('project/.vscode/mcp.json', { servers: Object.fromEntries(servers) });
  const workbench = await launch([sandbox.project]);
  for (const [index, name] of Object.keys(habits).entries()) {
    await workbench.trustAndStart(name);
    await workbench.call(name === 'sound' ? 'findNotes' : `call_${index}`);
    if (name === 'large-max-tokens')
      await workbench.page
        .getByRole('button', { name: /^(Refuse|Decline|Deny)/ })
        .first()
        .click();
  }
  await workbench.command('Show Problems');
  const rows = workbench.page
    .getByRole('grid', { name: 'All problems' })
    .getByRole('row')
    .filter({ hasNotText: 'server-name' });
  await expect(rows).toHaveText(
    ['missing-description', ...Object.keys(TRIPPED_BY_CALLING)].map((code) => new RegExp(`${code}$`)),
    { timeout: 20_000 },
  );

  await workbench.button('Report').click();
  await expect(workbench.main).toContainText('A model has only the name to choose by');
  await expect(workbench.page.getByRole('table', { name: 'Estimated tokens' })).toContainText(/findNotes\d+/);
  await expect(workbench.page.getByRole('table', { name: 'Latency' })).toContainText(/findNotes1.*ms/);
  await workbench.button('Switch off missing-description').click();
  await expect(rows).toHaveCount(3);
  expect(codesOf(await cli(['check', '--json', '--server', 'sound']))).toEqual([]);
  await workbench.button('Switch on missing-description').click();
  await expect(rows).toHaveCount(4);
});

const size = (schema) => withArguments({ size: schema });
const gives = (properties) => withTool({ outputSchema: takes(properties) });
/** Each is breaking one way, and compatible the other way or as the third says. */
const BREAKING = {
  'removed-tool': [{ tools: [tool()] }, { tools: [] }],
  'removed-prompt': [{}, { prompts: [] }],
  'removed-resource': [{}, { resources: [app] }],
  'removed-template': [{}, { resourceTemplates: [] }],
  'removed-capability': [{ prompts: [] }, { prompts: [], capabilities: { tools: {}, resources: {} } }],
  'removed-argument': [size({}), withArguments({})],
  'new-required-argument': [size({}), withArguments({ size: {} }, { required: ['size'] })],
  'narrowed-type': [size({ type: 'number' }), size({ type: 'integer' })],
  'narrowed-enum': [size({ enum: ['s', 'm'] }), size({ enum: ['s'] })],
  'narrowed-range': [size({ type: 'number', maximum: 9 }), size({ type: 'number', maximum: 5 })],
  'removed-output-field': [gives({ total: {} }), gives({})],
  'widened-output': [gives({ total: { type: 'number' } }), gives({ total: { type: ['number', 'null'] } })],
  'changed-mime-type': [
    {},
    { resources: [app, resource({ mimeType: 'text/csv' })] },
    { resources: [app, resource({ mimeType: 'text/csv', title: 'Now' })] },
  ],
};

for (const [code, [before, after, harmless = before]] of Object.entries(BREAKING)) {
  test(`check --against calls ${code} breaking, and its opposite compatible`, async ({ cli, sandbox }) => {
    const changes = async (from, to, name) => {
      const contract = sandbox.write(
        `${name}.contract`,
        (await cli(['snapshot', ...described(sandbox, from, name)])).stdout,
      );
      const checked = await cli(['check', '--json', '--against', contract, ...described(sandbox, to, name)]);
      return [checked.status, codesOf(checked)];
    };
    expect(await changes(before, after, 'forth')).toEqual([1, [code]]);
    expect(await changes(after, harmless, 'back')).toEqual([0, ['compatible-change']]);
  });
}

test('a snapshot does not depend on the order of lists or keys', async ({ cli, sandbox }) => {
  const reversed = (item) => Object.fromEntries(Object.entries(item).reverse());
  const first = await cli(['snapshot', ...described(sandbox, {})]);
  const second = await cli(['snapshot', ...described(sandbox, { resources: SOUND.resources.map(reversed).reverse() })]);
  expect(first.stdout).toContain('find_notes');
  expect(second.stdout).toBe(first.stdout);
});
