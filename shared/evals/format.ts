import * as z from 'zod/mini';
import { LIMITS } from '../limits.ts';
import { about, editorSchema, filled, object } from '../saved/fields.ts';

export const EVAL_SUFFIX = '.eval.json';
export const EVAL_VERSION = 1;
export const DEFAULT_PASS_RATE = 0.8;
export const TRIALS = { usual: 5, most: LIMITS.evalTrials };
const MOST_CASES = 500;

const tool = filled.check(z.describe("The server's name for the tool."));

const earlierCall = z.strictObject({
  tool,
  arguments: z.optional(object),
  result: about(z.string(), 'What the model was told. The tool is not called again.'),
  isError: z.optional(z.boolean()),
});

const earlierMessage = z.strictObject({
  role: z.enum(['user', 'assistant']),
  text: z.optional(z.string()),
  calls: about(z.array(earlierCall), "The assistant's."),
});

const expectedCall = z.strictObject({
  tool,
  arguments: about(object, 'Those that it must have. It may have more.'),
});

const evalCase = z.strictObject({
  history: about(z.array(earlierMessage), 'The conversation before the prompt.'),
  prompt: filled.check(z.describe('What the user says.')),
  calls: about(z.array(expectedCall), 'What the model must call, in any order. With [], it may call nothing.'),
  forbid: about(z.array(tool), 'The tools that it must not call.'),
  answerContains: about(
    z.union([filled, z.array(filled)], 'must be a text, or a list of texts'),
    'Text in its last answer, in any letter case.',
  ),
});

const RATE = 'must be from 0 to 1, such as 0.8';

export const evalSuite = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.literal(EVAL_VERSION),
  description: z.optional(z.string()),
  server: z.string().check(z.describe('The name of a configured server.')),
  passRate: about(
    z.number().check(z.minimum(0, RATE), z.maximum(1, RATE)),
    `The share of its trials that each case must pass. The default is ${DEFAULT_PASS_RATE}.`,
  ),
  cases: z
    .array(evalCase)
    .check(z.minLength(1, 'must have a case'), z.maxLength(MOST_CASES, `may have ${MOST_CASES} at most`)),
});

/** What one file holds. */
export type EvalSuite = z.infer<typeof evalSuite>;
export type EvalCase = z.infer<typeof evalCase>;
export type ExpectedCall = z.infer<typeof expectedCall>;

export const evalSchema = () => editorSchema('An eval of MCP Workbench', evalSuite);
