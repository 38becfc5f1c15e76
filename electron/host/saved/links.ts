// What stands in a saved call for a value that is another on each run.

import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  own,
  parseNumber,
  stringifyJson,
} from '#shared/json.ts';
import { isSame, opened, pick } from '#shared/saved/snapshot.ts';
import { remembering } from './remembering.ts';

/** The results of the earlier steps, by id. */
type Results = ReadonlyMap<string, JsonObject>;

/** As the last item or line of a list: those that the steps did not make. The links to those that they did follow it. */
export const OTHERS = '${others}';
/** It may follow those, with a link to the same list before the steps wrote. Then an item that is new is compared too. */
export const IF_LISTED_IN = ', if also in ';
export const PLACEHOLDER = /(\$\{(?:steps\.[^{}]*|any(?::[^{}]*)?)\})/;

const REFERENCE = /^steps\.([^/ ]+)(.*?)(?: after '([^']*)')?(?: as (text|number))?$/s;
const WORD = /\w[\w:.+-]*\w|\w/g;

export const textOf = (value: Json | undefined) =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : stringifyJson(value ?? null);

export const isIdName = remembering(
  (name: string) => /(^|[_-])(id|uuid|guid)s?$/i.test(name) || /[a-z](I[dD]|Uuid)s?$/.test(name),
);

export function idOf(item: Json | undefined): string | undefined {
  const fields = asObject(item);
  const id = fields.id ?? fields[Object.keys(fields).find(isIdName) ?? ''];
  return id == null ? undefined : textOf(id);
}

export const endsWithOthers = (list: Json[]) => asString(list.at(-1))?.startsWith(OTHERS) === true;

export function wordAfter(text: Json | undefined, before: string): string | undefined {
  if (typeof text !== 'string' || !text.includes(before)) return undefined;
  return /[\w-]+/.exec(text.slice(text.indexOf(before) + before.length).replace(/^\s*-\s/, ''))?.[0];
}

/** For `steps.ID/POINTER`, which may go on with ` after 'TEXT'`, and with ` as text` or ` as number`. */
export function linkedValue(reference: string, results: Results): Json | undefined {
  const [, id = '', pointer = '', before, type] = REFERENCE.exec(reference) ?? [];
  const whole = pick(results.get(id), pointer);
  const value = before === undefined ? whole : wordAfter(whole, before);
  if (value === undefined || type === undefined) return value;
  if (type === 'text') return textOf(value);
  return /^\d+$/.test(textOf(value)) ? parseNumber(textOf(value)) : undefined;
}

const isAny = (placeholder: string) => placeholder.startsWith('${any');

/** `parts` has a placeholder at each odd place. It never goes back, so that no file can make it slow. */
function fits(parts: string[], text: string, valueOfLink: (link: string) => string): boolean {
  let rest = text;
  for (const [index, part] of parts.entries()) {
    let wanted = index % 2 === 0 ? part : valueOfLink(part);
    if (index % 2 === 1 && isAny(part)) {
      const [run = ''] = /^[\w:.+-]*/.exec(rest) ?? [];
      const next = parts[index + 1] ?? '';
      wanted = rest.slice(0, Math.max(0, rest.lastIndexOf(next, run.length)));
      if (/^(undefined|null|NaN|None|nil|)$/.test(wanted)) return false;
    }
    if (!rest.startsWith(wanted)) return false;
    rest = rest.slice(wanted.length);
  }
  return rest === '';
}

/** `${any:EXAMPLE}` may stand for a word that has one of its example's forms. */
const formsOf = (word: string) => [`length ${word.length}`, ...(/^[\d.]*$/.test(word) ? ['number'] : [])];

/** A text that has changed keeps the placeholders that still have a place in it, for when it becomes the snapshot. */
function withPlaceholders(placeholders: string[], text: string, valueOfLink: (link: string) => string): string {
  /** By what they ask of a word: the indexes of the placeholders, the last first. A log may have thousands. */
  const waiting = new Map<string, number[]>();
  for (const [index, placeholder] of [...placeholders.entries()].reverse()) {
    const example = placeholder.slice('${any:'.length, -1);
    for (const demand of isAny(placeholder) ? formsOf(example) : [`is ${valueOfLink(placeholder)}`])
      if (!waiting.get(demand)?.push(index)) waiting.set(demand, [index]);
  }
  const used = new Set<number | undefined>();
  const firstWith = (demand: string) => {
    const indexes = waiting.get(demand) ?? [];
    while (used.has(indexes.at(-1))) indexes.pop();
    return indexes.at(-1) ?? Infinity;
  };
  return text.replace(WORD, (word, at: number) => {
    const link = firstWith(`is ${word}`);
    // A link has no other word to stand for.
    const isForLink = !/\d/.test(word) || (link < Infinity && !text.includes(word, at + word.length));
    const index = isForLink ? link : Math.min(link, ...formsOf(word).map(firstWith));
    used.add(index);
    return placeholders[index] ?? word;
  });
}

/** The part of `${others} …` that names the steps' own items, and the earlier list, if it names one. */
function readOthers(marker: string, results: Results): { made: string; earlier?: Json } {
  const [made = '', link] = marker.split(IF_LISTED_IN);
  return { made, earlier: link && (linkedValue(link.slice(2, -1), results) ?? '') };
}

/** The first id of a line that stands between these marks. Spaces alone mark no number as one. */
export function idBetween(line: string, before: string, after: string): string | undefined {
  const isMarked = /\S/.test(before + after);
  const fits = ({ 0: word, index }: RegExpExecArray) =>
    /\d/.test(word) &&
    (isMarked || word.length > 30) &&
    line.endsWith(before, index) &&
    line.startsWith(after, index + word.length);
  return [...line.matchAll(/\w[\w-]*/g)].find(fits)?.[0];
}

/** The last line says in quotes what each line that counts has in it, such as "#${steps.add/id} ". */
function withOwnLines(expected: string, actual: string, results: Results): string {
  const at = expected.lastIndexOf('\n') + 1;
  const { made, earlier } = readOthers(expected.slice(at), results);
  const marks = [...made.matchAll(/"(.*?)(\$\{steps\.[^{}]*\})(.?)"(?:, |$)/g)].map(
    ([, before = '', link = '', after = '']) => ({
      before,
      after,
      id: textOf(linkedValue(link.slice(2, -1), results)),
    }),
  );
  const idIn = (line: string) => marks[0] && idBetween(line, marks[0].before, marks[0].after);
  const old = earlier === undefined ? undefined : new Set([undefined, ...textOf(earlier).split('\n').map(idIn)]);
  const isOwn = (line: string) =>
    marks.some(({ before, id, after }) => line.includes(before + id + after) && line.split(/[^\w-]/).includes(id));
  const lines = actual.split('\n').filter((line) => isOwn(line) || (old && !old.has(idIn(line))));
  const text = lines.map((line) => `${line}\n`).join('');
  return textOf(withPlaceholdersOf(expected.slice(0, at), text, results)) + expected.slice(at);
}

/** A result with its snapshot's placeholders wherever they hold, so that the two can be compared as they are. */
export function withPlaceholdersOf(expected: Json | undefined, actual: Json, results: Results): Json {
  if (expected === undefined || expected === actual) return actual;
  const valueOfLink = (link: string) => textOf(linkedValue(link.slice(2, -1), results));
  const inner = (wanted: Json | undefined, value: Json | undefined) =>
    withPlaceholdersOf(wanted, value ?? null, results);
  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (!endsWithOthers(expected)) return actual.map((item, index) => inner(expected[index], item));
    const marker = textOf(expected.at(-1));
    const { made, earlier } = readOthers(marker, results);
    const ids = made.split(PLACEHOLDER).flatMap((part, index) => (index % 2 === 1 ? valueOfLink(part) : []));
    const old = earlier === undefined ? undefined : new Set(asArray(opened(earlier)).map(idOf));
    const items = actual.filter((item) => ids.includes(idOf(item) ?? '') || (old && !old.has(idOf(item))));
    return [...items.map((item, index) => inner(expected[index], item)), marker];
  }
  if (isObject(expected) && isObject(actual))
    return Object.fromEntries(Object.entries(actual).map(([key, value]) => [key, inner(own(expected, key), value)]));
  if (typeof expected !== 'string' || !PLACEHOLDER.test(expected)) return actual;
  if (typeof actual === 'string' && endsWithOthers(expected.split('\n')))
    return withOwnLines(expected, actual, results);
  const parts = expected.split(PLACEHOLDER);
  if (parts[1] === expected && !isAny(expected))
    return isSame(linkedValue(expected.slice(2, -1), results), actual) ? expected : actual;
  if (typeof actual !== 'string') return actual;
  const placeholders = parts.filter((_, index) => index % 2 === 1);
  return fits(parts, actual, valueOfLink) ? expected : withPlaceholders(placeholders, actual, valueOfLink);
}
