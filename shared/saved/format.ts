import * as z from 'zod/mini';
import type { Json, JsonObject } from '../json.ts';

export const SAVED_FOLDER = 'mcp-calls';
export const SAVED_SUFFIX = '.call.json';
export const SAVED_VERSION = 1;

const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  z.optional(schema).check(z.describe(description));
const json = z.unknown() as unknown as z.ZodMiniType<Json>;
const object = z.record(z.string(), z.unknown()) as unknown as z.ZodMiniType<JsonObject>;
const pointer = z.string().check(z.regex(/^(\/|$)/, 'must be a JSON Pointer, such as /content/0/text'));

const elicitResult = z.looseObject({
  action: z.enum(['accept', 'decline', 'cancel']),
}) as unknown as z.ZodMiniType<JsonObject>;

const assertion = z.strictObject({
  path: pointer.check(z.describe('A JSON Pointer into the result. It also leads into text that is JSON.')),
  equals: about(json, 'The value there.'),
  contains: about(json, 'A part of the text there, or an item of the array.'),
  matches: about(z.string(), 'A regular expression for the text there.'),
  exists: about(z.boolean(), 'Whether anything is there.'),
  atLeast: about(z.number(), 'For a number, or the length of a text or an array.'),
  atMost: about(z.number(), 'For a number, or the length of a text or an array.'),
});

const expectations = z.strictObject({
  error: about(
    z.union([z.boolean(), z.strictObject({ code: z.optional(z.int()), contains: z.optional(z.string()) })]),
    'That it fails: in any way, with a JSON-RPC code, or saying something.',
  ),
  withinMs: about(z.number().check(z.positive()), 'The time budget.'),
  assert: about(z.array(assertion), 'What must hold of the result.'),
  ignore: about(z.array(pointer), 'Volatile fields that the snapshot leaves out. * stands for any one step.'),
  snapshot: about(json, 'The whole result. With null, --update takes it.'),
});

const step = z.strictObject({
  id: about(
    z.string().check(z.regex(/^[\w-]+$/, 'may have only letters, digits, _ and -')),
    'Later steps use a value of this one as ${steps.ID/POINTER}.',
  ),
  tool: about(z.string(), 'The tool to call.'),
  read: about(z.string(), 'The URI to read.'),
  prompt: about(z.string(), 'The prompt to get.'),
  arguments: about(
    object,
    'Its strings may hold ${env:NAME}, ${input:ID}, ${workspaceFolder} and ${steps.ID/POINTER}.',
  ),
  answers: about(
    z.array(z.strictObject({ elicitation: z.optional(elicitResult), sampling: z.optional(object) })),
    "The results to give to the server's requests, in order.",
  ),
  expect: about(expectations, 'Without any, the step must only succeed.'),
});

export const savedCall = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.literal(SAVED_VERSION),
  description: z.optional(z.string()),
  server: z.string().check(z.describe('The name of a configured server.')),
  steps: z.array(step).check(z.minLength(1, 'must have a step')),
});

export type SavedCall = z.infer<typeof savedCall>;
export type SavedStep = z.infer<typeof step>;
export type Assertion = z.infer<typeof assertion>;
export type RecordedAnswer = NonNullable<SavedStep['answers']>[number];

export const savedCallSchema = () =>
  `${JSON.stringify({ title: 'A saved call of MCP Workbench', ...z.toJSONSchema(savedCall, { target: 'draft-7' }), allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
