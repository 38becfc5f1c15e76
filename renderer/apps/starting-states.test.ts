import { expect, test } from 'vitest';
import { STARTING_STATES } from './starting-states.ts';

const data = {
  total: 2,
  page: 1,
  notes: [
    { id: 1, title: 'Milk', due: '2027-01-04', tags: ['a'] },
    { id: 2, title: 'Tea' },
  ],
};
const resultOf = (state, result) =>
  JSON.parse(STARTING_STATES[state]({ input: '{}', result: JSON.stringify(result) }).result);

test('the empty state has no items, in the structured content or in a text that is JSON', () => {
  const empty = { total: 0, page: 1, notes: [] };
  expect(
    resultOf('Empty', { structuredContent: data, content: [{ type: 'text', text: JSON.stringify(data) }] }),
  ).toEqual({
    structuredContent: empty,
    content: [{ type: 'text', text: JSON.stringify(empty) }],
  });
  expect(resultOf('Empty', { structuredContent: { time: 'noon' } }).structuredContent).toEqual({ time: '' });
});

test('the long state has many items with ids of their own, a long title, and valid dates', () => {
  const { notes } = resultOf('Long', { structuredContent: data }).structuredContent;
  expect(new Set(notes.map(({ id }) => id)).size).toBe(50);
  expect([notes[0].title.length, notes[0].due, notes[0].tags]).toEqual([120, '2027-01-04', ['a']]);
});
