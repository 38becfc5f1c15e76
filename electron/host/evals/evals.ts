import type { ChatMessage } from '#shared/chat.ts';
import type { EvalSuite } from '#shared/evals/format.ts';
import type { EvalPlan, EvalRun, Trial } from '#shared/evals/run.ts';
import type { HostName } from '#shared/hosts.ts';
import type { ModelChoice } from '#shared/models.ts';
import type { TurnParts } from '../chat/turn.ts';
import type { RunnerParts } from '../saved/test-server.ts';
import type { Server } from '../servers/server.ts';

/** A `Host` has them all. */
export type EvalParts = TurnParts & RunnerParts;

export interface EvalFile {
  /** Its whole path. */
  file: string;
  suite: EvalSuite;
  /** The listed server, once the file's project may use it. It is neither started nor stopped. */
  server(): Promise<Server>;
}

export interface EvalRequest {
  files: EvalFile[];
  models: ModelChoice[];
  /** For each case. */
  trials: number;
  as?: HostName;
  /** The tools that are run though they are not read-only. */
  allow?: string[];
  /** Ends it early. The finished trials are kept. */
  signal?: AbortSignal;
  /** Called once, when the servers have answered. No model is asked until it resolves, nor if `signal` aborts. */
  onPlan?(plan: EvalPlan): unknown;
  /** A copy of a run, as it begins, after each trial, and when it has ended. `done` counts towards the plan's trials. */
  onProgress?(run: EvalRun, done: number): void;
  /** The messages are as a conversation stores them. Each `requestId` and each call's `runId` leads to its traffic. */
  onTrial?(trial: Trial, messages: ChatMessage[]): void;
  /** A request was refused for now, and is sent again after that time. */
  onRetry?(reason: string, waitMs: number): void;
}

/** Runs each file against each model, compares each run with the one before, and keeps it. What goes wrong is in the runs. */
export declare function runEvals(parts: EvalParts, request: EvalRequest): Promise<EvalRun[]>;
