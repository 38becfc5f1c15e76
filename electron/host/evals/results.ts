// Sums trials up, and compares a run with an earlier one.

import {
  type CaseResult,
  type Comparison,
  type Confusion,
  type EvalRun,
  type Trial,
  totalTokens,
} from '#shared/evals/run.ts';
import { differenceOf } from '#shared/evals/statistics.ts';
import { truncate } from '#shared/format.ts';
import { asArray, asObject, asString, own, stringifyJson } from '#shared/json.ts';
import type { ListedServer } from '../chat/toolset.ts';
import { shortHash } from '../hash.ts';
import type { Server } from '../servers/server.ts';

const TEXT_LENGTH = 8000;

/** What a model reads of a server, by subject. */
export type Texts = Record<string, string>;

export const toolsHash = async ({ catalog, connection }: Server) =>
  shortHash(stringifyJson([connection?.instructions, ...(await catalog.tools.known()).values()]));

/** The most frequent first. */
export function tallied(all: (Confusion & { count?: number })[]): CaseResult['confusions'] {
  const confusions = new Map<string, CaseResult['confusions'][number]>();
  for (const { count = 1, ...confusion } of all) {
    const key = JSON.stringify([confusion.expected, confusion.chosen]);
    confusions.set(key, { ...confusion, count: (confusions.get(key)?.count ?? 0) + count });
  }
  return [...confusions.values()].sort((a, b) => b.count - a.count);
}

export function withTrial(result: CaseResult, trial: Trial, { plannedTrials, passRate }: EvalRun): CaseResult {
  const outcomes = [...result.outcomes, trial];
  const [passed, trials] = [outcomes.filter((each) => each.passed).length, outcomes.length];
  return {
    ...result,
    ...{ outcomes, passed, trials, tokens: totalTokens(outcomes) },
    status: trials < plannedTrials ? 'unfinished' : passed / trials >= passRate ? 'passed' : 'failed',
    confusions: tallied(outcomes.flatMap((each) => each.confusions)),
  };
}

export function textsOf({ instructions, tools, server: { secrets } }: ListedServer): Texts {
  const texts: [string, string][] = instructions ? [['The instructions', instructions]] : [];
  for (const { key, offered } of tools.filter(({ isOn }) => isOn)) {
    const { properties, required, type: _, ...rest } = asObject(offered.inputSchema);
    texts.push([key, asString(offered.description) ?? '']);
    for (const [name, schema] of Object.entries(asObject(properties)))
      texts.push([
        `${key}, argument ${name}`,
        stringifyJson(schema) + (asArray(required).includes(name) ? ', required' : ''),
      ]);
    if (Object.keys(rest).length > 0) texts.push([`${key}, the rest of its schema`, stringifyJson(rest)]);
  }
  // The hash shows a change past the cut.
  const brief = (text: string) =>
    text.length > TEXT_LENGTH ? `${truncate(text, TEXT_LENGTH)} ${shortHash(text)}` : text;
  return Object.fromEntries(texts.map((pair) => secrets.hide(pair).map(brief)));
}

export function compare(earlier: { run: EvalRun; texts: Texts }, run: EvalRun, texts: Texts): Comparison {
  const tried = (cases: CaseResult[]) =>
    new Map(cases.filter(({ trials }) => trials > 0).map((each) => [each.key, each]));
  const old = tried(earlier.run.cases);
  const pairs = [...tried(run.cases)].flatMap(([key, after]) => {
    const before = old.get(key);
    return before ? { key, before, after } : [];
  });
  const changes = Object.keys({ ...texts, ...earlier.texts })
    .map((subject) => ({ subject, before: own(earlier.texts, subject), after: own(texts, subject) }))
    .filter(({ before, after }) => before !== after);
  // The arguments of a tool that came or went are no news.
  const whole = new Set(
    changes.flatMap(({ subject, before, after }) => (before === undefined || after === undefined ? subject : [])),
  );
  return {
    startedAt: earlier.run.startedAt,
    overall: pairs.length > 0 ? differenceOf(pairs) : undefined,
    cases: Object.fromEntries(pairs.map((pair) => [pair.key, differenceOf([pair])])),
    changes: changes.filter(({ subject }) => !subject.includes(', ') || !whole.has(subject.split(', ', 1).join())),
  };
}
