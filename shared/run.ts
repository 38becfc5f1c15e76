import type { Failure, Issue } from './failure.ts';
import { formatDuration } from './format.ts';
import type { HostName } from './hosts.ts';
import type { ItemRef } from './items.ts';
import type { ServerView } from './state.ts';

export interface Progress {
  /** Absent for a task, which has only a status. */
  progress?: number;
  total?: number;
  message?: string;
}

/** One use of a tool, resource or prompt. JSON travels as text, which keeps every digit. */
export interface Run extends ItemRef {
  id: number;
  serverName: string;
  arguments: string;
  startedAt: number;
  isByApp?: boolean;
  /** It was run again because its server's source changed. */
  isAutomatic?: boolean;
  /** The host that the server took its client for. `isReal`: that host's own program made the call. */
  as?: { host: HostName; isReal?: boolean };
  /** What the server's elicitation and sampling requests were answered, as a saved call keeps it. */
  answers?: string;
  /** The App that shows this call. */
  appUri?: string;
  /** What its tool has ChatGPT say while it runs, and once it has. */
  statusText?: string;
  /** "interrupted" means that the workbench ended first. */
  status: 'running' | 'ok' | 'error' | 'cancelled' | 'interrupted';
  durationMs?: number;
  /** The answer came while the workbench was busy, so the server took that long at most. */
  wasReadLate?: boolean;
  progress?: Progress;
  failure?: Failure;
  /** How the answer breaks the protocol or the tool's output schema. */
  issues?: Issue[];
  /** What could not be checked, and why. */
  warning?: string;
  /** What the server did wrong meanwhile, such as writing junk. */
  troubles?: string[];
  /** This is a copy, with dots in the place of a secret. */
  isMasked?: boolean;
  /** The first of those places, as JSON Pointers into the response. */
  hiddenAt?: string[];
  /** The size of the answer, once there is one. */
  size?: number;
  /** The whole answer, when it is small enough to travel with the run. */
  response?: string;
  /** Otherwise its beginning, as JSON of the same shape. */
  beginning?: string;
}

export interface RunPosition {
  number: number;
  total: number;
  olderId?: number;
  newerId?: number;
}

export const warningsOf = ({ troubles = [], warning }: Run) => (warning ? [...troubles, warning] : troubles);

/** Whether its server has stopped, failed or restarted since, so that the run may not say what the code does now. */
export function isStale({ startedAt, durationMs = 0 }: Run, server: ServerView | undefined, openedAt: number): boolean {
  if (!server) return true;
  const { status, details } = server;
  // One that this window has never started may be run by a command.
  if (status.state !== 'running' && (details || status.state !== 'stopped')) return true;
  return Math.ceil(startedAt + durationMs) < Math.max(details?.connectedAt ?? openedAt, server.changedElsewhereAt ?? 0);
}

export const describeDuration = ({ durationMs, wasReadLate }: Run) =>
  durationMs === undefined ? undefined : `${wasReadLate ? '≤ ' : ''}${formatDuration(durationMs)}`;

export const describeProgress = ({ progress, total, message }: Progress) =>
  [progress, total ? `of ${total}` : undefined, message].filter((part) => part !== undefined).join(' ');

/** Lines of a unified diff; one that starts with "@" says where the next ones are. `hiddenAt` could not be compared. */
export type Difference = { lines: string[]; hiddenAt?: string[] } | { tooLarge: true };
