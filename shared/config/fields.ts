// Each field of a server's entry, declared once. Its type, its reading and the editor's schema follow from that.

import { squeezed } from '../format.ts';
import { asObject, isObject, isString, type Json, type JsonObject, type JsonPath, own, valueAt } from '../json.ts';

/** A field of a server entry that cannot be used. */
export class InvalidField extends Error {
  constructor(
    readonly path: JsonPath,
    message: string,
  ) {
    super(message);
  }
}

interface Field<Value = unknown> {
  schema: object;
  /** Throws `InvalidField`. */
  read(written: Json, path: string[]): Value;
  isSecret?: boolean;
}

type Fields = Record<string, Field>;

export type ValuesOf<Table extends Fields> = { [Name in keyof Table]?: ReturnType<Table[Name]['read']> };

const isBlank = (value: unknown) => value === undefined || (isObject(value) && Object.keys(value).length === 0);

/** Leaves out what is undefined or an empty object, so that equal definitions compare equal. */
export function withoutBlanks<Value extends object>(object: Value): Value {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isBlank(value))) as Value;
}

const alike = (words: readonly string[], word: string) => words.find((other) => squeezed(other) === squeezed(word));

/** The key under which a group has a field. As elsewhere, letter case and separators do not matter. */
export function keyIn(group: Json | undefined, name: string): string {
  const keys = Object.keys(asObject(group));
  return keys.includes(name) ? name : (alike(keys, name) ?? name);
}

/** Null counts as absent. */
export const readField = <Value>(field: Field<Value>, written: Json | undefined, path: string[]) =>
  written === undefined || written === null ? undefined : field.read(written, path);

/** In the table's order, since trust is a hash of the result. */
export function readFields<Table extends Fields>(
  table: Table,
  written: JsonObject,
  path: string[] = [],
  keyOf = (_: JsonObject, name: string) => name,
): ValuesOf<Table> {
  const values: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(table)) {
    const key = keyOf(written, name);
    const value = readField(field, own(written, key), [...path, key]);
    if (!isBlank(value)) values[name] = value;
  }
  return values as ValuesOf<Table>;
}

const mustBe = (path: string[], expected: string) => new InvalidField(path, `"${path.join('.')}" must be ${expected}.`);

const kind =
  <Value extends Json>(accepts: (value: Json) => value is Value, expected: string, schema: object = {}) =>
  (description?: string): Field<Value> => ({
    schema: { ...schema, description },
    read(written, path) {
      if (accepts(written)) return written;
      throw mustBe(path, expected);
    },
  });

const converted = <From, To>(field: Field<From>, convert: (value: From, path: string[]) => To): Field<To> => ({
  schema: field.schema,
  read: (written, path) => convert(field.read(written, path), path),
});

export const isDuration = (value: Json | undefined): value is number | string =>
  typeof value === 'number' ? value >= 0 : isString(value) && /^\d+(\.\d+)?$/.test(value);
const isPort = (value: Json): value is number | string =>
  isDuration(value) && /^[1-9]\d{0,4}$/.test(String(value)) && Number(value) < 65536;
const isStrings = (value: Json): value is string[] => Array.isArray(value) && value.every(isString);

const text = kind(isString, 'a string', { type: 'string' });
const texts = kind(isStrings, 'an array of strings', { type: 'array', items: { type: 'string' } });
const flag = kind((value) => typeof value === 'boolean', 'true or false', { type: 'boolean' });
const object = kind(isObject, 'an object', { type: 'object' });
const number = kind(isDuration, 'a number, and not below zero', { type: 'number' });
const duration = (description?: string) => converted(number(description), Number);
const secret = (description: string) => ({ ...text(description), isSecret: true });

const [anyText, anyTexts, anyObject, anyDuration] = [text(), texts(), object(), duration()];
const anyArray = kind((value): value is Json[] => Array.isArray(value), 'an array')();
const port = kind(isPort, 'a port, from 1 to 65535')();

const oneOf = <const Word extends string>(words: Word[], description: string): Field<Word> => ({
  schema: { enum: words, description },
  read(written, path) {
    const word = alike(words, anyText.read(written, path));
    if (!word) throw mustBe(path, `one of ${words.join(', ')}`);
    return word as Word;
  },
});

/** A list that may also be written as one string. */
const textsOrText = (description: string, split: (text: string) => string[], schema = {}): Field<string[]> => ({
  schema: { ...texts(description).schema, ...schema },
  read: (written, path) => (isString(written) ? split(written) : anyTexts.read(written, path)),
});

export const schemasOf = (table: Fields) =>
  Object.fromEntries(Object.entries(table).map(([name, { schema }]) => [name, schema]));

const group = <Table extends Fields>(description: string, fields: Table, keyOf?: typeof keyIn) => ({
  fields,
  schema: { type: 'object', description, properties: schemasOf(fields) },
  read: (written: Json, path: string[]) => readFields(fields, anyObject.read(written, path), path, keyOf),
});

/** An object whose names are the user's own. */
function byName<Value>(description: string, type: string | string[], read: Field<Value>['read']) {
  const values = converted(anyObject, (all, path) =>
    Object.fromEntries(Object.entries(all).map(([name, value]) => [name, read(value ?? null, [...path, name])])),
  );
  return { ...values, schema: { type: 'object', description, additionalProperties: { type } } };
}

/** Reads optional fields that no table has, and refuses a wrong type by name. */
export function fieldReader(entry: JsonObject) {
  const reader =
    <Value>(field: Field<Value>) =>
    (...path: string[]) =>
      readField(field, valueAt(entry, path), path);
  return {
    string: reader(anyText),
    strings: reader(anyTexts),
    object: reader(anyObject),
    array: reader(anyArray),
    duration: reader(anyDuration),
    port: reader(port),
  };
}

const sandbox = group('What a sandboxed server may and may not do.', {
  filesystem: group('By default, writing is denied, and reading allowed except in the usual stores of credentials.', {
    allowWrite: texts('Paths that it may write to.'),
    denyWrite: texts('Paths that it may not write to, even when allowed.'),
    denyRead: texts('Paths that it may not read, even when allowed.'),
    allowRead: texts('Stores of credentials, or paths in them, that it may read.'),
  }),
  network: group('By default, the network is denied.', {
    allowedDomains: texts('Hosts that it may reach. "*." matches subdomains.'),
    deniedDomains: texts('Hosts that it may not reach, even when allowed.'),
  }),
});

/** What is written, by the table's names. A denial that is not understood is refused, since the server would run without it. */
function recognised(table: Fields, written: Json | undefined, path: string[]) {
  const names = Object.keys(table);
  return Object.entries(readField(anyObject, written, path) ?? {}).flatMap(([key, value]) => {
    const [name, place] = [alike(names, key), [...path, key]];
    if (!name && [key, ...Object.keys(asObject(value))].some((word) => /^den/i.test(word)))
      throw new InvalidField(place, `"${place.join('.')}" is not known. There are ${names.join(', ')}.`);
    return name ? { name, value, place } : [];
  });
}

/** A list that is there in two spellings is joined. */
function readRules(written: Json, path: string[]): ValuesOf<typeof sandbox.fields> {
  const rules: Record<string, Record<string, string[]>> = { filesystem: {}, network: {} };
  for (const part of recognised(sandbox.fields, written, path)) {
    const [{ fields }, lists = {}] = [sandbox.fields[part.name as keyof typeof sandbox.fields], rules[part.name]];
    const found = recognised(fields, part.value, part.place);
    for (const name of Object.keys(fields))
      for (const { value, place } of found.filter((rule) => rule.name === name)) {
        const given = readField(anyTexts, value, place);
        if (given) lists[name] = [...(lists[name] ?? []), ...given];
      }
  }
  return withoutBlanks(rules);
}

export const PROCESS_FIELDS = {
  command: text('A program on the PATH, or its path.'),
  args: texts('The arguments of the command.'),
  env: byName('Variables layered on the environment. Null removes one.', ['string', 'number', 'null'], (value, path) =>
    typeof value === 'number' ? String(value) : (readField(anyText, value, path) ?? null),
  ),
};

export const STDIO_FIELDS = {
  cwd: text('The working folder.'),
  env: PROCESS_FIELDS.env,
  envFile: text('A file of KEY=value lines.'),
  sandboxEnabled: flag('Confines files and network, on Linux and macOS.'),
  sandbox: { schema: sandbox.schema, read: readRules },
};

const OAUTH_FIELDS = {
  clientId: text('A client that is registered already.'),
  clientSecret: secret("That client's secret."),
  scopes: textsOrText('The scopes to ask for, in place of those that the server names.', (words) =>
    words.split(/\s+/).filter(Boolean),
  ),
  resource: text('The resource to ask for, in place of the one that the server names.'),
  issuer: text('The only authorization server to use.'),
  metadataUrl: text("The address of that server's metadata, where it cannot be found."),
  redirectUri: text('The address on this machine that the client is registered with.'),
  preset: oneOf(['github', 'entra'], 'Signs in there, whatever the server names.'),
  tenant: text('The Entra tenant.'),
  tokenFrom: oneOf(['gh', 'az'], "Uses that program's token, after your consent."),
  grant: oneOf(['authorization_code', 'client_credentials', 'jwt_bearer', 'enterprise'], 'How the token is obtained.'),
  privateKey: secret("The client's private key in PEM, in place of a secret."),
  privateKeyFile: text('A file that holds that key.'),
  algorithm: text('What to sign with. By default it follows from the key.'),
  keyId: text('The kid by which the provider knows that key.'),
  assertionAudience: text('Whom that signature names: "issuer", "token_endpoint" or a value of your own.'),
  assertion: secret('For jwt_bearer: the JWT.'),
  assertionFile: text('A file that holds that JWT, read at each sign-in.'),
  idpIssuer: text("For enterprise: the organisation's identity provider."),
  idpTokenEndpoint: text('Its token endpoint, where it publishes no metadata. It goes with idToken.'),
  idpClientId: text('The client at that provider.'),
  idpClientSecret: secret("That client's secret."),
  idToken: secret('An ID token from that provider, in place of signing in to it.'),
  dpop: flag('Binds tokens to a key, as RFC 9449 describes.'),
};

const TLS_FIELDS = {
  caFile: text('Certificate authorities to trust as well, in PEM.'),
  certFile: text('A client certificate, in PEM.'),
  keyFile: text("That certificate's private key, unless it is in the same file."),
  passphrase: secret("That key's passphrase."),
};

export const REMOTE_FIELDS = {
  headers: byName('Sent to the address.', 'string', (value, path) => readField(anyText, value, path) ?? ''),
  headersHelper: converted(
    text('A line for the shell that prints more headers, as a JSON object.'),
    (line) => line || undefined,
  ),
  oauth: group('Sign-in.', OAUTH_FIELDS, keyIn),
  tls: group('Certificates.', TLS_FIELDS, keyIn),
  launch: converted(
    group('A process to start first, which then serves the address.', PROCESS_FIELDS),
    ({ command, args = [], ...rest }, path) => {
      if (!command) throw new InvalidField(path, '"launch" needs a "command".');
      return { command, args, ...rest };
    },
  ),
};

const tools = texts('The tools that may be called; "*" stands for all.');

/** Some files describe their tools there, which limits nothing. */
const describesTools = (items: Json[]) => items.length > 0 && items.every(isObject);

export const LIMITING_FIELDS = {
  disabled: flag(),
  tools: {
    ...tools,
    read: (written: Json, path: string[]) => (describesTools([written].flat()) ? undefined : tools.read(written, path)),
  },
  disabledTools: texts('Tools that may not be called.'),
  timeout: duration('Milliseconds to wait for an answer.'),
  startupTimeout: duration('Milliseconds to wait for an answer while connecting.'),
};

const DEBUGGERS = ['node', 'debugpy'] as const;

export const DEV_FIELD = group('Development mode.', {
  watch: textsOrText('Globs whose changes restart the server.', (glob) => [glob], { type: ['string', 'array'] }),
  debug: converted(
    group('How to debug the server.', {
      type: { ...text(), schema: { enum: DEBUGGERS } },
      debugpyPath: text('The debugpy program.'),
    }),
    ({ type: written, ...rest }, path) => {
      const type = DEBUGGERS.find((known) => known === written?.toLowerCase());
      if (!type) throw mustBe([...path, 'type'], DEBUGGERS.join(' or '));
      return { type, ...rest };
    },
  ),
});

/** The fields that hold options of their own. */
export const OPTION_TABLES: Record<string, Fields> = { oauth: OAUTH_FIELDS, tls: TLS_FIELDS, dev: DEV_FIELD.fields };
