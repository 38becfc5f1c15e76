import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from 'react';
import { Cancelled, type Failure, failureOf } from '#shared/failure.ts';

/** A function whose identity never changes, and which always does what the latest render said. */
export function useStable<Args extends unknown[], Result>(
  action: (...args: Args) => Result,
): (...args: Args) => Result {
  const latest = useRef(action);
  useLayoutEffect(() => {
    latest.current = action;
  });
  return useCallback((...args) => latest.current(...args), []);
}

/** The width or height of an element, known before the first paint. One that is hidden keeps its last. */
export function useExtent(
  ref: RefObject<HTMLElement | null>,
  extent: 'clientWidth' | 'clientHeight' | 'offsetHeight',
): number {
  const [value, setValue] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => element.checkVisibility() && setValue(element[extent]);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref, extent]);
  return value;
}

/** Where a key moves the selection of a list, if it does. */
export function indexAfterKey(key: string, index: number, count: number): number | undefined {
  const moved = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    PageDown: index + 10,
    PageUp: index - 10,
    Home: 0,
    End: count,
  }[key];
  return moved === undefined || count === 0 ? undefined : Math.max(0, Math.min(count - 1, moved));
}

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

const query = matchMedia('(prefers-color-scheme: dark)');

export const isDark = () => query.matches;

/** Returns a function that stops it. */
export function followDarkness(onChange: () => void): () => void {
  query.addEventListener('change', onChange);
  return () => query.removeEventListener('change', onChange);
}
