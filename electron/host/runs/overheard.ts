import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import type { Line, Recorder } from '../traffic/recorder.ts';

const KEPT = { lines: 20, length: 2000 };
/** stderr has a pipe of its own, so a line written before an answer can arrive just after it. */
const LATE_MS = 10;

/** The last of what a server said beside its answer. */
export interface Overheard {
  stderr: string[];
  /** But for progress. */
  notifications: { method: string; summary: string }[];
}

/** Listens during a run. The function that it returns ends that. */
export function overhear({ listeners }: Recorder, runId: number) {
  const heard: Overheard = { stderr: [], notifications: [] };
  const keep = <Item>(list: Item[], item: Item) => list.push(item) > KEPT.lines && list.shift();
  const hear = ({ kind, direction, method = '', summary = '', body, runId: owner }: Line) => {
    if (kind === 'stderr' && (owner === runId || owner === SHARED_RUN)) keep(heard.stderr, truncate(body, KEPT.length));
    if (kind === 'notification' && direction === 'in' && owner === runId && method !== 'notifications/progress')
      keep(heard.notifications, { method, summary: truncate(summary, KEPT.length) });
  };
  listeners.add(hear);
  return async (isWorthWaiting: boolean) => {
    if (isWorthWaiting) await sleep(LATE_MS);
    listeners.delete(hear);
    return heard;
  };
}

export const withStderr = (failure: Failure | undefined, stderr: string[]) =>
  failure && !failure.stderr && stderr.length > 0 ? { ...failure, stderr } : failure;
