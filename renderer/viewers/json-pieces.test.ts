import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { addPiece, piecesOf } from './json-pieces.ts';

function throughPieces(text, size) {
  const root = [];
  const texts = [...piecesOf([parseJson(text)], size)].map(({ path, part }) => ({ path, text: stringifyJson(part) }));
  for (const piece of texts) addPiece(root, { path: piece.path, part: parseJson(piece.text) });
  return { rebuilt: stringifyJson(root[0]), longest: Math.max(...texts.map((piece) => piece.text.length)) };
}

test('any value is rebuilt from its pieces, in the same order', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), fc.integer({ min: 1, max: 300 }), (text, size) => {
      expect(throughPieces(text, size).rebuilt).toBe(stringifyJson(parseJson(text)));
    }),
  );
});

test('long numbers, cut emoji and "__proto__" survive, and no piece is large', () => {
  const rows = Array(500).fill('{"id":9223372036854775001}');
  const text = `{"__proto__":"${'a😀'.repeat(2000)}","in":{"__proto__":[${rows}]}}`;
  const { rebuilt, longest } = throughPieces(text, 500);
  expect(rebuilt).toBe(text);
  expect(longest).toBeLessThan(1000);
});
