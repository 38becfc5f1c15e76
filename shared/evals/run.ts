// What comes of running an eval. Secrets are hidden in all of it, and each tool has its server's name for it.

import type { Failure } from '../failure.ts';
import { formatCount, plural } from '../format.ts';
import type { HostName } from '../hosts.ts';
import type { Difference, Rate } from './statistics.ts';

export interface EvalPlan {
  trials: number;
  /** To the models, not counting those that are sent again. */
  requests: { least: number; most: number };
  /** The files, and the cases of a file, that will not be tried. */
  problems: { file: string; caseIndex?: number; failure: Failure }[];
}

export interface Tokens {
  input: number;
  output: number;
}

/** Without `expected`, it should not have been called. Without `chosen`, nothing else was. */
export interface Confusion {
  expected?: string;
  chosen?: string;
}

/** One conversation, and its verdict. */
export interface Trial {
  /** Also that of its conversation. */
  id: string;
  passed: boolean;
  /** Why it failed, in sentences. */
  reasons: string[];
  /** Searches are left out. Long arguments are cut. `wasSkipped`: it was not run, only since it is not read-only. */
  calls: { tool: string; arguments: string; wasRun: boolean; wasSkipped?: boolean }[];
  confusions: Confusion[];
  /** As the endpoint reported them. */
  tokens: Tokens;
  durationMs: number;
}

export interface CaseResult extends Rate {
  /** The same for as long as the case is. */
  key: string;
  prompt: string;
  /** "unfinished": the run ended first. "invalid": it was not tried, for its `problem`. */
  status: 'passed' | 'failed' | 'unfinished' | 'invalid';
  problem?: string;
  /** The finished trials. */
  outcomes: Trial[];
  tokens: Tokens;
  /** The most frequent first. */
  confusions: (Confusion & { count: number })[];
}

/** A text that a model reads. Without `before` it is new, and without `after` it is gone. */
export interface TextChange {
  /** Such as "list_notes", "list_notes, argument due" or "The instructions". */
  subject: string;
  before?: string;
  after?: string;
}

/** With the last finished run of the same file, model and host. */
export interface Comparison {
  startedAt: number;
  /** Over the cases that both runs tried. Absent if there is none. */
  overall?: Difference;
  /** By the key of the case. */
  cases: Record<string, Difference>;
  changes: TextChange[];
}

/** One file against one model. */
export interface EvalRun {
  id: string;
  /** Its whole path. */
  file: string;
  serverName: string;
  /** Of its tools and instructions, if it listed them. */
  toolsHash?: string;
  /** The id is that of a `ModelChoice`. */
  model: { id: string; name: string };
  as?: HostName;
  startedAt: number;
  passRate: number;
  /** For each case. */
  plannedTrials: number;
  status: 'running' | 'finished' | 'cancelled' | 'error';
  /** What ended it early, such as an outage. That fails no case. */
  failure?: Failure;
  /** Such as that trials may have seen each other's state. */
  warning?: string;
  /** In the file's order. */
  cases: CaseResult[];
  comparison?: Comparison;
}

export const totalTokens = (all: { tokens: Tokens }[]): Tokens => ({
  input: all.reduce((sum, { tokens }) => sum + tokens.input, 0),
  output: all.reduce((sum, { tokens }) => sum + tokens.output, 0),
});

export const describePlan = ({ trials, requests: { least, most } }: EvalPlan) =>
  `${plural(trials, 'trial')}: at least ${plural(least, 'request')}, and at most ${formatCount(most)}`;

export const describeConfusion = ({ expected, chosen = 'no tool' }: Confusion) =>
  expected === undefined ? `${chosen}, which it should not call` : `${chosen} in place of ${expected}`;
