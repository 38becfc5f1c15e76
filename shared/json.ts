import { parse as parseLossless, splitNumber } from 'lossless-json';
import { LIMITS } from './limits.ts';

export type Json = null | boolean | number | string | RawJson | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };
export type JsonPath = readonly (string | number)[];

const PLACEHOLDER = `raw-json-${Math.random().toString(36).slice(2)}-`;
const PLACEHOLDERS = new RegExp(`"${PLACEHOLDER}(\\d+)"`, 'g');
let rawTexts: string[] | undefined;

/** JSON text that `stringifyJson` writes as it is. `parseJson` uses it for numbers that a double would change. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return rawTexts ? `${PLACEHOLDER}${rawTexts.push(this.text) - 1}` : JSON.parse(this.text);
  }
}

export function stringifyJson(value: unknown, indent?: number | string): string {
  const texts: string[] = [];
  rawTexts = texts;
  try {
    const json = JSON.stringify(value, null, indent);
    return texts.length === 0 ? json : json.replace(PLACEHOLDERS, (_, index) => texts[Number(index)] ?? '');
  } finally {
    rawTexts = undefined;
  }
}

export class TooDeepError extends Error {
  constructor() {
    super(`it is nested more than ${LIMITS.jsonDepth.toLocaleString('en')} levels deep`);
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof RawJson);
}

export const isString = (value: unknown): value is string => typeof value === 'string';

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Reads a property by a name that someone else chose, such as "constructor". */
export const own = <Value>(object: Readonly<Record<string, Value>>, key: string): Value | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

export function valueAt(root: Json | undefined, path: JsonPath): Json | undefined {
  return path.reduce((value: Json | undefined, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isObject(value) ? own(value, String(key)) : undefined;
  }, root);
}

export const pointerSegment = (key: string | number) =>
  typeof key === 'string' && /[~/]/.test(key) ? `/${key.replace(/~/g, '~0').replace(/\//g, '~1')}` : `/${key}`;

export const pointerOf = (path: JsonPath) => path.map(pointerSegment).join('');

export const pointerPath = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replace(/~1/g, '/').replace(/~0/g, '~'));

function exceedsDepth(value: unknown, allowed: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (allowed === 0) return true;
  if (Array.isArray(value)) return value.some((child) => exceedsDepth(child, allowed - 1));
  for (const key in value) if (exceedsDepth(value[key as keyof object], allowed - 1)) return true;
  return false;
}

function fitsDouble(digits: string): boolean {
  const number = Number(digits);
  if (String(number) === digits) return true;
  if (!Number.isFinite(number) || /^-?\d+$/.test(digits)) return false;
  return splitNumber(digits).digits === splitNumber(String(number)).digits;
}

export const parseNumber = (digits: string): number | RawJson =>
  fitsDouble(digits) ? Number(digits) : new RawJson(digits);

const LONG_NUMBERS = /(?:^|[:,[])\s*(-?(?:0|[1-9]\d*)(?:\.\d+)?e[+-]?\d{3,}|-?\d[\d.]{15,}(?:e[+-]?\d+)?)/gi;
// Ten times faster to rule out. V8 skips ahead only when the repetition is spelled out.
const SIGNS_OF_LONG_NUMBERS = [new RegExp('[\\d.]'.repeat(16)), /\d[eE][+-]?\d\d\d/];
export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Parses JSON and keeps every digit. The lossless reader is far slower, so only text that needs it gets it. */
export function parseJson(text: string): Json {
  const value: Json = JSON.parse(text);
  if (text.length > 2 * LIMITS.jsonDepth && exceedsDepth(value, LIMITS.jsonDepth)) throw new TooDeepError();
  if (!SIGNS_OF_LONG_NUMBERS.some((sign) => sign.test(text))) return value;
  for (const [, digits = ''] of text.matchAll(LONG_NUMBERS)) {
    if (!JSON_NUMBER.test(digits) || fitsDouble(digits)) continue;
    return parseLossless(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
  }
  return value;
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Puts valid JSON on one line and changes nothing else, not even the order of keys or the spelling of numbers. */
export const compactJson = (text: string) => text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1');

export function withSortedKeys(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withSortedKeys(item) ?? null);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return Object.fromEntries(keys.sort().map((key) => [key, withSortedKeys(value[key])]));
}

/** Changes each string, given the name of the property that it is under. What does not change is not copied. */
export function mapJsonStrings(
  root: Json | undefined,
  change: (text: string, name: string, path: JsonPath) => Json | undefined,
): Json | undefined {
  const path: (string | number)[] = [];
  const visit = (value: Json | undefined, name: string): Json | undefined => {
    if (typeof value === 'string') return change(value, name, path);
    if (!Array.isArray(value) && !isObject(value)) return value;
    const isList = Array.isArray(value);
    let copy: Json | undefined;
    for (const key of isList ? value.keys() : Object.keys(value)) {
      const child = (value as JsonObject)[key];
      path.push(key);
      const changed = visit(child, typeof key === 'string' ? key : name);
      path.pop();
      if (Object.is(changed, child)) continue;
      copy ??= isList ? [...value] : { ...value };
      (copy as JsonObject)[key] = isList ? (changed ?? null) : changed;
    }
    return copy ?? value;
  };
  return visit(root, '');
}
