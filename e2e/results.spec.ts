import { expect, target, test } from './support/test.ts';

test('every block is drawn, and markup stays text', async ({ launch }) => {
  const workbench = await launch(target('results-server.mjs'));
  const { result, page } = workbench;
  await expect(workbench.row('results').locator('img')).toHaveJSProperty('naturalWidth', 1);

  await workbench.call('every_block');
  await expect(result.getByRole('heading', { name: 'Heading' })).toBeVisible();
  await expect(result.getByRole('link', { name: 'Image: remote' })).toBeVisible();
  await expect(result.locator('img')).toHaveCount(1);
  await expect(result).toContainText('application/pdf');
  for (const name of ['Raw', 'Save', 'Copy']) await expect(workbench.button(name, result)).toHaveCount(4);
  await workbench.tab('Raw').click();
  await expect(result).toContainText('{"jsonrpc":"2.0","id":');

  await workbench.call('markup');
  await expect(result).toContainText('<script>document.title=1</script>');
  await expect(page).toHaveTitle('MCP Workbench');

  await workbench.call('structured_only');
  await expect(result).toContainText('sum: 41');
  await workbench.call('unknown_block');
  await expect(result).toContainText(/The protocol:.*not a known type of content.*hologram/);
});

test('results are checked in the dialect of their schema, and errors are not checked', async ({ launch }) => {
  const workbench = await launch(target('results-server.mjs'));
  const { result } = workbench;
  await workbench.call('draft_seven');
  await expect(result.getByRole('status')).toContainText('ok');
  await expect(result.getByRole('note')).toHaveCount(0);
  await workbench.call('bad_schema');
  await expect(result).toContainText(/ok.*was not checked against outputSchema.*fine/);
  await workbench.call('error_result');
  await expect(result.getByRole('alert')).toHaveText('The tool: The tool reported an error.');
  await workbench.call('not_a_number');
  await expect(result.getByRole('alert')).toContainText('cannot be read: it is not valid JSON');
  await workbench.call('too_deep');
  await expect(result.getByRole('alert')).toContainText('more than 1,000 levels');
  await workbench.expectState('results', 'connected');
});

test('lists page, follow changes, and fail in their own place', async ({ launch }) => {
  const workbench = await launch(target('results-server.mjs'));
  await expect(workbench.row('Prompts')).toHaveAccessibleName('Prompts 300');
  await expect(workbench.row('Templates')).toContainText('-32601');
  await expect(workbench.main).toContainText('logging/setLevel with error -32601');
  await workbench.expectState('results', 'connected');
  await workbench.call('grow');
  await expect(workbench.row('sprout')).toBeVisible();
});

test('a read is never cached, and templates expand in full', async ({ launch }) => {
  const workbench = await launch(target('results-server.mjs', '--templates'));
  await workbench.open('Counter');
  await expect(workbench.result).toContainText('read 1 of');
  await workbench.run();
  await expect(workbench.result).toContainText('read 2 of');
  await workbench.call('Shelf', { name: 'a/b c', to: 'x&y' });
  await expect(workbench.result).toContainText('read 3 of shelf://a%2Fb%20c?to=x%26y');
});

test('traffic pairs, filters, searches and resends', async ({ launch }) => {
  const workbench = await launch(target('load-server.mjs'));
  const { traffic } = workbench;
  const rows = traffic.getByRole('row');
  await workbench.call('stderr_flood', { lines: '3' });
  await workbench.call('echo', { message: '100% sure_' });
  await workbench.button('Output').click();
  await expect(rows).toContainText(['Starting', 'stderr line 1', 'stderr line 2', 'stderr line 3']);
  await workbench.button('Output').click();
  await traffic.getByRole('searchbox').fill('0% SURE_');
  await expect(rows).toHaveText([/tools\/call.*echo.*\d ms/, /tools\/call.*content.*\d ms/]);

  await rows.last().click();
  await expect(traffic.getByRole('group', { name: 'Detail' })).toContainText(/response.*request/);
  await workbench.button('Edit and Resend').click();
  await workbench.button('Send', workbench.main).click();
  await expect(workbench.result).toContainText('100% sure_');
  await expect(rows).toHaveCount(4);

  await workbench.replaceEditorText('{"jsonrpc":"2.0","id":"x","method":"no/such"}');
  await workbench.button('Send', workbench.main).click();
  await expect(workbench.result).toContainText('Method not found: no/such');
  await workbench.replaceEditorText('not json');
  await workbench.button('Send', workbench.main).click();
  await traffic.getByRole('searchbox').clear();
  await workbench.button('Errors').click();
  await expect(rows.last()).toContainText('-32700 Parse error');
});

test('large work is kept whole, and only what is visible is drawn', async ({ launch }) => {
  const workbench = await launch(target('load-server.mjs', '--tools', '5000', '--page-size', '100'));
  const { page, result, traffic } = workbench;
  await expect(workbench.row('Tools')).toHaveAccessibleName('Tools 5,000');
  await workbench.call('big_text', { megabytes: '10' });
  await expect(result).toContainText('00000001 The quick');
  await expect(workbench.button('Save', result)).toBeEnabled();
  await result.locator('.virtual').evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(result).toContainText('00100000 The quick');
  await workbench.call('big_json', { rows: '50000' });
  await expect(result).toContainText('name: "account-1"');
  await workbench.call('flood', { count: '20000' });
  await expect(result).toContainText('flood done');
  await traffic.getByRole('searchbox').fill('flood message');
  await expect(traffic).toContainText('20,000 lines');
  await expect(traffic.getByRole('row').last()).toContainText('20000 of 20000');
  await traffic.getByRole('grid').press('Home');
  await expect(traffic.getByRole('row').first()).toContainText('message 1 of 20000');
  expect(await page.locator('*').count()).toBeLessThan(2000);
});

test('a very large answer shows its beginning, and the rest on request', async ({ launch, sandbox }) => {
  const workbench = await launch(target('load-server.mjs'));
  await workbench.call('big_text', { megabytes: '20' });
  await expect(workbench.result).toContainText(/only its beginning is shown.*00000001 The quick/);
  await expect(workbench.button('Copy', workbench.result)).toBeDisabled();
  await workbench.answerFileDialog(sandbox.write('saved.json', ''));
  await workbench.button('Save the Response').click();
  await expect.poll(() => sandbox.read('saved.json').slice(-150)).toContain('00200000 The quick');
  await workbench.button('Show All').click();
  await expect(workbench.button('Copy', workbench.result)).toBeEnabled();
});

test('an answer that is parsed in pieces arrives whole, from the store too', async ({ launch }) => {
  for (const isFirst of [true, false]) {
    const workbench = await launch(target('load-server.mjs'));
    await (isFirst ? workbench.call('big_json', { rows: '30000' }) : workbench.open('big_json'));
    await expect(workbench.result).toContainText('rows: [30,000]');
    await workbench.button('Copy', workbench.result).first().click();
    const { rows } = JSON.parse(await workbench.page.evaluate(() => navigator.clipboard.readText()));
    expect([rows.length, rows.every(({ id }, index) => id === index + 1)]).toEqual([30_000, true]);
    await expect(workbench.result).toContainText('1 of 1');
    await workbench.app.close();
  }
});

test('Markdown that is too long to draw says why it is raw', async ({ launch }) => {
  const workbench = await launch(target('load-server.mjs'));
  await workbench.call('echo', { message: `**Bold** ${'word '.repeat(4100)}` });
  await expect(workbench.result).toContainText('Shown raw: Markdown is drawn up to 20,000 characters');
});
