import fs from 'node:fs';
import path from 'node:path';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import { type Json, stringifyJson } from '#shared/json.ts';
import type { SavedOutcome } from '#shared/saved/outcome.ts';
import { chosenHosts } from '../host/checks/project.ts';
import { findSavedCalls, nameOfFile, type ReadCall, readSavedCall } from '../host/saved/files.ts';
import { folderOf, serverFinder } from '../host/saved/projects.ts';
import { SavedCallRunner } from '../host/saved/runner.ts';
import { writeSnapshots } from '../host/saved/writing.ts';
import type { Server } from '../host/servers/server.ts';
import { writeTextFile } from '../host/storage/text-file.ts';
import { command } from './command.ts';
import { COMMAND_GOES_LAST } from './help.ts';
import { junitReport } from './junit.ts';
import { addKeptServers } from './kept/copies.ts';
import { showProgress } from './progress.ts';
import { EXIT, printable, printDiagnostic, printFailure, printLastFailure, printResult } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { createTerminalHost, findServer } from './terminal-host.ts';
import { BRIEFLY, describeResult, explain, type Result, summarize } from './test-report.ts';
import type { WatchServer } from './test-watch.ts';
import { exitStatus, printTroubles } from './with-server.ts';

export interface TestOptions extends Omit<TargetOptions, 'as'> {
  as?: HostName | 'all';
  update?: boolean;
  junit?: string;
  watch?: boolean;
  strict?: boolean;
}

const INTERRUPTED = 130;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

function filesIn(given: string[]): string[] {
  const found = (given.length > 0 ? given : ['.']).flatMap((place) => {
    const stats = fs.statSync(place, { throwIfNoEntry: false });
    if (!stats) throw new Fault('configuration', `${place} does not exist.`, { hint: COMMAND_GOES_LAST });
    return stats.isDirectory() ? findSavedCalls(path.resolve(place)) : path.resolve(place);
  });
  return [...new Set(found)];
}

/** Runs each file once: against the server that it names, or all against the target. */
async function playRound(
  paths: string[],
  target: Target,
  { as, ...options }: TestOptions,
  signal: AbortSignal,
  watchServer?: WatchServer,
): Promise<number> {
  const files = filesIn(paths);
  const hosts = as === 'all' ? chosenHosts(process.cwd()) : [as];
  const turns = hosts.flatMap((each) => files.map((file) => ({ file, each })));
  const host = createTerminalHost(options, { offersSampling: true });
  const given = target === undefined ? undefined : await findServer(host, target, options);
  const kept = typeof target === 'object' ? [] : await addKeptServers(host, options);
  const serverNamed = serverFinder(host, options.config);
  const runner = new SavedCallRunner(host, {
    by: 'test command',
    signal,
    isStrict: options.strict,
    keepsResults: options.json,
  });
  const used = new Set<Server>();
  const results: Result[] = [];
  const statuses: number[] = [];

  async function run(file: string, { call, problem }: ReadCall, each?: HostName): Promise<SavedOutcome> {
    const failed = (failure: Failure): SavedOutcome => ({ status: 'failed', steps: [], failure });
    if (!call) {
      const place = `${path.relative('.', file)}:${problem.line}:${problem.column}`;
      return failed({ side: 'configuration', message: `${place}: ${problem.message}` });
    }
    const folder = folderOf(file);
    try {
      const server = given ?? (await serverNamed(call.server, folder));
      server.givenProtocol = options.protocol;
      server.givenHost = each;
      const keeper = kept.find(({ name }) => name === server.entry.name);
      server.dev.givenGlobs = keeper?.watch;
      if (!used.has(server)) await watchServer?.(server, host);
      used.add(server);
      const update = (snapshots: Map<number, Json>) => writeSnapshots(file, snapshots, server.secrets);
      return await runner.run(
        { file, call, server, folder, isKept: keeper !== undefined },
        options.update ? update : undefined,
      );
    } catch (error) {
      if (error instanceof Cancelled) return { status: 'cancelled', steps: [] };
      statuses.push(exitStatus(error, false));
      return failed(host.secrets.hide(failureOf(error)));
    }
  }

  async function report(outcome: SavedOutcome, about: Omit<Result, keyof SavedOutcome>, read?: ReadCall) {
    const hasPassed = outcome.status === 'passed' || outcome.status === 'updated';
    const text = explain(outcome, read?.call) || 'It was called off.';
    const trouble = hasPassed ? undefined : ({ kind: outcome.failure ? 'error' : 'failure', text } as const);
    const alike = outcome.failure?.stderr && results.find((earlier) => earlier.trouble?.text === text);
    const result = { ...outcome, ...about, trouble };
    results.push(result);
    const details = alike ? `As for ${alike.file}.` : explain(outcome, read?.call, BRIEFLY);
    if (!options.json) await printResult(printable(describeResult(result, details)));
  }

  try {
    for (const [index, { file, each }] of turns.entries()) {
      if (signal.aborted) break;
      const [started, shown, read] = [performance.now(), path.relative('.', file), readSavedCall(file)];
      const asWhom = each ? ` as ${each}` : '';
      showProgress(`${index + 1} of ${turns.length}: ${shown}${asWhom}`);
      const outcome = await run(file, read, each);
      const seconds = (performance.now() - started) / 1000;
      await report(outcome, { name: nameOfFile(file) + asWhom, file: shown, host: each, seconds }, read);
    }
  } finally {
    const [faults, name] = [await runner.close(), 'the server, outside any file'];
    if (options.strict && faults.length > 0)
      await report({ status: 'failed', steps: [], faults }, { name, file: name, seconds: 0 });
    showProgress('');
    for (const server of used) printTroubles(server);
  }
  const tests = results.map(({ trouble: _, ...result }) => result);
  const failures = results.filter(({ trouble }) => trouble).length;
  const hasPassed = failures === 0 && turns.length > 0 && !signal.aborted;
  const summary = printable(summarize(results, turns.length, options.update));
  await printResult(`${options.json ? stringifyJson({ passed: hasPassed, summary, tests }) : summary}\n`);
  try {
    if (options.junit) writeTextFile(path.resolve(options.junit), junitReport(results));
  } catch (error) {
    printFailure(failureOf(error));
    return EXIT.usage;
  }
  if (signal.aborted) return INTERRUPTED;
  if (hasPassed) return EXIT.success;
  // Where nothing failed but the way to a server, the status says that.
  return failures === statuses.length ? (statuses[0] ?? EXIT.serverError) : EXIT.serverError;
}

/** The first Ctrl+C leaves time to clean up. A command that runs for another process ends when its caller goes. */
function untilStopped(): { signal: AbortSignal; release(): void } {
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

export async function test(paths: string[], target: Target, options: TestOptions): Promise<number> {
  const { signal, release } = untilStopped();
  /** Nothing ends the watch, and nothing of a round outlasts it. */
  async function watchedRound(watchServer: WatchServer): Promise<void> {
    const { cleanUps } = command();
    const before = cleanUps.length;
    await playRound(paths, target, options, AbortSignal.any([signal]), watchServer).catch(async (error) => {
      printFailure(failureOf(error));
      if (options.json) await printLastFailure();
    });
    for (const cleanUp of cleanUps.splice(before)) await cleanUp();
  }

  try {
    if (options.update && options.as === 'all')
      throw new Fault('configuration', '--update goes with one host, since a file has one snapshot.');
    if (options.update && options.watch)
      throw new Fault('configuration', '--update does not go with --watch: it would accept whatever a save breaks.');
    if (!options.watch) return await playRound(paths, target, options, signal);
    const files = filesIn(paths).filter((file) => paths.some((given) => path.resolve(given) === file));
    const folders = (paths.length > 0 ? paths : ['.'])
      .map((given) => path.resolve(given))
      .filter((given) => !files.includes(given));
    await (await import('./test-watch.ts')).onEachSave({ files, folders }, watchedRound, signal);
    return EXIT.success;
  } finally {
    release();
  }
}
