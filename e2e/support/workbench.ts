import { createRequire } from 'node:module';
import { _electron, type ElectronApplication, expect, type Locator, type Page } from '@playwright/test';
import { ROOT } from './processes.ts';

const startsWith = (text: string) => new RegExp(`^${text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}(,| \\d|$)`);

const isOfAnApp = (message) => /^mcp-app:/.test(message.location().url) || /mcp-app:|^Framing /.test(message.text());

/** The window, driven by the roles and names that a person sees. */
export class Workbench {
  readonly pageErrors: string[] = [];

  constructor(
    readonly app: ElectronApplication,
    readonly page: Page,
  ) {
    page.on('pageerror', (error) => this.pageErrors.push(String(error.stack)));
    page.on(
      'console',
      (message) => message.type() === 'error' && !isOfAnApp(message) && this.pageErrors.push(message.text()),
    );
  }

  static async launch(args: string[], env, cwd: string, program = createRequire(import.meta.url)('electron')) {
    const app = await _electron.launch({
      executablePath: program,
      args: [ROOT, ...args],
      chromiumSandbox: process.getuid?.() !== 0,
      colorScheme: null,
      env,
      cwd,
    });
    const workbench = new Workbench(app, await app.firstWindow());
    await workbench.filter.waitFor();
    return workbench;
  }

  get filter() {
    return this.page.getByRole('searchbox', { name: 'Filter' });
  }

  get result() {
    return this.page.getByRole('region', { name: 'Result' });
  }

  get traffic() {
    return this.page.getByRole('region', { name: 'Traffic' });
  }

  get chat() {
    return this.page.getByRole('region', { name: 'Chat' });
  }

  get message() {
    return this.chat.getByRole('textbox', { name: 'Message', exact: true });
  }

  get dialog() {
    return this.page.getByRole('dialog');
  }

  get main() {
    return this.page.locator('#work-area');
  }

  row(name: string) {
    return this.page.getByRole('tree', { name: 'Servers' }).getByRole('treeitem', { name: startsWith(name) });
  }

  button(name: string, within: Page | Locator = this.page) {
    return within.getByRole('button', { name, exact: true });
  }

  tab(name: string, within: Page | Locator = this.page) {
    return within.getByRole('tab', { name: startsWith(name) });
  }

  field(name: string, within: Page | Locator = this.main) {
    return within.getByLabel(name, { exact: true });
  }

  async expectState(server: string, state: string) {
    await expect(this.row(server)).toHaveAccessibleName(new RegExp(`, ${state}(,|$)`));
  }

  /** Opens a tool, resource or prompt, wherever in the tree it is. */
  async open(name: string) {
    await this.filter.fill(name);
    await this.row(name).first().click();
    await this.filter.fill('');
    await expect(this.page.getByRole('heading', { name, exact: true })).toBeVisible();
  }

  async run(fields: Record<string, string> = {}) {
    for (const [name, value] of Object.entries(fields)) await this.field(name).fill(value);
    await this.button('Run').click();
  }

  async call(name: string, fields: Record<string, string> = {}) {
    await this.open(name);
    await this.run(fields);
  }

  async openChat() {
    if (await this.chat.isVisible()) return;
    // Not the toggle, which would close a chat that is still opening. The key must not go to an App.
    await this.filter.press('ControlOrMeta+L');
    await this.chat.waitFor();
  }

  async say(text: string) {
    await this.openChat();
    await this.message.fill(text);
    await this.button('Send', this.chat).click();
  }

  async command(typed: string) {
    await this.page.keyboard.press('ControlOrMeta+K');
    await this.dialog.getByRole('combobox').fill(typed);
    await this.dialog.getByRole('option').first().waitFor();
    await this.page.keyboard.press('Enter');
  }

  async start(server: string) {
    await this.row(server).click();
    await this.button('Start', this.main).click();
  }

  async trustAndStart(server: string) {
    await this.start(server);
    await this.button('Trust and start').click();
  }

  async menu(server: string, item: string) {
    await this.row(server).click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: item, exact: true }).click();
  }

  get serverRows() {
    return this.page.locator('[role=treeitem][aria-level="1"]');
  }

  async paste(text: string) {
    await this.button('Add server').click();
    await this.page.getByRole('textbox', { name: /^Command, URL/ }).fill(text);
    await this.button('Connect').click();
  }

  /** Monaco closes brackets as they are typed, so text goes in by the clipboard. */
  async replaceEditorText(text: string, within: Page | Locator = this.page) {
    await within.locator('.monaco-editor .view-lines').click();
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.press('ControlOrMeta+V');
    await expect(within.locator('.monaco-editor .view-lines')).toContainText(
      text.trim().split('\n').at(-1)?.trim().slice(-20) ?? '',
    );
  }

  /** The system's browser is not opened in a test. Returns a function that waits for the next address that it would get. */
  async catchLinks() {
    await this.app.evaluate(({ shell }) => {
      globalThis.opened = [];
      shell.openExternal = async (url) => void globalThis.opened.push(url);
    });
    return async () => {
      await expect.poll(() => this.openedLinks()).not.toEqual([]);
      return this.app.evaluate(() => globalThis.opened.shift());
    };
  }

  openedLinks() {
    return this.app.evaluate(() => globalThis.opened);
  }

  /** In place of the browser, each address is fetched, with its redirects. */
  async followLinks() {
    await this.app.evaluate(({ shell }) => {
      shell.openExternal = async (url) => void (await fetch(url));
    });
  }

  /** The system's file dialogs cannot be driven, so the next one answers with this path. */
  async answerFileDialog(path: string) {
    await this.app.evaluate(({ dialog }, filePath) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] });
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, path);
  }
}
