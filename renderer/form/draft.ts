import { messageOf } from '#shared/failure.ts';
import { asObject, isObject, type JsonObject, parseJson, stringifyJson } from '#shared/json.ts';
import { type Shape, shapeOf } from '#shared/schema/shape.ts';
import { seedValue } from '#shared/schema/values.ts';

/** Arguments being edited. The text is what is sent; the form edits the value and writes the text from it. */
export interface Draft {
  text: string;
  /** Absent while the text is not a JSON object. */
  value?: JsonObject;
  problem?: string;
  /** Changes when the value does other than through the form. */
  generation: number;
}

let lastGeneration = 0;

export function draftFromText(text: string): Draft {
  const generation = ++lastGeneration;
  try {
    const value = parseJson(text);
    return isObject(value)
      ? { text, value, generation }
      : { text, problem: 'The arguments must be a JSON object.', generation };
  } catch (error) {
    return { text, problem: `The JSON does not parse: ${messageOf(error)}.`, generation };
  }
}

export const withValue = ({ generation }: Draft, value: JsonObject): Draft => ({
  text: stringifyJson(value, 2),
  value,
  generation,
});

/** Arguments are an object, even when the schema forgets to say so. */
export function rootShape(schema: JsonObject): Shape {
  const shape = shapeOf(schema);
  return shape.kind === 'object' || shape.kind === 'union' ? shape : shapeOf({ type: 'object' });
}

export const seededDraft = (schema: JsonObject) =>
  draftFromText(stringifyJson(asObject(seedValue(rootShape(schema))), 2));
