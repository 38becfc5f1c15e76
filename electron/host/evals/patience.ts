import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, Fault } from '#shared/failure.ts';

const RETRIES = 3;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 120_000;

const mayPass = ({ side, message, httpStatus = 0 }: Failure) =>
  side === 'network' || /overloaded/i.test(message) || httpStatus === 408 || httpStatus === 429 || httpStatus >= 500;

/** Holds back all trials of a model while its endpoint is limiting requests, or is down. */
export class Patience {
  /** What the last retry met. The model is then asked no more. */
  exhaustedBy?: Failure;
  private notBefore = 0;

  constructor(private readonly onRetry?: (reason: string, waitMs: number) => void) {}

  /** Throws the failure, unless the request is worth sending again. */
  bear(failure: Failure, retried: number): void {
    const waitMs = failure.retryAfterMs ?? FIRST_WAIT_MS * 2 ** retried;
    if (!mayPass(failure) || this.exhaustedBy) throw Fault.from(failure);
    if (retried >= RETRIES || waitMs > LONGEST_WAIT_MS) {
      this.exhaustedBy = failure;
      throw Fault.from(failure);
    }
    if (this.notBefore <= performance.now()) this.onRetry?.(failure.message, waitMs);
    this.notBefore = Math.max(this.notBefore, performance.now() + waitMs);
  }

  async waited(signal: AbortSignal): Promise<void> {
    if (this.exhaustedBy) throw Fault.from(this.exhaustedBy);
    for (let now = performance.now(); now < this.notBefore; now = performance.now())
      await sleep(this.notBefore - now, undefined, { signal });
  }
}
