import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OpenValue, rowStarts, rowStartsIn, sliceOf } from './rows.ts';

test('rows hold all of a text, none too wide and no character split', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '😀'), maxLength: 60 });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, columns) => {
      const starts = rowStarts(whole, columns);
      const rows = starts.slice(1).map((end, index) => whole.slice(starts[index], end));
      expect(rows.join('')).toBe(whole);
      expect(rows.filter((row) => !row.isWellFormed() || row.replace(/\n$/, '').length > columns + 1)).toEqual([]);
    }),
  );
});

test('rows of JSON follow what is open', () => {
  const root = new OpenValue({ a: [1, { b: 2 }], c: 'x\ny' }).openFirstRows();
  const outline = () =>
    Array.from({ length: root.rowCount }, (_, index) => root.rowAt(index)).map(
      ({ depth, key, value }) => `${depth}:${key ?? value}`,
    );
  expect(outline()).toEqual(['0:a', '1:0', '1:1', '2:b', '0:c']);
  root.rowAt(4).toggle();
  root.rowAt(0).toggle();
  expect(outline()).toEqual(['0:a', '0:c', '1:x\n', '1:y']);
});

test('a text in parts has the rows of the whole', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: fc.constantFrom('a', '\n', '\ud83d', '\ude00'), minLength: 1 }), { minLength: 1 }),
      fc.integer({ min: 1, max: 6 }),
      async (parts, columns) => {
        const [whole, starts] = [parts.join(''), await rowStartsIn(parts, columns, () => {})];
        expect(starts).toEqual(rowStarts(whole, columns));
        expect(starts.map((start, row) => sliceOf(parts, start, starts[row + 1])).join('')).toBe(whole);
      },
    ),
  ));
