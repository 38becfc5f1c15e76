import type { JsonPath } from '../json.ts';
import type { Definition } from './definition.ts';

function mapDeep(value: unknown, path: JsonPath, change: (text: string, path: JsonPath) => string): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapDeep(item, [...path, index], change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapDeep(item, [...path, key], change)]));
}

/** Copies a definition, changing each string in it. */
export function mapStrings<Value extends Definition>(
  definition: Value,
  change: (text: string, path: JsonPath) => string,
): Value {
  return mapDeep(definition, [], (text, path) => (path[0] === 'transport' ? text : change(text, path))) as Value;
}
