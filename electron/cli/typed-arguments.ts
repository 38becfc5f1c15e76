import { Fault } from '#shared/failure.ts';
import { isObject, type Json, type JsonObject, RawJson, tryParseJson } from '#shared/json.ts';
import { propertyShape, type Shape, shapeOf } from '#shared/schema/shape.ts';
import type { Pair } from './target.ts';

function takes(shape: Shape, value: Json): boolean {
  if (value === null) return shape.nullable || shape.kind === 'any';
  if (shape.kind === 'union') return shape.branches().some((branch) => takes(branch, value));
  if (shape.kind === 'choice') return shape.options.includes(value);
  if (shape.kind === 'any') return true;
  const isNumber = typeof value === 'number' || value instanceof RawJson;
  return (
    shape.kind === (isNumber ? 'number' : Array.isArray(value) ? 'array' : isObject(value) ? 'object' : typeof value)
  );
}

/** Text is read as JSON where the schema takes that, so "007" stays a string for a string and 7 is a number for a number. */
function typed(key: string, text: string, shape: Shape): Json {
  const parsed = tryParseJson(text);
  if (parsed !== undefined && typeof parsed !== 'string' && takes(shape, parsed)) return parsed;
  if (takes(shape, text) || shape.kind === 'choice') return text;
  const expected =
    shape.kind === 'boolean' ? 'true or false' : shape.kind === 'number' ? 'a number' : `JSON (${shape.label})`;
  throw new Fault('arguments', `--arg ${key} takes ${expected}.`, {
    hint: 'To send another type on purpose, use --args.',
  });
}

export function typedArguments(schema: JsonObject, given: Pair[]): JsonObject {
  const root = shapeOf(schema);
  return Object.fromEntries(given.map(([key, text]) => [key, typed(key, text, propertyShape(root, key))]));
}
