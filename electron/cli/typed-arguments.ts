import { Fault } from '#shared/failure.ts';
import { asObject, isObject, type Json, type JsonObject, RawJson, tryParseJson } from '#shared/json.ts';
import { propertyShape, type Shape, shapeOf } from '#shared/schema/shape.ts';
import { describeUnknown, type UnknownArgument, unknownArguments } from '#shared/schema/unknown-arguments.ts';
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

/** All the arguments. A name that `--arg` misspells is refused, since a server would drop it without a word. */
export function withTypedArguments(schema: JsonObject, values: JsonObject, given: Pair[], name: string): JsonObject {
  const all = { ...values, ...typedArguments(schema, given) };
  const isTyped = ({ parent, name }: UnknownArgument) => parent.length === 0 && given.some(([key]) => key === name);
  const unknown = unknownArguments(schema, all).filter(isTyped);
  if (unknown.length === 0) return all;
  throw new Fault('arguments', unknown.map((each) => describeUnknown(each, name)).join(' '), {
    hint: `It takes ${Object.keys(asObject(schema.properties)).join(', ') || 'others'}. To send another on purpose, use --args.`,
  });
}
