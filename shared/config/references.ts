// How each format writes a variable. Expanding, converting and linting all read references from here.

import { type JsonPath, own } from '../json.ts';
import { type Definition, jsonOf, mapStrings, type NamedDefinition } from './definition.ts';
import { FORMATS, type Format, type VariableSyntax } from './formats.ts';

/** What may stand between the braces. */
const FORMS = {
  env: /^env:(.+)$/s,
  /** Stays as written when it is unset. */
  bare: /^([A-Za-z_]\w*)(?::-(.*))?$/s,
  /** Ours, for a variable that a host names in a field. It is left out when it is unset. */
  passed: /^env_var:(.+)$/s,
  local: /^localEnv:([^:]+)(?::(.*))?$/s,
  container: /^containerEnv:([^:]+)(?::(.*))?$/s,
  place:
    /^(userHome|cwd|\/|pathSeparator|(?:local|container)WorkspaceFolder(?:Basename)?|workspace(?:Folder|Root|FolderBasename|RootFolderName)(?::.+)?)$/,
  config: /^config:(.*)$/s,
  file: /^file:(.*)$/s,
  input: /^input:(.*)$/s,
  option: /^user_config\.(.+)$/s,
  editor:
    /^(command:.+|file[A-Za-z]*|relativeFile[A-Za-z]*|selectedText|lineNumber|columnNumber|execPath|execInstallFolder|extensionInstallFolder:.+)$/,
};

export interface Reference {
  /** A `given` one has its value in the server's `values`. The format does not expand a `foreign` one. */
  kind: keyof typeof FORMS | 'given' | 'foreign';
  name: string;
  fallback?: string;
  written: string;
}

interface Syntax {
  kinds: (keyof typeof FORMS)[];
  pattern?: RegExp;
  /** Its own names for VS Code's places. */
  places?: Record<string, string>;
  /** The only fields in which it expands. */
  fields?: string[];
  maxLength?: number;
  writeEnv?(name: string, fallback?: string): string;
}

const IN_BRACES = /\$\{([^}]{1,1000})\}/g;
const SEPARATORS = { '/': '/', pathSeparator: 'pathSeparator' };
const prefixed = (name: string) => `\${env:${name}}`;
const bare = (name: string, fallback?: string) => `\${${name}${fallback === undefined ? '' : `:-${fallback}`}}`;

export const SYNTAXES: Record<VariableSyntax, Syntax> = {
  vscode: { kinds: ['env', 'local', 'container', 'place', 'config', 'input', 'editor'], writeEnv: prefixed },
  portable: {
    kinds: ['bare', 'env', 'option'],
    places: { CLAUDE_PROJECT_DIR: 'workspaceFolder' },
    fields: ['command', 'args', 'env', 'url', 'headers', 'cwd', 'oauth', 'headersHelper'],
    maxLength: 1000,
    writeEnv: bare,
  },
  cursor: { kinds: ['env', 'place'], writeEnv: prefixed },
  windsurf: { kinds: ['env', 'file'], writeEnv: prefixed },
  cline: { kinds: ['env'], writeEnv: prefixed },
  gemini: {
    kinds: ['bare'],
    pattern: /\$\{([^}]{1,1000})\}|\$([A-Za-z_]\w*)/g,
    places: { workspacePath: 'workspaceFolder', ...SEPARATORS },
    writeEnv: bare,
  },
  opencode: {
    kinds: ['env', 'file'],
    pattern: /\{((?:env|file):[^}]{1,1000})\}|\$\{(?!env:|file:)([^}]{1,1000})\}/g,
    writeEnv: (name) => `{env:${name}}`,
  },
  named: { kinds: ['passed'], writeEnv: (name) => `\${env_var:${name}}` },
  plugin: { kinds: [], fields: ['args', 'env', 'cwd'] },
  bundle: { kinds: ['option'], places: { HOME: 'userHome', ...SEPARATORS } },
  none: { kinds: [] },
};

export const syntaxFor = (format: Format) => SYNTAXES[FORMATS[format].variables];

export function readReference(
  inner: string,
  { kinds, places = {} }: Syntax,
  values: Record<string, string> = {},
): Omit<Reference, 'written'> {
  const given = [inner, FORMS.bare.exec(inner)?.[1]].find((name) => name && Object.hasOwn(values, name));
  if (given) return { kind: 'given', name: given };
  const place = own(places, inner);
  if (place) return { kind: 'place', name: place };
  for (const kind of kinds) {
    const [, name, fallback] = FORMS[kind].exec(inner) ?? [];
    if (name !== undefined) return { kind, name, fallback };
  }
  return { kind: 'foreign', name: inner };
}

/** Copies a definition, replacing each reference once. One for which `replace` has nothing stays as written. */
export function mapReferences(
  { definition, format, values }: Pick<NamedDefinition, 'definition' | 'format' | 'values'>,
  replace: (reference: Reference, path: JsonPath, text: string) => string | undefined,
): Definition {
  const syntax = syntaxFor(format);
  const { pattern = IN_BRACES, fields, maxLength = Infinity } = syntax;
  return mapStrings(definition, (text, path) => {
    const isExpanded = text.length <= maxLength && (fields?.includes(String(path[0])) ?? true);
    return text.replace(pattern, (written, one, other) => {
      const name: string = one ?? other;
      const reference = isExpanded ? readReference(name, syntax, values) : ({ kind: 'foreign', name } as const);
      // A shell reads this field, and expands the environment itself, where a value cannot become a command.
      const isForShell = path[0] === 'headersHelper' && !/^(given|place|input)$/.test(reference.kind);
      if (isForShell && !name.startsWith('input:')) return written;
      return replace({ ...reference, written }, path, text) ?? written;
    });
  });
}

export const mayHaveReferences = (definition: Definition) => /\$|\{(env|file):/.test(jsonOf(definition));

/** For the forms without `${`, which the code that finds secrets cannot tell from one. */
export const isOnlyReferences = (text: string, format: Format) =>
  text.replace(syntaxFor(format).pattern ?? IN_BRACES, '') === '';
