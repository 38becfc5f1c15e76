import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import { FileWatcher } from '../storage/watching.ts';
import { findSavedCalls, savedCallsBelow } from './files.ts';

/** A folder with more, such as a home, is no project. */
const MOST_FOLDERS = 20_000;
const FOLDERS_A_TURN = 50;

/** Finds the saved calls that `test` would, and then watches only the folders that have some. */
export class Finder {
  private readonly holders = new Map<string, Set<string>>();
  private readonly watcher: FileWatcher;

  constructor(onChange: () => void) {
    this.watcher = new FileWatcher(onChange);
  }

  /** Looks through all of a project, a little at a time. */
  async search(root: string): Promise<void> {
    const holders = new Set<string>();
    let count = 0;
    for (const [file] of savedCallsBelow(root)) {
      if (file) holders.add(path.dirname(file));
      if (++count > MOST_FOLDERS) break;
      if (count % FOLDERS_A_TURN === 0) await setImmediate();
    }
    this.holders.set(root, holders);
  }

  /** What is in the known places now, each with its root. */
  files(roots: string[]): Map<string, string> {
    const [found, watched] = [new Map<string, string>(), [] as string[]];
    for (const root of roots) {
      const [usual, holders] = [path.join(root, SAVED_FOLDER), [...(this.holders.get(root) ?? [])]];
      const elsewhere = holders.flatMap((holder) => savedCallsBelow(holder).next().value ?? []);
      for (const file of [...findSavedCalls(usual), ...elsewhere].sort()) found.set(file, root);
      watched.push(usual, ...holders);
    }
    this.watcher.watch([...watched, ...[...found.keys()].flatMap((file) => [file, path.dirname(file)])]);
    return found;
  }
}
