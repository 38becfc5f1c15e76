import fs from 'node:fs';
import { MASK } from '../shared/config/secrets.ts';
import { fixture } from './support/processes.ts';
import { expect, test } from './support/test.ts';

const source = (argument = 'title') => `import { send, serve, text } from ${JSON.stringify(fixture('raw-server.mjs'))};
const tool = (name, properties) => ({ name, inputSchema: { type: 'object', properties }, annotations: { readOnlyHint: true } });
const [subscribed, titles, on] = [new Set(), [], { anyOf: ['card', 'shelf'].map((name) => ({ type: 'object', required: [name] })), default: {} }];
const calls = {
  add(given) {
    titles.push(given.${argument});
    for (const uri of subscribed) send({ method: 'notifications/resources/updated', params: { uri } });
    return text('{"a/b":[{"id":12345678901234567890}],"key":"' + process.env.API_KEY + '"}');
  },
  fail: () => ({ ...text(JSON.stringify({ stack: new Error('No room.').stack })), isError: true }),
};
serve({
  'tools/list': () => ({ tools: [tool('add', { ${argument}: { type: 'string' } }), tool('fail'), tool('put', { on })] }),
  'tools/call': ({ name, arguments: given }) => calls[name](given),
  'resources/list': () => ({ resources: [] }),
  'resources/templates/list': () => ({ resourceTemplates: [{ name: 'Tasks', uriTemplate: 'tasks://{list}' }] }),
  'resources/read': ({ uri }) => ({ contents: [{ uri, mimeType: 'text/csv', text: 'count,last\\n' + titles.length + ',' + titles.at(-1) }] }),
  'resources/subscribe': ({ uri }) => subscribed.add(uri) && {},
  'resources/unsubscribe': ({ uri }) => subscribed.delete(uri) && {},
}, { capabilities: { tools: {}, resources: { subscribe: true } } });`;

const KEY = 'sk-a8Fk29dLq0Zx7Vb3Nm5T';

async function started({ launch, sandbox }) {
  sandbox.write('project/server.mjs', source());
  const mine = { command: 'node', args: ['server.mjs'], env: { API_KEY: KEY }, dev: { watch: ['*.mjs'] } };
  sandbox.write('project/.vscode/mcp.json', { servers: { mine } });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('mine');
  return workbench;
}

const expectCopied = ({ app }, text) =>
  expect.poll(() => app.evaluate(({ clipboard }) => clipboard.readText())).toBe(text);

test('Subscribe stays on through a closed tab, a reload and a restart', async ({ launch, sandbox }) => {
  const workbench = await started({ launch, sandbox });
  const { page, result } = workbench;
  const [subscribe, row] = [page.getByRole('switch', { name: 'Subscribe' }), workbench.row('tasks://home')];
  await workbench.call('Tasks', { list: 'home' });
  await subscribe.click();
  await expect(row).toHaveAccessibleName(/subscribed/);
  await workbench.tab('Tasks').press('Delete');
  await page.reload();
  sandbox.write('project/server.mjs', `${source()}\n`);
  await workbench.call('add', { title: 'milk' });
  await expect(row).toHaveAccessibleName(/updated/);
  await workbench.open('Tasks');
  await expect(result).toContainText('milk');
  await expect(row).toHaveAccessibleName(/subscribed/);

  await result.getByRole('cell', { name: '1', exact: true }).click();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ControlOrMeta+C');
  await expectCopied(workbench, 'milk');
  await subscribe.click();
  await expect(row).toBeHidden();
});

test('a value is copied with its path, a renamed argument is moved, and no other variant is blamed', async ({
  launch,
  sandbox,
}) => {
  const workbench = await started({ launch, sandbox });
  const { page, result, main } = workbench;
  await workbench.call('add', { title: 'milk' });
  await result.getByText('12345678901234567890').click();
  await workbench.button('Copy Value').click();
  await expectCopied(workbench, '12345678901234567890');
  await page.keyboard.press('ControlOrMeta+Shift+C');
  await expectCopied(workbench, '/content/0/text/a~1b/0/id');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ControlOrMeta+C');
  await expectCopied(workbench, MASK);
  await workbench.button('Reveal').click();
  await result.getByText(KEY).click();
  await page.keyboard.press('ControlOrMeta+C');
  await expectCopied(workbench, KEY);

  sandbox.write('project/server.mjs', source('name'));
  await expect(result).toContainText('title is not an argument of add. Did you mean name?');
  await workbench.button('Move the Value').click();
  await expect(workbench.field('name')).toHaveValue('milk');
  await expect(main.getByRole('button', { name: 'Drop It' })).toBeHidden();

  await workbench.call('put');
  await expect(main.getByRole('listitem')).toHaveText(['on must have the fields that its variant requires']);
  await expect(main.getByText('card is required', { exact: true })).toBeVisible();
});

test('a stack opens the editor, and nothing is green once the source has changed', async ({ launch, sandbox }) => {
  const log = `${sandbox.project}/opened`;
  sandbox.write('editor.cjs', `require('fs').writeFileSync(${JSON.stringify(log)}, process.argv.slice(2).join(' '))`);
  sandbox.write('data/settings.json', { editor: `node ${sandbox.project}/../editor.cjs {line} {file}` });
  const expectOpened = (line) =>
    expect.poll(() => fs.existsSync(log) && fs.readFileSync(log, 'utf8')).toBe(`${line} ${sandbox.project}/server.mjs`);
  const workbench = await started({ launch, sandbox });
  const { page, result } = workbench;
  const link = (within) => within.getByRole('link', { name: /server\.mjs:\d/ }).first();
  await workbench.call('add');
  await expect(result.getByRole('status')).toHaveText(/^ok/);
  await workbench.call('fail');
  await link(result).press('Enter');
  await expectOpened(10);

  await workbench.row('mine').click();
  sandbox.write('project/server.mjs', '\nnot javascript');
  await link(workbench.main).click();
  await expectOpened(2);
  await expect(link(workbench.traffic)).toBeAttached();
  sandbox.write('project/server.mjs', source());
  await workbench.expectState('mine', 'connected');
  await workbench.tab('History').click();
  await expect(page.getByRole('grid', { name: 'All runs' }).getByRole('row').first()).toContainText('was ok');
});
