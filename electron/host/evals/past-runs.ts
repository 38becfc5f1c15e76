// The last runs, in files that the window and the command line share: one for each eval file, model and host.

import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { EvalRun } from '#shared/evals/run.ts';
import { shortHash } from '../hash.ts';
import { type Notify, StateFile } from '../storage/state-file.ts';
import { realPath } from '../storage/writing.ts';
import type { Texts } from './results.ts';

const MOST = { files: 200, bytes: 32 * 2 ** 20, runCharacters: 2 * 2 ** 20 };

interface Parts {
  services: { dataFolder: string };
  notify: Notify;
}

interface PastRun {
  run: EvalRun;
  texts: Texts;
}

const folderOf = ({ services }: Parts) => path.join(services.dataFolder, 'evals');
const prefixOf = (file: string) => shortHash(realPath(file));
const open = (parts: Parts, name: string) => new StateFile<PastRun>(path.join(folderOf(parts), name), parts.notify);
const fileOf = (parts: Parts, { file, model, as }: EvalRun) =>
  open(parts, `${prefixOf(file)}-${shortHash(model.id, as)}.json`);

function namesIn(folder: string): string[] {
  const isThere = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isThere ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
}

/** A file's last runs for each model and host, by the window or the command line. The newest is first. */
export function pastRuns(parts: Parts, file: string): EvalRun[] {
  const prefix = prefixOf(file);
  return namesIn(folderOf(parts))
    .filter((name) => name.startsWith(prefix))
    .flatMap((name) => Object.values(open(parts, name).read()).map(({ run }) => run))
    .sort((a, b) => b.startedAt - a.startedAt);
}

export const lastFinished = (parts: Parts, run: EvalRun): PastRun | undefined => fileOf(parts, run).read().finished;

function dropOldest(folder: string): void {
  const files = namesIn(folder).flatMap((name) => {
    const stats = fs.statSync(path.join(folder, name), { throwIfNoEntry: false });
    return stats ? { name, ...stats } : [];
  });
  let bytes = 0;
  for (const [index, { name, size }] of files.sort((a, b) => b.mtimeMs - a.mtimeMs).entries()) {
    bytes += size;
    if (index >= MOST.files || bytes > MOST.bytes) fs.rmSync(path.join(folder, name), { force: true });
  }
}

/** A run that ended early stays beside the last finished one, which the next is still compared with. */
export async function keepRun(parts: Parts, whole: EvalRun, texts: Texts): Promise<void> {
  const isSmall = JSON.stringify(whole).length <= MOST.runCharacters;
  const run = isSmall ? whole : { ...whole, cases: whole.cases.map((result) => ({ ...result, outcomes: [] })) };
  const file = fileOf(parts, run);
  file.set('unfinished', run.status === 'finished' ? undefined : { run, texts: {} });
  // Each change reads and writes the whole file.
  await setImmediate();
  if (run.status === 'finished') file.set('finished', { run, texts });
  dropOldest(folderOf(parts));
}
