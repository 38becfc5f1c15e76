import { expect, test } from 'vitest';
import { readSandbox } from './entry.ts';

test('sandbox rules are read in any letter case', () => {
  const sandbox = { FileSystem: { denyread: ['a'], deny_read: ['b'], allowRead: ['c'] } };
  expect(readSandbox({ sandbox })).toEqual({ filesystem: { denyRead: ['a', 'b'] } });
});

test.each([
  [{ filesystem: { denyReed: ['a'] } }, 'sandbox.filesystem.denyReed'],
  [{ filesytem: { denyRead: ['a'] } }, 'sandbox.filesytem'],
  [{ denyRead: ['a'] }, 'sandbox.denyRead'],
])('a denial that would be lost is refused: %j', (sandbox, place) => {
  expect(() => readSandbox({ sandbox })).toThrow(`"${place}" is not known`);
});
