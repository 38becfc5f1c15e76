import { asObject, isObject, type Json } from '#shared/json.ts';
import { HOSTS } from './hosts.ts';
import { deliverAsGeminiCli } from './measured/gemini-cli-results.ts';
import { type Candidate, notesOn, SHORTEN_NAME, STRAY_OUTPUT_FIX } from './offer.ts';
import type { Rewrites } from './rewrites.ts';
import { SDK_1_SCHEMA, sdk1Tool } from './shapes.ts';

const { changed, routine } = notesOn(HOSTS['gemini-cli'].basis);

const LONGEST_NAME = 63;
const WAIT_FOR_PREVIOUS = {
  type: 'boolean',
  description:
    'Set to true to wait for all previously requested tools in this turn to complete before starting. Set to false (or omit) to run in parallel. Use true when this tool depends on the output of previous tools.',
};

/** Tools of its own that are off when nobody is there to ask. A server's tool of the same name goes with them. */
const SWITCHED_OFF = [
  'write_file',
  'replace',
  'run_shell_command',
  'web_fetch',
  'activate_skill',
  'write_todos',
  'ask_user',
  'exit_plan_mode',
];
const NAME_TAKEN = {
  code: 'name-taken',
  reason: 'when run with -p, it drops a tool that has the name of one of its own which is then off',
  fix: 'Rename the tool.',
  pointer: '/name',
};
const NAME_CUT = changed({
  code: 'name-cut',
  reason: `it cuts the middle from a name of over ${LONGEST_NAME} characters, with its prefix`,
  ...SHORTEN_NAME,
});
const ADDED = routine({
  code: 'added-parameter',
  reason: 'it adds the parameter wait_for_previous, which reaches the server',
  pointer: '/inputSchema/properties',
});
const ADDED_THOUGH_CLOSED = changed({
  code: 'added-parameter',
  reason: 'its model may send wait_for_previous, which the schema forbids',
  fix: 'Ignore arguments that you do not know, and leave out "additionalProperties": false.',
  pointer: '/inputSchema/additionalProperties',
});

/** It does this to every object, be it a schema or a default. */
function withNullable(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(withNullable);
  if (!isObject(value)) return value ?? null;
  const copy = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withNullable(child)]));
  const { type } = value;
  if (!Array.isArray(type) || type.length !== 2 || !type.includes('null')) return copy;
  const other = type[1 - type.indexOf('null')];
  return typeof other === 'string' ? { ...copy, type: other, nullable: true } : copy;
}

function rewrite(tool: Candidate) {
  const schema = asObject(withNullable(tool.inputSchema));
  tool.inputSchema = {
    ...schema,
    properties: { ...asObject(schema.properties), wait_for_previous: WAIT_FOR_PREVIOUS },
  };
  tool.description ??= '';
  const isLong = tool.name.length > LONGEST_NAME;
  if (isLong) tool.name = `${tool.name.slice(0, 30)}...${tool.name.slice(-30)}`;
  const isClosed = schema.additionalProperties === false || schema.unevaluatedProperties === false;
  return [isLong && NAME_CUT, isClosed ? ADDED_THOUGH_CLOSED : ADDED];
}

export const geminiCli: Rewrites = {
  *seeTools(offer) {
    const { listing } = offer;
    offer
      .connect(600_000)
      .lose(
        () =>
          listing.strayOutput?.includes('while listing') && {
            code: 'stray-output',
            reason: 'it gives up on a server that writes a stray line to stdout while it lists',
            fix: STRAY_OUTPUT_FIX,
          },
      )
      .needToolsDeclared()
      .refuseCursor(null, listing.frames[0])
      .readPages(1)
      .loseAllUnless(sdk1Tool(SDK_1_SCHEMA))
      .lose(({ from }) => SWITCHED_OFF.includes(from) && NAME_TAKEN)
      .offerUnfitTools()
      .rename(`${listing.serverName}_`.replace(/^(mcp_)?/, 'mcp_'), /[^\w.:-]/g);
    yield* offer.inBatches(() => offer.rewrite(rewrite));
    offer.keepOneOfEachName('last');
  },
  seeResult: deliverAsGeminiCli,
};
