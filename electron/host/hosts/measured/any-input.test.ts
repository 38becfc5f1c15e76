import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RUNNABLE_HOSTS } from '#shared/hosts.ts';
import { RawJson, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { generatedServer } from '../../../../e2e/support/generated-servers.ts';
import { REWRITES, seeResult, seeTools } from '../rewrites.ts';

/** Takes them through every host. Each tool must be accounted for once, and the input be as it was. */
function takeThrough(pages, responses = [], isModern = false) {
  const before = stringifyJson([pages, responses]);
  const listed = pages.flat();
  for (const host of RUNNABLE_HOSTS) {
    const { tools, lost } = seeTools(host, {
      serverName: 'srv',
      opening: {},
      info: {},
      frames: [],
      transport: 'stdio',
      pages,
      isModern,
    });
    expect([...tools, ...lost].map(({ index }) => index).sort((a, b) => a - b)).toEqual([...listed.keys()]);
    expect(new Set(tools.map(({ name }) => name)).size).toBe(tools.length);
    for (const response of responses) {
      const tool = listed[0] ?? {};
      expect(seeResult(host, { serverName: 'srv', tool, response, isModern }).content).toBeInstanceOf(Array);
      REWRITES[host].sendArguments?.({ a: '1', constructor: '2' }, tool);
    }
  }
  expect(stringifyJson([pages, responses]) === before).toBe(true);
}

const WORDS =
  `name inputSchema outputSchema type object array string null text image resource resource_link properties items
  anyOf oneOf allOf $ref $defs $anchor # #/$defs/a #/% a required enum const default format maximum description content data blob uri
  mimeType structuredContent isError _meta code message __proto__ constructor toString ﬁ`.split(/\s+/);
const word = fc.constantFrom(...WORDS);
const { json, fields } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    word,
    fc.constantFrom(null, true, 0, -1.5, new RawJson('1e999')),
    fc.array(tie('json'), { maxLength: 3 }),
    tie('fields'),
    tie('fields'),
  ),
  fields: fc.array(fc.tuple(word, tie('json')), { maxLength: 6 }).map(Object.fromEntries),
}));

test('any JSON passes as a tool or an answer', () => {
  const tool = fc
    .tuple(word, fields, fields)
    .map(([name, schema, outputSchema]) => ({ name, inputSchema: { ...schema, type: 'object' }, outputSchema }));
  const block = fc
    .tuple(fields, word)
    .map(([more, type]) => ({ text: '', data: '', mimeType: '', uri: '', name: '', ...more, type }));
  const result = fc.tuple(fields, fc.array(block, { maxLength: 2 })).map(([more, content]) => ({ content, ...more }));
  fc.assert(
    fc.property(
      fc.array(fc.oneof(tool, tool, tool, json), { maxLength: 2 }),
      result,
      json,
      fc.boolean(),
      (tools, result, other, isModern) =>
        takeThrough([tools], [{ result }, { result: other }, { error: other }], isModern),
    ),
  );
});

test('a generated server passes', () => {
  const { pages, responses } = generatedServer(1, { tools: 60, calls: 40 });
  takeThrough(pages, Object.values(responses));
});

test('the deepest, a recursive and a huge schema pass', () => {
  const nested = (wrap, levels: number) => Array.from({ length: levels }).reduce(wrap, { description: 'é' });
  const wide = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`p${at}`, { $ref: `#/$defs/p${at + 1}` }]));
  const schemas = [
    { additionalProperties: nested((items) => ({ items }), LIMITS.jsonDepth) },
    {
      anyOf: [{ $ref: '#/$defs/A' }],
      $defs: { A: { properties: { a: { $ref: '#/$defs/A' } }, anyOf: [{ $ref: '#' }] } },
    },
    { properties: wide, $defs: wide },
  ];
  const result = {
    content: [{ type: 'text', text: '{}' }],
    structuredContent: nested((a) => ({ a }), LIMITS.jsonDepth),
  };
  for (const schema of schemas)
    takeThrough([[{ name: 't', inputSchema: { type: 'object', ...schema } }]], [{ result }]);
});
