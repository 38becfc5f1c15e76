import { expect, test } from 'vitest';
import { seeResult, seeTools } from './rewrites.ts';

const DOCUMENTED = ['claude', 'chatgpt', 'vscode', 'cursor'];
const tool = (name, inputSchema = {}, more = {}) => ({
  name,
  inputSchema: { type: 'object', ...inputSchema },
  ...more,
});
const see = (host, tools, more = {}) =>
  seeTools(host, {
    serverName: 'notes',
    info: { name: 'My Long Notes Server' },
    pages: [tools],
    transport: 'http',
    ...more,
  });
const codes = (notes) => notes.filter(({ effect }) => effect !== 'routine').map(({ code }) => code);

test.each([
  ['claude', ['text'], ['structured-dropped']],
  ['cursor', ['text'], ['structured-dropped']],
  ['vscode', ['{"n":1}'], ['text-dropped']],
  ['chatgpt', ['text', '{"n":1}'], []],
])('of text and structuredContent, the model of %s gets %j', (host, texts, lost) => {
  const seeing = (text) =>
    seeResult(host, { response: { result: { content: [{ type: 'text', text }], structuredContent: { n: 1 } } } });
  const { content, notes } = seeing('text');
  expect([content.map(({ text }) => text), codes(notes)]).toEqual([texts, lost]);
  expect(codes(seeing('{ "n": 1 }').notes)).toEqual([]);
});

test('VS Code names, loses and rewrites tools as its source says', () => {
  const { tools, lost } = see('vscode', [
    tool('a.b'),
    tool('either', { anyOf: [{}], required: ['ghost'] }),
    tool('bare', { properties: { list: { type: 'array' } } }),
    tool('wrong', { properties: { day: { type: 'date' } } }),
  ]);
  expect(tools.map(({ name, inputSchema, notes }) => [name, inputSchema, codes(notes)])).toEqual([
    ['mcp_my_long_notes_a_b', { type: 'object' }, []],
    ['mcp_my_long_notes_either', { type: 'object', required: [] }, ['root-union']],
  ]);
  expect(lost.map(({ code, pointer }) => `${code} ${pointer}`)).toEqual([
    'array-without-items /inputSchema/properties/list',
    'invalid-tool /inputSchema/properties/day',
  ]);
});

test("only Cursor offers an App's own tool, and ChatGPT alone minds stdio", () => {
  const tools = [tool('refresh', {}, { _meta: { ui: { visibility: ['app'] } } })];
  const seen = DOCUMENTED.map((host) => see(host, tools, { transport: 'stdio' }));
  expect(seen.filter((each) => each.tools.length > 0).map(({ host }) => host)).toEqual(['cursor']);
  expect(seen.filter(({ notes }) => notes.length > 0).map(({ host }) => host)).toEqual(['chatgpt']);
});

test.each(DOCUMENTED)('nothing of %s is called measured', (host) => {
  const tools = [tool('x'.repeat(80), { oneOf: [] }), null, tool('y', { items: 3 })];
  const result = { content: [{ type: 'text', text: 'a'.repeat(200_000) }], structuredContent: {} };
  const all = JSON.stringify([see(host, tools), seeResult(host, { response: { result }, durationMs: 1e6 })]);
  expect([all.includes('"documented"'), all.includes('"measured"')]).toEqual([true, false]);
});
