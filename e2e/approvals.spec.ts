import { expect, target, test } from './support/test.ts';

const server = target('load-server.mjs', '--tools', '12');
const [CREATE, UPDATE] = ['crm_create_attachment', 'deploy_update_branch'];

async function allow(workbench, scope: string, what = 'this tool') {
  await workbench.dialog.getByLabel('How long to allow').selectOption({ label: scope });
  await workbench.dialog.getByLabel('What to allow').selectOption({ label: what });
  await workbench.button(`Allow ${scope}`).click();
}

async function expectAsked(workbench, tool: string, isAsked: boolean) {
  const mark = `call-${Math.random()}`;
  await workbench.call(tool, { [`${tool.split('_')[2]}_id`]: mark });
  if (isAsked) await workbench.button('Deny').click();
  await expect(workbench.result).toContainText(isAsked ? 'Denied' : mark);
}

test('a denial sends nothing, and edits in the dialog are what is sent', async ({ launch }) => {
  const workbench = await launch(server);
  await workbench.call(CREATE, { attachment_id: 'first' });
  await expect(workbench.dialog).toContainText(`Call ${CREATE} on “load”?`);
  await expect(workbench.dialog).toContainText('Create attachment entries');
  await expect(workbench.button('Deny')).toBeFocused();
  await workbench.page.keyboard.press('Escape');
  await expect(workbench.result).toContainText('Nothing was sent');

  await workbench.run();
  await workbench.button('Edit Arguments').click();
  await workbench.field('attachment_id', workbench.dialog).fill('edited');
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText('"attachment_id":"edited"');
  await expect(workbench.field('attachment_id')).toHaveValue('edited');
  await workbench.traffic.getByRole('searchbox').fill('tools/call');
  await expect(workbench.traffic.getByRole('row')).toHaveCount(2);
  await expectAsked(workbench, CREATE, true);

  // A call that is sent again from the traffic passes the same gate.
  await workbench.traffic.getByRole('row').first().click();
  await workbench.button('Edit and Resend').click();
  await workbench.button('Send', workbench.main).click();
  await workbench.button('Edit Arguments').click();
  await workbench.field('attachment_id', workbench.dialog).fill('resent');
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText('resent');
});

test('the arguments are shown briefly, with a word on all that is cut, and open by the keyboard', async ({
  launch,
}) => {
  const workbench = await launch(server);
  const { dialog, page } = workbench;
  const others = [...'abcdefg'].map((name) => `"${name}": 1`);
  await workbench.open(CREATE);
  await workbench.tab('JSON').click();
  await workbench.replaceEditorText(
    `{"attachment_id": "${'x'.repeat(300)}", "attachment_id": "up\u202Edown", ${others}, "last": 2}`,
  );
  await workbench.run();
  await expect(dialog.getByRole('definition').first()).toHaveText(/^"x+ … and 102 more characters$/);
  await expect(dialog.getByRole('definition').nth(1)).toHaveText('"up\\u{202e}down"');
  await expect(dialog).toContainText('… and 2 more arguments');
  await expect(dialog.getByRole('textbox')).toHaveCount(0);
  for (const keys of ['Shift+Tab', 'Shift+Tab', 'Enter']) await page.keyboard.press(keys);
  await expect(workbench.field('attachment_id', dialog)).toBeFocused();
  await expect(workbench.field('last', dialog)).toHaveValue('2');
});

test('a question survives a reload of the window', async ({ launch }) => {
  const workbench = await launch(server);
  await workbench.call(CREATE, { attachment_id: 'waiting' });
  await workbench.dialog.waitFor();
  await workbench.page.reload();
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText('"attachment_id":"waiting"');
});

test('an approval lasts as long as it says, for what it says', async ({ launch, sandbox }) => {
  let workbench = await launch([sandbox.project, ...server]);
  await workbench.call(CREATE, { attachment_id: 'a' });
  await allow(workbench, 'until quit');
  await expectAsked(workbench, CREATE, false);
  await workbench.call(UPDATE, { branch_id: 'b' });
  await allow(workbench, 'in this workspace');
  await expect(workbench.result).toContainText('called with');
  await workbench.app.close();

  workbench = await launch([sandbox.project, ...server]);
  await expectAsked(workbench, CREATE, true);
  await expectAsked(workbench, UPDATE, false);
  await workbench.command('close folder');
  await expect(workbench.button('No folder')).toBeVisible();
  await expectAsked(workbench, UPDATE, true);
  await workbench.run();
  await allow(workbench, 'always', 'every tool of this server');
  await expectAsked(workbench, CREATE, false);

  await workbench.command('manage tool approvals');
  await expect(workbench.main.getByRole('listitem')).toHaveText([
    new RegExp(`${UPDATE}.*project`),
    /every tool.*always/,
  ]);
  await workbench.button('Revoke').last().click();
  await expectAsked(workbench, CREATE, true);
  await workbench.app.close();

  // The same name with another definition inherits nothing.
  await expectAsked(await launch([sandbox.project, ...target('load-server.mjs', '--tools', '13')]), UPDATE, true);
});
