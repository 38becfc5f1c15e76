// Between a host's own entry and the usual one: by the format's row, and then by what is particular to it.

import { squeezed } from '../format.ts';
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  mapJsonStrings,
  own,
  valueAt,
} from '../json.ts';
import type { Transport } from './definition.ts';
import { CLAUDE_REDIRECT, withSpelling } from './entry.ts';
import { fieldReader, InvalidField, isDuration, keyIn, withoutBlanks } from './fields.ts';
import { COMMON_FIELDS, FORMATS, type Format, outerFields } from './formats.ts';

interface Reading {
  isWindows?: boolean;
  warn?(path: JsonPath, message: string): void;
}

interface Dialect {
  /** Whether an entry is something other than a server of its own. */
  skips?(entry: JsonObject): boolean;
  /** Gets the entry with the row's fields under their usual names. */
  read?(entry: JsonObject, reading: Reading): JsonObject;
  /** Gets the entry with the row's fields under the host's names. */
  write?(entry: JsonObject, lose: (message: string) => void): JsonObject;
  /** The server map, with what else the host requires around it. */
  wrap?(name: string, entry: JsonObject): JsonObject;
}

const TIMEOUTS = ['timeout', 'startupTimeout'];
const PASSED = /\$\{env_var:([^}]+)\}/g;

const passed = (name: string) => `\${env_var:${name}}`;
const passedName = (value: Json | undefined) => /^\$\{env_var:([^}]+)\}$/.exec(asString(value) ?? '')?.[1];
const passingOn = (names: string[]) => Object.fromEntries(names.map((name) => [name, passed(name)]));
const spaced = (scopes: Json | undefined) => (Array.isArray(scopes) ? scopes.join(' ') : scopes);
const isOnlySwitch = (entry: JsonObject) => /^(en|dis)abled$/.test(Object.keys(entry).join());
const replaceIn = <Value extends Json | undefined>(value: Value, pattern: RegExp, by: (...match: string[]) => string) =>
  mapJsonStrings(value, (text) => text.replace(pattern, by)) as Value;

function withOAuth(entry: JsonObject, change: (oauth: JsonObject) => JsonObject): JsonObject {
  return isObject(entry.oauth) ? { ...entry, oauth: withoutBlanks(change(entry.oauth)) } : entry;
}

/** Splits `env` into its literal values, and the names of those that come from the host's environment. */
function splitEnv(env: Json | undefined, lose: (message: string) => void): [JsonObject, string[]] {
  const literal = { ...asObject(env) };
  const names = Object.keys(literal).filter((name) => passedName(literal[name]));
  for (const name of names) {
    const from = passedName(literal[name]);
    if (from !== name) lose(`A variable is passed on under its own name there, so set ${name} in place of ${from}.`);
    delete literal[name];
  }
  return [literal, names];
}

const isUnderASecond = (timeout: Json | undefined) =>
  isDuration(timeout) && Number(timeout) > 0 && Number(timeout) < 1000;

const claude: Dialect = {
  read(entry, { warn }) {
    if (!isUnderASecond(entry.timeout)) return entry;
    warn?.(['timeout'], '"timeout" is in milliseconds here, and one under 1000 is ignored.');
    return { ...entry, timeout: undefined };
  },
  write(entry, lose) {
    if (isUnderASecond(entry.timeout)) lose('A "timeout" under a second is ignored there.');
    return withOAuth(entry, ({ redirectUri, scopes, ...oauth }) => {
      const port = CLAUDE_REDIRECT.exec(asString(redirectUri) ?? '')?.[1];
      return { ...oauth, scopes: spaced(scopes), ...(port ? { callbackPort: Number(port) } : { redirectUri }) };
    });
  },
};

const codex: Dialect = {
  skips: isOnlySwitch,
  read(entry) {
    const read = fieldReader(entry);
    if (entry.bearer_token !== undefined)
      throw new InvalidField(['bearer_token'], 'Codex refuses "bearer_token". Use "bearer_token_env_var".');
    const [own, others] =
      entry.command === undefined
        ? ['url', ['args', 'env', 'env_vars', 'cwd']]
        : ['command', ['url', 'headers', 'env_http_headers', 'bearer_token_env_var']];
    const stray = others.find((field) => entry[field] !== undefined);
    if (stray && entry[own] !== undefined) throw new InvalidField([stray], `"${stray}" does not go with "${own}".`);
    const names = (read.array('env_vars') ?? []).map((item) => asString(isObject(item) ? item.name : item) ?? '');
    if (names.includes('')) throw new InvalidField(['env_vars'], '"env_vars" must be an array of names.');
    const named = Object.keys(read.object('env_http_headers') ?? {}).map((header) => [
      header,
      passed(read.string('env_http_headers', header) ?? ''),
    ]);
    const [token, port] = [read.string('bearer_token_env_var'), read.port('oauth', 'callback_port')];
    const bearer = token && { Authorization: `Bearer ${passed(token)}` };
    return {
      ...withOAuth(entry, (oauth) => ({ redirectUri: port && `http://127.0.0.1:${port}/callback`, ...oauth })),
      env: { ...passingOn(names), ...read.object('env') },
      headers: { ...read.object('headers'), ...Object.fromEntries(named), ...bearer },
      startupTimeout: entry.startupTimeout ?? read.duration('startup_timeout_ms'),
    };
  },
  write(entry, lose) {
    const [env, names] = splitEnv(entry.env, lose);
    const [headers, named]: [JsonObject, JsonObject] = [{}, {}];
    let token: string | undefined;
    for (const [header, value] of Object.entries(asObject(entry.http_headers))) {
      const bearer = /^authorization$/i.test(header) && passedName(/^Bearer (.*)$/.exec(String(value))?.[1]);
      if (bearer) token = bearer;
      else if (passedName(value)) named[header] = passedName(value);
      else headers[header] = value;
    }
    const ofHeaders = { http_headers: headers, env_http_headers: named, bearer_token_env_var: token };
    return { ...entry, env, env_vars: names.length > 0 ? names : undefined, ...ofHeaders };
  },
};

const gemini: Dialect = {
  read({ httpUrl, ...entry }, { isWindows, warn }) {
    if (entry.authProviderType && entry.authProviderType !== 'dynamic_discovery')
      warn?.(['authProviderType'], "Google's credentials are not used here. Use OAuth, or a header.");
    for (const field of ['authorizationUrl', 'tokenUrl'].filter((name) => asObject(entry.oauth)[name]))
      warn?.(['oauth', field], `"${field}" is not used here. The server's metadata gives that address.`);
    return {
      ...entry,
      ...(httpUrl !== undefined && { type: 'http', url: fieldReader({ httpUrl }).string('httpUrl') }),
      env: isWindows ? replaceIn(entry.env, /%(\w+)%/g, (_, name) => `\${${name}}`) : entry.env,
      oauth: asObject(entry.oauth).enabled === false ? undefined : entry.oauth,
    };
  },
  write: (entry) => withOAuth(entry, (oauth) => ({ enabled: true, ...oauth })),
};

/** Both versions are read alike, since a file does not say which it is. */
const opencode: Dialect = {
  skips: isOnlySwitch,
  read(entry) {
    const read = fieldReader(entry);
    const [command, ...args] = typeof entry.command === 'string' ? [] : (read.strings('command') ?? []);
    const port = read.port('oauth', keyIn(entry.oauth, 'callbackPort'));
    const redirectUri = port && `http://127.0.0.1:${port}/mcp/oauth/callback`;
    const { timeout } = entry;
    return {
      ...withOAuth(entry, (oauth) => ({ [keyIn(oauth, 'redirectUri')]: redirectUri, ...oauth })),
      ...(Array.isArray(entry.command) && { command, args }),
      ...(entry.oauth === false && { oauth: undefined }),
      ...(isObject(timeout) && { timeout: timeout.execution, startupTimeout: entry.startupTimeout ?? timeout.startup }),
    };
  },
  write: ({ command, args, ...entry }) => ({
    type: entry.type,
    command: command && [command, ...asArray(args)],
    ...withOAuth(entry, (oauth) => ({ ...oauth, scope: spaced(oauth.scope) })),
  }),
};

const GOOSE_VARIABLE = /\$\{\s*(\w+)\s*\}|\$(\w+)/g;

const goose: Dialect = {
  skips: ({ type }) => /^(builtin|platform|frontend|inline_python)$/i.test(asString(type) ?? ''),
  read(entry) {
    const read = fieldReader(entry);
    const env: JsonObject = { ...passingOn(read.strings('env_keys') ?? []), ...read.object('env') };
    const [url, headers] = [entry.url, entry.headers].map((value) =>
      replaceIn(value, GOOSE_VARIABLE, (whole, one, other) => asString(own(env, one ?? other ?? '')) ?? whole ?? ''),
    );
    return { ...entry, env, url, headers, tools: read.strings('tools')?.length ? entry.tools : undefined };
  },
  write(entry, lose) {
    const [envs, names] = splitEnv(entry.envs, lose);
    const keys = new Set(names);
    const [uri, headers] = [entry.uri, entry.headers].map((value) =>
      replaceIn(value, PASSED, (_, name = '') => keys.add(name) && `\${${name}}`),
    );
    if (Array.isArray(entry.available_tools) && entry.available_tools.length === 0)
      lose('An empty list of tools allows them all there.');
    const args = entry.cmd && (entry.args ?? []);
    return { enabled: true, ...entry, args, uri, headers, envs, env_keys: keys.size > 0 ? [...keys] : undefined };
  },
  wrap: (name, entry) => ({ extensions: { [name]: { name, ...entry } } }),
};

export const PLUGIN_FOLDER = /^(?!.*(^|[\\/])\.\.([\\/]|$))(\.|\$\{PLUGIN_(ROOT|DATA)\})(\/|$)/;

const DIALECTS: Partial<Record<Format, Dialect>> = {
  portable: claude,
  'claude-code': claude,
  'claude-plugin': claude,
  copilot: { write: (entry) => ({ ...entry, tools: entry.tools ?? ['*'] }) },
  codex,
  gemini,
  'gemini-extension': { ...gemini, wrap: (name, entry) => ({ name, version: '1.0.0', mcpServers: { [name]: entry } }) },
  opencode,
  'opencode-2': opencode,
  goose,
  cline: { read: ({ transport, ...entry }) => ({ type: entry.transportType, ...entry, ...asObject(transport) }) },
  zed: {
    // An extension supplies the command of such an entry.
    skips: (entry) => !entry.command && !entry.url && ('settings' in entry || isOnlySwitch(entry)),
    read(entry) {
      const { path, ...rest } = asObject(entry.command);
      return isObject(entry.command) ? { ...entry, ...rest, command: path } : entry;
    },
    write: (entry) => ({ ...entry, args: entry.command && (entry.args ?? []) }),
  },
  kiro: {
    read: (entry) =>
      withOAuth(entry, ({ oauthScopes, ...oauth }) => {
        const [, host, port] = /^([\w.]*):(\d+)$/.exec(asString(oauth.redirectUri) ?? '') ?? [];
        const redirectUri = port ? `http://${host || '127.0.0.1'}:${port}/oauth/callback` : oauth.redirectUri;
        return { scopes: oauthScopes, ...oauth, redirectUri };
      }),
  },
  continue: {
    skips: (entry) => 'uses' in entry,
    read: (entry) => replaceIn(entry, /\$\{\{\s*secrets\.(\w+)\s*\}\}/g, (_, name = '') => passed(name)),
    write: (entry) => replaceIn(entry, PASSED, (_, name) => `\${{ secrets.${name} }}`),
    wrap: (name, entry) => ({ mcpServers: [{ name, ...entry }] }),
  },
  'agent-plugin': {
    write({ cwd, ...entry }, lose) {
      if (/^(?!\.\/).*[\\/]/.test(asString(entry.command) ?? ''))
        lose('A plugin\'s "command" must be a bare name, or a path that begins with ./');
      if (cwd === undefined || PLUGIN_FOLDER.test(String(cwd))) return { ...entry, cwd };
      lose('A plugin\'s "cwd" must be inside the plugin, so it is left out.');
      return entry;
    },
    wrap: (name, entry) => ({
      $schema: 'https://agent-plugins.org/schemas/1.0.0/mcp.schema.json',
      mcpServers: { [name]: entry },
    }),
  },
};

/** Sets a field, or one inside a field, without changing the object that was there. */
function put(entry: JsonObject, dotted: string, value: Json | undefined): void {
  const [field = '', inner] = dotted.split('.');
  if (inner === undefined) entry[field] = value;
  else entry[field] = withoutBlanks({ ...asObject(entry[field]), [inner]: value });
}

export const isSkipped = (entry: Json | undefined, format: Format) =>
  isObject(entry) && (DIALECTS[format]?.skips?.(withSpelling(entry, outerFields(format))) ?? false);

/** A host's entry as the usual one. */
export function fromHost(written: Json | undefined, format: Format, reading: Reading = {}): Json | undefined {
  if (!isObject(written)) return written;
  const { spelled = {}, ignored = [], types, isInSeconds } = FORMATS[format];
  const own = withSpelling(written, outerFields(format));
  const entry = Object.fromEntries(Object.entries(own).filter(([field]) => !ignored.includes(field)));
  for (const [usual, host] of Object.entries(spelled)) {
    const [value, path] = [valueAt(own, host.split('.')), usual.split('.')];
    const isNested = host.startsWith(`${usual}.`);
    if (value === undefined || (!isNested && valueAt(entry, path) !== undefined)) continue;
    put(entry, usual, host === 'enabled' && typeof value === 'boolean' ? !value || undefined : value);
  }
  for (const field of isInSeconds ? TIMEOUTS : []) {
    const seconds = entry[field];
    if (isDuration(seconds)) entry[field] = Math.ceil(Number((Number(seconds) * 1000).toFixed(3)));
  }
  const [transport] =
    Object.entries(types).find(([, word]) => word && squeezed(word) === squeezed(asString(entry.type) ?? '')) ?? [];
  const usual = transport ? { ...entry, type: transport } : entry;
  return DIALECTS[format]?.read?.(usual, reading) ?? usual;
}

/** Where a usual field is in a host's entry, if the entry has it there. */
export function hostPath(path: JsonPath, written: Json | undefined, format: Format): JsonPath {
  for (const [usual, host] of Object.entries(FORMATS[format].spelled ?? {})) {
    const [from, to] = [usual.split('.'), host.split('.')];
    if (from.every((key, index) => path[index] === key) && valueAt(written, to) !== undefined)
      return [...to, ...path.slice(from.length)];
  }
  return path;
}

interface Writing {
  lose(message: string): void;
  /** Is told of each field that only the workbench reads, which is then kept. Without it, they are lost. */
  keep?(field: string): void;
}

function inSeconds(milliseconds: number, format: Format, lose: Writing['lose']): number {
  const seconds = milliseconds / 1000;
  if (format === 'codex' || Number.isInteger(seconds)) return seconds;
  lose('A timeout is in whole seconds there, so it is rounded up.');
  return Math.ceil(seconds);
}

/** The usual entry as a host writes it. */
export function toHost({ type, oauth, ...usual }: JsonObject, format: Format, { lose, keep }: Writing): JsonObject {
  const { label, fields, spelled = {}, ours = [], types, isInSeconds } = FORMATS[format];
  const word = types[type as Transport];
  if (word === undefined)
    lose(
      types.http === undefined
        ? `${label} reads only stdio servers from its file.`
        : `${label} cannot be told to use SSE.`,
    );
  const entry: JsonObject = { type: (word ?? types.http ?? type) || undefined };
  const options = Object.entries(asObject(oauth)).map(([name, value]) => [`oauth.${name}`, value] as const);
  for (const [field, value] of [...Object.entries(usual), ...options]) {
    const isDefault = value === undefined || value === false || (field === 'tools' && String(value) === '*');
    // Claude Code can be given the port only.
    const isOtherRedirect =
      DIALECTS[format] === claude && field === 'oauth.redirectUri' && !CLAUDE_REDIRECT.test(String(value));
    const host = own(spelled, field) ?? ([...COMMON_FIELDS, ...fields].includes(field) && !isOtherRedirect && field);
    if (isDefault && (host !== field || value !== false)) continue;
    const scaled = host && isInSeconds && TIMEOUTS.includes(field) ? inSeconds(Number(value), format, lose) : value;
    if (host) put(entry, host, host === 'enabled' ? !value : scaled);
    else if (keep && ours.includes(field.split('.')[0] ?? '')) {
      keep(field);
      put(entry, field, value);
    } else lose(`"${field}" is not a field of the format, and is left out.`);
  }
  return replaceIn(withoutBlanks(DIALECTS[format]?.write?.(entry, lose) ?? entry), PASSED, (_, name) => {
    lose(`\${${name}} is not expanded there.`);
    return `\${${name}}`;
  });
}

/** A whole file with one server. */
export function documentOf(name: string, entry: JsonObject, format: Format): JsonObject {
  const { root, map } = FORMATS[format];
  const nested = root.reduceRight<JsonObject>((inner, key) => ({ [key]: inner }), { [map]: { [name]: entry } });
  return DIALECTS[format]?.wrap?.(name, entry) ?? nested;
}
