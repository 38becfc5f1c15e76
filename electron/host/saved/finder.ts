import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import { FileWatcher } from '../storage/watching.ts';
import { filesBelow } from './checked-files.ts';

/** A folder with more, such as a home, is no project. */
const MOST_FOLDERS = 20_000;
const FOLDERS_A_TURN = 50;

/** Finds the files of one kind that a command would, and then watches only the folders that have some. */
export class Finder {
  private readonly holders = new Map<string, Set<string>>();
  private readonly watcher: FileWatcher;
  private searching?: Promise<void>;

  constructor(
    private readonly suffix: string,
    onChange: () => void,
  ) {
    this.watcher = new FileWatcher(onChange);
  }

  /** Calls that overlap share one search, which begins again if the open folders change meanwhile. */
  async searchAll(rootsNow: () => string[]): Promise<void> {
    const roots = rootsNow();
    this.searching ??= Promise.all(roots.map((root) => this.search(root)))
      .finally(() => (this.searching = undefined))
      .then(() => (String(roots) === String(rootsNow()) ? undefined : this.searchAll(rootsNow)));
    await this.searching;
  }

  /** Looks through all of a project, a little at a time. */
  private async search(root: string): Promise<void> {
    const holders = new Set<string>();
    let count = 0;
    for (const [file] of filesBelow(root, this.suffix)) {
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
      const elsewhere = holders.flatMap((holder) => filesBelow(holder, this.suffix).next().value ?? []);
      for (const file of [...filesBelow(usual, this.suffix), elsewhere].flat().sort()) found.set(file, root);
      watched.push(usual, ...holders);
    }
    this.watcher.watch([...watched, ...[...found.keys()].flatMap((file) => [file, path.dirname(file)])]);
    return found;
  }
}
