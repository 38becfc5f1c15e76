import { truncate } from '../format.ts';
import {
  isObject,
  type Json,
  own,
  pointerPath,
  pointerSegment,
  RawJson,
  stringifyJson,
  tryParseJson,
  valueAt,
} from '../json.ts';
import type { Mismatch } from './outcome.ts';

const MOST_MISMATCHES = 50;
const SHOWN_LENGTH = 2000;

const isContainer = (value: Json | undefined) => Array.isArray(value) || isObject(value);
const entriesOf = (value: Json | undefined): [string, Json | undefined][] =>
  isContainer(value) ? Object.entries(value as object) : [];

/** Text that holds a JSON object or array stands for it. */
export function opened(value: Json | undefined): Json | undefined {
  const parsed = typeof value === 'string' && /^\s*[{[]/.test(value) ? tryParseJson(value) : undefined;
  return parsed ?? value;
}

export const pick = (root: Json | undefined, pointer: string) =>
  pointerPath(pointer).reduce((value: Json | undefined, key) => valueAt(opened(value), [key]), root);

/** An ignored item of an array becomes null, so that the others keep their places. */
export function without(value: Json | undefined, paths: string[][]): Json | undefined {
  if (paths.length === 0) return value;
  if (paths.some(({ length }) => length === 0)) return undefined;
  const inside = (key: string) =>
    paths.filter(([first]) => first === key || first === '*').map((path) => path.slice(1));
  if (Array.isArray(value)) return value.map((item, index) => without(item, inside(String(index))) ?? null);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    entriesOf(value)
      .map(([key, child]) => [key, without(child, inside(key))])
      .filter(([, child]) => child !== undefined),
  );
}

/** Long texts that differ are shown from near the first difference. */
function shownPair(expected: Json | undefined, actual: Json | undefined): Pick<Mismatch, 'expected' | 'actual'> {
  const [a, b] = [expected, actual].map((value) => (value === undefined ? undefined : stringifyJson(value)));
  let same = 0;
  while (a && b && same < a.length && a[same] === b[same]) same++;
  const from = same > 200 ? same - 60 : 0;
  const shown = (text: string | undefined) => text && (from > 0 ? '…' : '') + truncate(text.slice(from), SHOWN_LENGTH);
  return { expected: shown(a), actual: shown(b) };
}

/** Where two values differ, whatever the order of their keys. */
export function mismatches(
  expected: Json | undefined,
  actual: Json | undefined,
  pointer = '',
  found: Mismatch[] = [],
): Mismatch[] {
  if (found.length === MOST_MISMATCHES) return found;
  if (isContainer(expected) && isContainer(actual) && Array.isArray(expected) === Array.isArray(actual)) {
    const [left, right] = [expected, actual] as [Record<string, Json>, Record<string, Json>];
    for (const key of new Set([...Object.keys(left), ...Object.keys(right)]))
      mismatches(own(left, key), own(right, key), pointer + pointerSegment(key), found);
  } else if (
    expected instanceof RawJson && actual instanceof RawJson ? expected.text !== actual.text : expected !== actual
  ) {
    found.push({ pointer, ...shownPair(expected, actual) });
  }
  return found;
}

export function* leavesOf(value: Json | undefined, pointer = ''): Generator<{ pointer: string; value: string }> {
  const entries = entriesOf(value);
  if (entries.length === 0) yield { pointer, value: truncate(stringifyJson(value ?? null), 300) };
  for (const [key, child] of entries) yield* leavesOf(child, pointer + pointerSegment(key));
}

export function mapJsonStrings(
  value: Json | undefined,
  change: (text: string, key: string) => Json | undefined,
  key = '',
): Json | undefined {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapJsonStrings(item, change, key) ?? null);
  return isObject(value)
    ? Object.fromEntries(entriesOf(value).map(([name, child]) => [name, mapJsonStrings(child, change, name)]))
    : value;
}
