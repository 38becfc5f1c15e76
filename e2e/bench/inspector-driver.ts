import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { CACHE, fixture, untilOutput } from '../support/processes.ts';
import { measure, memoryOf, painted, processTree, when } from './measure.ts';

const VERSION = '2.19.0';
const FOLDER = path.join(CACHE, `inspector-${VERSION}`);
const INSPECTOR = path.join(FOLDER, 'node_modules/.bin/mcp-inspector');
export const MCPDO = path.join(FOLDER, 'node_modules/.bin/mcpdo');
const COLUMN = '[data-testid=tools-stacked-column]';

/** The Inspector needs Node 22, so both command lines and every server run on that. */
export const NODE =
  Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : path.join(CACHE, 'node-22/bin/node');

export function installInspector() {
  if (!fs.existsSync(NODE))
    execFileSync('micromamba', [
      'create',
      '-qy',
      '--prefix',
      path.join(NODE, '../..'),
      '-c',
      'conda-forge',
      'nodejs=22',
    ]);
  if (!fs.existsSync(INSPECTOR))
    execFileSync('npm', [
      'install',
      '--prefix',
      FOLDER,
      '--ignore-scripts',
      '--loglevel=error',
      `@modelcontextprotocol/inspector@${VERSION}`,
    ]);
}

const SWITCH = 'input[role=switch][aria-label^="Connect or disconnect"]';

/** Its lists are behind a tab, which is clicked in the first frame that has it. */
const listed = (tab: string, count: number) =>
  when(
    (name, wanted) => {
      window.listTab ??= [...document.querySelectorAll('label.mantine-SegmentedControl-label')].find((label) => {
        if (label.textContent.startsWith(name)) label.click();
        return label.textContent.startsWith(name);
      });
      return document.getElementsByClassName('list-item').length === wanted;
    },
    tab,
    count,
  );

/** The MCP Inspector's backend, with its page in a headless Chromium. */
export class InspectorDriver {
  static readonly label = 'Inspector';
  static readonly callEcho = [
    INSPECTOR,
    '--cli',
    NODE,
    fixture('load-server.mjs'),
    '--method',
    'tools/call',
    '--tool-name',
    'echo',
    '--tool-arg',
    'message=hello',
  ];

  constructor(readonly sandbox) {}

  async open(serverArgs = []) {
    const { home, env } = this.sandbox;
    const load = { type: 'stdio', command: NODE, args: [fixture('load-server.mjs'), ...serverArgs] };
    this.sandbox.write('home/.mcp-inspector/mcp.json', { mcpServers: { load } });
    this.backend = spawn(NODE, [INSPECTOR], {
      cwd: home,
      env: { ...env, MCP_AUTO_OPEN_ENABLED: 'false', MCP_INSPECTOR_SECRET_STORE: 'memory' },
    });
    const [[url], browser] = await Promise.all([
      untilOutput(this.backend, /http:\/\/127\.0\.0\.1\S+TOKEN=\w+(?=\s)/),
      chromium.launchPersistentContext(path.join(home, 'browser'), {
        executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
        args: ['--disable-gpu'],
        viewport: { width: 1440, height: 900 },
        env,
      }),
    ]);
    this.browser = browser;
    this.page = browser.pages()[0];
    await this.page.goto(url, { waitUntil: 'commit' });
    await painted(
      this.page,
      when((selector) => document.querySelector(selector), SWITCH),
    );
  }

  async launchConnected(serverArgs = [], tools = 10) {
    await this.open(serverArgs);
    await this.page.evaluate((selector) => document.querySelector(selector).click(), SWITCH);
    await painted(this.page, listed('Tools', tools));
  }

  connect(list: string, count: number) {
    return measure(this.page, this.page.locator(`label:has(${SWITCH})`), listed(list, count));
  }

  focusFilter() {
    return this.page.getByPlaceholder('Search tools').click();
  }

  filtered(query: string, count: number) {
    return when(
      (typed, wanted) =>
        document.activeElement.value === typed && document.getElementsByClassName('list-item').length === wanted,
      query,
      count,
    );
  }

  async select(tool: string) {
    await this.page.locator('.list-item').getByText(tool, { exact: true }).click();
    if (tool === 'flood')
      await this.page.locator('label.mantine-SegmentedControl-label', { hasText: 'Logs' }).first().click();
  }

  async run(value, text: string, quietMs?: number) {
    await this.page.locator(`${COLUMN} input:not([type=checkbox]), ${COLUMN} textarea`).first().fill(String(value));
    const shows = (column, part) =>
      [...document.querySelectorAll(`${column} pre, ${column} .ace_line`)]
        .slice(0, 9)
        .some((line) => line.textContent.slice(0, 200).includes(part));
    return measure(
      this.page,
      this.page.getByRole('button', { name: 'Execute Tool' }),
      when(shows, COLUMN, text),
      quietMs,
    );
  }

  private get roots() {
    const browser = processTree([process.pid]).find(({ command }) => command.includes(`${this.sandbox.home}/browser`));
    return [this.backend.pid, browser?.pid];
  }

  memory() {
    return memoryOf(this.roots);
  }

  async close() {
    // A page that is stuck would not close by itself.
    for (const { pid } of processTree(this.roots).reverse()) process.kill(pid, 'SIGKILL');
    await this.browser.close().catch(() => {});
  }
}
