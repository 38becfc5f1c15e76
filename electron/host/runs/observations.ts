import { problemOf } from '#shared/checks.ts';
import { formatDuration } from '#shared/format.ts';
import { asArray, asObject, asString } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import type { Reply } from '../protocol/wire.ts';
import type { Server } from '../servers/server.ts';

const LONG_CALL_MS = 10_000;

/** The advice that only a call can show the need for. */
export function observe(
  server: Pick<Server, 'report'>,
  { key, durationMs = 0, progress }: Run,
  { message }: Reply,
  hasAsked: boolean,
): void {
  if (durationMs > LONG_CALL_MS && !progress && !hasAsked)
    server.report(
      problemOf('silent-long-call', `${key} took over ${formatDuration(LONG_CALL_MS)} and reported no progress.`),
    );
  const { isError, content } = asObject(message.result);
  if (isError === true && !asArray(content).some((block) => asString(asObject(block).text)?.trim()))
    server.report(problemOf('unexplained-error', `${key} failed without saying why.`));
}
