import type { Definition } from '#shared/config/definition.ts';
import type { FileServer } from '#shared/config/file.ts';
import { shortHash } from '../hash.ts';
import type { StateFile } from '../storage/state-file.ts';

export interface Identity {
  id: string;
  name: string;
  /** A hash, by which it is known again under another name. */
  definition: string;
  /** One that is gone from its file may come back, as when a branch is switched. One that was removed may not. */
  state: 'present' | 'gone' | 'removed';
  isMoved?: boolean;
}

export interface FileContents {
  path: string;
  servers: FileServer[];
  /** Whether a server that is not among them is really absent, and not just unreadable. */
  lacks(name: string): boolean;
}

/** Gives each server in a file an id that follows it through renames and moves, and is never used twice. */
export class Identities {
  /** By file. */
  private all: Record<string, Identity[]> = {};
  /** By file and name. */
  private readonly present = new Map<string, Map<string, Identity>>();
  private taken = new Set<string>();
  private readonly hashes = new WeakMap<Definition, string>();

  constructor(
    private readonly file: StateFile<Identity[]>,
    /** A command works out the same ids as the window would, and leaves the writing to it. */
    private readonly isWritten: boolean,
  ) {}

  /** For a server that the file does not have, the id that a new one would get. */
  of(path: string, name: string): Pick<Identity, 'id' | 'isMoved'> {
    const { id = this.newId(path, name), isMoved } = this.present.get(path)?.get(name) ?? {};
    return { id, isMoved };
  }

  /** Matches the servers that the files hold now with those that they held. */
  follow(files: FileContents[]): void {
    this.change(() => {
      const arrivals = files.flatMap((file) => this.arrivalsIn(file));
      const gone = new Map<string, { known: Identity; from: Identity[] }[]>();
      for (const from of files.map((file) => this.in(file.path)))
        for (const known of from.filter(({ state }) => state === 'gone'))
          gone.set(known.definition, [...(gone.get(known.definition) ?? []), { known, from }]);
      for (const { path, name, definition } of arrivals) {
        const own = this.in(path);
        const same = gone.get(definition) ?? [];
        const fromHere = same.filter(({ from }) => from === own);
        // From another file, only one of the same name counts.
        const earlier =
          (fromHere.length > 0 ? fromHere : same).find(({ known }) => known.name === name) ?? fromHere.at(-1);
        if (earlier) {
          same.splice(same.indexOf(earlier), 1);
          earlier.from.splice(earlier.from.indexOf(earlier.known), 1);
        }
        const id = earlier?.known.id ?? this.newId(path, name);
        const isMoved = earlier?.known.isMoved ?? (earlier && earlier.from !== own ? true : undefined);
        this.taken.add(id);
        own.push({ id, name, definition, state: 'present', isMoved });
      }
    });
  }

  /** For a rename that comes with other changes, and so could not be recognised. */
  rename(id: string, name: string): void {
    this.changeOne(id, { name });
  }

  /** The same for a move to another file. */
  move(id: string, path: string, name: string): void {
    this.change(() => {
      const from = Object.values(this.all).find((all) => all.some((known) => known.id === id)) ?? [];
      const index = from.findIndex((known) => known.id === id);
      for (const known of from.splice(index, 1)) this.in(path).push({ ...known, name, isMoved: true });
    });
  }

  remove(id: string): void {
    this.changeOne(id, { state: 'removed' });
  }

  private newId(path: string, name: string): string {
    let id = shortHash(path, name);
    while (this.taken.has(id)) id = shortHash(id);
    return id;
  }

  private hashOf(definition: Definition): string {
    const hash = this.hashes.get(definition) ?? shortHash(definition);
    this.hashes.set(definition, hash);
    return hash;
  }

  private in(path: string): Identity[] {
    this.all[path] ??= [];
    return this.all[path];
  }

  /** Notes what has changed or left, and returns what is new. */
  private arrivalsIn({ path, servers, lacks }: FileContents) {
    const unmatched = new Map(servers.toReversed().map(({ name, definition }) => [name, this.hashOf(definition)]));
    for (const known of this.in(path).filter(({ state }) => state === 'present')) {
      known.definition = unmatched.get(known.name) ?? known.definition;
      if (!unmatched.delete(known.name) && lacks(known.name)) known.state = 'gone';
    }
    return [...unmatched].map(([name, definition]) => ({ path, name, definition }));
  }

  private changeOne(id: string, change: Partial<Identity>): void {
    this.change(() => {
      for (const known of Object.values(this.all).flat()) if (known.id === id) Object.assign(known, change);
    });
  }

  private change(work: () => void): void {
    const before = this.file.read();
    const copies = Object.entries(before).map(([path, all]) => [path, all.map((known) => ({ ...known }))] as const);
    this.all = Object.fromEntries(copies);
    this.taken = new Set(copies.flatMap(([, all]) => all.map(({ id }) => id)));
    work();
    this.present.clear();
    for (const [path, all] of Object.entries(this.all)) {
      const present = all.filter(({ state }) => state === 'present').reverse();
      this.present.set(path, new Map(present.map((known) => [known.name, known])));
      if (this.isWritten && JSON.stringify(all) !== JSON.stringify(before[path] ?? [])) this.file.set(path, all);
    }
  }
}
