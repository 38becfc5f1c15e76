import { isDeepStrictEqual } from 'node:util';
import type { Json } from '#shared/json.ts';
import type { ItemSummary } from '#shared/state.ts';

export type Items = Map<string, Json>;

/** How an item differs from what the last connection listed. */
export function changeOf(key: string, before: Items | undefined, now: Items): ItemSummary['change'] {
  if (!before) return undefined;
  if (!before.has(key)) return 'added';
  if (!now.has(key)) return 'removed';
  return isDeepStrictEqual(before.get(key), now.get(key)) ? undefined : 'changed';
}
