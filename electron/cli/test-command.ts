import path from 'node:path';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import { type Json, stringifyJson } from '#shared/json.ts';
import type { SavedCall } from '#shared/saved/format.ts';
import type { SavedOutcome } from '#shared/saved/outcome.ts';
import { chosenHosts } from '../host/checks/project.ts';
import type { Read } from '../host/saved/file-format.ts';
import { SAVED_CALLS } from '../host/saved/files.ts';
import { folderOf } from '../host/saved/projects.ts';
import { SavedCallRunner } from '../host/saved/runner.ts';
import { writeSnapshots } from '../host/saved/writing.ts';
import { command } from './command.ts';
import { EXIT, printable, printFailure, printLastFailure, printResult, showProgress } from './report.ts';
import { conclude, filesIn, malformed, serversOf, untilStopped } from './suites.ts';
import type { Target, TargetOptions } from './target.ts';
import { createTerminalHost } from './terminal-host.ts';
import { BRIEFLY, describeResult, explain, type Result, summarize } from './test-report.ts';
import type { WatchServer } from './test-watch.ts';
import { exitStatus } from './with-server.ts';

export interface TestOptions extends Omit<TargetOptions, 'as'> {
  as?: HostName | 'all';
  update?: boolean;
  junit?: string;
  watch?: boolean;
  strict?: boolean;
}

/** Runs each file once: against the server that it names, or all against the target. */
async function playRound(
  paths: string[],
  target: Target,
  { as, ...options }: TestOptions,
  signal: AbortSignal,
  watchServer?: WatchServer,
): Promise<number> {
  const files = filesIn(paths, SAVED_CALLS);
  const hosts = as === 'all' ? chosenHosts(process.cwd()) : [as];
  const turns = hosts.flatMap((each) => files.map((file) => ({ file, each })));
  const host = createTerminalHost(options, { offersSampling: true });
  const servers = await serversOf(host, target, options);
  const runner = new SavedCallRunner(host, {
    by: 'test command',
    signal,
    isStrict: options.strict,
    keepsResults: options.json,
  });
  const watched = new Set<unknown>();
  const results: Result[] = [];
  const statuses: number[] = [];

  async function run(file: string, { value: call, problem }: Read<SavedCall>, each?: HostName): Promise<SavedOutcome> {
    const failed = (failure: Failure): SavedOutcome => ({ status: 'failed', steps: [], failure });
    if (!call) return failed(malformed(file, problem));
    try {
      const server = await servers.for(file, call.server);
      server.givenHost = each;
      const keeper = servers.kept.find(({ name }) => name === server.entry.name);
      server.dev.givenGlobs = keeper?.watch;
      if (!watched.has(server)) await watchServer?.(server, host);
      watched.add(server);
      const update = (snapshots: Map<number, Json>) => writeSnapshots(file, snapshots, server.secrets);
      return await runner.run(
        { file, call, server, folder: folderOf(file), isKept: keeper !== undefined },
        options.update ? update : undefined,
      );
    } catch (error) {
      if (error instanceof Cancelled) return { status: 'cancelled', steps: [] };
      statuses.push(exitStatus(error, false));
      return failed(host.secrets.hide(failureOf(error)));
    }
  }

  async function report(outcome: SavedOutcome, about: Omit<Result, keyof SavedOutcome>, call?: SavedCall) {
    const hasPassed = outcome.status === 'passed' || outcome.status === 'updated';
    const text = explain(outcome, call) || 'It was called off.';
    const trouble = hasPassed ? undefined : ({ kind: outcome.failure ? 'error' : 'failure', text } as const);
    const alike = outcome.failure?.stderr && results.find((earlier) => earlier.trouble?.text === text);
    const result = { ...outcome, ...about, trouble };
    results.push(result);
    const details = alike ? `As for ${alike.file}.` : explain(outcome, call, BRIEFLY);
    if (!options.json) await printResult(printable(describeResult(result, details)));
  }

  try {
    for (const [index, { file, each }] of turns.entries()) {
      if (signal.aborted) break;
      const [started, shown, read] = [performance.now(), path.relative('.', file), SAVED_CALLS.read(file)];
      const asWhom = each ? ` as ${each}` : '';
      showProgress(`${index + 1} of ${turns.length}: ${shown}${asWhom}`);
      const outcome = await run(file, read, each);
      const seconds = (performance.now() - started) / 1000;
      await report(outcome, { name: SAVED_CALLS.nameOf(file) + asWhom, file: shown, host: each, seconds }, read.value);
    }
  } finally {
    const [faults, name] = [await runner.close(), 'the server, outside any file'];
    if (options.strict && faults.length > 0)
      await report({ status: 'failed', steps: [], faults }, { name, file: name, seconds: 0 });
    servers.printTroubles();
  }
  const tests = results.map(({ trouble: _, ...result }) => result);
  const failures = results.filter(({ trouble }) => trouble).length;
  const hasPassed = failures === 0 && turns.length > 0 && !signal.aborted;
  const summary = printable(summarize(results, turns.length, options.update));
  await printResult(`${options.json ? stringifyJson({ passed: hasPassed, summary, tests }) : summary}\n`);
  return conclude(results, { junit: options.junit, signal, hasPassed, statuses });
}

async function watch(paths: string[], target: Target, options: TestOptions, signal: AbortSignal): Promise<number> {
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

  const places = (paths.length > 0 ? paths : ['.']).map((given) => path.resolve(given));
  const files = filesIn(paths, SAVED_CALLS).filter((file) => places.includes(file));
  const folders = places.filter((place) => !files.includes(place));
  await (await import('./test-watch.ts')).onEachSave({ files, folders }, watchedRound, signal);
  return EXIT.success;
}

export async function test(paths: string[], target: Target, options: TestOptions): Promise<number> {
  if (options.update && options.as === 'all')
    throw new Fault('configuration', '--update goes with one host, since a file has one snapshot.');
  if (options.update && options.watch)
    throw new Fault('configuration', '--update does not go with --watch: it would accept whatever a save breaks.');
  return untilStopped((signal) => (options.watch ? watch : playRound)(paths, target, options, signal));
}
