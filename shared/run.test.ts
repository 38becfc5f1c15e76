import { expect, test } from 'vitest';
import { describeProgress } from './run.ts';

test.each([
  [{ progress: 0, total: 4, message: 'reading' }, '0 of 4 reading'],
  [{ progress: 3, total: 0 }, '3'],
  [{ message: 'Task working' }, 'Task working'],
])('progress %j reads "%s"', (progress, text) => {
  expect(describeProgress(progress)).toBe(text);
});
