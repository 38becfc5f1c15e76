import * as z from 'zod/mini';
import type { JsonObject } from '../json.ts';

/** An optional field, with what an editor says of it. */
export const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  z.optional(schema).check(z.describe(description));

export const object = z.record(z.string(), z.unknown()) as unknown as z.ZodMiniType<JsonObject>;
