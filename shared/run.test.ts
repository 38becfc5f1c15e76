import { expect, test } from 'vitest';
import { describeDuration, describeProgress, isStale } from './run.ts';

test.each([
  [{ progress: 0, total: 4, message: 'reading' }, '0 of 4 reading'],
  [{ progress: 3, total: 0 }, '3'],
  [{ message: 'Task working' }, 'Task working'],
])('progress %j reads "%s"', (progress, text) => {
  expect(describeProgress(progress)).toBe(text);
});

test.each([
  ['running', { connectedAt: 90 }, false],
  ['running', { connectedAt: 200 }, true],
  ['starting', { connectedAt: 90 }, true],
  ['stopped', { connectedAt: 90 }, true],
  ['error', undefined, true],
  ['stopped', undefined, false],
])('with its server %s, last connected %j, a run is stale: %s', (state, details, expected) => {
  const [run, server] = [
    { startedAt: 100, durationMs: 5 },
    { status: { state }, details },
  ];
  expect(isStale(run, server, 50)).toBe(expected);
  if (!details) expect(isStale(run, server, 300)).toBe(true);
});

test('a time that holds some of our own is given as the most that the server took', () => {
  expect(describeDuration({ durationMs: 250 })).toBe('250 ms');
  expect(describeDuration({ durationMs: 250, wasReadLate: true })).toBe('≤ 250 ms');
});
