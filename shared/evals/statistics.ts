export interface Rate {
  passed: number;
  trials: number;
}

export interface Difference {
  before: Rate;
  after: Rate;
  /** How often chance alone makes a difference this large. */
  pValue: number;
  couldBeChance: boolean;
}

/** A difference that chance makes more often than this proves nothing. */
const SIGNIFICANCE = 0.05;
/** Leaving out rarer outcomes saves most of the work for hundreds of cases. */
const NEGLIGIBLE = 1e-18;
/** Of the normal distribution, for 95%. */
const Z = 1.959964;

/** Where the true rate lies, with 95% confidence. It is Wilson's interval, which holds for few trials too. */
export function intervalOf({ passed, trials }: Rate): [low: number, high: number] {
  if (trials === 0) return [0, 1];
  const middle = passed + Z ** 2 / 2;
  const spread = Z * Math.sqrt((passed * (trials - passed)) / trials + Z ** 2 / 4);
  const share = (count: number) => count / (trials + Z ** 2);
  return [passed === 0 ? 0 : share(middle - spread), passed === trials ? 1 : share(middle + spread)];
}

const percent = (share: number) => Math.round(100 * share);

/** As "4 of 5 (80%, likely 38–96%)". */
export function describeRate(rate: Rate): string {
  const { passed, trials } = rate;
  if (trials === 0) return 'no trials';
  return `${passed} of ${trials} (${percent(passed / trials)}%, likely ${intervalOf(rate).map(percent).join('–')}%)`;
}

export const totalRate = (rates: Rate[]): Rate => ({
  passed: rates.reduce((sum, { passed }) => sum + passed, 0),
  trials: rates.reduce((sum, { trials }) => sum + trials, 0),
});

function choose(from: number, count: number): number {
  if (count < 0 || count > from) return 0;
  let ways = 1;
  for (let index = 1; index <= count; index++) ways *= (from - count + index) / index;
  return ways;
}

/**
 * How often chance alone would make the runs differ this much. It is Fisher's exact test, with each case's passes
 * dealt anew between its own trials only, since some cases are harder than others.
 */
function pValueOf(cases: { before: Rate; after: Rate }[]): number {
  /** By the number of passes in the later run, from `fewest` on. */
  let odds = Float64Array.of(1);
  let fewest = 0;
  for (const { before, after } of cases) {
    const { passed, trials } = totalRate([before, after]);
    const next = new Float64Array(odds.length + after.trials);
    for (let count = 0; count <= after.trials; count++) {
      const chance = (choose(after.trials, count) * choose(before.trials, passed - count)) / choose(trials, passed);
      if (chance < NEGLIGIBLE) continue;
      for (let sum = 0; sum < odds.length; sum++)
        next[sum + count] = (next[sum + count] ?? 0) + (odds[sum] ?? 0) * chance;
    }
    const first = next.findIndex((chance) => chance >= NEGLIGIBLE);
    odds = next.subarray(first, next.findLastIndex((chance) => chance >= NEGLIGIBLE) + 1);
    fewest += first;
  }
  const seen = odds[totalRate(cases.map(({ after }) => after)).passed - fewest] ?? 0;
  // Outcomes that are equally likely may differ in their last digits.
  const asRare = odds.filter((chance) => chance <= seen * (1 + 1e-7));
  return Math.min(
    1,
    asRare.reduce((sum, chance) => sum + chance, 0),
  );
}

/** Between two runs of the same cases. */
export function differenceOf(cases: { before: Rate; after: Rate }[]): Difference {
  const [before, after] = [totalRate(cases.map((each) => each.before)), totalRate(cases.map((each) => each.after))];
  const pValue = pValueOf(cases);
  return { before, after, pValue, couldBeChance: pValue > SIGNIFICANCE };
}
