import { expect, target, test } from './support/test.ts';

async function openForms(launch, tool: string) {
  const workbench = await launch(target('forms-server.mjs'));
  await workbench.open(tool);
  return workbench;
}

/** Runs, and checks the arguments as the server received them. */
async function expectSent(workbench, json: string) {
  await workbench.run();
  await expect(workbench.result).toContainText(`got ${json} end`);
}

const group = (workbench, name: string) => workbench.main.getByRole('group', { name, exact: true });
const fieldButton = (workbench, field: string, name: string) =>
  workbench.button(name, workbench.field(field).locator('xpath=ancestor::*[@class="field"][1]'));

test('omitted, empty and null are three states', async ({ launch }) => {
  const workbench = await openForms(launch, 'no_arguments');
  await expectSent(workbench, '{}');

  await workbench.open('nullable');
  await expect(workbench.main).toContainText('Paint colour');
  await expect(workbench.field('shade')).toHaveValue('red');
  await workbench.field('note').fill('typed');
  await workbench.field('note').clear();
  await expectSent(workbench, '{"shade":"red"}');
  await fieldButton(workbench, 'note', 'Empty').click();
  await fieldButton(workbench, 'shade', 'Null').click();
  await expectSent(workbench, '{"shade":null,"note":""}');
  await fieldButton(workbench, 'note', 'Null').click();
  await fieldButton(workbench, 'shade', 'Omit').click();
  await expectSent(workbench, '{"note":null}');
});

test('false, 0 and long numbers keep their value', async ({ launch }) => {
  const workbench = await openForms(launch, 'falsy');
  await workbench.field('level').selectOption('0');
  await expectSent(workbench, '{"flag":false,"level":0}');

  await workbench.open('numbers');
  await workbench.field('amount').pressSequentially('-3.05');
  await expect(workbench.field('amount')).toHaveValue('-3.05');
  await workbench.field('count').clear();
  await workbench.field('serial').fill('9223372036854775001');
  await expect(workbench.field('count')).toHaveValue('');
  await expectSent(workbench, '{"amount":-3.05,"serial":9223372036854775001}');
});

test('references, allOf and unions resolve', async ({ launch }) => {
  const workbench = await openForms(launch, 'references');
  await workbench.field('side', group(workbench, 'from')).fill('1');
  await workbench.field('side', group(workbench, 'to')).fill('2');
  await workbench.field('far').fill('[true]');
  await expect(workbench.main).toContainText('is elsewhere and is not fetched');
  await expectSent(workbench, '{"from":{"side":1},"to":{"side":2},"far":[true]}');

  await workbench.open('all_of');
  await workbench.field('first').fill('a');
  await workbench.field('second').fill('2');
  await expectSent(workbench, '{"first":"a","second":2}');

  await workbench.open('root_union');
  await workbench.field('Variant').selectOption({ label: '{ port }' });
  await workbench.field('port').fill('80');
  await expectSent(workbench, '{"port":80}');
});

test("Pydantic's schemas", async ({ launch }) => {
  const workbench = await openForms(launch, 'optionals');
  await workbench.field('text').fill('t');
  await workbench.field('limit').fill('3');
  await workbench.field('tint').selectOption('green');
  await workbench.field('Variant').selectOption({ label: 'string' });
  await workbench.field('key').fill('7');
  await expectSent(workbench, '{"color":"red","text":"t","limit":3,"tint":"green","key":"7"}');

  await workbench.open('nested');
  await workbench.button('Fill in').click();
  for (const [name, value] of Object.entries({ name: 'n', age: '5' })) await workbench.field(name).fill(value);
  for (const place of ['home', 'work']) await workbench.field('street', group(workbench, place)).fill(place);
  await expectSent(workbench, '{"person":{"home":{"street":"home"},"work":{"street":"work"},"name":"n","age":5}}');

  await workbench.open('recursive');
  await workbench.field('label').fill('root');
  await workbench.button('Add item').click();
  await workbench.field('label').last().fill('leaf');
  await expectSent(workbench, '{"tree":{"children":[{"children":[],"label":"leaf"}],"label":"root"}}');

  await workbench.open('union');
  await expectSent(workbench, '{"pet":{"kind":"cat","lives":9}}');
  await workbench.field('Variant').selectOption({ label: 'dog' });
  await expectSent(workbench, '{"pet":{"kind":"dog","tricks":[]}}');
});

test("Rust's enums and mcp-go's free objects", async ({ launch }) => {
  const workbench = await openForms(launch, 'rmcp');
  await workbench.field('name').fill('Ada');
  await workbench.field('shipping').selectOption('express');
  await workbench.field('Variant').last().selectOption({ label: 'voucher' });
  await workbench.field('code').fill('FREE');
  await expect(workbench.main).toContainText(/Taken off the total at once.*Arrives tomorrow/);
  await expect(workbench.field('kind')).toBeHidden();
  await expectSent(
    workbench,
    '{"customer":{"name":"Ada"},"lines":[],"labels":{},"shipping":"express","payment":{"kind":"voucher","code":"FREE"}}',
  );

  await workbench.open('mcp-go');
  await workbench.button('Fill in', group(workbench, 'extra')).click();
  await expect(workbench.button('Add entry')).toBeVisible();
});

test('rows of maps, tuples and arrays are stable, and survive the JSON view', async ({ launch }) => {
  const workbench = await openForms(launch, 'containers');
  for (const [index, key] of ['a', 'b', 'c'].entries()) {
    await workbench.button('Add entry').click();
    await workbench.field('Key').last().pressSequentially(key);
    await workbench.field(key).fill(`${index}.50`);
  }
  await workbench.button('Remove').nth(1).click();
  await expect(workbench.field('c')).toHaveValue('2.50');
  await workbench.field('point[1]').fill('north');
  await workbench.field('when').fill('2026-07-28T09:30:00Z');
  await workbench.tab('JSON').click();
  await expect(workbench.page.locator('.view-lines')).toContainText('"north"');
  await workbench.tab('Form').click();
  await expectSent(
    workbench,
    '{"scores":{"a":0.5,"c":2.5},"point":[0,"north"],"tags":[],"when":"2026-07-28T09:30:00Z"}',
  );

  await workbench.open('rows');
  for (const age of ['1', '2', '3.']) {
    await workbench.button('Add item').click();
    await workbench.field('age').last().fill(age);
  }
  await workbench.button('Remove').nth(1).click();
  await expect(workbench.field('age').last()).toHaveValue('3.');
  await workbench.button('Move up').click();
  await expectSent(workbench, '{"people":[{"age":3},{"age":1}]}');
});

test('the JSON editor completes, and what it shows is what is sent', async ({ launch }) => {
  const workbench = await openForms(launch, 'shares_text');
  const { keyboard } = workbench.page;
  await workbench.tab('JSON').click();
  await workbench.replaceEditorText('{}');
  await keyboard.press('ArrowLeft');
  await keyboard.press('Control+Space');
  await expect(workbench.page.locator('.suggest-widget')).toContainText('text');
  await keyboard.press('Escape');

  await workbench.replaceEditorText('{"text": "mine", "2": 1.0, "1": 18446744073709551615}');
  await keyboard.press('ControlOrMeta+Enter');
  await expect(workbench.result).toContainText('got {"text":"mine","2":1.0,"1":18446744073709551615} end');

  await workbench.replaceEditorText('{"text": "mine",');
  await workbench.run();
  await expect(workbench.result.getByRole('alert')).toContainText('Your arguments: The arguments are not valid JSON');
  await workbench.replaceEditorText('{"text": "mine"}');
  await workbench.tab('Form').click();
  await workbench.open('optionals');
  await expect(workbench.field('text')).toHaveValue('');
  await workbench.open('shares_text');
  await expect(workbench.field('text')).toHaveValue('mine');
});

test('arguments that break the schema warn and can be sent anyway; a broken schema blocks nothing', async ({
  launch,
}) => {
  const workbench = await openForms(launch, 'numbers');
  await workbench.run({ count: '100' });
  await expect(workbench.field('count')).toHaveAccessibleDescription('count must be at most 99');
  await workbench.button('Send anyway').click();
  await expect(workbench.result).toContainText('got {"count":100} end');
  await expect(workbench.result).toContainText('1 of 1');

  await workbench.open('broken_schema');
  await expect(workbench.main).toContainText('The schema cannot be used');
  await workbench.field('word').fill('plain');
  await expectSent(workbench, '{"word":"plain"}');
});

test('a long text, a long enum and a long array are drawn in part, and sent whole', async ({ launch }) => {
  const workbench = await openForms(launch, 'shares_text');
  const { main, page, app } = workbench;
  await workbench.field('text').fill('<>');
  await page.keyboard.press('ArrowLeft');
  await app.evaluate(({ clipboard }) => clipboard.writeText('long '.repeat(8000)));
  await page.keyboard.press('ControlOrMeta+V');
  await expect(main).toContainText('The beginning of 40,002 characters.');
  await workbench.button('Edit All').click();
  await expect(workbench.field('text')).toBeFocused();
  await expect(workbench.field('text')).toHaveValue(`<${'long '.repeat(8000)}>`);

  await workbench.open('large');
  await expect(main).toContainText('300 of 1,000 are listed.');
  await main.getByRole('searchbox', { name: 'Find a value' }).fill('E-987');
  await workbench.field('code').selectOption('code-987');
  await main.getByRole('searchbox', { name: 'Find a value' }).clear();
  await expect(workbench.field('code')).toHaveValue('code-987');
  await workbench.button('Show more (30 left)').click();
  await workbench.field('marks[129]').fill('7');
  await expectSent(workbench, `{"marks":[${'0,'.repeat(129)}7],"code":"code-987"}`);
});
