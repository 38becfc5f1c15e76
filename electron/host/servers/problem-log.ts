import type { Problem } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import type { ServerView } from '#shared/state.ts';

/** Later problems of one code are counted with the last one kept. The traffic has them all. */
const KEPT_PER_CODE = 5;
const MESSAGE_LENGTH = 400;

export function withProblem(log: ServerView['problems'], problem: Problem): ServerView['problems'] {
  const message = truncate(problem.message, MESSAGE_LENGTH);
  const alike = log.filter(({ code }) => code === problem.code);
  const counted = alike.find((known) => known.message === message) ?? alike[KEPT_PER_CODE - 1];
  if (!counted) return [...log, { ...problem, message, count: 1 }];
  return log.map((known) => (known === counted ? { ...known, count: known.count + 1 } : known));
}
