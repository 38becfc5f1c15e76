import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '#shared/json.ts';
import { keywordFlaw } from '#shared/schema/keywords.ts';
import { subschemasOf } from '#shared/schema/subschemas.ts';
import { HOSTS } from './hosts.ts';
import { type Candidate, notesOn } from './offer.ts';
import type { Rewrites } from './rewrites.ts';
import { toolNamer } from './tool-names.ts';

const { lost, changed, routine } = notesOn(HOSTS.vscode.basis);
const MOST_TOOLS = 128;
const DELETED_AT_ROOT = ['oneOf', 'anyOf', 'allOf', 'not', 'if', 'then', 'else'];

const PREFIXED = routine({ code: 'prefix', reason: "it puts the server's name before the tool's" });
const RENAMED = changed({
  code: 'name-cut',
  reason: 'it cuts a name at 64 characters, with its prefix, and numbers those that then clash',
  fix: 'Shorten the name, and use only letters, digits, _ and -.',
  pointer: '/name',
});

function refusal({ inputSchema }: Candidate) {
  const places: [string, Json | undefined][] = [['/inputSchema', inputSchema]];
  for (const [pointer, schema] of places) {
    if (!isObject(schema)) continue;
    if (keywordFlaw(schema))
      return lost({
        code: 'invalid-tool',
        reason: 'it omits a tool whose schema is invalid',
        fix: 'Correct the schema.',
        pointer,
      });
    if (schema.type === 'array' && schema.items === undefined)
      return lost({
        code: 'array-without-items',
        reason: 'an array without "items" fails each request to its model while the tool is on',
        fix: 'Add "items" to the array, if only {}.',
        pointer,
      });
    for (const [step, child] of subschemasOf(schema)) places.push([pointer + step, child]);
  }
  return undefined;
}

function normalize(tool: Candidate) {
  const given = asObject(tool.inputSchema);
  const schema: JsonObject = Object.fromEntries(
    Object.entries(given).filter(([key]) => !DELETED_AT_ROOT.includes(key)),
  );
  const deleted = DELETED_AT_ROOT.find((keyword) => keyword in given);
  if (Array.isArray(given.required))
    schema.required = given.required.filter((name) => Object.hasOwn(asObject(given.properties), String(name)));
  tool.inputSchema = schema;
  return [
    deleted !== undefined &&
      changed({
        code: 'root-union',
        reason: `it deletes "${deleted}" from the root of a schema, so its model does not see those arguments`,
        fix: 'Make the root a plain object, and move the union into a property.',
        pointer: `/inputSchema/${deleted}`,
      }),
    asArray(schema.required).length < asArray(given.required).length &&
      routine({ code: 'unknown-required', reason: 'it deletes a required name that is no property' }),
  ];
}

/** Its "Local" harness. The limits of the Copilot harness, which succeeds it, are not published. */
export const vscode: Rewrites = {
  *seeTools(offer) {
    const { info, serverName } = offer.listing;
    const { serverPart, nameOf } = toolNamer()('', asString(info.title) || asString(info.name) || serverName);
    const rename = (tool: Candidate) => {
      tool.name = nameOf(tool.from);
      return [PREFIXED, tool.name.length !== `mcp_${serverPart}_${tool.from}`.length && RENAMED];
    };
    offer.hideAppTools();
    yield* offer.inBatches(() => offer.drop(refusal).rewrite(rename).rewrite(normalize));
    if (offer.tools.length > MOST_TOOLS)
      offer.notes.push(
        changed({
          code: 'too-many-tools',
          reason: `it sends at most ${MOST_TOOLS} in a request, so users must switch some off or let it group them`,
          fix: 'Merge tools, or split the server.',
        }),
      );
  },
  seeResult: (delivery) => delivery.giving('structured'),
};
