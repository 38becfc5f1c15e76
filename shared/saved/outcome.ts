import type { Failure } from '../failure.ts';
import type { JsonObject } from '../json.ts';
import type { ListKind } from '../mcp.ts';
import type { UnknownArgument } from '../schema/unknown-arguments.ts';
import { SECTIONS, type Section } from './format.ts';

/** One place where a result is not its snapshot. The values are JSON text, and absent where there is none. */
export interface Mismatch {
  pointer: string;
  expected?: string;
  actual?: string;
}

/** A name in a step that the server no longer has. `meant` is the likely new one. */
export type Outdated = { of: 'tool' | 'prompt'; name: string; meant?: string } | ({ of: 'argument' } & UnknownArgument);

/** A picture that is not the App's. Each is the path of a PNG; `file` may not be there yet. */
export interface PictureMismatch {
  file: string;
  actual: string;
  difference?: string;
  /** Follows the file's name. */
  reason: string;
}

export interface StepOutcome {
  status: 'passed' | 'failed' | 'updated' | 'skipped';
  runId?: number;
  durationMs?: number;
  failures: string[];
  mismatches: Mismatch[];
  pictures?: PictureMismatch[];
  /** The places where its snapshot has dots. */
  untested?: string[];
  /** Those of its run. */
  warnings?: string[];
  /** Each is among the failures too, in words. */
  outdated?: Outdated[];
  /** The last lines that the server wrote during a step that failed. */
  stderr?: string[];
  /** Only when it was asked for. */
  result?: JsonObject;
}

export const warningsOfStep = ({ untested = [], warnings = [] }: Partial<StepOutcome> = {}) => [
  ...untested.map((place) => `${place} is not tested: the snapshot has dots there. Take it again to mend that.`),
  ...warnings,
];

export interface SavedOutcome {
  status: 'running' | 'passed' | 'failed' | 'updated' | 'cancelled';
  setup?: StepOutcome[];
  steps: StepOutcome[];
  cleanup?: StepOutcome[];
  /** Why it could not be run. */
  failure?: Failure;
  /** What the server did wrong without failing a step. Only a strict run has them, and fails by them. */
  faults?: string[];
  /** Why it may have seen the state of another file. */
  note?: string;
  /** What `${tempFolder}` was. */
  tempFolder?: string;
}

/** The steps of a file or of its outcome, set-up and clean-up included, in the order in which they run. */
export const allSteps = <Step>(whole: Partial<Record<Section, Step[]>>) =>
  SECTIONS.flatMap((section) => (whole[section] ?? []).map((step, index) => ({ section, index, step })));

export interface FileProblem {
  message: string;
  line: number;
  column: number;
}

/** A saved call or an eval of the open folder. */
export interface ListedFile {
  file: string;
  name: string;
  server?: string;
  /** Why it cannot be read. */
  problem?: FileProblem;
}

export interface SavedFile extends ListedFile {
  outcome?: SavedOutcome;
  /** What has changed since its outcome. */
  staleBy?: 'source' | 'definition' | 'file';
  renames?: Rename[];
}

/** A name that the server no longer has, with the tool or prompt whose steps use it. */
export interface Rename {
  kind: ListKind;
  key: string;
  outdated: Outdated;
  /** In words. */
  cause: string;
}
