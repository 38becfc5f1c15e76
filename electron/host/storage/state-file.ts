import fs from 'node:fs';
import { dirname } from 'node:path';
import { type Failure, messageOf } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import { editTextFile, readTextFile } from './text-file.ts';

const VERSION = 1;

const LOCK = { staleMs: 2000, pauseMs: 5 };

/** Keeps other processes from changing the file meanwhile. Where no lock can be made, the write fails and says why. */
function lock(file: string): (() => void) | undefined {
  // Loaded late, since most commands write nothing.
  const { lockSync }: typeof import('proper-lockfile') = require('proper-lockfile');
  for (let waited = 0; waited < 2 * LOCK.staleMs; waited += LOCK.pauseMs) {
    try {
      fs.mkdirSync(dirname(file), { recursive: true });
      return lockSync(file, { realpath: false, stale: LOCK.staleMs });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK.pauseMs);
    }
  }
  return undefined;
}

export type Notify = (key: string, failure: Failure) => void;

/**
 * Entries by key in a JSON file that the window and the command line share, so each use reads it afresh.
 * A file that cannot be used is left as it is, and changes are then kept in memory.
 */
export class StateFile<Entry> {
  private unsaved?: Record<string, Entry>;

  constructor(
    private readonly path: string,
    private readonly notify: Notify,
  ) {}

  read(): Record<string, Entry> {
    try {
      return this.unsaved ?? this.parse(readTextFile(this.path) ?? '');
    } catch (error) {
      this.giveUp(error, {});
      return {};
    }
  }

  /** Undefined removes the entry. */
  set(key: string, entry: Entry | undefined): void {
    const release = lock(this.path);
    const { [key]: _, ...others } = this.read();
    this.write(entry === undefined ? others : { ...others, [key]: entry });
    release?.();
  }

  write(entries: Record<string, Entry>): void {
    if (this.unsaved) {
      this.unsaved = entries;
      return;
    }
    try {
      editTextFile(this.path, () => `${JSON.stringify({ version: VERSION, entries }, null, 2)}\n`);
    } catch (error) {
      this.giveUp(error, entries);
    }
  }

  private parse(text: string): Record<string, Entry> {
    if (text === '') return {};
    const { version, entries } = JSON.parse(text);
    if (version > VERSION) throw new Error('it was written by a newer version of MCP Workbench');
    if (version !== VERSION || !isObject(entries)) throw new Error('it is damaged');
    return entries as Record<string, Entry>;
  }

  private giveUp(error: unknown, entries: Record<string, Entry>): void {
    this.unsaved = entries;
    this.notify(this.path, {
      side: 'workbench',
      message: `${this.path} cannot be used (${messageOf(error)}).`,
      hint: 'The file is left as it is. Changes last until you quit.',
    });
  }
}
