import { squeezed } from '../format.ts';
import {
  asArray,
  asObject,
  asString,
  isObject,
  isString,
  type Json,
  type JsonObject,
  type JsonPath,
  own,
  valueAt,
} from '../json.ts';
import type {
  Definition,
  DevOptions,
  InputDefinition,
  RemoteDefinition,
  SandboxRules,
  Transport,
} from './definition.ts';
import { hostFields } from './formats.ts';
import { type FieldTable, OAUTH_FIELDS, TLS_FIELDS } from './remote-options.ts';

/** A field of a server entry that cannot be used. */
export class InvalidField extends Error {
  constructor(
    readonly path: JsonPath,
    message: string,
  ) {
    super(message);
  }
}

const isBoolean = (value: Json): value is boolean => typeof value === 'boolean';
const isStrings = (value: Json): value is string[] => Array.isArray(value) && value.every(isString);
export const isDuration = (value: Json | undefined): value is number | string =>
  typeof value === 'number' ? value >= 0 : /^\d+(\.\d+)?$/.test(asString(value) ?? '');
const isArray = (value: Json): value is Json[] => Array.isArray(value);
const isPort = (value: Json): value is number | string =>
  isDuration(value) && /^[1-9]\d{0,4}$/.test(String(value)) && Number(value) < 65536;

/** Reads the optional fields of one entry, and refuses a wrong type by name. */
export function fieldReader(entry: JsonObject) {
  const reader =
    <Value extends Json>(accepts: (value: Json) => value is Value, expected: string) =>
    (...path: string[]): Value | undefined => {
      const value = valueAt(entry, path) ?? undefined;
      if (value === undefined || accepts(value)) return value;
      throw new InvalidField(path, `"${path.join('.')}" must be ${expected}.`);
    };
  return {
    string: reader(isString, 'a string'),
    boolean: reader(isBoolean, 'true or false'),
    strings: reader(isStrings, 'an array of strings'),
    object: reader(isObject, 'an object'),
    array: reader(isArray, 'an array'),
    duration(field: string) {
      const written = reader(isDuration, 'a number, and not below zero')(field);
      return written === undefined ? undefined : Number(written);
    },
    port: reader(isPort, 'a port, from 1 to 65535'),
  };
}
type FieldReader = ReturnType<typeof fieldReader>;

const TRANSPORTS: Record<string, Transport> = {
  stdio: 'stdio',
  local: 'stdio',
  http: 'http',
  streamablehttp: 'http',
  sse: 'sse',
};

function readTransport(read: FieldReader): Transport {
  const type = read.string('type');
  if (type === undefined) return read.string('command') === undefined ? 'http' : 'stdio';
  const transport = own(TRANSPORTS, squeezed(type));
  if (transport) return transport;
  const cause = /^(ws|websocket)$/i.test(type)
    ? `"${type}" is WebSocket, which is not a transport of MCP and is not supported`
    : `"${type}" is not a known type`;
  throw new InvalidField(['type'], `${cause}. Use stdio, http or sse.`);
}

function readEnv(read: FieldReader, ...path: string[]): Record<string, string | null> | undefined {
  const env = read.object(...path);
  return (
    env &&
    Object.fromEntries(
      Object.entries(env).map(([name, value]) => [
        name,
        typeof value === 'number' ? String(value) : (read.string(...path, name) ?? null),
      ]),
    )
  );
}

/** Leaves out what is undefined or an empty object, so that equal definitions compare equal. */
export function withoutBlanks<Value extends object>(object: Value): Value {
  const isBlank = (value: unknown) => value === undefined || (isObject(value) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isBlank(value))) as Value;
}

const SANDBOX_RULES = {
  filesystem: ['allowWrite', 'denyWrite', 'denyRead', 'allowRead'],
  network: ['allowedDomains', 'deniedDomains'],
};

/** Letter case does not matter. A denial that is not understood is refused, since the server would run without it. */
export function readSandbox(holder: JsonObject): SandboxRules {
  const read = fieldReader(holder);
  const known = (names: string[], path: string[]) => {
    const name = names.find((candidate) => squeezed(candidate) === squeezed(path.at(-1) ?? ''));
    const keys = [path.at(-1), ...Object.keys(asObject(valueAt(holder, path)))];
    if (!name && keys.some((key) => /^den/i.test(key ?? '')))
      throw new InvalidField(path, `"${path.join('.')}" is not known. There are ${names.join(', ')}.`);
    return name;
  };
  const rules: Record<string, Record<string, string[]>> = { filesystem: {}, network: {} };
  for (const groupKey of Object.keys(read.object('sandbox') ?? {})) {
    const group = known(Object.keys(SANDBOX_RULES), ['sandbox', groupKey]) ?? '';
    const [names, lists] = [own(SANDBOX_RULES, group), rules[group]];
    if (!names || !lists) continue;
    const keys = Object.keys(read.object('sandbox', groupKey) ?? {});
    const ruleKeys = keys.map((key) => ({ key, rule: known(names, ['sandbox', groupKey, key]) }));
    // In a fixed order, since trust is a hash of the result.
    for (const name of names)
      for (const { key } of ruleKeys.filter(({ rule }) => rule === name)) {
        const given = read.strings('sandbox', groupKey, key);
        if (given) lists[name] = [...(lists[name] ?? []), ...given];
      }
  }
  return withoutBlanks(rules);
}

function readDev(read: FieldReader): DevOptions | undefined {
  const dev = read.object('dev');
  if (!dev) return undefined;
  const watch = typeof dev.watch === 'string' ? [dev.watch] : read.strings('dev', 'watch');
  if (!read.object('dev', 'debug')) return withoutBlanks({ watch });
  const type = read.string('dev', 'debug', 'type')?.toLowerCase();
  if (type !== 'node' && type !== 'debugpy') {
    throw new InvalidField(['dev', 'debug', 'type'], '"dev.debug.type" must be node or debugpy.');
  }
  const debugpyPath = read.string('dev', 'debug', 'debugpyPath');
  return withoutBlanks({ watch, debug: withoutBlanks({ type, debugpyPath }) });
}

/** The key under which a group has a field. As elsewhere, letter case and separators do not matter. */
export function keyIn(group: Json | undefined, name: string): string {
  const keys = Object.keys(asObject(group));
  return keys.includes(name) ? name : (keys.find((written) => squeezed(written) === squeezed(name)) ?? name);
}

/** Reads `oauth` or `tls`. */
function readOptions(read: FieldReader, group: string, table: FieldTable): JsonObject {
  const options = Object.entries(table).map(([name, [kind]]) => {
    const key = keyIn(read.object(group), name);
    if (kind === 'boolean') return [name, read.boolean(group, key)];
    if (kind === 'texts')
      return [name, asString(read.object(group)?.[key])?.split(/\s+/).filter(Boolean) ?? read.strings(group, key)];
    const text = read.string(group, key);
    if (typeof kind === 'string' || text === undefined) return [name, text];
    const word = kind.find((allowed) => squeezed(allowed) === squeezed(text));
    if (!word) throw new InvalidField([group, key], `"${group}.${name}" must be one of ${kind.join(', ')}.`);
    return [name, word];
  });
  return withoutBlanks(Object.fromEntries(options));
}

/** Claude Code's names inside `oauth`, which are read in every format. */
export const OAUTH_ALIASES = ['callbackPort', 'authServerMetadataUrl'];
export const CLAUDE_REDIRECT = /^http:\/\/localhost:(\d+)\/callback$/;

function readOAuth(read: FieldReader): RemoteDefinition['oauth'] {
  const port = read.port('oauth', keyIn(read.object('oauth'), 'callbackPort'));
  const inDialect = withoutBlanks({
    clientId: read.string('oauthClientId') ?? read.string('auth', 'CLIENT_ID'),
    clientSecret: read.string('auth', 'CLIENT_SECRET'),
    scopes: read.strings('auth', 'scopes'),
    metadataUrl: read.string('oauth', keyIn(read.object('oauth'), 'authServerMetadataUrl')),
    redirectUri: port === undefined ? undefined : `http://localhost:${port}/callback`,
  });
  return { ...inDialect, ...readOptions(read, 'oauth', OAUTH_FIELDS) };
}

function readLaunch(read: FieldReader): RemoteDefinition['launch'] {
  if (!read.object('launch')) return undefined;
  const command = read.string('launch', 'command');
  if (!command) throw new InvalidField(['launch'], '"launch" needs a "command".');
  return withoutBlanks({ command, args: read.strings('launch', 'args') ?? [], env: readEnv(read, 'launch', 'env') });
}

const USUAL_FIELDS = [...hostFields('vscode'), 'serverUrl', 'oauthClientId', 'auth'];

/** "Command" and "URL" mean what "command" and "url" do. Where an entry has both, the usual one counts. */
export function withSpelling(entry: JsonObject, names: string[]): JsonObject {
  const usual = (key: string) => names.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key;
  return Object.fromEntries(
    Object.entries(entry).map(([key, value]) => [Object.hasOwn(entry, usual(key)) ? key : usual(key), value]),
  );
}

/** Some files describe their tools there, which limits nothing. */
function readTools(entry: JsonObject, read: FieldReader): string[] | undefined {
  const items = [entry.tools].flat();
  return items.length > 0 && items.every(isObject) ? undefined : read.strings('tools');
}

/** Turns an entry in the usual spelling into a definition, or throws `InvalidField`. */
export function readEntry(written: Json | undefined): Definition {
  if (!isObject(written)) throw new InvalidField([], 'A server must be an object with a "command" or a "url".');
  const entry = withSpelling(written, USUAL_FIELDS);
  const read = fieldReader(entry);
  const transport = readTransport(read);
  const dev = readDev(read);
  const common = {
    ...withoutBlanks({
      disabled: read.boolean('disabled'),
      tools: readTools(entry, read),
      disabledTools: read.strings('disabledTools'),
      timeout: read.duration('timeout'),
      startupTimeout: read.duration('startupTimeout'),
    }),
    ...(dev && { dev }),
  };
  if (transport === 'stdio') {
    const command = read.string('command');
    if (!command?.trim()) throw new InvalidField([], 'A stdio server needs a "command".');
    const optional = withoutBlanks({
      cwd: read.string('cwd'),
      env: readEnv(read, 'env'),
      envFile: read.string('envFile'),
      sandboxEnabled: read.boolean('sandboxEnabled'),
      sandbox: readSandbox(entry),
    });
    return { transport, command, args: read.strings('args') ?? [], ...optional, ...common };
  }
  const url = (read.string('url') ?? read.string('serverUrl'))?.trim();
  if (!url)
    throw new InvalidField([], entry.type ? 'A remote server needs a "url".' : 'A "command" or a "url" is needed.');
  const headers = Object.fromEntries(
    Object.keys(asObject(read.object('headers'))).map((name) => [name, read.string('headers', name) ?? '']),
  );
  return {
    transport,
    url,
    ...withoutBlanks({
      headers,
      headersHelper: read.string('headersHelper') || undefined,
      oauth: readOAuth(read),
      tls: readOptions(read, 'tls', TLS_FIELDS),
      launch: readLaunch(read),
    }),
    ...common,
  };
}

/** The entry for a definition, as VS Code spells it. */
export function writeEntry({ transport, ...fields }: Definition): JsonObject {
  const entry = asObject({ type: transport, ...fields });
  return Array.isArray(entry.args) && entry.args.length === 0 ? withoutBlanks({ ...entry, args: undefined }) : entry;
}

/** The fields that the server form shows. */
export const FORM_FIELDS = ['command', 'args', 'env', 'url', 'headers'] as const;

const TYPES = ['promptString', 'pickString', 'command'] as const;

function readOption(option: Json): { label: string; value: string }[] {
  const value = asString(option) ?? asString(asObject(option).value);
  return value === undefined ? [] : [{ label: asString(asObject(option).label) ?? value, value }];
}

/** Reads an `inputs` array. An input without an id cannot be referred to, so it is left out. */
export function readInputs(inputs: Json | undefined): InputDefinition[] {
  return asArray(inputs).flatMap((item) => {
    const input = asObject(item);
    const id = asString(input.id);
    if (id === undefined) return [];
    const type = TYPES.find((known) => known.toLowerCase() === asString(input.type)?.toLowerCase()) ?? 'promptString';
    const fallback = type === 'command' ? `The result of the editor command ${asString(input.command) ?? id}` : id;
    return withoutBlanks({
      id,
      type,
      description: asString(input.description) ?? fallback,
      default: asString(input.default),
      password: input.password === true || undefined,
      multiple: input.multiple === true || undefined,
      options: type === 'pickString' ? asArray(input.options).flatMap(readOption) : undefined,
    });
  });
}
