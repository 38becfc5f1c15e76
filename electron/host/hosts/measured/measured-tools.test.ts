// Each answer here is one that the host's own program gave.

import { describe, expect, test } from 'vitest';
import { RUNNABLE_HOSTS } from '#shared/hosts.ts';
import { asObject } from '#shared/json.ts';
import { REWRITES, seeTools } from '../rewrites.ts';

const string = { type: 'string' };
const object = (properties = {}, more = {}) => ({ type: 'object', properties, ...more });
const tool = (name, more = {}) => ({ name, description: `About ${name}.`, inputSchema: object(), ...more });
const taking = (x, more = {}) => tool('t', { inputSchema: object({ x }, more) });
const LISTING = { serverName: 'srv', opening: {}, info: {}, frames: [], isModern: false, transport: 'stdio' } as const;

const see = (host, tools, more = {}) => seeTools(host, { ...LISTING, frames: [], pages: [tools], ...more });
const inEach = (read) => RUNNABLE_HOSTS.map(read);
const offered = (tools, more = {}) => inEach((host) => see(host, tools, more).tools.length);
const names = (host, ...given) =>
  see(
    host,
    given.map((name) => tool(name)),
  ).tools.map(({ name }) => name);
const schemaIn = (host, given) => asObject(see(host, [given]).tools[0].inputSchema);
const harms = (host, given) => see(host, [given]).tools[0].notes.filter(({ effect }) => effect !== 'routine');
const harmCodes = (host, given) => harms(host, given).map(({ code }) => code);

describe('in Claude Code, Codex, Gemini CLI and OpenCode', () => {
  test.each([
    [2, false, [2, 2, 1, 2]],
    [21, false, [20, 21, 1, 21]],
    [64, true, [64, 64, 1, 64]],
    [65, true, [0, 65, 1, 65]],
    [101, false, [20, 0, 1, 101]],
  ])('of %i pages (2026: %s), these arrive', (length, isModern, counts) => {
    const pages = Array.from({ length }, (_, at) => [tool(`t${at}`)]);
    expect(offered([], { pages, isModern })).toEqual(counts);
  });

  test.each([
    [{ transport: 'sse' }, [1, 0, 1, 1]],
    [{ opening: { capabilities: {} } }, [0, 1, 0, 0]],
    [{ frames: [{ nextCursor: null }] }, [1, 1, 0, 0]],
    [{ frames: [{ nextCursor: '' }] }, [1, 0, 1, 0]],
    [{ startMs: 31_000 }, [0, 0, 1, 0]],
    [{ strayOutput: ['line'] }, [1, 1, 1, 1]],
    [{ strayOutput: ['line', 'while listing'] }, [1, 1, 0, 1]],
    [{ strayOutput: ['glued'] }, [0, 0, 0, 0]],
  ])('a server with %j is reached or not', (how, counts) => expect(offered([tool('t')], how)).toEqual(counts));

  test.each([
    [{ name: undefined }, [1, 0, 0, 0]],
    [{ inputSchema: undefined }, [1, 0, 0, 0]],
    [{ inputSchema: { type: 'array' } }, [1, 2, 0, 0]],
    [{ description: null }, [2, 2, 0, 0]],
    [{ annotations: { readOnlyHint: 'yes' } }, [1, 0, 0, 0]],
    [{ inputSchema: object({ a: true }) }, [2, 2, 0, 0]],
    [{ outputSchema: { type: 'array' } }, [2, 2, 0, 2]],
    [{ outputSchema: object({ a: { $ref: '#/$defs/Absent' } }) }, [2, 2, 2, 2]],
    [{ inputSchema: object({ a: { type: 'text' } }) }, [1, 2, 2, 2]],
    [{ inputSchema: object({ a: { ...string, required: true } }) }, [1, 1, 2, 2]],
    [{ inputSchema: object({ 'ids[]': string }) }, [1, 2, 2, 2]],
    [{ inputSchema: object({ a: { type: 'array', items: [string] } }) }, [1, 1, 2, 2]],
    [
      { inputSchema: object({ a: { items: [string] } }, { $schema: 'http://json-schema.org/draft-07/schema#' }) },
      [2, 1, 2, 2],
    ],
    [{ name: 'write_file' }, [2, 2, 1, 2]],
    [{ _meta: { ui: { visibility: ['app'] } } }, [1, 1, 2, 2]],
  ])('beside a good tool, one with %j leaves these', (flaw, counts) => {
    expect(offered([tool('good'), tool('bad', flaw)])).toEqual(counts);
  });

  test('a tool that is lost for another names it', () => {
    const [good, bad] = see('opencode', [tool('good'), tool('bad', { inputSchema: object({ a: true }) })]).lost;
    expect(good.reason).toBe('it refuses the whole list, as bad has no valid inputSchema.properties.a');
    expect([good.pointer, bad.pointer]).toEqual([undefined, '/inputSchema/properties/a']);
    expect(see('claude-code', [tool('a.b'), tool('a_b')]).lost).toMatchObject([
      { from: 'a_b', reason: expect.stringContaining('a.b') },
    ]);
    expect(see('opencode', [tool('a.b'), tool('a_b')]).lost).toMatchObject([
      { from: 'a.b', reason: expect.stringContaining('a_b') },
    ]);
  });

  test('names are rewritten', () => {
    expect(inEach((host) => names(host, 'a.b-c/ï😀')[0])).toEqual([
      'mcp__srv__a_b-c____',
      'mcp__srv__a_b_c___',
      'mcp_srv_a.b-c____',
      'srv_a_b-c____',
    ]);
    expect(inEach((host) => names(host, 'x'.repeat(119))[0]?.length)).toEqual([undefined, 128, 63, 123]);
    expect(names('codex', 'c.d', 'c_d')).toEqual(['mcp__srv__c_d_7f58aa8c6922', 'mcp__srv__c_d_9fb503a87528']);
  });

  test('an ordinary tool is fine', () => {
    const inputSchema = object(
      {
        query: { ...string, minLength: 1, title: 'Query' },
        limit: { type: 'integer', minimum: 0, maximum: 1000, default: 20, description: 'Up to 1,000; 20 if left out.' },
        id: { type: 'integer', maximum: Number.MAX_SAFE_INTEGER },
        link: { anyOf: [{ ...string, format: 'uri' }, { type: 'null' }], default: null, description: 'The URL.' },
      },
      { $schema: 'http://json-schema.org/draft-07/schema#', required: ['query'] },
    );
    expect(inEach((host) => harms(host, tool('find-orders', { inputSchema })))).toEqual([[], [], [], []]);
  });
});

describe('Claude Code', () => {
  test('flattens a union at the root', () => {
    const oneOf = ['a', 'b'].map((name) => object({ k: { const: name }, [name]: string }, { required: ['k', name] }));
    expect(see('claude-code', [tool('t', { inputSchema: { type: 'object', oneOf } })]).tools[0]).toMatchObject({
      description: 'Input constraint: Provide parameters for exactly one of: (k, a) or (k, b).\n\nAbout t.',
      inputSchema: object(
        { k: { anyOf: [{ const: 'a' }, { const: 'b' }] }, a: string, b: string },
        { required: ['k'], additionalProperties: true },
      ),
    });
  });

  test('drops a tool with a bad mark for a header, only over HTTP', () => {
    const tools = [taking({ ...string, 'x-mcp-header': 'a b' })];
    const lostOver = (transport) => see('claude-code', tools, { transport, isModern: true }).lost.length;
    expect(['stdio', 'http'].map(lostOver)).toEqual([0, 1]);
  });

  test('cleans and cuts texts', () => {
    const long = 'x'.repeat(20_000);
    const tools = [tool('a', { description: 'a\u200bb…' }), tool('b', { description: long })];
    const seen = see('claude-code', tools, { instructions: `a\u200b✔️${long}` });
    expect(seen.tools.map(({ description }) => description)).toEqual([
      'ab...',
      `${long.slice(0, 16_384)}… [truncated]`,
    ]);
    expect(seen.instructions).toBe(`a✔️${long.slice(0, 4093)}… [truncated]`);
    expect(harmCodes('claude-code', taking({ enum: ['m²'] }))).toEqual(['values-cleaned']);
    expect(harmCodes('claude-code', taking({ description: 'In m²…' }))).toEqual([]);
  });

  test('reads a string as JSON where a parameter takes none', () => {
    const inputSchema = object({
      n: { type: 'integer' },
      half: { type: 'integer' },
      list: { type: 'array' },
      s: string,
    });
    const sent = REWRITES['claude-code'].sendArguments(
      { n: '2', half: '2.5', list: '[1]', s: '2', other: '2' },
      { inputSchema },
    );
    expect(sent).toEqual({ n: 2, half: '2.5', list: [1], s: '2', other: '2' });
  });
});

describe('Codex', () => {
  const UNUSED = { $defs: { Unused: { type: 'array', items: [string], maxItems: 5 } } };

  test.each([
    [
      { type: 'integer', maximum: 9, description: 'Up to 90.' },
      { type: 'integer', description: 'Up to 90.' },
      ['limits-removed'],
    ],
    [{ const: 'only' }, { type: 'string', enum: ['only'] }, []],
    [{ type: 'array' }, { type: 'array', items: string }, ['array-of-strings']],
    [{ description: 'Anything.' }, {}, ['untyped-parameter']],
    [true, string, ['boolean-schema']],
    [{ $ref: '#/$defs/Absent' }, { $ref: '#/$defs/Absent' }, ['broken-reference']],
  ])('makes of %j %j', (given, seen, codes) => {
    expect(schemaIn('codex', taking(given, UNUSED))).toEqual(object({ x: seen }));
    expect(harmCodes('codex', taking(given, UNUSED))).toEqual(codes);
  });

  test('cuts a schema from 5,001 bytes', () => {
    const described = (length) => taking({ ...string, description: 'x'.repeat(length) });
    const room = 5000 - JSON.stringify(described(0).inputSchema).length;
    expect(harms('codex', described(room))).toEqual([]);
    expect(schemaIn('codex', described(room + 1))).toEqual(object({ x: string }));
    expect(harms('codex', described(room + 1))[0].reason).toBe(
      'it cuts the descriptions from a schema of over 5,000 bytes',
    );
  });

  test('begins without a slow server', () => {
    expect(see('codex', [tool('t')], { startMs: 1500 }).notes[0]).toMatchObject({
      code: 'slow-start',
      effect: 'changed',
    });
  });
});

test('Gemini CLI adds a parameter, which harms a closed schema', () => {
  expect(schemaIn('gemini-cli', taking({ type: ['string', 'null'] })).properties).toEqual({
    x: { ...string, nullable: true },
    wait_for_previous: { type: 'boolean', description: expect.any(String) },
  });
  expect(harmCodes('gemini-cli', taking(string, { additionalProperties: false }))).toEqual(['added-parameter']);
});

test("OpenCode closes the root, and says which maker's models lose more", () => {
  const given = taking({ $ref: '#/$defs/A' }, { additionalProperties: true, $defs: { A: { type: 'array' } } });
  expect(schemaIn('opencode', given)).toEqual({ ...given.inputSchema, additionalProperties: false });
  expect(harms('opencode', given).map(({ reason }) => reason.slice(0, 20))).toEqual([
    'its model is told th',
    "with OpenAI's models",
    "with Google's models",
  ]);
});
