import fs from 'node:fs';
import { violationsIn } from './support/axe.ts';
import { expect, test } from './support/test.ts';

async function openDemo(launch, env = {}) {
  const workbench = await launch([], env);
  await workbench.button('Try the Demo').click();
  await workbench.row('get_forecast').waitFor();
  return workbench;
}

test('the demo needs no installed Node, and shows each kind of result', async ({ launch, sandbox }) => {
  const workbench = await openDemo(launch, { PATH: sandbox.home });
  await expect(workbench.main).toContainText('A weather station with invented data');

  await workbench.call('get_forecast', { days: '3' });
  await expect(workbench.result.getByRole('table').getByRole('row')).toHaveCount(4);
  await expect(workbench.result).toContainText('unit: "celsius"');
  await workbench.button('Copy', workbench.result).nth(1).click();
  await expect
    .poll(async () => JSON.parse(await workbench.page.evaluate(() => navigator.clipboard.readText())).days)
    .toHaveLength(3);

  await workbench.call('play_forecast', { days: '5' });
  await expect(workbench.result.locator('audio')).toHaveJSProperty('duration', 1.1);

  await workbench.call('draw_chart');
  await expect(workbench.result.getByRole('img', { name: /svg/ })).toHaveJSProperty('naturalWidth', 560);
  const saved = `${sandbox.root}/chart.svg`;
  await workbench.answerFileDialog(saved);
  await workbench.button('Save', workbench.result).first().click();
  await expect.poll(() => fs.existsSync(saved) && sandbox.read(saved)).toMatch(/^<svg[\s\S]*<\/svg>$/);
  await workbench.button('Lisbon Forecast').click();
  await expect(workbench.result).toContainText('rainChance');

  await workbench.call('packingList', { city: 'Osaka' });
  await expect(workbench.result).toContainText('What should I pack');
});

test('a run has a timeline of its own progress, logs and stderr', async ({ launch }) => {
  const workbench = await openDemo(launch);
  await workbench.call('survey_stations', { secondsEach: '0' });
  await expect(workbench.result).toContainText('All 5 stations answered');
  await workbench.tab('Timeline').click();
  for (const line of ['dialling Lisbon', 'info: Lisbon reports', '1 of 5 Lisbon'])
    await expect(workbench.result).toContainText(line);
  await expect(workbench.result).not.toContainText('tools/list');
});

test('everything can be done from the keyboard', async ({ launch }) => {
  const workbench = await launch();
  const { keyboard } = workbench.page;
  await workbench.command('try the demo');
  await workbench.row('get_forecast').waitFor();
  await keyboard.press('ControlOrMeta+Shift+F');
  await keyboard.type('forecast');
  await expect(workbench.row('book_trip')).toBeHidden();
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await workbench.field('days').waitFor();
  await keyboard.press('ControlOrMeta+Enter');
  await expect(workbench.result).toContainText('Lisbon');

  await keyboard.press('ControlOrMeta+Shift+Enter');
  await expect(workbench.result).toContainText('2 of 2');
  await workbench.traffic.getByRole('searchbox').fill('Starting');
  await expect(workbench.traffic.getByRole('row')).toHaveCount(2);

  await workbench.command('draw_chart');
  await expect(workbench.tab('draw_chart')).toHaveAttribute('aria-selected', 'true');
  await keyboard.press('ControlOrMeta+W');
  await expect(workbench.tab('draw_chart')).toBeHidden();
  await keyboard.press('ControlOrMeta+Shift+F');
  await keyboard.press('ArrowDown');
  await keyboard.press('Shift+F10');
  await expect(workbench.page.getByRole('menuitem', { name: 'Stop Server' })).toBeFocused();
  await keyboard.press('Enter');
  await workbench.expectState('demo', 'stopped');
});

test('the native menu runs commands, and both themes pass axe', async ({ launch }) => {
  const workbench = await openDemo(launch);
  await workbench.call('get_forecast');
  await workbench.result.getByRole('table').waitFor();
  for (const [command, background] of [
    ['useDarkTheme', 'rgb(23, 24, 28)'],
    ['useLightTheme', 'rgb(255, 255, 255)'],
  ]) {
    await workbench.app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(), command);
    await expect(workbench.page.locator('body')).toHaveCSS('background-color', background);
    expect(await violationsIn(workbench.page)).toEqual([]);
  }
});
