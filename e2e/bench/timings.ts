// What the scripts of `npm run timings` share. BENCH_RUNS sets the number of runs, and PROFILE=1 saves profiles.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { instrument } from '../support/host-requests.ts';
import { CLI } from '../support/test.ts';
import { measure, median, painted, timed, when } from './measure.ts';
import { watchThreads } from './threads.ts';

export const RUNS = Number(process.env.BENCH_RUNS ?? 3);
export const SCALES = [1, 10];
export const RESULT = '[aria-label=Result]';

/** A shorter hold is not worth a mention. */
const NOTICED_MS = 50;

export const shows = (selector: string, text: string) =>
  when((place, part) => document.querySelector(place)?.textContent.includes(part), selector, text);

/** Prints the median time of the work, which gives `{ ms }`. */
export async function report(label: string, work, runs = RUNS, longestHolds = async () => ({})) {
  const samples = [];
  await longestHolds();
  for (let run = 0; run < runs; run++) samples.push((await work(run)).ms);
  const ms = median(samples);
  const holds = Object.entries(await longestHolds())
    .filter(([, held]) => held >= NOTICED_MS)
    .map(([thread, held]) => `, ${thread} held ${Math.round(held)} ms`);
  console.log(`= ${label.padEnd(56)}${ms.toFixed(ms < 10 ? 2 : 0)} ms${holds.join('')}`);
}

/** Instruments a window, and gives a `report` that also says which of its threads the work held. */
export async function reporterFor(workbench) {
  await instrument(workbench);
  const { longestHolds, profile } = await watchThreads(workbench);
  return (label: string, work, runs = RUNS) => {
    const reported = () => report(label, work, runs, longestHolds);
    return process.env.PROFILE ? profile(label, reported) : reported();
  };
}

/** Closes the app, and prints the size of its database. */
export async function reportStored({ app }, { data }) {
  await app.close();
  console.log(`=   stored in ${(fs.statSync(path.join(data, 'workbench.db')).size / 1e6).toFixed(1)} MB`);
}

export const pressRun = (workbench, condition: string) =>
  measure(workbench.page, workbench.button('Run', workbench.main), condition);

export const launchUntil = (launch, args, condition) => async () => {
  const start = performance.now();
  const workbench = await launch(args);
  await painted(workbench.page, condition);
  const ms = performance.now() - start;
  await workbench.app.close();
  return { ms };
};

/** Times a whole command, which must end with that status. */
export const command = (sandbox, args: string[], status = 0) =>
  timed(() => {
    const ended = spawnSync(process.execPath, [CLI, ...args], {
      env: sandbox.env,
      cwd: sandbox.project,
      maxBuffer: 2 ** 29,
    });
    if (ended.status !== status) throw new Error(`${args[0]} ended with ${ended.status}: ${ended.stderr}`);
  });
