import { setImmediate } from 'node:timers/promises';

const BREATH_MS = 8;

/** For a long loop, which awaits the result at each turn. Every few milliseconds, other work gets the thread. */
export function breathing(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < BREATH_MS) return;
    await setImmediate();
    since = performance.now();
  };
}

/** For work that holds the thread, and that many may want at once. Each gets its own turn of the event loop. */
export function takingTurns(): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  return () => {
    const mine = last;
    last = mine.then(() => setImmediate());
    return mine;
  };
}

const BEAT_MS = 10;
const HELD_MS = 50;

/** Watches this thread. The result ends that, and says whether the thread had been held until a given time. */
export function watchForHolds(): (time: number) => boolean {
  let beat = performance.now();
  let releasedAt = -Infinity;
  const timer = setInterval(() => {
    const now = performance.now();
    if (now - beat > HELD_MS) releasedAt = now;
    beat = now;
  }, BEAT_MS).unref();
  return (time) => {
    clearInterval(timer);
    return time - beat > HELD_MS || (time >= releasedAt && time - releasedAt < BEAT_MS);
  };
}

/** Waits for a promise, but no longer than `ms`. Says whether it settled in time. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = () => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settle, settle);
  });
}

/** Stops waiting when the signal aborts. The work behind the promise goes on. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>() {
  let resolve!: (value: Value) => void;
  let reject!: (reason: unknown) => void;
  const promise = new Promise<Value>((fulfil, fail) => {
    resolve = fulfil;
    reject = fail;
  });
  return { promise, resolve, reject };
}
export type Deferred<Value = void> = ReturnType<typeof deferred<Value>>;
