import fs from 'node:fs';
import path from 'node:path';
import type { Definition } from '#shared/config/definition.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import type { Json } from '#shared/json.ts';
import { SAVED_FOLDER, SAVED_SUFFIX, type SavedCall } from '#shared/saved/format.ts';
import type { SavedOutcome } from '#shared/saved/outcome.ts';
import { Runs, storingNothing } from '../host/runs/runs.ts';
import { findSavedCalls, nameOfFile, readSavedCall, targetOf } from '../host/saved/files.ts';
import { runSavedCall } from '../host/saved/runner.ts';
import { writeSnapshot } from '../host/saved/writing.ts';
import { editTextFile } from '../host/storage/text-file.ts';
import { junitReport, type TestCase } from './junit.ts';
import { EXIT, printable, printResult } from './report.ts';
import type { TargetOptions } from './target.ts';
import { createTerminalHost, findServer, loadConfiguration } from './terminal-host.ts';

export interface TestOptions extends TargetOptions {
  update?: boolean;
  junit?: string;
}

function filesIn(given: string[]): string[] {
  const found = (given.length > 0 ? given : ['.']).flatMap((place) => {
    const stats = fs.statSync(place, { throwIfNoEntry: false });
    if (!stats)
      throw new Fault('configuration', `${place} does not exist.`, { hint: "A server's command goes last, after --." });
    return stats.isDirectory() ? findSavedCalls(path.resolve(place)).files : path.resolve(place);
  });
  return [...new Set(found)];
}

/** The project that a file is in, which is what `${workspaceFolder}` means in it. */
function folderOf(file: string): string {
  const at = file.lastIndexOf(`${path.sep}${SAVED_FOLDER}${path.sep}`);
  return at > 0 ? file.slice(0, at) : process.cwd();
}

function explain({ steps, failure }: SavedOutcome, call: SavedCall | undefined): string {
  const lines = steps.flatMap(({ failures, mismatches }, index) => {
    const step = call?.steps[index];
    const differences = mismatches.flatMap(({ pointer, expected, actual }) => [
      `The snapshot differs at ${pointer || 'its root'}`,
      ...(expected === undefined ? [] : [`  - ${expected}`]),
      ...(actual === undefined ? [] : [`  + ${actual}`]),
    ]);
    const where = step && steps.length > 1 ? `Step ${index + 1}, ${targetOf(step).key}: ` : '';
    return [...failures, ...differences].map((line) => (line.startsWith(' ') ? line : where + line));
  });
  return [...lines, failure?.message, ...(failure?.stderr ?? []), failure?.hint].filter(Boolean).join('\n');
}

/** Runs saved calls: each against the server that it names, or all against the target. */
export async function test(
  paths: string[],
  target: Definition | string | undefined,
  options: TestOptions,
): Promise<number> {
  const files = filesIn(paths);
  const host = createTerminalHost(options, { offersSampling: true });
  const runs = new Runs(host, storingNothing());
  const given = target === undefined ? await loadConfiguration(host, options) : await findServer(host, target, options);
  const results: (TestCase & SavedOutcome)[] = [];
  try {
    for (const file of files) {
      const started = performance.now();
      const shown = path.relative('.', file);
      const { call, problem } = readSavedCall(file);
      const attempt = async () => {
        if (!call) throw new Fault('configuration', `${shown}:${problem.line}:${problem.column}: ${problem.message}`);
        const server = given ?? host.serverNamed(call.server);
        server.givenProtocol = options.protocol;
        const update = options.update
          ? (step: number, snapshot: Json) => writeSnapshot(file, step, snapshot)
          : undefined;
        return runSavedCall(call, { host, runs, server, folder: folderOf(file), isApproved: true, update });
      };
      const outcome = await attempt().catch(
        (error): SavedOutcome => ({ status: 'failed', steps: [], failure: failureOf(error) }),
      );
      const [text, ms] = [explain(outcome, call), performance.now() - started];
      const hasPassed = outcome.status === 'passed' || outcome.status === 'updated';
      results.push({
        ...outcome,
        name: nameOfFile(file),
        file: shown,
        seconds: ms / 1000,
        trouble: hasPassed ? undefined : { kind: outcome.failure ? 'error' : 'failure', text },
      });
      if (!options.json)
        await printResult(
          printable(
            `${outcome.status.padEnd(7)} ${shown} (${formatDuration(ms)})\n${text && `${text.replace(/^/gm, '        ')}\n`}`,
          ),
        );
    }
  } finally {
    await host.servers.stopAll();
  }
  if (options.junit) editTextFile(path.resolve(options.junit), () => junitReport(results));
  const failed = results.filter(({ trouble }) => trouble).length;
  const isOutdated = results.some(
    ({ trouble, steps }) => trouble && steps.some(({ mismatches }) => mismatches.length > 0),
  );
  const summary =
    files.length === 0
      ? `No saved call (*${SAVED_SUFFIX}) was found.`
      : `${results.length - failed} passed, ${failed} failed${isOutdated ? '. If the new answers are right, pass --update.' : ''}`;
  await printResult(
    `${options.json ? JSON.stringify({ tests: results.map(({ trouble: _, ...result }) => result) }) : summary}\n`,
  );
  return failed > 0 || files.length === 0 ? EXIT.serverError : EXIT.success;
}
