import { MODEL_KEY } from './support/model-endpoint.ts';
import { entry, expect, test } from './support/test.ts';

const FILE = 'project/mcp-calls/chores.eval.json';
const call = (tool: string, written = '{}') => ({ calls: [[`mcp_chores_${tool}`, written]] });
const times = (count: number, answer) => Array(count).fill(answer);
const DUE = { prompt: 'What is due?', calls: [{ tool: 'list_chores' }] };

async function open({ launch, sandbox, model }, cases?) {
  sandbox.write('project/.vscode/mcp.json', { servers: { chores: entry('chores-server.mjs') } });
  sandbox.write('project/description.txt', 'Does things.');
  if (cases) sandbox.write(FILE, { version: 1, server: 'chores', cases });
  const workbench = await launch([sandbox.project]);
  await workbench.trustAndStart('chores');
  await workbench.expectState('chores', 'connected');
  await model.addTo(workbench);
  return workbench;
}

async function prepare(workbench, trials: number) {
  await workbench.command('Run an Eval');
  await workbench.field('Trials a case', workbench.dialog).fill(String(trials));
  await workbench.page.keyboard.press('Enter');
  await expect(workbench.button('Start Trials')).toBeFocused();
}

async function run(workbench, trials: number) {
  await prepare(workbench, trials);
  await workbench.page.keyboard.press('Enter');
}

const cellOf = ({ main }, prompt: string) =>
  main
    .getByRole('row')
    .filter({ has: main.page().getByRole('rowheader', { name: prompt }) })
    .getByRole('gridcell');

test('turns of the chat become cases, which are edited and removed on the page', async ({ launch, sandbox, model }) => {
  const workbench = await open({ launch, sandbox, model });
  const { page, main, chat, dialog } = workbench;
  const cases = () => JSON.parse(sandbox.read(FILE).replace('// Mine.', '')).cases;
  await workbench.command('Show Evals');
  await expect(main).toContainText('save that turn as a case');

  model.willAnswer(call('list_chores', '{"due":"today","limit":3}'), { text: 'The plants.' }, { text: 'Knock knock.' });
  await workbench.say('What is due?');
  await expect(chat).toContainText('The plants.');
  await workbench.say(`Tell me a joke about ${MODEL_KEY}`);
  await expect(workbench.button('Save as an Eval Case…')).toHaveCount(2);
  await workbench.button('Save as an Eval Case…').first().click();
  await workbench.button('Remove', dialog).nth(1).click();
  await workbench.button('Add forbidden tool').click();
  await page.keyboard.type('delete_chores');
  await workbench.button('Add text').click();
  await page.keyboard.type('plants');
  await page.keyboard.press('Enter');
  await expect(cellOf(workbench, 'What is due?')).toHaveAccessibleName('not tried');
  const first = {
    prompt: 'What is due?',
    calls: [{ tool: 'list_chores', arguments: { due: 'today' } }],
    forbid: ['delete_chores'],
    answerContains: 'plants',
  };
  expect(cases()).toEqual([first]);

  sandbox.write(FILE, sandbox.read(FILE).replace('"prompt"', '// Mine.\n"prompt"'));
  await workbench.command('Save Turn as an Eval Case');
  await expect(dialog.getByLabel('After the 3 messages before it')).toBeChecked();
  await page.keyboard.press('Enter');
  await expect(cellOf(workbench, 'Tell me a joke')).toBeVisible();
  expect(cases()[1]).toMatchObject({ calls: [], history: [{ text: 'What is due?' }, {}, { text: 'The plants.' }] });
  expect(sandbox.read(FILE)).not.toContain(MODEL_KEY);

  await workbench.button('Remove case').click();
  await workbench.button('Remove', dialog).click();
  await expect(cellOf(workbench, 'Tell me a joke')).toBeHidden();
  await expect(page.getByRole('region', { name: 'Case' })).toContainText('delete_chores');
  await workbench.button('Edit case').click();
  await workbench.field('Argument 1 value', dialog).fill('tomorrow');
  await page.keyboard.press('Enter');
  await expect(dialog).toBeHidden();
  expect(cases()).toEqual([{ ...first, calls: [{ tool: 'list_chores', arguments: { due: 'tomorrow' } }] }]);
  expect(sandbox.read(FILE)).toContain('// Mine.');

  await workbench.button('Add Case…').click();
  await workbench.field('Prompt', dialog).fill('Hello');
  await page.keyboard.press('Enter');
  await expect(cellOf(workbench, 'Hello')).toBeVisible();
  await workbench.button('New conversation').click();
  await workbench.say('#search_chores {"limit":1}');
  await workbench.button('Save as an Eval Case…').click();
  await workbench.field('Prompt', dialog).fill('Find one');
  await page.keyboard.press('Enter');
  await expect(cellOf(workbench, 'Find one')).toBeVisible();
  expect(cases().slice(1)).toEqual([
    { prompt: 'Hello', calls: [] },
    { prompt: 'Find one', calls: [{ tool: 'search_chores', arguments: { limit: 1 } }] },
  ]);

  sandbox.write(FILE, '{ "version": 1, "server": "chores",\n"cases": [\n{ "promt": "x" }] }');
  await expect(main.getByRole('alert')).toContainText('chores.eval.json:3:');
  await workbench.button('Go to Line 3').click();
  await expect(main.locator('.monaco-editor')).toContainText('promt');
});

test('a run is counted, opened, goes stale and is compared with the next', async ({ launch, sandbox, model }) => {
  const workbench = await open({ launch, sandbox, model }, [DUE]);
  const { page, traffic } = workbench;
  const [cell, detail] = [cellOf(workbench, DUE.prompt), page.getByRole('region', { name: 'Case' })];
  await prepare(workbench, 5);
  await expect(page.getByRole('group', { name: 'Run', exact: true })).toContainText('5 trials: at least 5 requests');
  expect(model.requests).toEqual([]);
  model.willAnswer(...times(20, call('search_chores')));
  await page.keyboard.press('Enter');
  await expect(cell).toHaveAccessibleName('failed, 0/5 0–43%');
  await expect(detail).toContainText('5 × search_chores in place of list_chores');
  await expect(detail).toContainText('2,400 in, 140 out');

  await page.keyboard.press('ArrowDown');
  await detail.getByRole('button', { name: /^2 failed/ }).click();
  const trial = page.getByRole('region', { name: 'Trial' });
  await expect(trial.getByRole('group', { name: 'Call of search_chores' }).first()).toContainText('water the plants');
  await workbench.button('Request', trial).first().click();
  await expect(traffic.getByRole('group', { name: 'Detail' })).toContainText('What is due?');
  await workbench.button('Back to the case').click();
  await expect(detail.getByRole('button', { name: /^2 failed/ })).toBeFocused();
  expect(await page.evaluate(() => window.workbench.request('chat.conversations', {}))).toEqual({ value: [] });

  sandbox.write('project/description.txt', 'Lists what is due.');
  model.willAnswer(...times(5, call('list_chores')));
  await run(workbench, 5);
  await expect(cell).toHaveAccessibleName(/^passed, 5\/5.*better than before/);
  await expect(detail).toContainText(/Better, by more than chance.*Does things\..*Lists what is due\./s);
  model.willAnswer(...times(4, call('search_chores')), call('list_chores'));
  await run(workbench, 2);
  await expect(cell).toHaveAccessibleName(/^failed, 1\/2/);
  await expect(detail).toContainText('The difference could be chance.');

  // The next run meets other tools, though it gets no further.
  sandbox.write('project/description.txt', 'Lists all.');
  model.willAnswer({ status: 403 });
  await run(workbench, 1);
  await expect(cell).toHaveAccessibleName(/^stale, failed, 1\/2/);
  model.willAnswer(call('list_chores'));
  await run(workbench, 1);
  await expect(cell).toHaveAccessibleName(/^passed/);

  sandbox.write('project/description.txt', 'Lists chores.');
  await workbench.command('Restart Server');
  await workbench.command('Show Evals');
  await expect(cell).toHaveAccessibleName(/^stale/);
  await expect(detail).toContainText('other tools');
});

test('finished trials outlast an outage, Cancel, a reload and a restart', async ({ launch, sandbox, model }) => {
  let workbench = await open({ launch, sandbox, model }, [DUE]);
  const cell = () => cellOf(workbench, DUE.prompt);
  model.willAnswer(call('list_chores'), { status: 403 });
  await run(workbench, 2);
  await expect(workbench.main.getByRole('alert')).toContainText('failed no case');
  await expect(cell()).toHaveAccessibleName(/^unfinished, 1\/1/);

  model.willAnswer(...times(2, call('list_chores')), { status: 429 });
  await run(workbench, 3);
  await expect(cell()).toHaveAccessibleName(/^unfinished, 2\/2/);
  await workbench.page.reload();
  await expect(workbench.page.getByRole('group', { name: 'Run', exact: true })).toContainText(/2 of 3 trials.*429/s);
  await workbench.button('Cancel', workbench.main).click();
  await expect(workbench.main.getByRole('columnheader', { name: /cancelled/ })).toBeVisible();

  model.willAnswer(...times(3, call('list_chores')), { text: '…', ending: 'never' });
  await run(workbench, 4);
  await expect(cell()).toHaveAccessibleName(/^unfinished, 3\/3/);
  // They are on the disk before the quit, as a crash would need.
  await expect.poll(() => sandbox.filesHolding('"plannedTrials": 4')).toHaveLength(1);
  await workbench.app.close();
  workbench = await launch([sandbox.project]);
  await expect(cell()).toHaveAccessibleName(/^stale, unfinished, 3\/3/);
  await workbench.button('Start the Server').click();
  await expect(cell()).toHaveAccessibleName(/^unfinished, 3\/3/);
  await cell().click();
  await workbench.main.getByRole('button', { name: /^3 passed/ }).click();
  await expect(workbench.page.getByRole('region', { name: 'Trial' })).toContainText('water the plants');

  sandbox.write(FILE, { version: 1, server: 'chores', passRate: 1, cases: [DUE] });
  await expect(cell()).toHaveAccessibleName(/^stale/);
});

test('Run All tries each file, and one whose server is missing fails by itself', async ({ launch, sandbox, model }) => {
  const joke = { prompt: 'Tell me a joke.', calls: [] };
  sandbox.write('project/mcp-calls/jokes.eval.json', { version: 1, server: 'chores', cases: [joke] });
  sandbox.write('project/mcp-calls/far.eval.json', { version: 1, server: 'nowhere', cases: [joke] });
  const workbench = await open({ launch, sandbox, model }, [DUE]);
  const { page, main, dialog } = workbench;
  await workbench.command('Show Evals');
  await workbench.button('Run All…').click();
  await workbench.field('Trials a case', dialog).fill('1');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('group', { name: 'Run', exact: true })).toContainText(
    /3 evals\. 2 trials.*Not tried.*nowhere/,
  );
  model.willAnswer(call('list_chores'), { text: 'Knock knock.' });
  await workbench.button('Start Trials').click();
  await expect(cellOf(workbench, DUE.prompt)).toHaveAccessibleName(/^passed, 1\/1/);
  await main.getByLabel('Eval', { exact: true }).selectOption({ label: 'jokes' });
  await expect(cellOf(workbench, joke.prompt)).toHaveAccessibleName(/^passed, 1\/1/);
  await main.getByLabel('Eval', { exact: true }).selectOption({ label: 'far' });
  await expect(page.getByRole('region', { name: 'Case' })).toContainText('nowhere');
});
