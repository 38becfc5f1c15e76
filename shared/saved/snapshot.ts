import { MASK } from '../config/secrets.ts';
import { truncate } from '../format.ts';
import {
  asArray,
  asObject,
  isObject,
  type Json,
  type JsonObject,
  mapJsonStrings,
  own,
  pointerOf,
  pointerPath,
  RawJson,
  stringifyJson,
  tryParseJson,
  valueAt,
} from '../json.ts';
import type { Mismatch } from './outcome.ts';

const MOST_MISMATCHES = 50;
const SHOWN_LENGTH = 2000;

const isContainer = (value: Json | undefined) => Array.isArray(value) || isObject(value);

/** Text that holds a JSON object or array stands for it. */
export function opened(value: Json | undefined): Json | undefined {
  const parsed = typeof value === 'string' && /^\s*[{[]/.test(value) ? tryParseJson(value) : undefined;
  return parsed ?? value;
}

export const pick = (root: Json | undefined, pointer: string) =>
  pointerPath(pointer).reduce((value: Json | undefined, key) => valueAt(opened(value), [key]), root);

/** Paths as a tree, so that thousands of them cost a value no more than one. */
interface Places {
  isWhole?: boolean;
  inside: Map<string, Places>;
}

/** An ignored item of an array becomes null, so that the others keep their places. */
function prunedOf(value: Json | undefined, places: Places | undefined): Json | undefined {
  if (!places) return value;
  if (places.isWhole) return undefined;
  const inner = (child: Json | undefined, key: string) =>
    prunedOf(prunedOf(child, places.inside.get(key)), places.inside.get('*'));
  if (Array.isArray(value)) return value.map((item, index) => inner(item, String(index)) ?? null);
  if (!isObject(value)) return value;
  const entries = Object.keys(value).map((key) => [key, inner(value[key], key)]);
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}

function pruned(value: Json | undefined, paths: string[][]): Json | undefined {
  const root: Places = { inside: new Map() };
  for (const path of paths) {
    let places = root;
    for (const key of path) {
      const next = places.inside.get(key) ?? { inside: new Map() };
      places.inside.set(key, next);
      places = next;
    }
    places.isWhole = true;
  }
  return paths.length > 0 ? prunedOf(value, root) : value;
}

/** What a text block may repeat: the structured content, or what Python's SDKs wrap in it, whole or item by item. */
const WHOLES = [['structuredContent'], ['structuredContent', 'result']];
const itemAt = (index: number) => ['structuredContent', 'result', String(index)];

const textsOf = (result: Json | undefined) => asArray(asObject(result).content).map((block) => asObject(block).text);

function saysTheSame(text: Json | undefined, original: Json | undefined): boolean {
  if (text === undefined || original === undefined) return false;
  const said = typeof text === 'string' && typeof original !== 'string' ? tryParseJson(text) : text;
  return said !== undefined && isSame(original, said);
}

/** The text blocks that only repeat the same part of the structured content in both results, by index. */
export function repeatedInBoth(one: Json | undefined, other: Json | undefined): number[] {
  const repeats = (result: Json | undefined, index: number, path: string[]) =>
    saysTheSame(valueAt(result, ['content', index, 'text']), valueAt(result, path));
  return [...textsOf(one).keys()].filter((index) =>
    [...WHOLES, itemAt(index)].some((path) => repeats(one, index, path) && repeats(other, index, path)),
  );
}

/** A result without the ignored places. A field of the structured content goes from the text that repeats it too. */
export function without(result: Json | undefined, paths: string[][]): Json | undefined {
  const leftOutOf = (original: string[]) => {
    const inner = paths
      .filter(
        (path) => path.length > original.length && original.every((key, at) => [key, '*'].includes(path[at] ?? '')),
      )
      .map((path) => path.slice(original.length));
    return { inner, rest: pruned(valueAt(result, original), inner) };
  };
  const ofWholes = WHOLES.map(leftOutOf);
  const inTexts = textsOf(result).flatMap((text, index) =>
    [...ofWholes, leftOutOf(itemAt(index))].flatMap(({ inner, rest }) => {
      const isRepeated = inner.length > 0 && saysTheSame(pruned(text, inner), rest);
      return isRepeated ? inner.map((path) => ['content', String(index), 'text', ...path]) : [];
    }),
  );
  return pruned(result, [...paths, ...inTexts]);
}

/** How far two texts are the same. */
export function sharedLength(a = '', b = ''): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Long texts that differ are shown from near the first difference. */
function shownPair(expected: Json | undefined, actual: Json | undefined): Pick<Mismatch, 'expected' | 'actual'> {
  const [a, b] = [expected, actual].map((value) => (value === undefined ? undefined : stringifyJson(value)));
  const same = sharedLength(a, b);
  const from = same > 200 ? same - 60 : 0;
  const shown = (text: string | undefined) => text && (from > 0 ? '…' : '') + truncate(text.slice(from), SHOWN_LENGTH);
  return { expected: shown(a), actual: shown(b) };
}

/** The first places where two values differ, whatever the order of their keys. */
function differences(expected: Json | undefined, actual: Json | undefined, most: number) {
  const found: { path: string[]; a?: Json; b?: Json }[] = [];
  const path: string[] = [];
  const compareAt = (key: string, a: Json | undefined, b: Json | undefined): void => {
    if (a === b || found.length === most) return;
    path.push(key);
    compare(a, b);
    path.pop();
  };
  const compare = (a: Json | undefined, b: Json | undefined): void => {
    if (isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b)) {
      const [left, right] = [a, b] as [Record<string, Json>, Record<string, Json>];
      for (const key of Object.keys(left)) compareAt(key, left[key], own(right, key));
      for (const key of Object.keys(right)) if (!Object.hasOwn(left, key)) compareAt(key, undefined, right[key]);
    } else if (a instanceof RawJson && b instanceof RawJson ? a.text !== b.text : a !== b) {
      found.push({ path: [...path], a, b });
    }
  };
  compare(expected, actual);
  return found;
}

export const isSame = (a: Json | undefined, b: Json | undefined) => differences(a, b, 1).length === 0;

/**
 * Where two results differ. Text that repeats the structured content adds no difference of its own.
 * `show` changes only what is said of one.
 */
export function resultMismatches(
  expected: Json | undefined,
  actual: Json | undefined,
  show = (value: JsonObject) => value,
): Mismatch[] {
  const texts = repeatedInBoth(expected, actual).map((index) => ['content', String(index), 'text']);
  return differences(pruned(expected, texts), pruned(actual, texts), MOST_MISMATCHES).map(({ path, a, b }) => {
    const name = path.at(-1) ?? '';
    return { pointer: pointerOf(path), ...shownPair(show({ [name]: a })[name], show({ [name]: b })[name]) };
  });
}

/** The places that hold the mask. They lead into text that is JSON. */
export function hiddenPlaces(value: Json | undefined, at = ''): string[] {
  const places: string[] = [];
  mapJsonStrings(value, (text, _, path) => {
    if (!text.includes(MASK)) return text;
    const [place, inside] = [at + pointerOf(path), opened(text)];
    for (const found of inside === text ? [place] : hiddenPlaces(inside, place)) places.push(found);
    return text;
  });
  return places;
}

/** Whether a text is what a masked one could have been made from. */
export function fitsMasked(masked: string, text: string): boolean {
  const [first = '', ...rest] = masked.split(MASK);
  const last = rest.pop();
  if (last === undefined) return masked === text;
  let position = first.length;
  for (const piece of rest)
    position = position < 0 || !text.includes(piece, position) ? -1 : text.indexOf(piece, position) + piece.length;
  return position >= 0 && text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}

/** Takes from `actual` what a mask in `expected` stands for, and lists those places, since nothing tests them. */
export function withMasksFilled(
  expected: Json | undefined,
  actual: Json | undefined,
): { filled: Json | undefined; untested: string[] } {
  const untested: string[] = [];
  const filled = mapJsonStrings(expected, (text, _, path) => {
    const value = text.includes(MASK) ? valueAt(actual, path) : undefined;
    // A mask in the place of a number left the JSON around it as text.
    const fits = typeof value === 'string' ? fitsMasked(text, value) : isContainer(value) && /^\s*[{[]/.test(text);
    if (!fits || value === text) return text;
    untested.push(pointerOf(path));
    return value;
  });
  return { filled, untested };
}
