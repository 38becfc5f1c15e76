import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import type { Line, Recorder } from '../traffic/recorder.ts';

const KEPT = { lines: 20, length: 2000 };
/** stderr has a pipe of its own, so a line written before an answer can arrive just after it. */
const LATE_MS = 10;

/** Collects what a server writes to stderr during a run. The function that it returns ends that, and gives the last lines. */
export function hearStderr({ listeners }: Recorder, runId: number) {
  const lines: string[] = [];
  const hear = ({ kind, body, runId: owner }: Line) => {
    const isOurs = kind === 'stderr' && (owner === runId || owner === SHARED_RUN);
    if (isOurs && lines.push(truncate(body, KEPT.length)) > KEPT.lines) lines.shift();
  };
  listeners.add(hear);
  return async (isWorthWaiting: boolean) => {
    if (isWorthWaiting) await sleep(LATE_MS);
    listeners.delete(hear);
    return lines;
  };
}

export const withStderr = (failure: Failure | undefined, stderr: string[]) =>
  failure && !failure.stderr && stderr.length > 0 ? { ...failure, stderr } : failure;
