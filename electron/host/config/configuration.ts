import { homedir } from 'node:os';
import path from 'node:path';
import type { ConfigProblem } from '#shared/config/definition.ts';
import { type FileServer, readConfig } from '#shared/config/file.ts';
import { expandVariables, type VariableContext } from '#shared/config/variables.ts';
import { messageOf } from '#shared/failure.ts';
import { DEFAULT_SETTINGS, type Settings } from '#shared/settings.ts';
import type { Workspace } from '#shared/state.ts';
import { expandHome } from '../paths.ts';
import { readTextFile } from '../storage/text-file.ts';
import { fileServerId, type ServerEntry } from './entry.ts';
import { readSettings } from './settings.ts';
import { type SourceFile, sourceFiles } from './sources.ts';

/** The settings and server entries that the files hold now. */
export class Configuration {
  workspace: Workspace | null = null;
  settings: Settings = DEFAULT_SETTINGS;
  entries: ServerEntry[] = [];
  problems: ConfigProblem[] = [];
  /** Read instead of the usual files, as with `--config`. */
  onlyFile?: SourceFile;
  /** While a file does not parse, the servers that it had stay. */
  private readonly lastGood = new Map<string, FileServer[]>();

  constructor(readonly profileFolder: string) {}

  get settingsFile(): string {
    return path.join(this.profileFolder, 'settings.json');
  }

  get files(): SourceFile[] {
    return this.onlyFile ? [this.onlyFile] : sourceFiles(this.workspace, this.profileFolder);
  }

  loadSettings(): void {
    ({ settings: this.settings, problems: this.problems } = readSettings(this.settingsFile));
  }

  load(): void {
    this.loadSettings();
    this.entries = [];
    for (const file of this.files) this.loadFile(file);
  }

  variableContext(owner: ServerEntry['owner'], answers: Record<string, string> = {}): VariableContext {
    return {
      env: process.env,
      isWindows: process.platform === 'win32',
      userHome: homedir(),
      processCwd: process.cwd(),
      folders: this.workspace?.folders ?? [],
      owner,
      answers,
      setting: (key) => this.settings[key as keyof Settings],
      readFile(file) {
        const text = readTextFile(expandHome(file));
        if (text === undefined) throw new Error(`${file} does not exist.`);
        return text;
      },
    };
  }

  private loadFile(file: SourceFile): void {
    const { format, kind, label, owner } = file;
    const report = (problem: ConfigProblem) => this.problems.push({ ...problem, file: file.path });
    let text = '';
    try {
      text = readTextFile(file.path) ?? '';
    } catch (error) {
      report({ code: 'parse-error', level: 'error', server: null, path: [], message: messageOf(error) });
    }
    const { servers = this.lastGood.get(file.path) ?? [], problems, locate } = readConfig(text, format, owner?.path);
    this.lastGood.set(file.path, servers);
    problems.forEach(report);
    for (const server of servers) {
      const { name } = server;
      const earlier = this.entries.find((entry) => entry.name === name);
      if (earlier) {
        const message = `"${name}" is already defined in ${earlier.source.label}, so this one is not used.`;
        report(locate({ code: 'duplicate-name', level: 'warning', server: name, path: server.path, message }));
        continue;
      }
      this.entries.push({
        ...server,
        id: fileServerId(file.path, name),
        source: { kind, label, path: file.path },
        owner,
      });
      for (const problem of expandVariables(server, this.variableContext(owner)).problems) {
        report(locate({ ...problem, server: name, path: [...server.path, ...problem.path] }));
      }
    }
  }
}
