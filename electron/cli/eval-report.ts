// The runs of evals, in words and as JSON.

import path from 'node:path';
import { EVAL_SUFFIX } from '#shared/evals/format.ts';
import { type CaseResult, type Comparison, describeConfusion, type EvalRun, totalTokens } from '#shared/evals/run.ts';
import { type Difference, describeRate, intervalOf, totalRate } from '#shared/evals/statistics.ts';
import { formatCount, plural, truncate } from '#shared/format.ts';
import { sharedLength } from '#shared/saved/snapshot.ts';
import type { TestCase } from './suites.ts';

const SHOWN = { reasons: 3, changes: 10, characters: 300 };

const oneLine = (text: string) => truncate(text.replace(/\s+/g, ' '), SHOWN.characters);
const indented = (lines: string[], width = 2) => lines.map((line) => ' '.repeat(width) + line);
const askedIn = ({ model, as }: EvalRun) => `${model.name}${as ? ` as ${as}` : ''}`;

function describeDifference({ before, after, pValue, couldBeChance }: Difference): string {
  const change = after.passed * before.trials - before.passed * after.trials;
  if (change === 0) return 'The same as before.';
  const odds = pValue < 0.001 ? 'p < 0.001' : `p = ${Number(pValue.toPrecision(2))}`;
  const doubt = couldBeChance ? 'That could be chance' : 'That is unlikely to be chance';
  return `${change > 0 ? 'Up' : 'Down'} from ${before.passed} of ${before.trials}. ${doubt} (${odds}).`;
}

function causesOf({ confusions, outcomes }: CaseResult): string[] {
  const counts = new Map<string, number>();
  // A trial that chose another tool is told as that.
  for (const { reasons } of outcomes.filter((trial) => trial.confusions.length === 0))
    for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const reasons = [...counts].sort(([, a], [, b]) => b - a);
  return [
    ...confusions.map((confusion) => `${confusion.count} × ${describeConfusion(confusion)}`),
    ...reasons.slice(0, SHOWN.reasons).map(([reason, count]) => `${count} × ${reason}`),
    ...(reasons.length > SHOWN.reasons ? ['There are more reasons. --json has each trial.'] : []),
  ];
}

function explain(result: CaseResult, { comparison }: EvalRun): string[] {
  if (result.problem || result.trials === 0) return [result.problem ?? 'It was not tried.'];
  const difference = comparison?.cases[result.key];
  return [
    [describeRate(result), difference && describeDifference(difference)].filter(Boolean).join('. '),
    ...causesOf(result),
  ];
}

/** From a little before the first character in which they differ, so that the cut does not hide the change. */
function changedParts(before: string | undefined, after: string | undefined): string[] {
  const same = sharedLength(before, after);
  const from = same < SHOWN.characters / 2 ? 0 : same - 40;
  const part = (sign: string, text?: string) =>
    text === undefined ? [] : `${sign} ${from > 0 ? '…' : ''}${oneLine(text.slice(from)) || '(no description)'}`;
  return [part('-', before), part('+', after)].flat();
}

function describeComparison({ startedAt, overall, changes }: Comparison): string[] {
  const when = new Date(startedAt).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
  const onShared = overall && `, on the cases that both tried: ${overall.after.passed} of ${overall.after.trials}`;
  const lines = changes
    .slice(0, SHOWN.changes)
    .flatMap(({ subject, before, after }) => [
      `${before === undefined ? 'New' : after === undefined ? 'Gone' : 'Changed'}: ${subject}`,
      ...indented(changedParts(before, after)),
    ]);
  return [
    `Against the run of ${when}${overall ? `${onShared}. ${describeDifference(overall)}` : ': no case is the same.'}`,
    ...(changes.length === 0 ? ['No description has changed.'] : lines),
    ...(changes.length > SHOWN.changes ? [`And ${changes.length - SHOWN.changes} more. --json has them all.`] : []),
  ];
}

export function describeRun(run: EvalRun): string {
  const { file, cases, comparison, warning } = run;
  const [total, { input, output }] = [totalRate(cases), totalTokens(cases)];
  const tokens =
    input + output > 0 ? `${formatCount(input)} tokens in and ${formatCount(output)} out` : 'no count of tokens';
  const calls = cases.flatMap(({ outcomes }) => outcomes.flatMap((trial) => trial.calls));
  const skipped = new Set(calls.flatMap(({ tool, wasSkipped }) => (wasSkipped ? tool : [])));
  const lines = [
    ...cases.flatMap((result) => [
      `${result.status.padEnd(10)} ${oneLine(result.prompt)}`,
      ...indented(explain(result, run), 11),
    ]),
    ...(total.trials > 0 ? [`In all ${describeRate(total)}, with ${tokens}.`] : []),
    ...(skipped.size > 0
      ? [`Chosen and not run, since not read-only: ${[...skipped].join(', ')}. --allow runs one.`]
      : []),
    ...(comparison ? describeComparison(comparison) : []),
    ...(warning ? [`warning: ${warning}`] : []),
  ];
  return `${[`${path.relative('.', file)} with ${askedIn(run)}`, ...indented(lines)].join('\n')}\n`;
}

export function summarize(runs: EvalRun[], planned: number, malformed: number): string {
  if (planned + malformed === 0) return `No eval (*${EVAL_SUFFIX}) was found. A turn of the chat can be saved as one.`;
  const count = (wanted: CaseResult['status']) =>
    runs.flatMap(({ cases }) => cases).filter(({ status }) => status === wanted).length;
  const left = planned - count('passed') - count('failed') - count('invalid');
  return [
    `${count('passed')} passed, ${count('failed')} failed`,
    count('invalid') > 0 && `${count('invalid')} invalid`,
    left > 0 && `${left} not run to the end`,
    malformed > 0 && plural(malformed, 'malformed file'),
  ]
    .filter(Boolean)
    .join(', ');
}

/** A case that was not judged is an error, and no failure. */
export const testCasesOf = (run: EvalRun): TestCase[] =>
  run.cases.map((result) => {
    const { status, prompt, outcomes } = result;
    const ended = status === 'unfinished' ? [run.failure?.message ?? 'It was called off.'] : [];
    const text = [...ended, ...explain(result, run)].join('\n');
    return {
      name: `${oneLine(prompt)} (${askedIn(run)})`,
      file: path.relative('.', run.file),
      seconds: outcomes.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000,
      trouble: status === 'passed' ? undefined : { kind: status === 'failed' ? 'failure' : 'error', text },
    };
  });

export function asJson(runs: EvalRun[]) {
  const shown = runs.map((run) => ({ ...run, file: path.relative('.', run.file), model: run.model.name }));
  return {
    cases: shown.flatMap(({ file, model, cases, comparison }) =>
      cases.map(({ key, prompt, passed, trials, ...rest }) => ({
        ...{ prompt, passed, trials, file, model, interval: intervalOf({ passed, trials }) },
        ...{ difference: comparison?.cases[key], ...rest },
      })),
    ),
    runs: shown.map(({ cases, comparison, id: _, ...run }) => ({
      ...run,
      tokens: totalTokens(cases),
      comparison: comparison && { ...comparison, cases: undefined },
    })),
  };
}
