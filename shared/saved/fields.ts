import * as z from 'zod/mini';
import type { JsonObject } from '../json.ts';

/** An optional field, with what an editor says of it. */
export const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  z.optional(schema).check(z.describe(description));

export const object = z.record(z.string(), z.unknown()) as unknown as z.ZodMiniType<JsonObject>;

export const filled = z.string().check(z.regex(/\S/, 'must not be empty'));

/** The JSON Schema of a file that may have comments, as text. */
export function editorSchema(title: string, shape: z.ZodMiniType): string {
  const schema = z.toJSONSchema(shape, { target: 'draft-7' });
  return `${JSON.stringify({ title, ...schema, allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
}
