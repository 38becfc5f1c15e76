import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './lines.ts';

function split(chunks, limit = 10_000) {
  const seen = [];
  const splitter = new LineSplitter(
    limit,
    (line) => seen.push(line),
    (start) => seen.push(`oversized ${start}`),
  );
  for (const chunk of chunks) splitter.push(Buffer.from(chunk));
  splitter.flush();
  return seen;
}

test('lines are the same wherever the bytes are cut', () => {
  const line = fc.string({ unit: 'grapheme' }).map((text) => `<${text}\u2028>`);
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), fc.integer({ min: 1, max: 9 }), (lines, end, size) => {
      const bytes = Buffer.from(lines.join(end));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      );
      expect(split(chunks)).toEqual(lines);
    }),
  );
});

test('a line past the limit is refused once, and the next one is read', () => {
  expect(split(['12345\n123', '456', '789', '0\nnext\n'], 5)).toEqual(['12345', 'oversized 123456', 'next']);
});
