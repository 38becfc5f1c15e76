import { useState } from 'react';

const PAGE_STEP = 50;
const PAGE_ROWS = 200;

/** Which rows of a stored list to fetch: the last ones while it follows the end, or else those around the view. */
export function usePaging() {
  const [isFollowing, onFollowingChange] = useState(true);
  const [first, onFirstRowChange] = useState(0);
  const offset = isFollowing ? undefined : Math.max(0, Math.floor(first / PAGE_STEP) - 1) * PAGE_STEP;
  return { window: { offset, limit: PAGE_ROWS }, isFollowing, onFollowingChange, onFirstRowChange };
}
export type Paging = ReturnType<typeof usePaging>;
