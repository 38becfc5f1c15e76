import { expect, target, test } from './support/test.ts';

test('sampling asks first, follows hints among the allowed models, and remembers a consent', async ({
  launch,
  model,
}) => {
  const workbench = await launch(target('chat-server.mjs'));
  const { result } = workbench;
  await model.addTo(workbench);
  await workbench.call('sample');
  await expect(workbench.field('Model', result).getByRole('option')).toHaveText(['tiny-fast']);
  expect(model.requests).toEqual([]);
  model.willAnswer({ status: 500 }, { text: 'Red.' });
  await workbench.button('Ask the Model').click();
  await expect(result.getByRole('alert')).toContainText('HTTP 500');
  await workbench.button('Ask the Model').click();
  await expect(workbench.field('Reply', result)).toHaveValue('Red.');
  expect(JSON.parse(model.requests[1])).toMatchObject({ model: 'tiny-fast', max_tokens: 12 });
  await workbench.field('Reply', result).fill('Crimson.');
  await workbench.button('Send Reply').click();
  await expect(result).toContainText(/ok.*human.*Crimson/);

  await workbench.serverRows.click();
  for (const name of ['tiny-fast', 'Grand-Thinker']) {
    await workbench.button('Allow a Model…').click();
    await workbench.dialog.getByRole('option', { name }).click();
    await workbench.button(`Disallow ${name}`).waitFor();
  }
  await workbench.call('sample');
  model.willAnswer({ text: 'Blue.' }, { text: 'Green.' }, { status: 402 });
  await workbench.field('How long to allow', result).selectOption('until quit');
  await workbench.button('Ask the Model').click();
  await expect(workbench.field('Reply', result)).toHaveValue('Blue.');
  await workbench.button('Send Reply').click();
  await expect(result).toContainText(/ok.*Grand-Thinker.*Blue/);
  await workbench.run();
  await expect(result).toContainText(/ok.*Green/);
  await workbench.run();
  await expect(result).toContainText('The model gave no reply');
  await expect(result).not.toContainText('Not now');

  await workbench.command('Manage Tool Approvals');
  await expect(workbench.main).toContainText('sampling during calls');
  await workbench.button('Revoke').click();
  await workbench.call('sample');
  await workbench.button('Never').click();
  await expect(result).toContainText(/5 of 5.*declined/);
  await workbench.run();
  await expect(result).toContainText(/6 of 6.*declined/);
  expect(model.requests).toHaveLength(5);
});

test("a model may call a 2026-07-28 server's sampling tools", async ({ launch, model }) => {
  const workbench = await launch(target('modern-server.mjs'));
  await model.addTo(workbench, 'Anthropic');
  model.willAnswer({ calls: [['look_up', '{"word":"hello"}']] });
  await workbench.call('ask_model');
  await workbench.button('Ask the Model').click();
  await expect(workbench.result).toContainText(/The model's tool calls.*look_up/);
  await workbench.button('Send Reply').click();
  await expect(workbench.result).toContainText(/answer .*toolUse.*"word":"hello"/);
  expect(JSON.parse(model.requests[0])).toMatchObject({ max_tokens: 9, tools: [{ name: 'look_up' }] });
});

test('a reply or a form that is half written survives a reload, and reaches no file', async ({ launch, sandbox }) => {
  const workbench = await launch(target('modern-server.mjs'));
  const { page, result } = workbench;
  for (const [tool, field, send] of [
    ['ask_model', 'Reply', 'Send Reply'],
    ['ask_name', 'name', 'Accept'],
  ]) {
    await workbench.call(tool);
    await workbench.field(field, result).fill(`private words for ${tool}`);
    await page.reload();
    await expect(workbench.field(field, result)).toHaveValue(`private words for ${tool}`);
    expect(sandbox.filesHolding(`private words for ${tool}`)).toEqual([]);
    await workbench.button(send).click();
    await expect(result).toContainText(new RegExp(`answer .*private words for ${tool}`));
    await expect.poll(() => page.evaluate(() => window.workbench.request('unsent.load', {}))).toEqual({ value: {} });
  }
});

test('edited arguments, the composer and the message box survive a reload exactly', async ({ launch, sandbox }) => {
  const workbench = await launch(target('chat-server.mjs'));
  const { page, dialog } = workbench;
  const secret = '{"password": "not-for-the-disk"}';
  await workbench.open('write.file');
  await page.keyboard.press('ControlOrMeta+L');
  await workbench.openChat();
  await workbench.message.fill(secret);
  await workbench.command('Compose JSON-RPC');
  await workbench.replaceEditorText(secret);
  await page.reload();
  await expect(workbench.message).toHaveValue(secret);
  await expect(page.locator('.view-lines')).toContainText('not-for-the-disk');

  await workbench.call('write.file', { note: 'first' });
  await workbench.button('Edit Arguments').click();
  await workbench.field('note', dialog).fill('not-for-the-disk either');
  await page.reload();
  await expect(workbench.field('note', dialog)).toHaveValue('not-for-the-disk either');
  expect(sandbox.filesHolding('not-for-the-disk')).toEqual([]);
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText('not-for-the-disk either');
});
