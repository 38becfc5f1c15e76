import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import {
  type ConfigProblem,
  type Definition,
  type Destination,
  processOf,
  type RunOn,
} from '#shared/config/definition.ts';
import type { ConfigFile, FileServer } from '#shared/config/file.ts';
import { FORMATS, isEditable } from '#shared/config/formats.ts';
import { unusedName } from '#shared/config/naming.ts';
import type { Surroundings } from '#shared/config/packaged.ts';
import { mayHaveReferences } from '#shared/config/references.ts';
import { MASK } from '#shared/config/secrets.ts';
import { expandVariables, type VariableContext } from '#shared/config/variables.ts';
import { LIMITS } from '#shared/limits.ts';
import {
  DEFAULT_PROFILE,
  DEFAULT_SETTINGS,
  type DiscoveryKey,
  isDiscoveryOn,
  type Settings,
} from '#shared/settings.ts';
import type { Workspace } from '#shared/state.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { ServerEntry, SourceFile } from './entry.ts';
import { farPath } from './far-side.ts';
import type { Identities } from './identities.ts';
import { surroundingsAt, surroundingsOf, withNamedFiles } from './packages.ts';
import { userPlaces } from './places.ts';
import { type Policy, policyFiles, readPolicies } from './policy.ts';
import type { Profiles } from './profiles.ts';
import { ParsedFiles, SideFiles } from './reading.ts';
import { absolute } from './resolve.ts';
import { readSettings } from './settings.ts';
import { destinationFile, sourceFiles } from './sources.ts';
import { switchesOf } from './switches.ts';
import { editorSetting, isWorkspaceFile, projectFile, readWorkspace } from './workspace.ts';

const targetOf = (definition: Definition) =>
  JSON.stringify([processOf(definition)?.command, processOf(definition)?.args, 'url' in definition && definition.url]);

/** What the servers of a file have in common. */
function originOf({ kind, label, path, format, owner, isReadOnly }: SourceFile) {
  const source = { kind, label, path, format, isReadOnly: isReadOnly || !isEditable(format) };
  return { source, owner, runOn: { kind: format === 'devcontainer' ? 'devcontainer' : 'local' } as const };
}

/** The settings, policy and server entries that the files hold now. */
export class Configuration {
  workspace: Workspace | null = null;
  settings: Settings = DEFAULT_SETTINGS;
  policies: Policy[] = [];
  entries: ServerEntry[] = [];
  problems: ConfigProblem[] = [];
  /** The file that `--config` names. The command line reads it instead of the usual ones, and the window before them. */
  given?: { file: SourceFile; isAlone: boolean };
  /** Replaces every other timeout, as `--timeout` does. */
  givenTimeoutMs?: number;
  /** Every file that may define servers, switched on or not. */
  files: SourceFile[] = [];
  private readonly side = new SideFiles();
  private readonly parsed = new ParsedFiles((file) => this.surroundingsOf(file));

  constructor(
    readonly profiles: Profiles,
    readonly identities: Identities,
    /** Where the user chose to run each server, by id. */
    private readonly choices: () => Record<string, { runOn?: RunOn }>,
  ) {}

  get profileFolder(): string {
    return this.profiles.folderOf();
  }

  get settingsFile(): string {
    return path.join(this.profileFolder, 'settings.json');
  }

  /** Set when the last load met TOML or YAML for the first time. Once it resolves, another load reads that too. */
  get loading(): Promise<unknown> | undefined {
    return this.parsed.loading;
  }

  /** The folder's file that has its servers, or else VS Code's, which can hold the most. */
  get folderFile(): SourceFile {
    const [vscode, portable] = [this.fileFor('vscode'), this.fileFor('portable')];
    return !fs.existsSync(vscode.path) && fs.existsSync(portable.path) ? portable : vscode;
  }

  get watchedPaths(): string[] {
    const sources = this.files.filter((file) => this.isOn(file)).map((file) => file.path);
    const projects = this.workspace?.folders.map((folder) => projectFile(folder.path)) ?? [];
    return [this.settingsFile, ...policyFiles(), ...projects, ...sources, ...this.side.paths];
  }

  /** The other hosts whose files are on this machine. */
  get discovered(): DiscoveryKey[] {
    return [
      ...new Set(this.files.flatMap(({ discovery, path }) => (discovery && fs.existsSync(path) ? discovery : []))),
    ];
  }

  /** The folder that a server belongs to, or else the first open one. */
  projectOf({ owner }: Pick<ServerEntry, 'owner'>): string | undefined {
    return (owner ?? this.workspace?.folders[0])?.path;
  }

  timeoutMs({ timeout, startupTimeout }: Definition, isStarting: boolean): number {
    const own = (isStarting ? startupTimeout : undefined) ?? timeout;
    return this.givenTimeoutMs ?? own ?? this.settings.requestTimeoutSeconds * 1000;
  }

  /** Without a file, those of pasted text. */
  surroundingsOf(file?: SourceFile): Surroundings {
    const dataFolder = this.profiles.folderOf(DEFAULT_PROFILE);
    if (file) return surroundingsOf(file, dataFolder, this.side);
    return surroundingsAt(this.projectOf({}) ?? process.cwd(), dataFolder);
  }

  fileFor(destination: Destination): SourceFile {
    return destinationFile(destination, this.workspace, this.profileFolder);
  }

  isOn({ discovery }: Pick<SourceFile, 'discovery'>): boolean {
    return discovery === undefined || isDiscoveryOn(this.settings, discovery);
  }

  loadSettings(): void {
    ({ settings: this.settings, problems: this.problems } = readSettings(this.settingsFile));
    this.policies = readPolicies(this.settings);
  }

  /** `provided` ranks below every file. */
  load(provided: { entries: ServerEntry[]; problems: ConfigProblem[] }): void {
    this.rereadWorkspaceFile();
    this.loadSettings();
    this.side.forget();
    this.parsed.loading = undefined;
    this.files = this.findFiles();
    const byName = new Map<string, ServerEntry>();
    const add = (entry: ServerEntry, report: (problem: ConfigProblem) => void) => {
      const earlier = byName.get(entry.name);
      if (!earlier) return void byName.set(entry.name, entry);
      // A project often gives each host the same server, and names its manifests after it.
      const isRepeated = earlier.id !== entry.id && targetOf(earlier.definition) === targetOf(entry.definition);
      const isOtherPackaging = FORMATS[entry.format].isManifest && entry.source.kind === 'folder' && !isRepeated;
      const isNumbered = (this.settings.collisionBehavior === 'suffix' || isOtherPackaging) && earlier.id !== entry.id;
      const name = unusedName(entry.name, (candidate) => byName.has(candidate));
      if (isNumbered) byName.set(name, { ...entry, name });
      const message = `"${entry.name}" is already defined in ${earlier.source.label}, so this one is ${isNumbered ? `named ${name}` : 'not used'}.`;
      const level = isRepeated || (isOtherPackaging && isNumbered) ? 'info' : 'warning';
      report({ code: 'duplicate-name', level, server: entry.name, path: entry.path ?? [], message });
    };
    const read = this.files
      .filter((file) => this.isOn(file))
      .map((file) => ({ file, parsed: this.parsed.of(file, file.path === this.given?.file.path) }));
    this.identities.follow(
      read.map(({ file, parsed: { text, servers, problems, lastGood } }) => ({
        path: file.path,
        servers: lastGood,
        // An editor empties a file while it saves, and Claude Code's has other servers for each folder.
        lacks: (name) =>
          Boolean(text && servers) && file.format !== 'claude-code' && !problems.some(({ server }) => server === name),
      })),
    );
    const scope = {
      places: userPlaces(),
      side: this.side,
      isOn: (discovery: DiscoveryKey) => this.isOn({ discovery }),
    };
    for (const { file, parsed } of read) {
      const report = (problem: ConfigProblem) =>
        this.problems.push({ ...problem, ...parsed.positionOf(problem), file: file.path });
      for (const problem of this.problemsIn(file, parsed)) this.problems.push(problem);
      if (parsed.lastGood.length === 0) continue;
      const switches = switchesOf(file, { ...scope, project: this.projectOf(file) });
      const origin = originOf(file);
      for (const server of parsed.lastGood) {
        const { name, path } = server;
        const offBy = switches.find(({ isOff }) => isOff(name))?.file;
        if (offBy)
          report({ code: 'switched-off', level: 'info', server: name, path, message: `${offBy} disables "${name}".` });
        add({ ...this.entryFor(file, server, origin), isSwitchedOff: offBy !== undefined }, report);
      }
    }
    for (const entry of provided.entries) add(entry, (problem) => this.problems.push(problem));
    this.problems.push(...provided.problems);
    this.entries = [...byName.values()];
  }

  entryFor(file: SourceFile, server: FileServer, origin = originOf(file)): ServerEntry {
    return { ...server, ...this.identities.of(file.path, server.name), ...origin };
  }

  /** The problems of a file's text, with those of its variables. */
  problemsIn(file: SourceFile, { servers = [], problems, positionOf }: ConfigFile): ConfigProblem[] {
    const choices = servers.length > 0 ? this.choices() : {};
    const contextOf = (server: FileServer) => {
      const entry = this.entryFor(file, server);
      return this.variableContext({ ...entry, runOn: choices[entry.id]?.runOn ?? entry.runOn });
    };
    const ofVariables = servers
      .filter(({ definition }) => mayHaveReferences(definition))
      .flatMap((server) =>
        expandVariables(server, contextOf(server)).problems.map((problem) => {
          const place = { server: server.name, path: [...server.path, ...problem.path] };
          return { ...problem, ...place, ...positionOf(place) };
        }),
      );
    return [...problems, ...ofVariables].map((problem) => ({ ...problem, file: file.path }));
  }

  /** What a file holds is a secret, so it is dots unless the caller takes it. */
  variableContext(
    { owner, runOn, source }: ServerEntry,
    answers: Record<string, string> = {},
    onFileText?: (text: string) => void,
  ): VariableContext {
    const { workspace } = this;
    return {
      env: process.env,
      isWindows: process.platform === 'win32',
      userHome: homedir(),
      processCwd: process.cwd(),
      folders: workspace?.folders ?? [],
      owner,
      answers,
      farPath: runOn.kind === 'local' ? undefined : (local) => farPath(runOn, owner?.path, local) ?? local,
      setting: (key) => editorSetting(key, this.projectOf({ owner }), workspace, this.settingsFile),
      readFile: (written) => {
        const file = absolute(path.dirname(source.path ?? ''), written);
        if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LIMITS.variableBytes)
          throw new Error(`it is larger than ${LIMITS.variableBytes / 1024} KiB`);
        const text = readTextFile(file);
        if (text === undefined) throw new Error('it does not exist');
        onFileText?.(text.trim());
        return onFileText ? text : MASK;
      },
    };
  }

  private findFiles(): SourceFile[] {
    const usual = sourceFiles(this.workspace, this.profileFolder, this.side, (discovery) => this.isOn({ discovery }));
    if (!this.given) return usual;
    const { file, isAlone } = this.given;
    // A file that is among the usual ones is read as they are, so that trust and answers are shared.
    // A manifest's name is too common to say what the user meant by it.
    const known = usual.find(
      ({ path, format }) => path === file.path && (format === file.format || !FORMATS[format].isManifest),
    );
    const first = withNamedFiles({ ...(known ?? file), discovery: undefined }, this.side);
    return isAlone ? first : [...first, ...usual.filter(({ path }) => !first.some((given) => given.path === path))];
  }

  private rereadWorkspaceFile(): void {
    try {
      if (this.workspace && isWorkspaceFile(this.workspace.path)) this.workspace = readWorkspace(this.workspace.path);
    } catch {
      // The last good roots stay, and the file's error is reported with its servers.
    }
  }
}
