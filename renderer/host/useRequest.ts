import { startTransition, useEffect, useRef, useState } from 'react';
import type { Input, Output, RequestName } from '#shared/contract.ts';
import { type Failure, failureOf } from '#shared/failure.ts';
import { request } from './request.ts';

const LONG_TEXT = 2 ** 18;

export interface Fetched<Value> {
  /** The latest answer, which may be to an earlier input. */
  latest?: Value;
  /** The answer to this input. It stays while a new revision of it loads. */
  value?: Value;
  isLoaded: boolean;
  failure?: Failure;
}

interface Settled<Value> {
  key?: string;
  value?: Value;
  failure?: Failure;
}

/**
 * Fetches from the host, and again when the input or the revision changes. Null fetches nothing.
 * One request is under way at a time, so a fast stream of changes cannot pile them up.
 */
export function useRequest<Name extends RequestName>(
  name: Name,
  input: Input<Name> | null,
  revision: unknown = 0,
): Fetched<Output<Name>> {
  const key = input ? JSON.stringify(input) : undefined;
  const [settled, setSettled] = useState<Settled<Output<Name>>>({});
  const queue = useRef<{ isBusy: boolean; nextKey?: string }>({ isBusy: false }).current;

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new revision is a reason to fetch again
  useEffect(() => {
    queue.nextKey = key;
    if (queue.isBusy) return;
    queue.isBusy = true;
    void (async () => {
      for (let asked = queue.nextKey; asked !== undefined; asked = queue.nextKey) {
        queue.nextKey = undefined;
        const outcome = await request(name, JSON.parse(asked)).then(
          (value) => ({ value }),
          (error) => ({ failure: failureOf(error) }),
        );
        const settle = () => setSettled({ key: asked, ...outcome });
        // A long text is drawn in slices, between which the page takes input.
        if ('value' in outcome && typeof outcome.value === 'string' && outcome.value.length > LONG_TEXT)
          startTransition(settle);
        else settle();
      }
      queue.isBusy = false;
    })();
  }, [name, key, revision, queue]);

  const isLoaded = key !== undefined && settled.key === key;
  return { latest: settled.value, isLoaded, ...(isLoaded && { value: settled.value, failure: settled.failure }) };
}
