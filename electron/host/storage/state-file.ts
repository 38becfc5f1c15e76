import fs from 'node:fs';
import { type Failure, Fault, messageOf } from '#shared/failure.ts';
import { isObject, own, tryParseJson } from '#shared/json.ts';
import { readTextFile } from './text-file.ts';
import { withLock, writeWholeSync } from './writing.ts';

const VERSION = 1;
const RETRY_MS = 1000;

const UNTIL_QUIT =
  'Unless that is put right, your change lasts only until you quit: what you revoked, removed or disabled will be back.';

/** Null takes the notice away. */
export type Notify = (key: string, failure: Failure | null) => void;

type Entries<Entry> = Record<string, Entry>;
type Change<Entry> = (entries: Entries<Entry>) => Entries<Entry>;

/** By path, so that changes outlive the object that made them, as when the profile is switched and back. */
const unsaved = new Map<string, { changes: unknown[]; save(): void }>();
let retrying: NodeJS.Timeout | undefined;

/** Tries again to write the changes that were refused. */
export function saveStateFiles(): void {
  clearTimeout(retrying);
  retrying = undefined;
  for (const { save } of [...unsaved.values()]) save();
}

const applied = <Entry>(changes: Change<Entry>[], entries: Entries<Entry>) =>
  changes.reduce((changed, change) => change(changed), entries);

/** Uses only the room that a file has already, so that a consent can be taken back on a full disk. */
function overwrite(file: string, entries: Entries<unknown>): boolean {
  try {
    if (Object.keys(entries).length === 0) fs.truncateSync(file);
    else {
      const texts = [fs.readFileSync(file), Buffer.from(JSON.stringify({ version: VERSION, entries }))];
      const length = Math.max(...texts.map((text) => text.length));
      // The old text goes first. If the room is not there after all, that fails and does no harm.
      for (const text of texts)
        fs.writeFileSync(file, Buffer.concat([text, Buffer.alloc(length - text.length, ' ')]), { flag: 'r+' });
    }
    return true;
  } catch {
    return false;
  }
}

/**
 * Entries by key in a JSON file that the window and the command line share, so each use reads it afresh.
 * A change that cannot be written holds in memory, and is made later to whatever the file has by then.
 */
export class StateFile<Entry> {
  private isUnreadable = false;
  private parsed?: { text: string; entries: Entries<Entry> };

  constructor(
    private readonly path: string,
    private readonly notify: Notify,
  ) {}

  /** The same objects for as long as the file has the same text, so they are not to be changed. */
  read(): Readonly<Entries<Entry>> {
    return applied(this.unsaved, this.readIfAble() ?? {});
  }

  /** Undefined removes the entry. */
  set(key: string, entry: Entry | undefined): void {
    this.update(key, () => entry);
  }

  /** No other process gets between the reading and the writing. `change` may be called more than once. */
  update(key: string, change: (entry: Entry | undefined) => Entry | undefined): void {
    this.change((entries) => {
      const entry = change(own(entries, key));
      const { [key]: _, ...others } = entries;
      return entry === undefined ? others : { ...entries, [key]: entry };
    });
  }

  /** Removes the entries that there are now, and none that another process adds before that can be written. */
  clear(): void {
    const known = this.readIfAble() && this.read();
    this.change((entries) =>
      Object.fromEntries(Object.entries(entries).filter(([key]) => known && !Object.hasOwn(known, key))),
    );
  }

  private get unsaved(): Change<Entry>[] {
    return (unsaved.get(this.path)?.changes ?? []) as Change<Entry>[];
  }

  private change(change: Change<Entry>): void {
    const problem = this.save([...this.unsaved, change]);
    if (problem) this.notify(this.path, { side: 'workbench', message: `${problem} ${UNTIL_QUIT}` });
  }

  /** Returns why it could not. */
  private save(changes: Change<Entry>[]): string | undefined {
    try {
      withLock(this.path, () => this.write(changes));
      if (unsaved.delete(this.path)) this.notify(this.path, null);
      return undefined;
    } catch (error) {
      unsaved.set(this.path, { changes, save: () => this.save(changes) });
      retrying ??= setTimeout(saveStateFiles, RETRY_MS).unref();
      return messageOf(error);
    }
  }

  private write(changes: Change<Entry>[]): void {
    const before = this.parse();
    const entries = applied(changes, before);
    if (JSON.stringify(entries) === JSON.stringify(before)) return;
    try {
      writeWholeSync(this.path, `${JSON.stringify({ version: VERSION, entries }, null, 2)}\n`);
    } catch (error) {
      if (!overwrite(this.path, entries)) throw error;
    }
  }

  private readIfAble(): Entries<Entry> | undefined {
    const wasUnreadable = this.isUnreadable;
    try {
      const entries = this.parse();
      this.isUnreadable = false;
      if (wasUnreadable && !unsaved.has(this.path)) this.notify(this.path, null);
      return entries;
    } catch (error) {
      this.isUnreadable = true;
      const hint = 'The file is left as it is. Changes last until you quit.';
      if (!wasUnreadable) this.notify(this.path, { side: 'workbench', message: messageOf(error), hint });
      return undefined;
    }
  }

  private parse(): Entries<Entry> {
    const text = readTextFile(this.path);
    if (!text) return {};
    if (text === this.parsed?.text) return this.parsed.entries;
    const { version, entries } = Object(tryParseJson(text));
    if (version === VERSION && isObject(entries)) {
      this.parsed = { text, entries: entries as Entries<Entry> };
      return this.parsed.entries;
    }
    const reason = version > VERSION ? 'it was written by a newer version of MCP Workbench' : 'it is damaged';
    throw new Fault('workbench', `${this.path} cannot be used: ${reason}.`);
  }
}
