import type { EvalRun } from '#shared/evals/run.ts';
import type { EvalParts } from './evals.ts';

/** A file's last runs for each model and host, by the window or the command line. The newest is first. */
export declare function pastRuns(parts: EvalParts, file: string): EvalRun[];
