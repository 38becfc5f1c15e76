import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compactJson, parseJson, stringifyJson } from './json.ts';

test('any integer keeps its digits', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), (integer) => {
      const text = `{"a":[${integer}],"b":"${integer}"}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    }),
  );
});

test.each(['0.1234567890123456789012', '1e400', '-1e-400', '9007199254740993'])('%s survives', (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('ordinary JSON reads as JSON.parse reads it', () => {
  fc.assert(
    fc.property(
      fc.json(),
      (text) => void expect(stringifyJson(parseJson(text))).toBe(JSON.stringify(JSON.parse(text))),
    ),
  );
});

test('keys that mean something to JavaScript are just keys, beside a long number too', () => {
  const text = '{"__proto__":{"a":1},"isLosslessNumber":true,"n":9007199254740993}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('nesting is refused just past the limit', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(parseJson(nested(1000))).toHaveLength(1);
  expect(() => parseJson(nested(1001))).toThrow('1,000 levels');
  expect(() => parseJson(nested(1_000_000))).toThrow('1,000 levels');
});

test('compacting removes only the space between tokens', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => compactJson(JSON.stringify(value, null, 2)) === JSON.stringify(value)),
  );
});
