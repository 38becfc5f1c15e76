import { createRequire } from 'node:module';
import { fixture, ROOT } from '../support/processes.ts';
import { attachTo, ELECTRON_SWITCHES } from '../support/remote-window.ts';
import { CLI } from '../support/test.ts';
import { NODE } from './inspector-driver.ts';
import { measure, memoryOf, painted, when } from './measure.ts';

export const listed = (list: string, count: number) =>
  when(
    (label) => document.querySelector(`:is([aria-label="${label}"], [aria-label^="${label} of"]) + [role=treeitem]`),
    `${list} ${count.toLocaleString('en')}`,
  );

/** The built app with its default settings, driven as the Inspector is: over the DevTools protocol alone. */
export class WorkbenchDriver {
  static readonly label = 'Workbench';
  static readonly callEcho = [CLI, 'call', 'echo', '--arg', 'message=hello', '--', NODE, fixture('load-server.mjs')];

  constructor(readonly sandbox) {}

  private async start(args: string[]) {
    const { env, project } = this.sandbox;
    this.app = await attachTo(createRequire(import.meta.url)('electron'), [...ELECTRON_SWITCHES, ROOT, ...args], {
      env,
      cwd: project,
    });
    this.page = this.app.page;
  }

  async open(serverArgs = []) {
    this.sandbox.write('project/.vscode/mcp.json', {
      servers: { load: { command: NODE, args: [fixture('load-server.mjs'), ...serverArgs] } },
    });
    await this.start([this.sandbox.project]);
    await this.page.getByRole('treeitem').click();
    await this.page.getByRole('button', { name: 'Start', exact: true }).click();
  }

  async launchConnected(serverArgs = [], tools = 10) {
    await this.start(['--', NODE, fixture('load-server.mjs'), ...serverArgs]);
    await painted(this.page, listed('Tools', tools));
  }

  connect(list: string, count: number) {
    return measure(this.page, this.page.getByRole('button', { name: 'Trust and start' }), listed(list, count));
  }

  focusFilter() {
    return this.page.locator('#tree-filter').click();
  }

  filtered(_query: string, count: number) {
    return listed('Tools', count);
  }

  select(tool: string) {
    return this.page.getByRole('treeitem', { name: tool, exact: true }).click();
  }

  async run(value, text: string, quietMs?: number) {
    await this.page.locator('#work-area .field :is(input, textarea)').first().fill(String(value));
    const shows = (part, lines) =>
      document.querySelector('[aria-label=Result]').textContent.includes(part) &&
      Number(/([\d,]+) lines?/.exec(document.querySelector('.panel-tools').textContent)[1].replaceAll(',', '')) > lines;
    // A flood is over only when every line of it is stored.
    const condition = when(shows, text, text === 'flood done' ? value : 0);
    return measure(this.page, this.page.getByRole('button', { name: 'Run', exact: true }), condition, quietMs);
  }

  memory() {
    return memoryOf([this.app.pid]);
  }

  close() {
    return this.app.close();
  }
}
