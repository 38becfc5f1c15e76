// One bookshop, written on each SDK in servers/, meets the command line and the window.

import fs from 'node:fs';
import path from 'node:path';
import { freePort, startProcess } from '../support/processes.ts';
import { inTerminal } from '../support/terminal.ts';
import { test as base, expect } from '../support/test.ts';
import { go, java, python, rust, STORES } from './sdks-install.ts';
import { against, noting } from './setup.ts';

const [MODERN, LEGACY] = ['2026-07-28', '2025-11-25'];

/** `revisions` are those that the server speaks, the newest first. */
const SDKS = [
  { name: 'Python mcp', install: () => python('python', 'mcp', '2.4.1') },
  { name: 'FastMCP', install: () => python('fastmcp', 'fastmcp', '4.2.12') },
  { name: 'Go SDK', install: () => go('go-sdk', 'github.com/modelcontextprotocol/go-sdk') },
  { name: 'mcp-go', install: () => go('mcp-go', 'github.com/mark3labs/mcp-go') },
  { name: 'Java SDK', install: () => java('java-sdk', 'mcp'), revisions: [LEGACY], ignoresCancelling: true },
  { name: 'Java SDK', install: () => java('java-sdk', 'mcp', 'shop.ModernShop'), revisions: [MODERN] },
  {
    name: 'Spring AI',
    install: () => java('spring-ai', 'spring-ai-mcp'),
    revisions: [LEGACY],
    ignoresCancelling: true,
  },
  { name: 'rmcp', install: () => rust('rmcp') },
].map((sdk) => ({ revisions: [MODERN, LEGACY], ...sdk }));

/** The row has the SDK's name even if the test is skipped. */
async function installed({ name, install }) {
  against(name);
  const server = await install();
  test.info().annotations.findLast(({ type }) => type === 'against').description += ` ${server.version}`;
  return server;
}

const test = base.extend({
  /** The words of a command line that reach a server. Name it before `launch`: Uvicorn does not stop while a window listens. */
  async reach({ sandbox }, use) {
    const started = [];
    await use(async ({ command, args }, transport: string) => {
      if (transport === 'stdio') return ['--', command, ...args];
      const port = String(await freePort());
      const url = `http://127.0.0.1:${port}/mcp`;
      const env = { ...sandbox.env, PORT: port };
      // Tomcat leaves a folder where it runs.
      started.push(await startProcess(command, args, { env, cwd: sandbox.home, ready: /^/ }));
      await expect(() => fetch(url, { method: 'OPTIONS' })).toPass({ timeout: 120_000 });
      return ['--url', url];
    });
    for (const { stop } of started) await stop();
  },
});

// One after another, since they share what they install.
test.describe.configure({ mode: 'default' });

const ORDER = {
  customer: { name: 'Ada' },
  lines: [
    { sku: 'dune', quantity: 2 },
    { sku: 'emma', quantity: 1 },
  ],
  gift: { message: 'Enjoy' },
};

async function tryCommands(run, { revisions }) {
  const json = async (...words: string[]) => {
    const { status, stdout, stderr } = await run(...words, '--json');
    expect(status, `${words.join(' ')}: ${stdout}${stderr}`).toBe(0);
    return JSON.parse(stdout);
  };
  const quote = (order) => ['call', 'quote', '--args', JSON.stringify(order)];
  for (const revision of revisions) {
    const express = await json(...quote(ORDER), '--arg', 'shipping=express', '--protocol', revision);
    expect(express.structuredContent).toMatchObject({ customer: 'Ada', total: 37, gift_message: 'Enjoy' });
  }
  expect(await run(...quote({ ...ORDER, lines: [{ sku: 'nope', quantity: 1 }] }))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('No book has the code nope.'),
    stderr: expect.stringContaining('error (the tool)'),
  });
  expect(await run('read', 'shop://books/dune')).toMatchObject({ status: 0, stdout: 'dune costs 12.' });
  expect(await run('read', 'shop://books/nope')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('answered resources/read with error -32'),
  });
  const { messages } = await json('prompt', 'recommend', '--arg', 'genre=history');
  expect(messages).toMatchObject([{ content: { text: 'Recommend a history book.' } }]);
  // What an SDK generates can be sound, and still cost tools in another host.
  const { problems } = await json('check');
  expect(problems.filter(({ host }) => !host)).toEqual([]);
  for (const { host, place } of problems) noting(`${host} loses or changes ${place.split(', /')[0]}`);
}

async function answerInTerminal(terminal) {
  await expect.poll(terminal.screen, { timeout: 60_000 }).toMatch(/Who is dune for\?.*Answer\?/s);
  terminal.type('y');
  const asked = () => [...terminal.screen().matchAll(/(name|copies) \(.*?\): /g)].map(([, field]) => field);
  for (const count of [1, 2]) {
    await expect.poll(asked).toHaveLength(count);
    terminal.type(asked().at(-1) === 'name' ? 'Ada' : '2');
  }
  expect(await terminal.ended).toEqual([0, null]);
  expect(terminal.screen()).toContain('Reserved 2 of dune for Ada.');
}

const group = (workbench, name: string) => workbench.main.getByRole('group', { name, exact: true });

async function tryForm(workbench) {
  const { main, result } = workbench;
  await workbench.open('quote');
  await workbench.field('name', group(workbench, 'customer')).fill('Ada');
  await workbench.button('Add item', group(workbench, 'lines')).click();
  await workbench.run({ sku: 'emma', quantity: 'three' });
  await expect(main).toContainText('quantity must be a whole number');
  await workbench.run({ quantity: '3' });
  await expect(result).toContainText(/total"?: ?24/);
  await expect(result.locator('.run-status')).toHaveText('ok');
  await workbench.button('Fill in', group(workbench, 'gift')).click();
  await workbench.run({ message: 'Enjoy' });
  await expect(result).toContainText('Enjoy');
  await workbench.run({ sku: 'nope' });
  await expect(result).toContainText('No book has the code nope.');
}

async function tryCompletion(workbench) {
  const { main, result } = workbench;
  const suggestions = group(workbench, 'Suggestions').getByRole('button');
  await workbench.open('book');
  await workbench.field('sku').fill('d');
  await expect(suggestions).toHaveText(['dune']);
  await suggestions.click();
  await workbench.run();
  await expect(result).toContainText('dune costs 12.');

  await workbench.open('recommend');
  await workbench.field('genre').fill('f');
  await expect(suggestions).toHaveText(['fantasy', 'fiction']);
  await workbench.field('genre').fill('poetry');
  await expect(suggestions).toHaveCount(0);
  await workbench.run();
  await expect(result).toContainText('Recommend a poetry book.');
  await expect(main).not.toContainText('No suggestions');
}

async function tryElicitation(workbench) {
  const { result } = workbench;
  await workbench.call('reserve', { sku: 'dune' });
  await workbench.button('Allow once').click();
  await expect(result).toContainText('Who is dune for?');
  await workbench.field('name', result).fill('Ada');
  await workbench.field('copies', result).fill('2');
  await workbench.button('Accept').click();
  await expect(result).toContainText('Reserved 2 of dune for Ada.');
}

async function tryCancelling(workbench, { ignoresCancelling }) {
  const { result, traffic } = workbench;
  await workbench.call('recount', { shelves: '2' });
  await expect(result).toContainText('Counted 2 shelves.');
  await workbench.run({ shelves: '9000' });
  await expect(result.getByRole('progressbar')).toHaveAttribute('max', '9000');
  await expect(result).toContainText('Shelf 3');
  await workbench.button('Cancel', result).click();
  await expect(result.getByRole('status')).toContainText('cancelled');
  if (ignoresCancelling) {
    noting('the SDK ignores a cancellation');
    await traffic.getByRole('searchbox').fill('notifications/cancelled');
    await expect(traffic.getByRole('row').first()).toBeVisible();
  }
  await workbench.open('stocktaking');
  await expect(async () => {
    await workbench.run();
    const state = ignoresCancelling ? 'counting' : 'cancelled';
    await expect(result).toContainText(`The recount is ${state}.`, { timeout: 1000 });
  }).toPass({ timeout: 15_000 });
}

for (const sdk of SDKS) {
  test.describe(sdk.name, () => {
    for (const transport of ['stdio', 'HTTP']) {
      test(`${transport}, ${sdk.revisions.join(' and ')}`, async ({ cli, reach, launch, sandbox }) => {
        const server = await installed(sdk);
        const target = await reach(server, transport);
        await tryCommands((...words: string[]) => cli([...words, ...target]), sdk);
        await answerInTerminal(inTerminal(['call', 'reserve', '--arg', 'sku=dune', ...target], sandbox));

        const workbench = await launch(target);
        workbench.page.setDefaultTimeout(60_000);
        await workbench.row('quote').waitFor();
        await expect(workbench.main).toContainText(sdk.revisions[0]);
        for (const attempt of [tryForm, tryCompletion, tryElicitation, tryCancelling]) await attempt(workbench, sdk);
      });
    }
  });
}

const JAVA_SOURCE = 'src/main/java/shop/Shop.java';
const BUILDS = [
  { sdk: 'Go SDK', line: 'go run .', source: 'main.go', error: /main\.go:\d+:\d+: syntax error/ },
  { sdk: 'rmcp', line: 'cargo run', source: 'src/main.rs', error: /error: expected.*src\/main\.rs:\d+/s },
  { sdk: 'Java SDK', line: 'mvn -q compile exec:java', source: JAVA_SOURCE, error: /Shop\.java:\[\d+,\d+\]/ },
  {
    sdk: 'Java SDK',
    line: `java -cp target/classes${path.delimiter}target/dependency/* ${JAVA_SOURCE}`,
    title: 'java Shop.java',
    source: JAVA_SOURCE,
    error: /Shop\.java:\d+: error/,
  },
];

for (const { sdk, line, title = line, source, error } of BUILDS) {
  test(`restart on save, with ${title}`, async ({ launch, sandbox }) => {
    const { folder } = await installed(SDKS.find(({ name }) => name === sdk));
    fs.cpSync(folder, sandbox.project, { recursive: true });
    const [command, ...args] = line.split(' ');
    sandbox.write('project/.vscode/mcp.json', { servers: { shop: { command, args, dev: {} } } });
    const original = sandbox.read(`project/${source}`);
    const saveSaying = (verb: string) => sandbox.write(`project/${source}`, original.replace('Recommend', verb));
    const building = { timeout: 600_000 };

    const workbench = await launch([sandbox.project], STORES);
    const { result } = workbench;
    await workbench.trustAndStart('shop');
    await workbench.row('recommend').waitFor(building);
    await workbench.call('recommend', { genre: 'history' });
    await expect(result).toContainText('Recommend a history book.');

    sandbox.write(`project/${source}`, `${original}\nnot code\n`);
    await expect(result.getByRole('alert')).toContainText('The build failed.', building);
    await expect(result.getByRole('alert')).toContainText(error);

    saveSaying('Name');
    await expect(result).toContainText('being built');
    saveSaying('Suggest');
    await expect(result).toContainText('Suggest a history book.', building);
    await expect(result.getByRole('alert')).toBeHidden();
    await workbench.row('shop').click();
    await expect(workbench.main).toContainText('What it says of itself');
    await expect(workbench.main).not.toContainText('stdout');
    await workbench.traffic.getByRole('searchbox').fill('changed, so');
    await expect(workbench.traffic.getByRole('row')).toHaveText(Array(3).fill(new RegExp(`${source} changed`)));
  });
}
