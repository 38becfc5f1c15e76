// Servers that come with a package: plugins, extensions, bundles, and the manifests in a server's own repository.

import { squeezed } from '../format.ts';
import { asArray, asObject, asString, type Json, type JsonObject, type JsonPath, own } from '../json.ts';
import type { InputDefinition, NamedDefinition } from './definition.ts';
import { PLUGIN_FOLDER } from './dialects.ts';
import { readInput, writeEntry } from './entry.ts';
import { fieldReader, InvalidField } from './fields.ts';
import type { Format } from './formats.ts';
import { installOptions, manifestName } from './manifest.ts';
import { camelCase, NAMELESS, unusedName } from './naming.ts';
import { VALUE_SEPARATOR } from './variables.ts';

/** What reading a file takes besides its text. */
export interface Surroundings {
  /** The project, which picks the servers in Claude Code's file. */
  folder?: string;
  /** Absent for pasted text. */
  file?: string;
  home?: string;
  platform?: string;
  /** The package's own folder, and the one that it may keep data in. */
  root?: string;
  data?: string;
  /** The name of an installed plugin, which its servers' names begin with. */
  plugin?: string;
  /** The options that a plugin's manifest declares, and what the user chose for them in its host. */
  options?: JsonObject;
  chosen?: JsonObject;
  /** From the `.env` of an extension. */
  variables?: Record<string, string>;
  /** The project's own copy of the program that runs its manifest. */
  program?: string;
}

/** An entry in the usual spelling, with what its variables need. */
export type Packaged = { entry: JsonObject } & Partial<Pick<NamedDefinition, 'inputs' | 'values'>>;

const userFolders = (home = '~') => ({
  DESKTOP: `${home}/Desktop`,
  DOCUMENTS: `${home}/Documents`,
  DOWNLOADS: `${home}/Downloads`,
});

/** The `user_config` of a bundle, and the `userConfig` of a plugin. */
function optionInputs(declared: Json | undefined, { chosen = {}, home = '~' }: Surroundings): InputDefinition[] {
  const places: Record<string, string> = { HOME: home, ...userFolders(home), '/': '/', pathSeparator: '/' };
  return Object.entries(asObject(declared)).map(([id, option]) => {
    const { type, title, description, sensitive, required, multiple, default: usual } = asObject(option);
    // A host keeps sensitive values encrypted, or elsewhere.
    const preset = (sensitive ? undefined : own(chosen, id)) ?? usual ?? (required ? undefined : '');
    const about = [title, description].flatMap((text) => asString(text) ?? []).join(': ') || id;
    const text = preset === undefined ? undefined : [preset].flat().join(VALUE_SEPARATOR);
    const value = text?.replace(/\$\{([^}]+)\}/g, (whole, name) => own(places, name) ?? whole);
    return readInput(id, {
      description: multiple ? `${about} (put ${VALUE_SEPARATOR} between several)` : about,
      default: value,
      password: sensitive,
      multiple,
      ...(type === 'boolean' && {
        type: 'pickString',
        options: ['true', 'false'],
        default: value === '' ? 'false' : value,
      }),
    });
  });
}

function withEnv(entry: JsonObject, under: JsonObject, over: JsonObject = {}): JsonObject {
  if (entry.command === undefined) return entry;
  return { ...entry, env: { ...under, ...fieldReader(entry).object('env'), ...over } };
}

function claudePlugin(entry: JsonObject, document: JsonObject, surroundings: Surroundings): Packaged {
  const { root = '.', data = root, options = document.userConfig } = surroundings;
  const folders = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data };
  const values = { ...folders, PLUGIN_ROOT: root, PLUGIN_DATA: data };
  return { entry: withEnv(entry, folders), values, inputs: optionInputs(options, surroundings) };
}

const OF_A_PLUGIN = /\$\{((CLAUDE_)?PLUGIN_(ROOT|DATA)\}|user_config\.)/;

type Completion = (entry: JsonObject, document: JsonObject, surroundings: Surroundings) => Packaged;

/** What a package adds to each entry of its server map. */
export const COMPLETIONS: Partial<Record<Format, Completion>> = {
  'claude-plugin': claudePlugin,
  portable: (entry, document, surroundings) =>
    surroundings.plugin || OF_A_PLUGIN.test(JSON.stringify(entry))
      ? claudePlugin(entry, document, surroundings)
      : { entry },
  'agent-plugin'(entry, _, { root = '.', data = root }) {
    const read = fieldReader(entry);
    const [command, cwd = '.'] = [read.string('command'), read.string('cwd')];
    if (!PLUGIN_FOLDER.test(cwd))
      throw new InvalidField(['cwd'], 'A plugin\'s "cwd" must stay inside ./, ${PLUGIN_ROOT} or ${PLUGIN_DATA}.');
    const values = { PLUGIN_ROOT: root, PLUGIN_DATA: data };
    const rooted = (path: string) => path.replace(/^\.(?=\/|$)/, () => root);
    return { entry: withEnv({ ...entry, command: command && rooted(command), cwd: rooted(cwd) }, {}, values), values };
  },
  'gemini-extension'(entry, { settings }, { root = '.', variables }) {
    const inputs = asArray(settings).map((setting) => {
      const { envVar, name, description, sensitive } = asObject(setting);
      const id = asString(envVar)?.trim() ?? '';
      if (!/^[A-Za-z_]\w*$/.test(id))
        throw new InvalidField([], 'Each of the "settings" needs the name of a variable in "envVar".');
      return readInput(id, { description: asString(description) ?? name, password: sensitive });
    });
    const env = Object.fromEntries(inputs.map(({ id }) => [id, `\${${id}}`]));
    return { entry: withEnv(entry, env), inputs, values: { ...variables, extensionPath: root } };
  },
};

/** A server of a manifest that has no server map. `read` throws `InvalidField`. */
export interface Described {
  name: string;
  path: JsonPath;
  read(): Packaged;
}

function bundle(document: JsonObject, surroundings: Surroundings): Described[] {
  const { root = '.', home, platform = '' } = surroundings;
  function read(): Packaged {
    const server = asObject(document.server);
    const script = fieldReader(server).string('entry_point');
    const byUv = squeezed(asString(server.type) ?? '') === 'uv' &&
      script && { command: 'uv', args: ['run', '--directory', '${__dirname}', script] };
    if (!server.mcp_config && !byUv)
      throw new InvalidField([], '"server" needs an "mcp_config", unless its type is uv.');
    const { platform_overrides: overrides, ...common } = asObject(server.mcp_config ?? byUv);
    const here = asObject(own(asObject(overrides), platform));
    return {
      entry: withEnv({ ...common, ...here, cwd: root }, asObject(common.env)),
      inputs: optionInputs(document.user_config, surroundings),
      values: { __dirname: root, ...userFolders(home) },
    };
  }
  return [{ name: manifestName(document), path: ['server', 'mcp_config'], read }];
}

function registryEntry(document: JsonObject, _: Surroundings, note: (path: JsonPath, message: string) => void) {
  const packages = asArray(document.packages).length;
  const names = new Set<string>();
  return installOptions(document).flatMap(({ label, server, unsupported }, index): Described[] => {
    const path = index < packages ? ['packages', index] : ['remotes', index - packages];
    if (!server) {
      note(path, `${label} is not listed. ${unsupported ?? 'Install Server from Manifest downloads it.'}`);
      return [];
    }
    const wanted = names.size === 0 ? server.name : camelCase(`${server.name} ${label.split(':')[0]}`);
    const name = unusedName(wanted, (taken) => names.has(taken));
    names.add(name);
    return [{ name, path, read: () => ({ entry: writeEntry(server.definition), inputs: server.inputs }) }];
  });
}

/** For pasted text, which leaves `fastmcp run` no file to read. */
function fastMcpArguments(document: JsonObject): string[] {
  const read = fieldReader(document);
  const flags = (flag: string, group: string, field: string) =>
    [asObject(document[group])[field] ?? []].flat().flatMap((value) => [flag, String(value)]);
  const args = read.strings('deployment', 'args') ?? [];
  return [
    [read.string('source', 'path'), read.string('source', 'entrypoint')].filter(Boolean).join(':'),
    ...flags('--python', 'environment', 'python'),
    ...flags('--with', 'environment', 'dependencies'),
    ...flags('--with-requirements', 'environment', 'requirements'),
    ...flags('--project', 'environment', 'project'),
    ...['transport', 'host', 'port', 'path'].flatMap((field) => flags(`--${field}`, 'deployment', field)),
    ...(args.length > 0 ? ['--', ...args] : []),
  ];
}

function fastMcp(document: JsonObject, { file, root = '.', program = 'fastmcp' }: Surroundings): Described[] {
  function read(): Packaged {
    const read = fieldReader(document);
    if (!read.string('source', 'path')) throw new InvalidField(['source'], '"source" needs a "path".');
    const launch = file
      ? { command: program, args: ['run', file] }
      : { command: program, args: ['run', ...fastMcpArguments(document)], env: read.object('deployment', 'env') };
    const type = read.string('deployment', 'transport')?.toLowerCase() ?? 'stdio';
    if (type === 'stdio') return { entry: launch };
    const host = (read.string('deployment', 'host') ?? '')
      .replace(/^(0\.0\.0\.0)?$/, '127.0.0.1')
      .replace(/^::$/, '::1');
    const path = read.string('deployment', 'path') ?? (type === 'sse' ? '/sse' : '/mcp');
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${read.port('deployment', 'port') ?? 8000}${path}`;
    return { entry: { type, url, launch } };
  }
  const name = camelCase(root.split(/[\\/]/).at(-1) ?? '') || NAMELESS;
  return [{ name, path: [], read }];
}

export const DESCRIPTIONS: Partial<Record<Format, typeof registryEntry>> = {
  mcpb: bundle,
  registry: registryEntry,
  fastmcp: fastMcp,
};

/** The files in which a plugin's manifest says that its servers are. */
export const namedServerFiles = ({ mcpServers }: JsonObject): string[] =>
  [mcpServers ?? []].flat().flatMap((item) => (typeof item === 'string' && /^[^\0]*\.json$/i.test(item) ? item : []));
