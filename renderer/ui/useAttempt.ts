import { useState } from 'react';
import { Cancelled, type Failure, failureOf } from '#shared/failure.ts';

/** Runs one action at a time, and keeps its failure for showing where it happened. */
export function useAttempt() {
  const [failure, setFailure] = useState<Failure>();
  const [isBusy, setBusy] = useState(false);
  async function attempt(action: () => Promise<unknown>, { overlapping = false } = {}): Promise<void> {
    if (isBusy && !overlapping) return;
    setFailure(undefined);
    setBusy(true);
    await action().catch((error) => error instanceof Cancelled || setFailure(failureOf(error)));
    setBusy(false);
  }
  return { attempt, failure, isBusy };
}
