import { expect, test } from 'vitest';
import { LISTS } from '#shared/mcp.ts';
import { readAllPages } from './paging.ts';

test.each([0, 1000])('pages of %i items without end stop at the limit', async (size) => {
  const page = async ({ cursor = 0 }) => ({ tools: Array(size).fill({}), nextCursor: cursor + 1 });
  await expect(readAllPages(LISTS.tools, page)).rejects.toThrow('limit of 200,000 items');
});

test('cursors that go round in a ring end the list without repeating it', async () => {
  const page = async ({ cursor = 0 }) => ({ tools: [{ name: `t${cursor % 3}` }], nextCursor: (cursor % 3) + 1 });
  expect(await readAllPages(LISTS.tools, page)).toMatchObject({
    items: { length: 3 },
    warning: expect.stringContaining('repeated'),
  });
});
