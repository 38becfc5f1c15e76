// The manual's examples, run from its own text.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { COMMANDS } from '../shared/commands.ts';
import { appIn } from './support/apps.ts';
import {
  addFirstApp,
  captioned,
  examplesOf,
  expectAsShown,
  namesInSteps,
  PAGES,
  shellIn,
  textOf,
  writeFirstServer,
} from './support/manual.ts';
import { fixture, freePort, ROOT } from './support/processes.ts';
import { SIGNS_IN, signInAs } from './support/protected-server.ts';
import { expect, target, test } from './support/test.ts';

const inLanguage = (pattern: RegExp) => (page: string) =>
  examplesOf(page).flatMap(({ language, text }) => (pattern.test(language) ? text : []));
const [scriptsOf, sessionsOf, documentsOf] = [inLanguage(/^sh$/), inLanguage(/^console$/), inLanguage(/^json/)];

test('"Your first server" goes as written', SIGNS_IN, async ({ launch, sandbox, serve, request }) => {
  const [installing, installingMore, inCi] = scriptsOf('docs/first-server.md');
  const { devDependencies } = JSON.parse(textOf('package.json'));
  for (const script of [installing, installingMore])
    expect(Object.keys(devDependencies)).toEqual(expect.arrayContaining(script.trim().split(' ').slice(2)));
  writeFirstServer(sandbox);
  const workbench = await launch(['.']);
  const { result } = workbench;
  await workbench.trustAndStart('sums');
  await workbench.call('add', { a: '2', b: '3' });
  await expect(result).toContainText('The sum is 5');

  sandbox.write('project/tools.mjs', captioned('tools.mjs').replace(/\}\n$/, ''));
  await expect(result.getByRole('alert')).toContainText('SyntaxError');
  sandbox.write('project/tools.mjs', captioned('tools.mjs').replace('a + b', 'a * b'));
  await expect(result.getByRole('region', { name: 'Change since the last run' })).toContainText('+The sum is 6');

  addFirstApp(sandbox);
  await expect(workbench.row('show_chart')).toHaveAccessibleName('show_chart, added, has an App');
  await workbench.call('show_chart');
  await expect(result.frameLocator('iframe').getByRole('heading')).toHaveText('Sales in 2026');

  await workbench.call('add');
  await expect(result).toContainText('The sum is 5');
  await workbench.page.keyboard.press('ControlOrMeta+S');
  await expect(workbench.main.getByText('Expects')).toBeVisible();
  expect(await shellIn(sandbox).run(inCi)).toMatch(/1 passed, 0 failed[\s\S]*0 errors, 0 warnings/);
  expect(sandbox.read('project/report.xml')).toContain('tests="1" failures="0"');

  const ports = { 3000: await freePort(), 4000: await freePort() };
  const served = captioned('protected.mjs').replace(/\b[34]000\b/g, (port) => ports[port]);
  await serve([sandbox.write('project/protected.mjs', served)]);
  const nextLink = await workbench.catchLinks();
  await workbench.paste(`http://localhost:${ports[3000]}/mcp`);
  await workbench.button(namesInSteps('docs/sign-in.md').at(-1), workbench.main).click();
  await signInAs(request, 'ada', await nextLink());
  await workbench.expectState(`local${ports[3000]}`, 'connected');
  await expect(workbench.main).toContainText(/2 tools.*ada/s);
});

test('a server is added, and restarts on save, by the steps in the manual', async ({ launch, sandbox }) => {
  writeFirstServer(sandbox);
  const writeSource = (tools: string) => {
    sandbox.write('project/src/server.js', "import('../server.mjs');");
    sandbox.write('project/tools.mjs', tools);
  };
  sandbox.write('project/.vscode/mcp.json', documentsOf('docs/dev-mode.md')[0]);
  writeSource(captioned('tools.mjs'));
  const workbench = await launch(['.']);
  await workbench.trustAndStart('notes');
  await workbench.call('add', { a: '2', b: '3' });
  await expect(workbench.result).toContainText('The sum is 5');
  writeSource(captioned('tools.mjs').replace('a + b', 'a * b'));
  await expect(workbench.result.getByRole('region', { name: 'Change since the last run' })).toContainText('is 6');

  await workbench.page.keyboard.press('ControlOrMeta+N');
  await workbench.page.getByRole('textbox', { name: /^Command, URL/ }).fill('node server.mjs');
  await workbench.button(namesInSteps('docs/servers.md')[0]).click();
  await expect(workbench.row('add')).toHaveCount(2);
});

/** The pages that open with steps on the demo. Each is given the names that its steps have in bold. */
const ON_THE_DEMO = {
  async tools(workbench, [tool, field, run]) {
    await workbench.open(tool);
    await workbench.field(field).fill('3');
    await workbench.button(run).click();
    await expect(workbench.result.getByRole('table').getByRole('row')).toHaveCount(4);
    await expect(workbench.traffic).toContainText(tool);
  },
  async 'resources-and-prompts'(workbench, [resource, prompt, field]) {
    await workbench.open(resource);
    await expect(workbench.result.getByRole('table')).toContainText('Lisbon');
    await workbench.call(prompt, { [field]: 'Osaka' });
    await expect(workbench.result).toContainText('What should I pack');
  },
  async 'server-requests'(workbench, [tool, , accept]) {
    await workbench.call(tool);
    await workbench.button(accept, workbench.result).click();
    await expect(workbench.result).toContainText('Go to');
  },
  async chat(workbench, [answerAsModel, answer]) {
    await workbench.openChat();
    await workbench.message.fill(/`(#get_forecast .*?)`/.exec(textOf('docs/chat.md'))[1]);
    await workbench.page.keyboard.press('Enter');
    await expect(workbench.chat.getByRole('group', { name: 'Call of get_forecast' })).toContainText('Osaka');
    await workbench.button(answerAsModel).click();
    await workbench.chat.getByLabel("The model's answer").fill('Take a coat.');
    await workbench.button(answer).click();
    await expect(workbench.chat.getByRole('paragraph').filter({ hasText: 'Take a coat.' })).toBeVisible();
  },
  async apps(workbench, [tool, , city]) {
    await workbench.call(tool);
    const app = appIn(workbench.result);
    await expect(app.getByRole('heading')).toHaveText('Lisbon');
    await workbench.button(city, app).click();
    await expect(app.getByRole('heading')).toHaveText(city);
  },
  async skills(workbench, [skill, attach]) {
    await workbench.open(skill);
    await expect(workbench.main).toContainText('size and digest match');
    await workbench.button(attach).click();
    await expect(workbench.chat).toContainText(skill);
  },
};

for (const [name, follow] of Object.entries(ON_THE_DEMO))
  test(`the steps at the top of docs/${name}.md work on the demo`, async ({ launch }) => {
    const [tryTheDemo, ...names] = namesInSteps(`docs/${name}.md`);
    const workbench = await launch();
    await workbench.button(tryTheDemo).click();
    await workbench.row('get_forecast').waitFor();
    await follow(workbench, names);
  });

test('the steps at the top of docs/shortcuts.md run a tool', async ({ launch }) => {
  const [demo, tool] = textOf('docs/shortcuts.md').match(/(?<=type `).*?(?=`)/g);
  const workbench = await launch();
  await workbench.command(demo);
  await workbench.row(tool).waitFor();
  await workbench.command(tool);
  await workbench.field('days').waitFor();
  await workbench.page.keyboard.press('ControlOrMeta+Enter');
  await expect(workbench.result).toContainText('Lisbon');
});

// The page on agents has a server, and a test, of its own.
for (const page of PAGES.filter((other) => other !== 'docs/agents.md' && sessionsOf(other).length > 0))
  test(`the commands in ${page} print what it shows`, async ({ sandbox }) => {
    writeFirstServer(sandbox);
    for (const [file, server] of Object.entries({ 'paged.js': 'portable', 'notes.js': 'notes' }))
      sandbox.write(`project/${file}`, `import('${pathToFileURL(fixture(`${server}-server.mjs`))}');`);
    for (const session of sessionsOf(page)) await expectAsShown(sandbox, session.replaceAll('/tmp', sandbox.root));
  });

test('each command that the manual shows succeeds', async ({ sandbox, serve }) => {
  writeFirstServer(sandbox);
  addFirstApp(sandbox);
  sandbox.write('project/server.js', "import('./server.mjs');");
  const steps = [{ tool: 'add', arguments: { a: 1, b: 2 }, expect: { snapshot: null } }];
  sandbox.write('project/mcp-calls/add.call.json', { version: 1, server: 'sums', steps });
  const ports = { 3000: await freePort(), 3001: await freePort() };
  const open = `import { createServer } from 'node:http';
    import { toNodeHandler } from '@modelcontextprotocol/node';
    import { createMcpHandler } from '@modelcontextprotocol/server';
    import { build } from './tools.mjs';
    createServer(toNodeHandler(createMcpHandler(build))).listen(${ports[3000]}, 'localhost', () => console.log('listening'));`;
  await serve([sandbox.write('project/open.mjs', open)]);
  const { run, options } = shellIn(sandbox);
  await run('mcp-workbench test --trust --update');

  // The other tests open the window and install, four pages have their own, and `test --watch` never ends.
  const lines = PAGES.filter(
    (page) => !['docs/first-server.md', 'docs/agents.md', 'docs/evals.md', 'docs/skills.md'].includes(page),
  )
    .flatMap(scriptsOf)
    .flatMap((script) => script.trim().split('\n'))
    .filter((line) => !/^(npm |cd |mcp-workbench \. )/.test(line))
    .map((line) => line.replace(/\b300[01]\b/g, (port) => ports[port]));
  expect(lines.length).toBeGreaterThanOrEqual(10);
  for (const line of lines.filter((other) => !/ tap |test .*--watch/.test(other))) await run(line);
  expect(sandbox.read('project/contract.json')).toContain('show_chart');
  expect(fs.readFileSync(path.join(sandbox.project, 'chart.png')).subarray(1, 4).toString()).toBe('PNG');

  const tap = spawn('sh', ['-c', `exec ${lines.find((line) => line.includes(' tap '))}`], options);
  const [address] = await once(tap.stdout, 'data');
  const through = run(`mcp-workbench call add --arg a=1 --arg b=2 --url ${address}`).finally(() => tap.kill());
  expect(await through).toBe('The sum is 3\n');
  const { command, args } = JSON.parse(documentsOf('docs/tap.md')[0]);
  expect(await run(`mcp-workbench list tools -- ${command} ${args.join(' ')}`)).toContain('show_chart');
});

test('each file that the manual shows is read as it says', async ({ sandbox, cli }) => {
  const documents = PAGES.filter(
    (page) => !['docs/app-tests.md', 'docs/evals.md', 'docs/skills.md'].includes(page),
  ).flatMap(documentsOf);
  const take = (sign: string) => documents.filter((text) => text.includes(sign));
  const [configurations, [policy], [project], [call], tapped, [hosts]] = [
    '"servers"',
    '"access"',
    '"rulesOff"',
    '"steps"',
    '"tap"',
    '"hosts"',
  ].map(take);
  expect(configurations.length + tapped.length + take('"mcp"').length + 4).toBe(documents.length);

  for (const text of configurations) {
    sandbox.write('project/.vscode/mcp.json', text);
    const { servers, problems } = JSON.parse((await cli(['servers', '--json'], { REPORTS_SECRET: 'set' })).stdout);
    expect([servers.length > 0, problems], text).toEqual([true, []]);
  }

  const notes = { command: process.execPath, args: [fixture('notes-server.mjs')] };
  const others = { listed: { url: 'https://a.example.com/mcp' }, tides: { command: 'npx', args: ['@example/tides'] } };
  sandbox.write('project/.vscode/mcp.json', { servers: { notes, ...others } });
  const { stdout } = await cli(['servers', '--json'], { MCP_WORKBENCH_POLICY: sandbox.write('policy.json', policy) });
  expect(JSON.parse(stdout).servers.map(({ forbidden }) => forbidden?.match(/^Only|denied/)[0])).toEqual([
    'Only',
    undefined,
    'denied',
  ]);

  sandbox.write('project/mcp-calls/example.call.json', call);
  expect((await cli(['test', '--trust'])).stdout).toContain('1 passed, 0 failed');

  const check = async () => (await cli(['check', '--for', 'vscode', '--server', 'notes', '--trust'])).stdout;
  expect(await check()).toContain('tool-name-style');
  sandbox.write('project/mcp-workbench.json', project);
  expect(await check()).not.toContain('tool-name-style');

  const paged = target('portable-server.mjs');
  expect((await cli(['check', '--for', 'all', ...paged])).status).toBe(1);
  sandbox.write('project/mcp-workbench.json', hosts);
  expect((await cli(['check', '--for', 'all', ...paged])).status).toBe(0);
});

test('the install link in the manual is read, and saves nothing unless it is trusted', async ({ launch, sandbox }) => {
  const [{ text }] = examplesOf('docs/servers.md');
  const workbench = await launch([text.trim()]);
  await expect(workbench.dialog).toContainText(/Trust “notes”.*http:\/\/localhost:3000\/mcp/s);
  await workbench.button('Deny').click();
  expect(fs.existsSync(path.join(sandbox.data, 'mcp.json'))).toBe(false);
});

test('the manual installs this version', () => {
  const { name, version } = JSON.parse(textOf('package.json'));
  expect(scriptsOf('docs/installing.md')[0]).toContain(`./${name}-${version}.tgz`);
});

test('each link in the manual leads somewhere, and each shortcut is listed', () => {
  const anchorsOf = (page) =>
    textOf(page)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = [...PAGES, 'CONTRIBUTING.md', 'CHANGELOG.md'].flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const linked = file ? path.join(path.dirname(page), file) : page;
        return !fs.existsSync(path.join(ROOT, linked)) || (anchor && !anchorsOf(linked).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  const listed = textOf('docs/shortcuts.md').match(/Ctrl\+(Shift\+)?(\w+|\W)|F6/g);
  const shortcuts = Object.values(COMMANDS).flatMap(({ keys = [] }) => keys[0]?.replace('CmdOrCtrl', 'Ctrl') ?? []);
  expect(shortcuts.filter((keys) => keys !== 'Shift+F6' && !listed.includes(keys))).toEqual([]);
});
