import { expect, test } from 'vitest';
import { resultMismatches, without } from '../../../shared/saved/snapshot.ts';
import { compareResponses, compareTexts } from './compare.ts';

const changes = (older, newer) =>
  compareResponses(JSON.stringify({ id: 1, result: older }), JSON.stringify({ id: 2, result: newer })).lines.filter(
    (line) => /^[+-]/.test(line),
  );
const text = (value) => ({ type: 'text', text: value });

test('one changed value in JSON text is one changed line', () => {
  expect(changes({ content: [text('{"a":1,"b":2}')] }, { content: [text('{"a":1,"b":3}')] })).toEqual([
    '-  "b": 2',
    '+  "b": 3',
  ]);
});

test('the same text as an error, or from another role, is a difference', () => {
  const content = [text('done')];
  expect(changes({ content }, { content, isError: true })).toEqual(['+isError: true']);
  const from = (role) => ({ messages: [{ role, content: text('hi') }] });
  expect(changes(from('user'), from('assistant'))).toEqual(['-"user"', '+"assistant"']);
});

test('the id and _meta are no difference', () => {
  expect(changes({ content: [], _meta: { trace: 'a' } }, { content: [], _meta: { trace: 'b' } })).toEqual([]);
});

test.each([
  [(b) => ({ content: [text(`{"b":${b}}`)], structuredContent: { b } }), '/structuredContent/b'],
  [(b) => ({ content: [text(`is ${b}`)], structuredContent: { result: `is ${b}` } }), '/structuredContent/result'],
  [
    (b) => ({ content: [text('0'), text(`${b}`)], structuredContent: { result: [0, b] } }),
    '/structuredContent/result/1',
  ],
])('text that repeats the structured content differs once (%#)', (result, pointer) => {
  expect(changes(result(1), result(2))).toHaveLength(2);
  expect(resultMismatches(result(1), result(2))).toMatchObject([{ pointer }]);
});

test('text that stops repeating it is a difference', () => {
  const result = (said) => ({ content: [text(said)], structuredContent: { result: 1 } });
  for (const other of ['2', '{"result":1}']) {
    expect(changes(result('1'), result(other))).not.toEqual([]);
    expect(resultMismatches(result('1'), result(other))).toMatchObject([{ pointer: '/content/0/text' }]);
  }
});

test('a field that is ignored in the structured content is ignored in its repetition, and in no other text', () => {
  const result = { content: [text({ id: 1, at: 2 }), text({ at: 3 })], structuredContent: { id: 1, at: 2 } };
  expect(without(result, [['structuredContent', 'at']])).toEqual({
    content: [text({ id: 1 }), text({ at: 3 })],
    structuredContent: { id: 1 },
  });
  expect(without(result, [['structuredContent']])).toEqual({ content: result.content });
});

test('the lines around a change do not count towards the limit', () => {
  const rows = (value) =>
    Array.from({ length: 900 }, (_, row) => `${`row ${row}\n`.repeat(8)}${value} ${row}\n`).join('');
  const { lines } = compareTexts(rows('old'), rows('new'));
  expect(lines.filter((line) => line.startsWith('+new'))).toHaveLength(900);
});

test('a thousand new rows are compared, and more changed lines than the limit are refused', () => {
  const rows = (count) => `first\n${'row\n'.repeat(count)}`;
  expect(compareTexts(rows(0), rows(50_000)).lines.filter((line) => line === '+row')).toHaveLength(50_000);
  expect(compareTexts(rows(0), rows(50_001))).toEqual({ tooLarge: true });
});
