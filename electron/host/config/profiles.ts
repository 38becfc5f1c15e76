import fs from 'node:fs';
import path from 'node:path';
import { writeEntry } from '#shared/config/entry.ts';
import { readConfig } from '#shared/config/file.ts';
import { parseJsonc } from '#shared/config/jsonc.ts';
import { unusedName } from '#shared/config/naming.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { DEFAULT_PROFILE } from '#shared/settings.ts';
import type { StateFile } from '../storage/state-file.ts';
import { readDocument, readTextFile, writeTextFile } from '../storage/text-file.ts';
import { namesIn } from './reading.ts';

const EXPORT_KIND = 'mcp-workbench-profile';
const EXPORT_VERSION = 1;
const VALID_NAME = /^[\p{L}\p{N}]([\p{L}\p{N} ._-]{0,58}[\p{L}\p{N}])?$/u;

const toText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** A server file with an input in the place of each secret. Comments are left out, since they may hold one too. */
function withoutSecrets(text: string, file: string): JsonObject {
  const { servers, problems } = readConfig(text, 'vscode');
  const broken = problems.find(({ level }) => level === 'error');
  if (!servers || broken)
    throw new Fault('configuration', `${file} must be corrected first: ${broken?.server ?? ''} ${broken?.message}`);
  const moved = servers.map((server) => ({ name: server.name, ...moveSecretsToInputs(server) }));
  const inputs = new Map(moved.flatMap((server) => server.inputs).map((input) => [input.id, asObject(input)]));
  return {
    inputs: [...inputs.values()],
    servers: Object.fromEntries(moved.map(({ name, definition }) => [name, writeEntry(definition)])),
  };
}

/** Each profile is a folder with its own servers, settings and approvals. The default one is the data folder itself. */
export class Profiles {
  active: string;

  constructor(
    private readonly dataFolder: string,
    private readonly choices: StateFile<string>,
  ) {
    const { profile = DEFAULT_PROFILE } = choices.read();
    this.active = profile === DEFAULT_PROFILE || this.names.includes(profile) ? profile : DEFAULT_PROFILE;
  }

  get names(): string[] {
    return [
      DEFAULT_PROFILE,
      ...namesIn(path.join(this.dataFolder, 'profiles')).filter((name) => VALID_NAME.test(name)),
    ];
  }

  folderOf(name = this.active): string {
    return name === DEFAULT_PROFILE ? this.dataFolder : path.join(this.dataFolder, 'profiles', name);
  }

  activate(name: string, isRemembered: boolean): void {
    if (!this.names.includes(name))
      throw new Fault('configuration', `There is no profile named "${name}". There are: ${this.names.join(', ')}.`);
    this.active = name;
    if (isRemembered) this.choices.set('profile', name);
  }

  create(name: string): void {
    if (!VALID_NAME.test(name))
      throw new Fault('configuration', 'The name of a profile takes letters, digits, spaces, dots and dashes.');
    if (this.isTaken(name)) throw new Fault('configuration', `There is a profile named "${name}" already.`);
    fs.mkdirSync(this.folderOf(name), { recursive: true });
  }

  /** Servers and settings only: no secret, and no consent. */
  export(): string {
    const serverFile = path.join(this.folderOf(), 'mcp.json');
    const mcp = withoutSecrets(readTextFile(serverFile) ?? '', serverFile);
    const settings = parseJsonc(readTextFile(path.join(this.folderOf(), 'settings.json')) ?? '');
    return toText({ kind: EXPORT_KIND, version: EXPORT_VERSION, name: this.active, mcp, settings });
  }

  /** Makes a new profile. Its providers and its editor are left out, since they are code that would run unasked. */
  import(file: string): { name: string; droppedProviders: boolean } {
    const document = readDocument(file);
    if (document.kind !== EXPORT_KIND) throw new Fault('configuration', `${file} is not an exported profile.`);
    if (document.version !== EXPORT_VERSION)
      throw new Fault('configuration', `${file} was exported by a newer version of MCP Workbench.`);
    const mcp = withoutSecrets(toText(document.mcp ?? {}), file);
    const { providers, editor: _, ...settings } = asObject(document.settings);
    const wanted = asString(document.name) ?? '';
    const name = unusedName(VALID_NAME.test(wanted) && wanted !== DEFAULT_PROFILE ? wanted : 'imported', (candidate) =>
      this.isTaken(candidate),
    );
    this.create(name);
    writeTextFile(path.join(this.folderOf(name), 'mcp.json'), toText(mcp));
    writeTextFile(path.join(this.folderOf(name), 'settings.json'), toText({ version: 1, ...settings }));
    return { name, droppedProviders: Array.isArray(providers) && providers.length > 0 };
  }

  private isTaken(name: string): boolean {
    return this.names.some((known) => known.toLowerCase() === name.toLowerCase());
  }
}
