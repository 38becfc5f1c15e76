import type { Problem } from '../failure.ts';
import { type Json, type JsonPath, mapJsonStrings } from '../json.ts';
import type { DEV_FIELD, LIMITING_FIELDS, REMOTE_FIELDS, STDIO_FIELDS, ValuesOf } from './fields.ts';
import type { Format } from './formats.ts';

export type Transport = 'stdio' | 'http' | 'sse';

export type DevOptions = ValuesOf<typeof DEV_FIELD.fields>;
type CommonDefinition = ValuesOf<typeof LIMITING_FIELDS> & { dev?: DevOptions };

export interface StdioDefinition extends CommonDefinition, ValuesOf<typeof STDIO_FIELDS> {
  transport: 'stdio';
  command: string;
  args: string[];
}

export interface RemoteDefinition extends CommonDefinition, ValuesOf<typeof REMOTE_FIELDS> {
  transport: 'http' | 'sse';
  url: string;
}

export type SandboxRules = NonNullable<StdioDefinition['sandbox']>;
export type OAuthOptions = NonNullable<RemoteDefinition['oauth']>;
export type TlsOptions = NonNullable<RemoteDefinition['tls']>;

/** A server entry in one spelling, whichever host's file it came from. */
export type Definition = StdioDefinition | RemoteDefinition;

export interface InputDefinition {
  id: string;
  type: 'promptString' | 'pickString' | 'command';
  description: string;
  default?: string;
  password?: boolean;
  /** An argument that is only this input becomes one argument for each of its values. */
  multiple?: boolean;
  options?: { label: string; value: string }[];
}

/** A definition with all that its variables need. */
export interface NamedDefinition {
  name: string;
  definition: Definition;
  format: Format;
  inputs: InputDefinition[];
  /** The variables that its package supplies, such as a plugin's folder. */
  values?: Record<string, string>;
}

export interface Source {
  kind: 'folder' | 'user' | 'discovered' | 'provider' | 'target' | 'tap' | 'demo';
  label: string;
  /** The file that defines the server. */
  path?: string;
  format?: Format;
  /** Its entries cannot be changed one by one, though its text can. */
  isReadOnly?: boolean;
}

/** What would run, with secrets masked. */
export interface LaunchPreview {
  transport: Transport;
  /** The command line or the address. */
  target: string;
  cwd?: string;
  envFile?: string;
  env?: Record<string, string | null>;
  headers?: Record<string, string>;
  /** Whatever else bears on trust, by label. */
  notes?: Record<string, string>;
}

/** Where a stdio server's command runs. */
export type RunOn = { kind: 'local' | 'devcontainer' } | { kind: 'ssh' | 'docker' | 'wsl'; target: string };

export const DESTINATIONS = ['folder', 'portable', 'vscode', 'user', 'copilot'] as const;
/** A file that servers can be added to. `folder` is `.mcp.json`, or `.vscode/mcp.json` for an entry that needs it. */
export type Destination = (typeof DESTINATIONS)[number];

export interface ConfigProblem extends Problem {
  server: string | null;
  path: JsonPath;
  file?: string;
  line?: number;
  column?: number;
}

export const describeProblem = ({ file, line, column, message }: ConfigProblem) =>
  file ? `${[file, line, column].filter(Boolean).join(':')}: ${message}` : message;

/** The command that a server starts, if it starts one. */
export const processOf = (definition: Definition) =>
  definition.transport === 'stdio' ? definition : definition.launch;

/** A written `Authorization` header switches OAuth off, unless `oauth` is written too. */
export const usesOAuth = ({ oauth, headers = {} }: Pick<RemoteDefinition, 'oauth' | 'headers'>) =>
  oauth !== undefined || !Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');

const jsonTexts = new WeakMap<object, string>();

/** For the parts of an entry, which never change, and which each reload compares and searches. */
export function jsonOf(part: object): string {
  const text = jsonTexts.get(part) ?? JSON.stringify(part);
  jsonTexts.set(part, text);
  return text;
}

/** Copies a definition, changing each string in it. */
export const mapStrings = <Value extends Definition>(
  definition: Value,
  change: (text: string, path: JsonPath) => string,
) =>
  mapJsonStrings(definition as unknown as Json, (text, _, path) =>
    path[0] === 'transport' ? text : change(text, [...path]),
  ) as unknown as Value;
