import { expect, test } from 'vitest';
import { resultMismatches, without } from './snapshot.ts';

/** As Python's SDKs answer with a list: a block for each item, and all of them in the structured content. */
function listOf(item) {
  const items = Array.from({ length: 5000 }, (_, id) => item(id));
  return { content: items.map((text) => ({ type: 'text', text })), structuredContent: { result: items } };
}

test('thousands of blocks that repeat a list lose what is left out of it, and add no difference', () => {
  const [before, after] = ['old', 'new'].map((title) => listOf((id) => ({ id, title: id === 4000 ? title : 'same' })));
  expect(resultMismatches(before, after)).toEqual([
    { pointer: '/structuredContent/result/4000/title', expected: '"old"', actual: '"new"' },
  ]);
  expect(without(before, [['structuredContent', 'result', '*', 'title']])).toEqual(listOf((id) => ({ id })));
});
