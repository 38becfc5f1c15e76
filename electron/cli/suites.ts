// What `test` and `eval` have in common: finding files, stopping, and ending.

import fs from 'node:fs';
import path from 'node:path';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import type { SavedFile } from '#shared/saved/outcome.ts';
import { writeTextFile } from '../host/storage/text-file.ts';
import { command } from './command.ts';
import { junitReport, type TestCase } from './junit.ts';
import { COMMAND_GOES_LAST } from './options.ts';
import { EXIT, printDiagnostic, printFailure } from './report.ts';

const INTERRUPTED = 130;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function filesIn(given: string[], find: (folder: string) => string[]): string[] {
  const found = (given.length > 0 ? given : ['.']).flatMap((place) => {
    const stats = fs.statSync(place, { throwIfNoEntry: false });
    if (!stats) throw new Fault('configuration', `${place} does not exist.`, { hint: COMMAND_GOES_LAST });
    return stats.isDirectory() ? find(path.resolve(place)) : path.resolve(place);
  });
  return [...new Set(found)];
}

export const malformed = (file: string, { line, column, message }: NonNullable<SavedFile['problem']>): Failure => ({
  side: 'configuration',
  message: `${path.relative('.', file)}:${line}:${column}: ${message}`,
});

/** The first Ctrl+C leaves time to clean up. A command that runs for another process ends when its caller goes. */
export function untilStopped(): { signal: AbortSignal; release(): void } {
  const [stopping, gone] = [new AbortController(), command().signal];
  const release = () => {
    for (const name of STOP_SIGNALS) process.off(name, stop);
  };
  function stop(): void {
    release();
    if (!gone) printDiagnostic('Stopping. Ctrl+C again ends this at once.');
    stopping.abort(new Cancelled());
  }
  if (gone) gone.addEventListener('abort', stop);
  else for (const name of STOP_SIGNALS) process.on(name, stop);
  return { signal: stopping.signal, release };
}

interface Ending {
  junit?: string;
  signal: AbortSignal;
  hasPassed: boolean;
  /** One for each result that failed for want of a server or a model. */
  statuses: number[];
}

/** Writes the report, and gives the exit status. */
export function conclude(results: TestCase[], { junit, signal, hasPassed, statuses }: Ending): number {
  try {
    if (junit) writeTextFile(path.resolve(junit), junitReport(results));
  } catch (error) {
    printFailure(failureOf(error));
    return EXIT.usage;
  }
  if (signal.aborted) return INTERRUPTED;
  if (hasPassed) return EXIT.success;
  // Where nothing else failed, the status says that.
  const failures = results.filter(({ trouble }) => trouble).length;
  return failures === statuses.length ? (statuses[0] ?? EXIT.serverError) : EXIT.serverError;
}
