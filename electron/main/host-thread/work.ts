import { type Remote, startThread } from '../threads.ts';
import type { WorkThread } from '../work-thread.ts';

const start = () => startThread<WorkThread>('work-thread', undefined);

let shared: ReturnType<typeof start> | undefined;

function sharedThread() {
  if (!shared || shared.remote.$closed) shared = start();
  return shared;
}

export const checkSchema = (schema: string, value: string) => sharedThread().remote.checkSchema(schema, value);

/** Has a thread to itself, so that no run waits for it. A check that comes meanwhile starts another. */
export async function apart<Value>(work: (thread: Remote<WorkThread>) => Promise<Value>): Promise<Value> {
  const taken = sharedThread();
  shared = undefined;
  try {
    return await work(taken.remote);
  } finally {
    if (shared) void taken.worker.terminate();
    else shared = taken;
  }
}
