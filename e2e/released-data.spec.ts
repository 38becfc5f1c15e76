import fs from 'node:fs';
import path from 'node:path';
import { RELEASED_DATA, restoreKeychain, test } from './support/released.ts';
import { expect } from './support/test.ts';

test.describe.configure({ lock: 'released folder' });

test.beforeEach(({ sandbox }) => {
  fs.cpSync(RELEASED_DATA, sandbox.root, { recursive: true });
  restoreKeychain(sandbox);
  // Whatever the clock says, the sign-in goes through its stored refresh token.
  sandbox.write('data/accounts.json', sandbox.read('data/accounts.json').replace(/("expiresAt": )\d+/, '$11'));
});

test('the window shows all that the release stored', async ({ launch, sandbox }) => {
  const workbench = await launch();
  const { page, result, traffic, chat } = workbench;
  await expect(workbench.field('who')).toHaveValue('an unsent draft');
  await expect(result).toContainText('stored for Grace');
  await expect(traffic).toContainText('59 lines');
  await workbench.openChat();
  await expect(chat).toContainText(/Please greet someone\..*The tool said: hello the model/s);
  await expect(chat.getByRole('group', { name: 'Call of greet' })).toContainText('hello the model');
  await expect(workbench.message).toHaveValue('an unsent message');
  await expect(workbench.row('retired')).toHaveAccessibleName(/disabled/);
  await expect.poll(() => workbench.app.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark');

  const answers = {
    fail: /The tool reported an error.*out of cheese/s,
    print_password: 'password •••••• length 24',
    tokenize: /token.*••••••/,
    greet: /2 of 2.*hello the model/,
  };
  for (const [tool, answer] of Object.entries(answers)) {
    await workbench.tab(tool).click();
    await expect(result).toContainText(answer);
  }
  await expect(workbench.field('who')).toHaveValue('Ada');
  await workbench.row('notes').click();
  await expect(workbench.main.getByLabel('Protocol')).toHaveValue('legacy');

  await workbench.answerFileDialog(path.join(sandbox.root, 'traffic.mcp.jsonl'));
  await workbench.command('Open Exported Traffic');
  await expect(traffic).toContainText('guarded (traffic.mcp.jsonl)');
  await traffic.getByRole('searchbox').fill('hello Ada');
  await expect(traffic.getByRole('row')).toHaveText([/notes.*hello Ada/, /traffic\.mcp\.jsonl.*hello Ada/]);
  await workbench.command('Show History');
  await expect(page.getByText('12 runs')).toBeVisible();
  await page
    .getByRole('row', { name: /greet.*Ada/ })
    .first()
    .click();
  await expect(result).toContainText(/1 of 2.*hello Ada/);
});

// A question would be a dialog, and the step after it would never end.
test('trust, answers, approvals, the sign-in and the model key hold in the window', async ({ launch }) => {
  const workbench = await launch();
  await workbench.run({ who: 'Hedy' });
  await expect(workbench.result).toContainText(/2 of 2.*stored for Hedy/);
  await workbench.tab('print_password').click();
  await workbench.run();
  await expect(workbench.result).toContainText(/2 of 2.*length 24/);
  await workbench.say('Once more.');
  await expect(workbench.chat).toContainText('That makes 7 messages.');
  await workbench.command('Run All Saved Calls');
  await expect(workbench.main).toContainText('3 passed, 0 failed');
  await workbench.start('guarded');
  await workbench.expectState('guarded', 'connected');
  await expect(workbench.dialog).toBeHidden();
});

test('they hold on the command line, where the saved calls and the contract pass', async ({ cli }) => {
  const printed = (text) => ({ status: 0, stdout: expect.stringContaining(text) });
  expect(await cli(['call', 'print_password', '--server', 'notes'])).toMatchObject(printed('fake-password-0123456789'));
  expect(await cli(['call', 'greet', '--arg', 'who=Ada', '--server', 'guarded'])).toMatchObject(printed('hello Ada'));
  expect(await cli(['test'])).toMatchObject(printed('3 passed, 0 failed'));
  expect(await cli(['check', '--against', 'contract.json', '--server', 'notes'])).toMatchObject({ status: 0 });
  expect(JSON.parse((await cli(['servers', '--json'])).stdout).servers).toMatchObject([
    { name: 'notes', trusted: true, disabled: false },
    { name: 'retired', trusted: false, disabled: true },
    { name: 'guarded', trusted: true, disabled: false },
  ]);
});
