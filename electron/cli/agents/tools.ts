// The commands that `mcp` offers. A tool has only the options that start no command, grant nothing and name no file to write.

import * as z from 'zod';
import { Fault } from '#shared/failure.ts';
import { DIRECTORY_NAMES, HOST_NAMES } from '#shared/hosts.ts';
import { CATALOG_KINDS } from '#shared/mcp.ts';

/** What it does to the server under test: nothing, something that stays within the workbench, or anything. */
type Effect = 'reads' | 'follows' | 'acts';

export interface CommandTool {
  description: string;
  effect: Effect;
  /** The property whose value comes after the command's name. */
  operand?: string;
  input: z.ZodRawShape;
}

const text = (description: string) => z.string().describe(description);
const flag = (description: string) => z.boolean().optional().describe(description);
const object = z.looseObject({});

const server = text('A server from the tool "servers". Leave it out for the one under test.').optional();
const json = flag('Give the whole JSON, uncut.');
const as = z.enum(HOST_NAMES).optional().describe("Show it as this host's model gets it, from a new process.");
const timeout = z.number().optional().describe('Seconds to wait for an answer or progress.');
const answers = z
  .array(object)
  .optional()
  .describe("The content with which to accept each of the server's questions (elicitations), in order.");
const saving = {
  save: text('Add it, with its answer, as the next step of the test mcp-calls/NAME.call.json.').optional(),
  ignore: z.array(z.string()).optional().describe('JSON Pointers of fields that the saved snapshot leaves out.'),
};

export const TOOLS: Record<string, CommandTool> = {
  servers: {
    description: 'List the MCP servers that are configured or kept here, and which of them are trusted.',
    effect: 'reads',
    input: { json },
  },
  list: {
    description: 'List the tools, resources, resource templates, prompts or skills of the MCP server under test.',
    effect: 'reads',
    operand: 'kind',
    input: { kind: z.enum(CATALOG_KINDS).default('tools').describe('Which list.'), as, server, json },
  },
  show: {
    description: 'Show one tool, resource, prompt or skill of the server under test whole, with its schemas.',
    effect: 'reads',
    operand: 'name',
    input: { name: text('Its name or URI.'), server },
  },
  call: {
    description:
      'Call a tool of the server under test. The server keeps its state between calls. Gives the verdict, its cause and the stderr of this call, and then the result.',
    effect: 'acts',
    operand: 'tool',
    input: {
      tool: text('Its name.'),
      arguments: object.optional().describe('Its arguments.'),
      ...{ answers, ...saving, timeout, as, server, json },
    },
  },
  read: {
    description: 'Read a resource of the server under test.',
    effect: 'follows',
    operand: 'uri',
    input: { uri: text('Its URI, which need not be listed.'), ...saving, server, json },
  },
  prompt: {
    description: 'Get a prompt of the server under test.',
    effect: 'follows',
    operand: 'name',
    input: {
      name: text('Its name.'),
      arguments: object.optional().describe('Its arguments, as strings.'),
      ...{ answers, ...saving, server, json },
    },
  },
  more: {
    description: 'Get the next part of an output that was cut, without running anything again.',
    effect: 'reads',
    operand: 'id',
    input: {
      id: z.int().describe('The number that the cut gave.'),
      from: z.int().optional().describe('The character at which to go on.'),
      server,
    },
  },
  subscribe: {
    description: 'Subscribe to a resource of the server under test. The tool "traffic" then gives its updates.',
    effect: 'follows',
    operand: 'uri',
    input: { uri: text('Its URI.'), off: flag('Unsubscribe.'), server },
  },
  traffic: {
    description:
      'Get what the server under test has said unasked since the last time: notifications, logs, stderr, and junk on stdout.',
    effect: 'reads',
    input: {
      wait: z.number().optional().describe('If there is nothing, seconds to wait.'),
      server,
      json,
    },
  },
  restart: {
    description: 'Replace the process of the server under test, which empties its memory. A watched server needs none.',
    effect: 'acts',
    operand: 'server',
    input: { server },
  },
  stop: {
    description: 'Stop the server under test. The next use of it starts it again.',
    effect: 'acts',
    operand: 'server',
    input: { server },
  },
  test: {
    description: "Run the project's saved calls (*.call.json) as tests, on new processes of the server.",
    effect: 'acts',
    operand: 'paths',
    input: {
      paths: z.array(z.string()).optional().describe('Files and folders in the project. By default, all.'),
      update: flag('Replace the snapshots that differ.'),
      strict: flag('Fail on any fault of the server, such as junk on stdout.'),
      ...{ as, server, json },
    },
  },
  check: {
    description:
      'Look for problems in what the server under test lists, and in what other hosts make of it. Calls no tool.',
    effect: 'reads',
    input: {
      for: z
        .enum([...HOST_NAMES, 'all', ...DIRECTORY_NAMES])
        .optional()
        .describe('Also what this host loses or distorts.'),
      ...{ server, json },
    },
  },
  screenshot: {
    description:
      "Call a tool of the server under test, and get a picture of its MCP App, with the App's errors. The App may call only read-only tools.",
    effect: 'acts',
    operand: 'tool',
    input: {
      tool: text('Its name.'),
      arguments: object.optional().describe('Its arguments.'),
      state: text('A saved preview state, whose result stands in for the call.').optional(),
      theme: z.enum(['light', 'dark']).optional().describe('The default is light.'),
      width: z.number().optional().describe('In pixels. The default is 800.'),
      ...{ as, server },
    },
  },
  snapshot: {
    description: 'Get all that the server under test promises, as JSON in a stable order.',
    effect: 'reads',
    input: { server },
  },
};

/** `follows` may write a saved call, and adds to what is there. */
export const annotationsOf = ({ effect }: CommandTool) => ({
  readOnlyHint: effect === 'reads',
  destructiveHint: effect === 'acts',
  openWorldHint: true,
});

const OPTION_NAMES: Record<string, string> = { arguments: 'args', answers: 'answer' };

/** Gemini CLI adds this to the arguments of every tool. */
const OF_THE_HOST = 'wait_for_previous';

/** The command line of a call. No value can be taken for an option. */
export function commandLineOf(name: string, tool: CommandTool, values: Record<string, unknown>): string[] {
  const { operand = '', input } = tool;
  const { [operand]: given = [], [OF_THE_HOST]: _, ...options } = values;
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(input, key));
  if (unknown !== undefined)
    throw new Fault('arguments', `${name} has no "${unknown}". It takes ${Object.keys(input).join(', ')}.`);
  const operands = [given].flat().map(String);
  const dashed = operands.find((word) => word.startsWith('-'));
  if (dashed) throw new Fault('arguments', `"${operand}" may not start with a dash, as ${dashed} does.`);
  const written = Object.entries(options).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((one) => {
      const option = `--${OPTION_NAMES[key] ?? key}`;
      if (typeof one === 'boolean') return one ? option : [];
      return `${option}=${typeof one === 'object' ? JSON.stringify(one) : one}`;
    }),
  );
  return [name, ...operands, ...written];
}
