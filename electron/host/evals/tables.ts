// Runs as the window draws them: a small table, and the detail of one cell.

import { type EvalRun, totalTokens } from '#shared/evals/run.ts';
import { type Difference, totalRate } from '#shared/evals/statistics.ts';
import type { CellResult, EvalColumn, RunDetail } from '#shared/evals/window.ts';
import { sidesOf } from '../as-host/sides.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { tallied } from './results.ts';

const CHANGES_SHOWN = 30;

const hasTrials = ({ cases }: EvalRun) => cases.some(({ trials }) => trials > 0);

/** For each model and host. One that ended before its first trial hides no earlier results, and only adds its failure. */
export function latestRuns(newestFirst: EvalRun[]): EvalRun[] {
  const latest = new Map<string, EvalRun>();
  for (const run of newestFirst) {
    const key = `${run.model.name} ${run.model.id} ${run.as ?? ''}`;
    const newer = latest.get(key);
    if (!newer) latest.set(key, run);
    else if (newer.status !== 'running' && !hasTrials(newer) && hasTrials(run))
      latest.set(key, { ...run, failure: newer.failure });
  }
  return [...latest].sort(([a], [b]) => a.localeCompare(b)).map(([, run]) => run);
}

function statusOf({ cases }: EvalRun): CellResult['status'] {
  const worst = (['failed', 'unfinished', 'invalid'] as const).find((is) => cases.some(({ status }) => status === is));
  return worst ?? (cases.length > 0 ? 'passed' : 'unfinished');
}

function trendOf(difference: Difference | undefined): CellResult['trend'] {
  if (!difference || difference.couldBeChance) return undefined;
  const { before, after } = difference;
  return after.passed / after.trials > before.passed / before.trials ? 'better' : 'worse';
}

export function columnOf(run: EvalRun): EvalColumn {
  const { id, model, as, status, failure, cases, comparison } = run;
  const cells = cases.map(({ key, passed, trials, status }) => [
    key,
    { passed, trials, status, trend: trendOf(comparison?.cases[key]) },
  ]);
  const total = { ...totalRate(cases), status: statusOf(run), trend: trendOf(comparison?.overall) };
  return { id, model, as, status, failure, total, cells: Object.fromEntries(cells) };
}

function wholeResult(run: EvalRun): RunDetail['result'] {
  const confusions = tallied(run.cases.flatMap(({ confusions }) => confusions));
  return { ...totalRate(run.cases), status: statusOf(run), outcomes: [], tokens: totalTokens(run.cases), confusions };
}

export function detailOf(run: EvalRun, key: string | undefined, secrets: Secrets): RunDetail | undefined {
  const { startedAt, passRate, warning, comparison } = run;
  const result = key === undefined ? wholeResult(run) : run.cases.find((each) => each.key === key);
  const before = comparison && {
    startedAt: comparison.startedAt,
    difference: key === undefined ? comparison.overall : comparison.cases[key],
    changes: comparison.changes
      .slice(0, CHANGES_SHOWN)
      .map(({ subject, before = '', after = '' }) => ({ subject, sides: sidesOf(before, after, secrets) })),
    unshown: Math.max(0, comparison.changes.length - CHANGES_SHOWN),
  };
  return result && { startedAt, passRate, warning, result, before };
}
