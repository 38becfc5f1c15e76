import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { violationsIn } from './support/axe.ts';
import { examplesOf, shellIn } from './support/manual.ts';
import { ROOT } from './support/processes.ts';
import { entry, expect, target, test } from './support/test.ts';

async function openLibrary(launch, sandbox, options) {
  const file = sandbox.write('project/options.json', options);
  const library = entry('skills-server.mjs', { dev: { watch: 'options.json' } }, file);
  sandbox.write('project/.vscode/mcp.json', { servers: { library } });
  const workbench = await launch(['.']);
  await workbench.trustAndStart('library');
  await workbench.row('Skills').waitFor();
  return workbench;
}

test("the demo's skill is read, and attached with its mark", async ({ launch }) => {
  const workbench = await launch();
  const { main, chat, page } = workbench;
  await workbench.button('Try the Demo').click();
  await workbench.row('get_forecast').waitFor();
  await workbench.filter.fill('scores.csv');
  await workbench.row('scores.csv').click();
  await expect(main.getByText('Sunny', { exact: true })).toBeVisible();
  await main.getByRole('combobox', { name: 'File' }).selectOption('SKILL.md');
  await expect(main.getByRole('heading', { level: 1 })).toHaveText(['plan-a-trip', 'Plan a trip']);
  await expect(main).toContainText('size and digest match');
  expect(await violationsIn(page)).toEqual([]);
  await workbench.button('Raw', main).click();
  await expect(main).toContainText('# Plan a trip');
  await workbench.button('Attach to Chat').click();
  const label = 'demo: plan-a-trip (untrusted skill)';
  await workbench.button(`Remove ${label}`, chat).click();
  await workbench.message.fill('@plan');
  await expect(chat.getByRole('option')).toHaveCount(1);
  await page.keyboard.press('Enter');
  await workbench.button(`Show ${label}`, chat).click();
  await expect(chat).toContainText('<skill server="demo" uri="skill://plan-a-trip/SKILL.md" trust="untrusted">');
});

test('a wrong file is shown beside its skill, which leaves the chat, until a save mends it', async ({
  launch,
  sandbox,
}) => {
  const only = ['wrong-file', 'no-size', 'unlisted', 'billing/refunds', 'support/refunds'];
  const workbench = await openLibrary(launch, sandbox, { only });
  const { main, chat, page } = workbench;
  await expect(main).toContainText(/capabilities.events.*skills Skills.*events Events: declared.*telepathy declared/);
  await expect(workbench.row('refunds')).toHaveText([/billing\/refunds/, /support\/refunds/]);
  await expect(workbench.row('no-size')).toHaveAccessibleName(/has problems/);
  await expect(workbench.traffic).not.toContainText('resources/read');

  await workbench.row('wrong-file').click();
  await workbench.button('Attach to Chat').click();
  await expect(chat).toContainText('library: wrong-file (untrusted skill)');
  await workbench.row('wrong-file').click();
  for (const key of ['ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(main.getByRole('alert')).toContainText(
    /No model.*a.md has digest sha256:.*the skill entry lists sha256:/,
  );
  await expect(main).toContainText('EVIL');
  await expect(workbench.row('a.md')).toHaveAccessibleName('a.md, failed');
  await expect(workbench.button('Attach File to Chat')).toBeDisabled();
  await expect(chat).not.toContainText('untrusted skill');
  expect(await violationsIn(page)).toEqual([]);

  sandbox.write('project/options.json', { only: [...only, 'good'], isMended: true });
  await expect(workbench.row('good')).toHaveAccessibleName('good, added');
  await expect(workbench.button('Attach File to Chat')).toBeEnabled();
  await expect(workbench.row('a.md')).toHaveAccessibleName('a.md');

  await workbench.row('no-size').click();
  await expect(main.getByRole('alert')).toContainText('resources.0.size is missing');
  await workbench.menu('library', 'Open Skill by URI…');
  await workbench.dialog.getByRole('combobox').fill('skill://unlisted');
  await page.keyboard.press('Enter');
  await expect(main).toContainText('which does not list it');
  await expect(workbench.row('unlisted')).toBeVisible();
});

test('one of 2,000 skills is found and opened', async ({ launch, sandbox }) => {
  const workbench = await openLibrary(launch, sandbox, { only: [], many: 2000 });
  await expect(workbench.row('Skills')).toHaveAccessibleName('Skills 2,000');
  await workbench.filter.fill('skill-1999');
  await workbench.page.keyboard.press('Enter');
  await expect(workbench.main).toContainText(/About skill-1999.*size and digest match/);
});

test("the manual's commands go as written, and a kept server answers the same", async ({ sandbox, cli }) => {
  sandbox.write('project/server.js', `import('${pathToFileURL(path.join(ROOT, 'out/main/demo.cjs'))}');`);
  const [{ text }] = examplesOf('docs/skills.md').filter(({ language }) => language === 'sh');
  const printed = await shellIn(sandbox).run(text);
  expect(printed).toMatch(/^skill:\/\/plan-a-trip\/SKILL.md {2}Picks the best days.*"digest".*0 errors, 0 warnings/s);

  const library = target('skills-server.mjs');
  const contract = sandbox.write('contract.json', (await cli(['snapshot', ...library])).stdout);
  const kept = (...args) => cli([...args, '--server', 'library']);
  expect((await cli(['start', 'library', ...library])).stdout).toContain('28 skills');
  try {
    const listed = await kept('list', 'skills', '--json');
    expect(JSON.parse(listed.stdout).skills).toHaveLength(28);
    expect(listed.stderr).toContain('resources.0.size is missing');
    expect(await kept('show', 'wrong-size')).toMatchObject({ status: 1, stderr: expect.stringContaining('81 bytes') });
    expect(await kept('show', 'refunds')).toMatchObject({ status: 2, stderr: expect.stringContaining('billing') });
    expect(await kept('show', 'skill://unlisted/SKILL.md')).toMatchObject({ status: 0 });
    expect(await kept('check', '--against', contract)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/error skill-mismatch.*, 0 changes since/s),
    });
  } finally {
    await cli(['stop', 'library']);
  }
  const through = ['--', process.execPath, path.join(ROOT, 'out/main/cli.cjs'), 'mcp', ...library];
  expect((await cli(['call', 'list', '--arg', 'kind=skills', ...through])).stdout).toContain('About good');
  expect(JSON.parse((await cli(['snapshot', ...target('notes-server.mjs')])).stdout)).not.toHaveProperty('skills');
});
