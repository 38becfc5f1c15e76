import * as z from 'zod/mini';
import type { Json, JsonObject } from '../json.ts';
import { appFields } from './app-actions.ts';
import { about, editorSchema, object } from './fields.ts';

export const SAVED_FOLDER = 'mcp-calls';
export const SAVED_SUFFIX = '.call.json';
export const SAVED_VERSION = 1;
/** The lists of steps, in the order in which they run. */
export const SECTIONS = ['setup', 'steps', 'cleanup'] as const;
export const DEFAULT_WAIT_MS = 3000;

const json = z.unknown() as unknown as z.ZodMiniType<Json>;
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

const notification = z.strictObject({
  method: z.string().check(z.regex(/^notifications\//, 'must be whole, such as notifications/resources/updated')),
  params: about(object, 'Those that it must have. It may have more.'),
});
const progress = z.strictObject({
  progress: z.optional(z.number()),
  total: z.optional(z.number()),
  message: z.optional(z.string()),
});
const logged = z.string().check(z.minLength(1, 'must not be empty'));

const expectations = z.strictObject({
  error: about(
    z.union([z.boolean(), z.strictObject({ code: z.optional(z.int()), contains: z.optional(z.string()) })]),
    'That it fails: in any way, with a JSON-RPC code, or saying something.',
  ),
  withinMs: about(z.number().check(z.positive()), 'The time budget.'),
  assert: about(z.array(assertion), 'What must hold of the result.'),
  notifications: about(z.array(notification), 'What the server must send during the step, or soon after.'),
  progress: about(
    z.union([z.literal(true), progress], 'must be true, or have "progress", "total" or "message"'),
    'That it reports progress: any, or with these values.',
  ),
  log: about(
    z.union([logged, z.array(logged).check(z.minLength(1, 'must not be empty'))], 'must be a text, or a list of texts'),
    'Text in a line of stderr, or in a log message.',
  ),
  waitMs: about(
    z.number().check(z.minimum(0, 'must not be negative'), z.maximum(600_000, 'may be 600000 at most')),
    `How long after the answer to wait for those three. The default is ${DEFAULT_WAIT_MS}.`,
  ),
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
  subscribe: about(z.string(), 'The URI to subscribe to, until the file ends.'),
  arguments: about(
    object,
    'Its strings may hold ${env:NAME}, ${input:ID}, ${workspaceFolder}, ${tempFolder} and ${steps.ID/POINTER}.',
  ),
  answers: about(
    z.array(z.strictObject({ elicitation: z.optional(elicitResult), sampling: z.optional(object) })),
    "The results to give to the server's requests, in order.",
  ),
  expect: about(expectations, 'Without any, the step must only succeed.'),
  ...appFields,
});

export const savedCall = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.literal(SAVED_VERSION),
  description: z.optional(z.string()),
  server: z.string().check(z.describe('The name of a configured server.')),
  shareServer: about(z.boolean(), 'Goes on with the process of the file before, whatever that did to it.'),
  env: about(
    z.record(z.string(), z.nullable(z.string())),
    "Variables for the server's process, which may hold ${tempFolder}. Null removes one. They need trust.",
  ),
  setup: about(z.array(step), 'Runs first.'),
  steps: z.array(step).check(z.minLength(1, 'must have a step')),
  cleanup: about(z.array(step), 'Runs last, after a failure too.'),
});

export type SavedCall = z.infer<typeof savedCall>;
export type SavedStep = z.infer<typeof step>;
export type Section = (typeof SECTIONS)[number];
export type Expectations = z.infer<typeof expectations>;
export type Assertion = z.infer<typeof assertion>;
export type RecordedAnswer = NonNullable<SavedStep['answers']>[number];

export const savedCallSchema = () => editorSchema('A saved call of MCP Workbench', savedCall);
