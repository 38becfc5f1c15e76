import { formatCount } from '#shared/format.ts';
import type { HostNote } from '#shared/hosts.ts';
import {
  asArray,
  asObject,
  isObject,
  type Json,
  type JsonObject,
  own,
  pointerSegment,
  stringifyJson,
} from '#shared/json.ts';
import { paramHeaderIssues } from '../protocol/param-headers.ts';
import { HOSTS } from './hosts.ts';
import { deliverAsClaudeCode } from './measured/claude-code-results.ts';
import { coerced, flatten, invalidityOf, PARAMETER_NAME } from './measured/claude-code-schema.ts';
import { brokenReferenceIn, UNIONS } from './measured/references.ts';
import { type Candidate, describeFlaw, notesOn, type Said, SHORTEN_NAME } from './offer.ts';
import type { Rewrites } from './rewrites.ts';
import { claudeCodeTool } from './shapes.ts';

const { changed, routine } = notesOn(HOSTS['claude-code'].basis);

const LONGEST_NAME = 128;
/** Of what is in every request, and of what its model must search for. */
const [LONGEST_UP_FRONT, LONGEST_FOUND] = [4096, 16_384];
const REFUSED_IN_NAMES = /[^\w-]/g;
const NOT_ASCII = /[^\0-\x7f]/;
const INVISIBLE_IN_TOOLS = /[\p{Cf}\p{Co}\p{Cn}]/gu;
/** Here it spares what shapes an emoji or a word of another script. */
const INVISIBLE_IN_INSTRUCTIONS =
  /(?![\t\n]|(?<=[^\0-\x7f])(?<=[\p{Emoji}\p{L}\p{M}])(?:\u200c|\u200d|\ufe0e|\ufe0f)|\ufe0f\u20e3)[\p{Cc}\p{Cf}\p{Co}\p{DI}]/gu;

const cutAt = (most: number, text: string) => (text.length > most ? `${text.slice(0, most)}… [truncated]` : text);
const cleaned = (text: string) =>
  NOT_ASCII.test(text) ? text.normalize('NFKC').replace(INVISIBLE_IN_TOOLS, '').normalize('NFKC') : text;

function clean(tool: Candidate): (HostNote | false)[] {
  let altersValues = false;
  const visit = (value: Json | undefined, isProse: boolean): Json => {
    if (Array.isArray(value)) return value.map((item) => visit(item, isProse));
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, child]) => [
          visit(key, false),
          visit(child, /^(description|title|examples)$/.test(key)),
        ]),
      );
    const after = typeof value === 'string' ? cleaned(value) : (value ?? null);
    altersValues ||= !isProse && after !== value;
    return after;
  };
  const { description = '' } = tool;
  const schema = Object.fromEntries(
    Object.entries(asObject(tool.inputSchema)).filter(([, value]) => (value ?? null) !== null),
  );
  tool.inputSchema = NOT_ASCII.test(stringifyJson(schema)) ? visit(schema, false) : schema;
  tool.name = cleaned(tool.name);
  tool.description = cleaned(description);
  return [
    tool.description !== description &&
      routine({
        code: 'text-cleaned',
        reason: 'it removes invisible characters, and spells others plainly',
        pointer: '/description',
      }),
    altersValues &&
      changed({
        code: 'values-cleaned',
        reason: 'it respells a name or value in the schema, so its model sends another',
        fix: 'Use no invisible characters there, and none that Unicode NFKC changes.',
        pointer: '/inputSchema',
      }),
  ];
}

function flattenRoot(tool: Candidate) {
  const root = asObject(tool.inputSchema);
  const unions = UNIONS.filter((keyword) => keyword in root);
  if (unions.length === 0 || !unions.every((keyword) => Array.isArray(root[keyword]))) return [];
  const { schema, constraint } = flatten(root);
  tool.inputSchema = schema;
  tool.description = [constraint, tool.description].filter(Boolean).join('\n\n');
  return [
    changed({
      code: 'root-union',
      reason: 'it merges a union at the root into one object, so its model may mix the branches',
      fix: 'Make the root a plain object, and move the union into a property.',
      pointer: `/inputSchema/${unions[0]}`,
    }),
  ];
}

function refusal({ inputSchema }: Candidate): Said | undefined {
  const schema = asObject(inputSchema);
  const name = Object.keys(asObject(schema.properties)).find((each) => !PARAMETER_NAME.test(each));
  if (name !== undefined)
    return {
      code: 'parameter-name',
      reason: 'it drops a tool with a parameter name that the Claude API refuses',
      fix: 'Name each parameter with up to 64 of letters, digits, _, - and the dot.',
      pointer: `/inputSchema/properties${pointerSegment(name)}`,
    };
  const union = UNIONS.find((keyword) => keyword in schema);
  const invalid = union ? { at: '', flaw: `"${union}" must be an array.` } : invalidityOf(schema);
  const reason = 'it drops a tool whose schema is not valid JSON Schema 2020-12';
  return invalid && { code: 'invalid-schema', reason, fix: invalid.flaw, pointer: `/inputSchema${invalid.at}` };
}

function cutDescription(tool: Candidate) {
  const { description = '', given } = tool;
  const most = asObject(given._meta)['anthropic/alwaysLoad'] === true ? LONGEST_UP_FRONT : LONGEST_FOUND;
  tool.description = cutAt(most, description);
  if (description.length <= most) return [];
  const reason = `it cuts a description at ${formatCount(most)} characters`;
  return [changed({ code: 'description-cut', reason, fix: 'Shorten the description.', pointer: '/description' })];
}

function isAppOnly({ _meta }: JsonObject): boolean {
  const { visibility = null } = asObject(asObject(_meta).ui);
  return visibility !== null && !asArray(visibility).includes('model');
}

function headerRefusal({ inputSchema }: Candidate): Said | undefined {
  const [issue] = paramHeaderIssues(asObject(inputSchema));
  const reason = 'over HTTP, it drops a tool with an invalid x-mcp-header';
  return issue && { code: 'header-mark', reason, fix: `x-mcp-header ${issue.message}.`, pointer: issue.pointer };
}

const UNCALLABLE = changed({
  code: 'broken-reference',
  reason: 'it fails each call of a tool whose outputSchema has a broken $ref',
  fix: 'Point the $ref at a definition in the same schema.',
  pointer: '/outputSchema',
});

export const claudeCode: Rewrites = {
  *seeTools(offer) {
    const { listing } = offer.connect(30_000).needToolsDeclared();
    if (listing.isModern) offer.refuseOverPages(64);
    else offer.readPages(20);
    const flaws = offer.flaws(claudeCodeTool(listing.isModern));
    offer.lose(({ index }) => {
      const flaw = flaws.get(index);
      if (!flaw) return undefined;
      const { what, ...said } = describeFlaw(flaw);
      return { code: 'invalid-tool', reason: `it drops a tool that ${what}`, ...said };
    });
    yield* offer.inBatches(() =>
      offer
        .lose((tool) => listing.isModern && listing.transport === 'http' && headerRefusal(tool))
        .rewrite((tool) => [...clean(tool), ...flattenRoot(tool), ...cutDescription(tool)])
        .lose(refusal),
    );
    offer
      .rename(`mcp__${listing.serverName}__`, REFUSED_IN_NAMES)
      .lose(
        ({ name }) =>
          name.length > LONGEST_NAME && {
            code: 'name-too-long',
            reason: `it drops a tool whose name is over ${LONGEST_NAME} characters, with its prefix`,
            ...SHORTEN_NAME,
          },
      )
      .keepOneOfEachName('first')
      .hideAppTools(isAppOnly)
      .rewrite(({ given }) => [listing.isModern && brokenReferenceIn(given.outputSchema) !== undefined && UNCALLABLE]);
    const instructions = offer.instructions
      ?.replace(/\r\n?|[\x85\u2028\u2029]/g, '\n')
      .replace(INVISIBLE_IN_INSTRUCTIONS, '');
    offer.instructions = instructions && cutAt(LONGEST_UP_FRONT, instructions);
    if (offer.instructions !== instructions)
      offer.notes.push(
        changed({
          code: 'instructions-cut',
          reason: `it cuts the instructions at ${formatCount(LONGEST_UP_FRONT)} characters`,
          fix: 'Shorten them, or put what matters first.',
        }),
      );
    offer.notes.push(
      routine({ code: 'deferred', reason: 'its model sees only the names at first, and must search for the rest' }),
    );
  },
  seeResult(delivery) {
    const name = `mcp__${delivery.exchange.serverName}__${cleaned(delivery.toolName)}`;
    return deliverAsClaudeCode(delivery, name.replace(REFUSED_IN_NAMES, '_'));
  },
  sendArguments(values, { inputSchema }) {
    const root = asObject(inputSchema);
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, coerced(value, own(asObject(root.properties), name), root)]),
    );
  },
};
