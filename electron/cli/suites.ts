// What `test` and `eval` have in common: finding files and their servers, stopping, and ending.

import fs from 'node:fs';
import path from 'node:path';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import { escapeMarkup } from '#shared/format.ts';
import type { FileProblem } from '#shared/saved/outcome.ts';
import type { Host } from '../host/host.ts';
import { folderOf, serverFinder } from '../host/saved/projects.ts';
import type { Server } from '../host/servers/server.ts';
import { writeTextFile } from '../host/storage/text-file.ts';
import { command } from './command.ts';
import { addKeptServers } from './kept/copies.ts';
import { COMMAND_GOES_LAST } from './options.ts';
import { EXIT, printDiagnostic, printFailure, showProgress } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { findServer } from './terminal-host.ts';
import { printTroubles } from './with-server.ts';

export interface TestCase {
  name: string;
  file: string;
  seconds: number;
  /** Absent when it passed. */
  trouble?: { kind: 'failure' | 'error'; text: string };
}

const INTERRUPTED = 130;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function filesIn(given: string[], format: { find(folder: string): string[] }): string[] {
  const found = (given.length > 0 ? given : ['.']).flatMap((place) => {
    const stats = fs.statSync(place, { throwIfNoEntry: false });
    if (!stats) throw new Fault('configuration', `${place} does not exist.`, { hint: COMMAND_GOES_LAST });
    return stats.isDirectory() ? format.find(path.resolve(place)) : path.resolve(place);
  });
  return [...new Set(found)];
}

export const malformed = (file: string, { line, column, message }: FileProblem): Failure => ({
  side: 'configuration',
  message: `${path.relative('.', file)}:${line}:${column}: ${message}`,
});

/** Each file runs against the target, or else against the server that it names. */
export async function serversOf(host: Host, target: Target, options: TargetOptions) {
  const given = target === undefined ? undefined : await findServer(host, target, options);
  const kept = typeof target === 'object' ? [] : await addKeptServers(host, options);
  const [serverNamed, used] = [serverFinder(host, options.config), new Set<Server>()];
  return {
    kept,
    async for(file: string, name: string): Promise<Server> {
      const server = given ?? (await serverNamed(name, folderOf(file)));
      server.givenProtocol = options.protocol;
      used.add(server);
      return server;
    },
    printTroubles(): void {
      showProgress('');
      for (const server of used) printTroubles(server);
    },
  };
}

/** The first Ctrl+C leaves time to clean up. A command that runs for another process ends when its caller goes. */
export function untilStopped(work: (signal: AbortSignal) => Promise<number>): Promise<number> {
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
  return work(stopping.signal).finally(release);
}

/** XML cannot hold control characters at all, not even as references. */
const escaped = (text: string) => escapeMarkup(text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd'));

function junitReport(cases: TestCase[]): string {
  const count = (kind: string) => cases.filter(({ trouble }) => trouble?.kind === kind).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  const totals = `name="mcp-workbench" tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" time="${time}"`;
  const lines = cases.map(({ name, file, seconds, trouble }) => {
    const inside =
      trouble &&
      `<${trouble.kind} message="${escaped(trouble.text.trim().split('\n', 1)[0] ?? '')}">${escaped(trouble.text)}</${trouble.kind}>`;
    return `    <testcase name="${escaped(name)}" classname="${escaped(file)}" file="${escaped(file)}" time="${seconds.toFixed(3)}">${inside ?? ''}</testcase>\n`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite ${totals}>\n${lines.join('')}  </testsuite>\n</testsuites>\n`;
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
