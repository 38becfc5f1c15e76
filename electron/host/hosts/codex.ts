import { createHash } from 'node:crypto';
import { formatCount } from '#shared/format.ts';
import { asObject } from '#shared/json.ts';
import { HOSTS } from './hosts.ts';
import { deliverAsCodex } from './measured/codex-results.ts';
import { lower, MOST_SCHEMA_BYTES, shrink } from './measured/codex-schema.ts';
import { openAiLosses } from './measured/openai-losses.ts';
import { brokenReferenceIn, reachFrom } from './measured/references.ts';
import { type Candidate, NAME_FIX, notesOn, type Offer, type Said, SHORTEN_NAME } from './offer.ts';
import type { Rewrites } from './rewrites.ts';
import { CODEX_TOOL } from './shapes.ts';

const { changed, routine } = notesOn(HOSTS.codex.basis);

const LONGEST_NAME = 128;
const REFUSED = /[^A-Za-z0-9_]/gu;
const FIRST_TURN_MS = 1000;
/** What a script may print, and so read of the tools' declarations, at a time. */
const MOST_PRINTED = 40_000;

const REWRITTEN = routine({
  code: 'schema-rewritten',
  reason: 'it keeps only the types, descriptions, enums and structure of a schema',
  pointer: '/inputSchema',
});
const SCRIPT_MODE = routine({
  code: 'script-mode',
  reason:
    'these are the schemas of direct calls, as gpt-5.5 makes; its default model reads them as TypeScript, with each $ref written out and the outputSchema as a type',
});
const DEFERRED = routine({
  code: 'deferred',
  reason:
    "its model sees only the instructions' first line at first, up to 247 characters, and must search for the tools",
  fix: 'Say in that line what the server is for.',
});

/** It keeps tools whose names clash or are too long, and ends each such name in a hash. */
function rename(offer: Offer): void {
  const { serverName } = offer.listing;
  const prefix = `${serverName.startsWith('mcp__') ? '' : 'mcp__'}${serverName}__`;
  offer.keepOneOfEachName('first', ({ from }) => from).rename(prefix, REFUSED);
  for (const tool of offer.tools) if (!tool.from) tool.name += '_';
  const uses = new Map<string, number>();
  for (const { name } of offer.tools) uses.set(name, (uses.get(name) ?? 0) + 1);
  offer.rewrite((tool) => {
    const clashes = uses.get(tool.name) !== 1;
    if (!clashes && tool.name.length <= LONGEST_NAME) return [];
    const identity = [serverName, serverName, '', tool.from, tool.from].join('\0');
    const ending = `_${createHash('sha1').update(identity).digest('hex').slice(0, 12)}`;
    tool.name = tool.name.slice(0, LONGEST_NAME - ending.length) + ending;
    const said = clashes
      ? { code: 'name-hashed', reason: 'its model must tell alike names apart by a hash', fix: NAME_FIX }
      : {
          code: 'name-cut',
          reason: `it cuts a name at ${LONGEST_NAME} characters, with its prefix`,
          ...SHORTEN_NAME,
        };
    return [changed({ ...said, pointer: '/name' })];
  });
}

/** Rewrites a tool's schema, or says why it cannot. */
function rewriteSchema(tool: Candidate): Said | undefined {
  const given = asObject(tool.inputSchema);
  const { schema, unreadableAt } = lower(given);
  if (unreadableAt !== undefined) {
    const isTuple = unreadableAt.endsWith('/items');
    return {
      code: isTuple ? 'tuple' : 'invalid-schema',
      reason: `it drops a tool whose schema ${isTuple ? 'has anything but one schema as "items"' : 'is not valid'}`,
      fix: isTuple ? 'Give "items" one schema, or use an object in place of the tuple.' : 'Correct the schema there.',
      pointer: `/inputSchema${unreadableAt}`,
    };
  }
  const { schema: inputSchema, cut } = shrink(schema);
  Object.assign(tool, { inputSchema, description: tool.description ?? '' });
  const { places } = reachFrom(given, given);
  const broken = brokenReferenceIn(given, places);
  tool.notes.push(REWRITTEN);
  if (cut.length > 0)
    tool.notes.push(
      changed({
        code: 'schema-cut',
        reason: `it cuts the ${new Intl.ListFormat('en-GB').format(cut)} from a schema of over ${formatCount(MOST_SCHEMA_BYTES)} bytes`,
        fix: "Shorten the schema, or split the tool. The tool's own description is kept whole.",
        pointer: '/inputSchema',
      }),
    );
  tool.notes.push(...openAiLosses(places, tool.description).map(changed));
  if (broken !== undefined)
    tool.notes.push(
      changed({
        code: 'broken-reference',
        reason: 'its default model reads a remote or broken $ref as "unknown"',
        fix: 'Point the $ref at a definition in the same schema.',
        pointer: `/inputSchema${broken}/$ref`,
      }),
    );
  return undefined;
}

export const codex: Rewrites = {
  *seeTools(offer) {
    offer.connect(30_000).refuseOverPages(100).refuseCursor('').loseAllUnless(CODEX_TOOL);
    rename(offer);
    yield* offer.hideAppTools().inBatches(() => offer.lose(rewriteSchema));
    const { tools, notes, listing } = offer;
    // They travel as the description of its tools' namespace.
    offer.instructions = (tools.length > 0 && offer.instructions?.trim()) || undefined;
    if (tools.length === 0) return;
    if ((listing.startMs ?? 0) > FIRST_TURN_MS)
      notes.push(
        changed({
          code: 'slow-start',
          reason: 'it begins its first turn without a server that takes over 1 s to start',
          fix: 'Answer the handshake sooner, or have users set required = true for the server.',
        }),
      );
    if ((offer.instructions?.length ?? 0) * (tools.length - 1) > MOST_PRINTED)
      notes.push(
        changed({
          code: 'instructions-repeated',
          reason: 'its default model reads the whole instructions again with each tool',
          fix: 'Shorten the instructions.',
        }),
      );
    notes.push(DEFERRED, SCRIPT_MODE);
  },
  seeResult: deliverAsCodex,
};
