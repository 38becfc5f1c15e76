import fs from 'node:fs';
import path from 'node:path';
import type { ConfigProblem } from '#shared/config/definition.ts';
import { setValue } from '#shared/config/edit.ts';
import { Fault } from '#shared/failure.ts';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import type { ListedFile } from '#shared/saved/outcome.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { Server } from '../servers/server.ts';
import { FileWatcher } from '../storage/watching.ts';
import { breathing } from '../waiting.ts';
import type { FileFormat, Read } from './file-format.ts';
import { confirmProject, folderOf, isOfProject, type ProjectParts } from './projects.ts';

/** A folder with more, such as a home, is no project. */
const MOST_FOLDERS = 20_000;
/** A file that is changed twice within this may keep its times. */
const CLOCK_TICK_MS = 20;

export type Listed<Value> = Read<Value> & {
  file: string;
  name: string;
  /** Its project, and the open folder that this is or is in. */
  folder: string;
  root: string;
  /** While the disk shows the same, it is not read again. */
  stamp?: string;
};

function stampOf(file: string): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = fs.statSync(file);
    return Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS ? undefined : String([ino, size, mtimeMs, ctimeMs]);
  } catch {
    return undefined;
  }
}

/**
 * The saved calls or the evals of the open folders, for the window. It finds what a command would, and then watches
 * only the folders that have some. Reading them runs nothing.
 */
export abstract class ProjectFiles<Value extends { server: string }, Parts extends ProjectParts = ProjectParts> {
  /** Each file, with the open folder that it is in. */
  private found = new Map<string, string>();
  private readonly lastRead = new Map<string, Listed<Value>>();
  /** By open folder: those in it that have such files. */
  private readonly holders = new Map<string, Set<string>>();
  private readonly watcher = new FileWatcher(() => this.noticeChange());
  private searching?: Promise<void>;
  private noticing?: NodeJS.Immediate;
  private hasHadAny = false;

  constructor(
    protected readonly parts: Parts,
    private readonly format: FileFormat<Value>,
    private readonly problemCode: string,
  ) {}

  protected abstract publish(): void;

  get all(): Listed<Value>[] {
    return [...this.found.keys()].flatMap((file) => this.lastRead.get(file) ?? []);
  }

  has(file: string): boolean {
    return this.found.has(file);
  }

  /** As it is on the disk now. */
  get(file: string): Listed<Value> {
    const root = this.found.get(file);
    if (root === undefined)
      throw new Fault('configuration', `${file} is not ${this.format.facts.noun} of this folder.`);
    const [last, stamp] = [this.lastRead.get(file), stampOf(file)];
    if (stamp !== undefined && last?.stamp === stamp && last.root === root) return last;
    const [top, ...below] = path.relative(root, path.dirname(file)).split(path.sep);
    const name = [top === SAVED_FOLDER ? '' : top, ...below, this.format.nameOf(file)].filter(Boolean).join('/');
    const project = folderOf(file, root);
    const folder = project.startsWith(root) ? project : root;
    const listed = { ...this.format.read(file), file, name, folder, root, stamp };
    this.lastRead.set(file, listed);
    return listed;
  }

  /** Throws the file's problem, if it has one. */
  usable(file: string): Listed<Value> & { value: Value } {
    const listed = this.get(file);
    return { ...listed, value: this.format.valueIn(file, listed), problem: undefined };
  }

  schema(): string {
    return this.format.facts.schema();
  }

  problemsIn(text: string): ConfigProblem[] {
    const { problem } = this.format.parse(text);
    return problem ? [{ ...problem, code: this.problemCode, level: 'error', server: null, path: [] }] : [];
  }

  /** Reads the places that are known to have such files. */
  scan(): void {
    for (const file of this.look()) this.get(file);
    this.scanned();
  }

  /** Looks for more of them, wherever a command does. */
  async search(): Promise<void> {
    await this.scanAtLeisure();
    this.searching ??= this.findHolders().finally(() => (this.searching = undefined));
    await this.searching;
    await this.scanAtLeisure();
  }

  renameServer({ name: before, owner }: ServerEntry, name: string): void {
    for (const { file, folder, value } of this.all)
      if (value?.server === before && folder === (owner?.path ?? folder))
        this.format.edit(file, (text) => setValue(text, ['server'], name));
    this.scan();
  }

  serverOf({ value }: Listed<Value>): Server | undefined {
    return this.parts.servers.all.find(({ entry }) => entry.name === value?.server);
  }

  /** The server that a file names, once its project may use that. */
  async serverToRun(listed: Listed<Value>, signal?: AbortSignal): Promise<Server> {
    const { file, folder, root } = listed;
    // The window knows only the servers of the open folder, and one of the same name further in is another.
    if (folder !== root && ['.mcp.json', '.vscode/mcp.json'].some((name) => fs.existsSync(path.join(folder, name)))) {
      const subject = this.format.facts.noun.replace(/^an?/, 'This');
      throw new Fault('configuration', `${subject} is in ${folder}, which has servers of its own.`, {
        hint: 'Open that folder to run it.',
      });
    }
    const server = this.parts.servers.named(this.format.valueIn(file, listed).server);
    await confirmProject(this.parts, server.entry, folder, signal);
    return server;
  }

  protected secretsOf(listed: Listed<Value>) {
    return (this.serverOf(listed) ?? this.parts).secrets;
  }

  /** Where a new file for a server goes. */
  protected projectOf({ entry }: Server, subject: string): string {
    const folder = this.parts.configuration.projectOf(entry);
    if (folder) return folder;
    throw new Fault('configuration', `${subject} is saved in a project, and no folder is open.`, {
      hint: 'Open one, and save again.',
    });
  }

  /** Saving from one of the user's own servers into a project counts as their word. */
  protected grant({ entry }: Server, folder: string): void {
    if (!isOfProject(entry)) this.parts.approvals.grantProject(entry, folder);
  }

  protected shown({ file, name, value, problem }: Listed<Value>): ListedFile {
    return { file, name, server: value?.server, problem: this.parts.secrets.hide(problem) };
  }

  private get roots(): string[] {
    return (this.parts.configuration.workspace?.folders ?? []).map((folder) => folder.path);
  }

  /** A checkout changes many files at once. */
  private noticeChange(): void {
    this.noticing ??= setImmediate(() => {
      this.noticing = undefined;
      void this.scanAtLeisure();
    });
  }

  private async scanAtLeisure(): Promise<void> {
    const breathe = breathing();
    for (const file of this.look()) {
      if (this.has(file)) this.get(file);
      await breathe();
    }
    this.scanned();
  }

  private scanned(): void {
    for (const file of this.lastRead.keys()) if (!this.has(file)) this.lastRead.delete(file);
    this.hasHadAny ||= this.found.size > 0;
    if (this.hasHadAny) this.publish();
  }

  /** Lists the known places, and watches what is in them. */
  private look(): string[] {
    const { format } = this;
    const watched: string[] = [];
    this.found = new Map();
    for (const root of this.roots) {
      const [usual, holders] = [path.join(root, SAVED_FOLDER), [...(this.holders.get(root) ?? [])]];
      const elsewhere = holders.flatMap((holder) => format.byFolder(holder).next().value ?? []);
      for (const file of [...format.find(usual), ...elsewhere].sort()) this.found.set(file, root);
      watched.push(usual, ...holders);
    }
    const files = [...this.found.keys()];
    this.watcher.watch([...watched, ...files, ...files.map((file) => path.dirname(file))]);
    return files;
  }

  /** Looks through all of each project, and begins again if the open folders change meanwhile. */
  private async findHolders(): Promise<void> {
    const [{ roots }, breathe] = [this, breathing()];
    for (const root of roots) {
      const holders = new Set<string>();
      let count = 0;
      for (const [file] of this.format.byFolder(root)) {
        if (file) holders.add(path.dirname(file));
        if (++count > MOST_FOLDERS) break;
        await breathe();
      }
      this.holders.set(root, holders);
    }
    if (String(roots) !== String(this.roots)) await this.findHolders();
  }
}
