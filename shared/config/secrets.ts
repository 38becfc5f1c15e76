import { own } from '../json.ts';
import {
  type Definition,
  type InputDefinition,
  mapStrings,
  type NamedDefinition,
  processOf,
  type Source,
} from './definition.ts';
import { OPTION_TABLES } from './fields.ts';
import { FORMATS } from './formats.ts';
import { unusedName } from './naming.ts';
import { isOnlyReferences } from './references.ts';

export const MASK = '••••••';

export const isSecretName = (name: string) => /token|secret|password|key|authorization/i.test(name);

/** Wider than the lint rule, since a secret that is missed here would be written down. */
export const mayHoldSecret = (name: string) =>
  (isSecretName(name) || /passw|passphrase|credential|cookie|(^|[_-])(pat|pass|auth)($|[_-])|[_-]pwd$/i.test(name)) &&
  !/[_-](file|path|dir|url|limit|type|mode|method)$|keyword|keyboard|tokenizer|max.?tokens|^-*no-/i.test(name);

type Replace = (secret: string, name: string) => string;

/** Keeps the scheme of "Bearer abc", which is no secret and tells the reader a lot. */
function replaceValue(value: string, name: string, replace: Replace): string {
  const [, scheme = '', secret = ''] = /^((?:bearer|basic|token|dpop) +)?(.*)$/is.exec(value) ?? [];
  return secret === '' || secret.includes('${') ? value : scheme + replace(secret, name);
}

/** Each begins a word, or follows an escape such as \n. */
export const KNOWN_TOKENS =
  /(?<!(?<!\\)[\w+-])(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abp]-|AKIA)(?=[\w-]*\d)[\w-]{16,}/g;

/** Secrets inside a longer value: an address, a connection string, JSON, or a token of a well-known form. */
function replaceInside(text: string, replace: Replace): string {
  const named = (whole: string, start: string, name: string, value: string) =>
    mayHoldSecret(name) || /^pwd$/i.test(name) ? start + replaceValue(value, name, replace) : whole;
  return text
    .replace(
      /(:\/\/[^\s/:@${]*:)([^\s/]+)(?=@)/g,
      (_, start, value) => start + replaceValue(value, 'password', replace),
    )
    .replace(/([?&]([\w.-]{1,80})=)([^\s&#]+)/g, named)
    .replace(/(; ?([\w ]{1,80})=)([^;]+)/g, named)
    .replace(/("([\w.-]{1,80})"\s*:\s*")([^"]+)/g, named)
    .replace(KNOWN_TOKENS, (token) => replace(token, 'token'));
}

function replaceInArgument(argument: string, previous: string, replace: Replace): string {
  // --token=abc, TOKEN=abc, --env=TOKEN=abc, "Authorization: Bearer abc"
  const [, start, name = '', value = ''] =
    /^((?:--(?:env|set-env|build-arg)=)?-*([\w.-]+)(?:=|:(?!\/\/) *))(.+)$/s.exec(argument) ?? [];
  if (start !== undefined && mayHoldSecret(name) && (start.endsWith('=') || /^(-H|--headers?)$/.test(previous))) {
    return start + replaceValue(value, name, replace);
  }
  const followsFlag = /^--?[\w-]+$/.test(previous) && mayHoldSecret(previous) && !argument.startsWith('-');
  return followsFlag ? replaceValue(argument, previous.replace(/^-+/, ''), replace) : replaceInside(argument, replace);
}

const SHELL_SAFE = /^[\w.~+/=-]+$/;

function replaceInCommand(line: string, replace: Replace): string {
  const words = line.split(/(\s+)/);
  const inWords = words.map((word, index) => replaceInArgument(word, words[index - 2] ?? '', replace));
  return replaceInside(inWords.join(''), replace);
}

/** Copies a definition, replacing each secret that is written out in it. */
export function mapSecrets<Value extends Definition>(definition: Value, replace: Replace): Value {
  const args = processOf(definition)?.args ?? [];
  return mapStrings(definition, (text, path) => {
    const [field, key] = path.slice(-2);
    if (field === 'args') return replaceInArgument(text, args[Number(key) - 1] ?? '', replace);
    // What the shell could run must stay in sight.
    if (path[0] === 'headersHelper')
      return replaceInCommand(text, (secret, name) => (SHELL_SAFE.test(secret) ? replace(secret, name) : secret));
    const name = String(key);
    const isNamed = field === 'env' || field === 'headers';
    const isSecret = isNamed ? mayHoldSecret(name) : own(OPTION_TABLES, String(field))?.[name]?.isSecret;
    return isSecret ? replaceValue(text, name, replace) : replaceInside(text, replace);
  });
}

export function secretsIn(definition: Definition): Set<string> {
  const found = new Set<string>();
  mapSecrets(definition, (secret) => {
    found.add(secret);
    return secret;
  });
  return found;
}

export const hasMovableSecret = ({ format, definition }: NamedDefinition) =>
  FORMATS[format].variables === 'vscode' && secretsIn(definition).size > 0;

/** Whether an edit adds a secret to a folder's `.mcp.json`, which has no inputs. The entry then moves. */
export function movesForSecret({ kind, label }: Source, before: Definition, after: Definition): boolean {
  const known = secretsIn(before);
  const isShared = kind === 'folder' && /(^|\/)\.mcp\.json$/.test(label);
  return isShared && [...secretsIn(after)].some((secret) => !known.has(secret));
}

export interface SecretsMoved {
  definition: Definition;
  inputs: InputDefinition[];
  /** The secrets, by input id. */
  answers: Record<string, string>;
}

/** Puts a password input in the place of each secret, so that the definition can be saved. `leave` are in its file already. */
export function moveSecretsToInputs(
  { name: server, definition, inputs, format }: NamedDefinition,
  leave?: Set<string>,
): SecretsMoved {
  const added: InputDefinition[] = [];
  const answers: Record<string, string> = {};
  const moved = mapSecrets(definition, (secret, name) => {
    if (leave?.has(secret) || isOnlyReferences(secret, format)) return secret;
    const stem = `${server}-${name}`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
    const isTaken = (taken: string) =>
      Object.hasOwn(answers, taken) || inputs.some((input) => input.id === taken && !input.password);
    const id = unusedName(stem, isTaken, '-');
    added.push({ id, type: 'promptString', description: `${name} for ${server}`, password: true });
    answers[id] = secret;
    return `\${input:${id}}`;
  });
  // A password's default is a secret too.
  const kept = inputs.map(({ default: preset, ...input }) => {
    if (!input.password || !preset || leave) return preset === undefined ? input : { ...input, default: preset };
    answers[input.id] ??= preset;
    return input;
  });
  return {
    definition: moved,
    inputs: [...kept.filter(({ id }) => !added.some((input) => input.id === id)), ...added],
    answers,
  };
}
