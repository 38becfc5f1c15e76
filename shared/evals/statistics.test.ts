import { expect, test } from 'vitest';
import { describeRate, differenceOf, intervalOf } from './statistics.ts';

const pair = (before, after, trials = 5) => ({ before: { passed: before, trials }, after: { passed: after, trials } });

test("a rate has Wilson's interval", () => {
  expect(intervalOf({ passed: 81, trials: 263 })).toEqual([expect.closeTo(0.2553, 4), expect.closeTo(0.3662, 4)]);
  expect([0, 4, 5].map((passed) => describeRate({ passed, trials: 5 }))).toEqual([
    '0 of 5 (0%, likely 0–43%)',
    '4 of 5 (80%, likely 38–96%)',
    '5 of 5 (100%, likely 57–100%)',
  ]);
});

test("one case is compared by Fisher's exact test", () => {
  expect(differenceOf([pair(0, 5)])).toMatchObject({ pValue: expect.closeTo(2 / 252, 9), couldBeChance: false });
  expect(differenceOf([pair(1, 3, 4)])).toMatchObject({ pValue: expect.closeTo(34 / 70, 9), couldBeChance: true });
  const uneven = { before: { passed: 1, trials: 10 }, after: { passed: 11, trials: 14 } };
  expect(differenceOf([uneven]).pValue).toBeCloseTo(0.002759, 6);
  expect(differenceOf([pair(50, 50, 100)]).pValue).toBeCloseTo(1);
});

test('small gains add up over cases, and cases that never vary add nothing', () => {
  expect(differenceOf([pair(2, 4)]).couldBeChance).toBe(true);
  expect(differenceOf(Array(6).fill(pair(2, 4))).couldBeChance).toBe(false);
  expect(differenceOf([pair(0, 5), pair(5, 5), pair(0, 0)]).pValue).toBeCloseTo(2 / 252, 9);
});

test('the most cases, with the most trials, are compared', () => {
  const of = (change: number) =>
    differenceOf(Array(500).fill({ before: { passed: 50, trials: 100 }, after: { passed: 50 + change, trials: 100 } }));
  expect(of(0).pValue).toBeCloseTo(1);
  expect(of(1).pValue).toBeCloseTo(0.0016, 4);
  expect(of(30)).toMatchObject({ pValue: 0, couldBeChance: false });
});
