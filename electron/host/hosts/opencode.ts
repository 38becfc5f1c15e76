import { asArray, asObject, type JsonObject } from '#shared/json.ts';
import { documented, HOSTS } from './hosts.ts';
import { openAiLosses } from './measured/openai-losses.ts';
import { deliverAsOpenCode } from './measured/opencode-results.ts';
import { type Place, reachFrom, UNIONS } from './measured/references.ts';
import { type Candidate, notesOn, type Said, SHORTEN_NAME } from './offer.ts';
import type { Rewrites } from './rewrites.ts';
import { sdk1Tool } from './shapes.ts';

const { changed, routine } = notesOn(HOSTS.opencode.basis);

const LONGEST_API_NAME = 128;
const NAME_UNCUT = changed({
  code: 'name-too-long',
  reason: `it sends a name of over ${LONGEST_API_NAME} characters whole, which the Claude API refuses`,
  ...SHORTEN_NAME,
  basis: documented(),
});
const CLOSED = routine({
  code: 'root-closed',
  reason: 'it sets "additionalProperties": false at the root',
  pointer: '/inputSchema/additionalProperties',
});

function closing(schema: JsonObject) {
  const elsewhere = ['$ref', ...UNIONS].find((keyword) => keyword in schema);
  if (elsewhere)
    return changed({
      code: 'root-union',
      reason: "it forbids the parameters that a union or $ref at the root brings, and Google's models get none",
      fix: 'Make the root a plain object, and move the union or $ref into a property.',
      pointer: `/inputSchema/${elsewhere}`,
    });
  if (!schema.additionalProperties) return CLOSED;
  return changed({
    ...CLOSED,
    reason: 'its model is told that the tool takes no arguments but those named',
    fix: 'Take free-form arguments in a property of their own.',
  });
}

function googleLosses(places: Place[]): Said[] {
  const referring = places.find(({ schema, holder }) => holder && schema.$ref !== undefined);
  const numbered = places.find(({ schema }) => asArray(schema.enum).some((value) => typeof value === 'number'));
  return [
    referring && {
      code: 'reference-emptied',
      reason: 'it empties each $ref',
      fix: 'Write the definition out in place.',
      pointer: `/inputSchema${referring.at}/$ref`,
    },
    numbered && {
      code: 'enum-as-strings',
      reason: 'it turns an enum of numbers into strings',
      fix: 'Accept those numbers as strings too.',
      pointer: `/inputSchema${numbered.at}/enum`,
    },
  ].flatMap((said) => said ?? []);
}

function rewrite(tool: Candidate) {
  const schema = asObject(tool.inputSchema);
  tool.inputSchema = { ...schema, properties: schema.properties ?? {}, additionalProperties: false };
  tool.description ??= '';
  const { places } = reachFrom(schema, schema);
  const only = (maker: string) => (said: Said) =>
    changed({ ...said, reason: `with ${maker}'s models, ${said.reason}` });
  return [
    tool.name.length > LONGEST_API_NAME && NAME_UNCUT,
    closing(schema),
    ...openAiLosses(places, tool.description).map(only('OpenAI')),
    ...googleLosses(places).map(only('Google')),
  ];
}

/** With its Anthropic provider. What the others lose besides is in notes. */
export const opencode: Rewrites = {
  *seeTools(offer) {
    const asked = offer.connect(30_000).needToolsDeclared().tools.length;
    offer.refuseOverPages(1000).refuseCursor(null).refuseCursor('').loseAllUnless(sdk1Tool());
    // A list that it refuses ends the connection.
    if (offer.tools.length < asked) offer.instructions = undefined;
    offer.offerUnfitTools().rename(`${offer.listing.serverName}_`, /[^\w-]/g);
    yield* offer.inBatches(() => offer.rewrite(rewrite));
    offer.keepOneOfEachName('last');
  },
  seeResult: deliverAsOpenCode,
};
