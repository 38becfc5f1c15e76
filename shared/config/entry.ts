import { squeezed } from '../format.ts';
import { asArray, asObject, asString, isObject, isString, type Json, type JsonObject, own } from '../json.ts';
import type { Definition, InputDefinition, OAuthOptions, SandboxRules, Transport } from './definition.ts';
import {
  DEV_FIELD,
  fieldReader,
  InvalidField,
  keyIn,
  LIMITING_FIELDS,
  REMOTE_FIELDS,
  readField,
  readFields,
  STDIO_FIELDS,
  withoutBlanks,
} from './fields.ts';
import { outerFields } from './formats.ts';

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

export const readSandbox = ({ sandbox }: JsonObject): SandboxRules =>
  readField(STDIO_FIELDS.sandbox, sandbox, ['sandbox']) ?? {};

/** Claude Code's names inside `oauth`, which are read in every format. */
export const OAUTH_ALIASES = ['callbackPort', 'authServerMetadataUrl'];
export const CLAUDE_REDIRECT = /^http:\/\/localhost:(\d+)\/callback$/;

function aliasedOAuth({ oauth }: JsonObject, read: FieldReader): OAuthOptions {
  const port = read.port('oauth', keyIn(oauth, 'callbackPort'));
  return withoutBlanks({
    clientId: read.string('oauthClientId') ?? read.string('auth', 'CLIENT_ID'),
    clientSecret: read.string('auth', 'CLIENT_SECRET'),
    scopes: read.strings('auth', 'scopes'),
    metadataUrl: read.string('oauth', keyIn(oauth, 'authServerMetadataUrl')),
    redirectUri: port === undefined ? undefined : `http://localhost:${port}/callback`,
  });
}

const USUAL_FIELDS = [...outerFields('vscode'), 'serverUrl', 'oauthClientId', 'auth'];

/** "Command" and "URL" mean what "command" and "url" do. Where an entry has both, the usual one counts. */
export function withSpelling(entry: JsonObject, names: string[]): JsonObject {
  if (Object.keys(entry).every((key) => names.includes(key))) return entry;
  const usual = (key: string) => names.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key;
  return Object.fromEntries(
    Object.entries(entry).map(([key, value]) => [Object.hasOwn(entry, usual(key)) ? key : usual(key), value]),
  );
}

/** Turns an entry in the usual spelling into a definition, or throws `InvalidField`. */
export function readEntry(written: Json | undefined): Definition {
  if (!isObject(written)) throw new InvalidField([], 'A server must be an object with a "command" or a "url".');
  const entry = withSpelling(written, USUAL_FIELDS);
  const read = fieldReader(entry);
  const transport = readTransport(read);
  // An empty one counts.
  const dev = readField(DEV_FIELD, entry.dev, ['dev']);
  const common = { ...readFields(LIMITING_FIELDS, entry), ...(dev && { dev }) };
  if (transport === 'stdio') {
    const command = read.string('command');
    if (!command?.trim()) throw new InvalidField([], 'A stdio server needs a "command".');
    return { transport, command, args: read.strings('args') ?? [], ...readFields(STDIO_FIELDS, entry), ...common };
  }
  const url = (read.string('url') ?? read.string('serverUrl'))?.trim();
  if (!url)
    throw new InvalidField([], entry.type ? 'A remote server needs a "url".' : 'A "command" or a "url" is needed.');
  const { headers, headersHelper, oauth, ...rest } = readFields(REMOTE_FIELDS, entry);
  const options = withoutBlanks({ headers, headersHelper, oauth: { ...aliasedOAuth(entry, read), ...oauth } });
  return { transport, url, ...options, ...rest, ...common };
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

/** An input as VS Code writes it, which those of other formats are first put as. */
export function readInput(id: string, input: JsonObject): InputDefinition {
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
}

/** An input without an id cannot be referred to, so it is left out. */
export const readInputs = (inputs: Json | undefined): InputDefinition[] =>
  asArray(inputs).flatMap((input) => (isObject(input) && isString(input.id) ? readInput(input.id, input) : []));
