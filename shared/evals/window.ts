// What the window is told of evals.

import type { Failure } from '../failure.ts';
import type { Sides } from '../host-views.ts';
import type { ListedFile } from '../saved/outcome.ts';
import type { CaseResult, EvalPlan, EvalRun } from './run.ts';

export interface ListedEval extends ListedFile {
  cases: number;
}

/** Of several files, `file` is the one whose turn it is. */
export type EvalWork = { file: string; fileCount: number } & (
  | { state: 'preparing' }
  | { state: 'planned'; plan: EvalPlan }
  | { state: 'running'; plan: EvalPlan; done: number; retry?: { reason: string; at: number } }
  | { state: 'failed'; failure: Failure }
);

export interface EvalsState {
  files: ListedEval[];
  /** Changes whenever a table may have. */
  revision: number;
  /** There is one at a time. */
  work?: EvalWork;
}

/** What has changed since a run. "unknown": its server has not been seen since the window opened. */
export type StaleBy = 'file' | 'tools' | 'definition' | 'source' | 'unknown';

export type CellResult = Pick<CaseResult, 'passed' | 'trials' | 'status'> & {
  /** Since the run before, and by more than chance. */
  trend?: 'better' | 'worse';
};

/** The last run with one model and host that got anywhere. */
export interface EvalColumn extends Pick<EvalRun, 'id' | 'model' | 'as' | 'status' | 'failure'> {
  staleBy?: StaleBy;
  total: CellResult;
  /** By the key of the case. */
  cells: Record<string, CellResult>;
}

export interface EvalTable {
  cases: { key: string; prompt: string }[];
  columns: EvalColumn[];
}

export interface RunDetail extends Pick<EvalRun, 'startedAt' | 'passRate' | 'warning'> {
  /** Of one case, or of all together, and then without their trials. */
  result: Omit<CaseResult, 'key' | 'prompt'>;
  before?: {
    startedAt: number;
    difference?: NonNullable<EvalRun['comparison']>['overall'];
    changes: { subject: string; sides: Sides }[];
    /** How many more changed. */
    unshown: number;
  };
}

/** A turn of the chat, as a case for one server. */
export interface TurnCase {
  serverId: string;
  /** An `EvalCase` as JSON. */
  text: string;
  leftOut: string[];
}
