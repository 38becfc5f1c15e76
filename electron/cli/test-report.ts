// The outcomes of saved calls, in words.

import path from 'node:path';
import { formatDuration, plural, truncate } from '#shared/format.ts';
import type { HostName } from '#shared/hosts.ts';
import { SAVED_SUFFIX, type SavedCall } from '#shared/saved/format.ts';
import { allSteps, type Mismatch, type SavedOutcome, type StepOutcome, warningsOfStep } from '#shared/saved/outcome.ts';
import { targetOf } from '../host/saved/files.ts';
import type { TestCase } from './suites.ts';

export type Result = TestCase & SavedOutcome & { host?: HostName };

const SECTION_NAMES = { setup: 'Set-up step', steps: 'Step', cleanup: 'Clean-up step' };
export const BRIEFLY = { differences: 5, length: 320, stderr: 8 };
const WHOLLY = { differences: Infinity, length: Infinity, stderr: Infinity };

const onlyDiffers = ({ failures, mismatches, pictures = [] }: StepOutcome) =>
  failures.length === 0 && mismatches.length + pictures.length > 0;

function describeDifferences(mismatches: Mismatch[], { differences, length }: typeof BRIEFLY): string[] {
  const lines = mismatches
    .slice(0, differences)
    .flatMap(({ pointer, expected, actual }) => [
      `The snapshot differs at ${pointer || 'its root'}`,
      ...(expected === undefined ? [] : [`  - ${expected}`]),
      ...(actual === undefined ? [] : [`  + ${actual}`]),
    ]);
  const isCut = mismatches.length > differences || lines.some((line) => line.length > length);
  return [
    ...lines.map((line) => truncate(line, length)),
    ...(isCut ? ['  There is more. --json has the whole result.'] : []),
  ];
}

function describePictures({ status, pictures = [] }: StepOutcome): string[] {
  const shown = (file: string) => path.relative('.', file);
  return pictures.flatMap(({ file, reason, actual, difference }) =>
    status === 'updated'
      ? [`Took ${shown(file)}.`]
      : [
          `${shown(file)} ${reason}.`,
          `  New: ${shown(actual)}`,
          ...(difference ? [`  Difference: ${shown(difference)}`] : []),
        ],
  );
}

/** The causes, then what the server wrote, then the warnings. */
export function explain(outcome: SavedOutcome, call: SavedCall | undefined, limits = WHOLLY): string {
  const { failure, faults = [], note } = outcome;
  const steps = allSteps(outcome).map(({ section, index, step }) => {
    const written = call?.[section]?.[index];
    const isOneOfMany = written && allSteps(outcome).length > 1;
    return { ...step, where: isOneOfMany ? `${SECTION_NAMES[section]} ${index + 1}, ${targetOf(written).key}: ` : '' };
  });
  const stderrOf = (lines: string[] = []) =>
    lines.length > 0 ? ['  Its stderr:', ...lines.slice(-limits.stderr).map((line) => `    ${line}`)] : [];
  const ofFailure = failure
    ? [
        failure.message,
        ...(failure.buildErrors ?? failure.stderr ?? []).map((line) => `  ${line}`),
        ...(failure.hint ? [`  ${failure.hint}`] : []),
      ]
    : [];
  const unanswered = steps.find((step) => step.status === 'failed' && step.failures.length === 0 && !onlyDiffers(step));
  const isBroken = limits === BRIEFLY && (failure !== undefined || steps.some(({ failures }) => failures.length > 0));
  const causes = steps.flatMap((step) => {
    // Differences must not bury what stopped the file. Those of the step that did say no more.
    const mismatches = isBroken && step.failures.length > 0 ? [] : step.mismatches;
    const differences = describeDifferences(mismatches, isBroken ? { ...limits, differences: 1 } : limits);
    const lines = [...step.failures, ...differences, ...describePictures(step), ...stderrOf(step.stderr)];
    return (step === unanswered ? ofFailure : lines).map((line) => (line.startsWith(' ') ? line : step.where + line));
  });
  const warnings = steps.flatMap((step) =>
    warningsOfStep(step).flatMap((warning) => (faults.includes(warning) ? [] : `${step.where}warning: ${warning}`)),
  );
  return [
    ...(unanswered ? [] : ofFailure),
    ...causes,
    ...faults,
    ...warnings,
    ...(note ? [`warning: ${note}`] : []),
  ].join('\n');
}

export const describeResult = ({ status, file, host, seconds }: Result, details: string) =>
  `${status.padEnd(7)} ${file}${host ? ` as ${host}` : ''} (${formatDuration(seconds * 1000)})\n${details && `${details.replace(/^/gm, '        ')}\n`}`;

export function summarize(results: Result[], planned: number, hasUpdated = false): string {
  if (planned === 0) return `No saved call (*${SAVED_SUFFIX}) was found. Ctrl+S in the window saves one.`;
  const failed = results.filter(({ status }) => status === 'failed');
  const passed = results.filter(({ trouble }) => !trouble).length;
  const left = planned - passed - failed.length;
  const hasDifferences = failed.some((result) => {
    const steps = allSteps(result).flatMap(({ step }) => (step.status === 'failed' ? step : []));
    return hasUpdated ? steps.some(onlyDiffers) : steps.length > 0 && steps.every(onlyDiffers);
  });
  const renames = failed.flatMap(({ file, ...result }) =>
    allSteps(result)
      .flatMap(({ step }) => step.outdated ?? [])
      .flatMap(({ of, name, meant }) => (meant ? { file, change: `the ${of} "${name}" to "${meant}"` } : [])),
  );
  const [changes, files] = [new Set(renames.map(({ change }) => change)), new Set(renames.map(({ file }) => file))];
  return [
    `${passed} passed, ${failed.length} failed${left > 0 ? `, ${left} not run to the end` : ''}`,
    hasDifferences &&
      (hasUpdated ? 'A file that fails is not updated.' : 'If the new answers are right, pass --update.'),
    changes.size > 0 &&
      `If that was a rename, change ${[...changes].join(', ')} in ${files.size === 1 ? [...files][0] : `those ${plural(files.size, 'file')}`}.`,
  ]
    .filter(Boolean)
    .join('. ')
    .replace('.. ', '. ');
}
