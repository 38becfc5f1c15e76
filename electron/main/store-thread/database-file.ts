import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Worker } from 'node:worker_threads';
import { messageOf } from '#shared/failure.ts';
import { realPath, replacementFor } from '../../host/storage/writing.ts';

const releasingTexts = (table: string) => `
  CREATE TRIGGER ${table}Released AFTER DELETE ON ${table} WHEN old.textIds IS NOT NULL BEGIN
    UPDATE textUses SET uses = uses - 1 WHERE id IN (SELECT value FROM json_each(old.textIds));
  END;`;

/** Step N takes a store from version N to N + 1. Released steps never change. */
export const MIGRATIONS = [
  `CREATE TABLE traffic (
     id INTEGER PRIMARY KEY, time INTEGER NOT NULL, serverId TEXT NOT NULL, kind TEXT NOT NULL, direction TEXT,
     method TEXT, size INTEGER NOT NULL, failed INTEGER NOT NULL, pairId INTEGER, durationMs REAL, runId INTEGER,
     summary TEXT NOT NULL, body TEXT NOT NULL
   );
   CREATE INDEX trafficByRun ON traffic (runId) WHERE runId IS NOT NULL;
   CREATE TABLE trafficTotals (lastId INTEGER NOT NULL, bytes INTEGER NOT NULL, evicted INTEGER NOT NULL);
   INSERT INTO trafficTotals VALUES (0, 0, 0);
   CREATE TABLE runs (
     id INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL, isRunning INTEGER NOT NULL, run TEXT NOT NULL, response TEXT
   );
   CREATE INDEX runsByItem ON runs (item);
   CREATE INDEX runsUnderWay ON runs (id) WHERE isRunning;
   CREATE TABLE lists (
     serverId TEXT NOT NULL, kind TEXT NOT NULL, count INTEGER NOT NULL, items TEXT NOT NULL, PRIMARY KEY (serverId, kind)
   );
   CREATE TABLE ui (key TEXT PRIMARY KEY, value TEXT NOT NULL);`,
  `CREATE TABLE conversations (id TEXT PRIMARY KEY, title TEXT NOT NULL, updatedAt INTEGER NOT NULL);
   CREATE TABLE messages (
     conversationId TEXT NOT NULL, id INTEGER NOT NULL, message TEXT NOT NULL, PRIMARY KEY (conversationId, id)
   );`,
  // A store that is mostly free pages was cleared by a version that left the bytes in the file.
  `CREATE TABLE upkeep (runBytes INTEGER NOT NULL, evictedRuns INTEGER NOT NULL, holdsDeleted INTEGER NOT NULL);
   INSERT INTO upkeep VALUES (
     (SELECT total(octet_length(run)) + total(octet_length(response)) FROM runs), 0,
     (SELECT 2 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count)
   );`,
  // `upTo` is the size of this trial and of all that were ever stored before it.
  `CREATE TABLE trials (upTo INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, messages TEXT NOT NULL);`,
  // The count has a table of its own, since SQLite writes a whole row anew to change any of it.
  `CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
   CREATE TABLE textUses (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, uses INTEGER NOT NULL);
   ALTER TABLE traffic ADD COLUMN textIds TEXT;
   ALTER TABLE runs ADD COLUMN textIds TEXT;
   ${releasingTexts('traffic')}
   ${releasingTexts('runs')}
   CREATE TRIGGER textUnused AFTER UPDATE ON textUses WHEN new.uses = 0 BEGIN
     DELETE FROM texts WHERE id = new.id;
     DELETE FROM textUses WHERE id = new.id;
   END;`,
];

function versionOf(connection: DatabaseSync): number {
  const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
  if (version > MIGRATIONS.length) throw new Error('it was written by a newer version of MCP Workbench');
  return version;
}

export function migrate(connection: DatabaseSync): void {
  for (const step of MIGRATIONS.slice(versionOf(connection))) connection.exec(step);
  connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
}

/** SQLite's PERM, BUSY, READONLY, IOERR, FULL and CANTOPEN. */
const REFUSALS = [3, 5, 8, 10, 13, 14];
const FULL_BELOW_BYTES = 2 ** 20;

/** Whether the disk or the system said no, which it may not say next time. */
export function isRefusal(error: unknown): boolean {
  const { errcode = 0, code } = error as { errcode?: number; code?: string };
  return REFUSALS.includes(errcode & 0xff) || code === 'ENOSPC';
}

function roomBeside(file: string): number {
  try {
    const { bavail, bsize } = fs.statfsSync(path.dirname(file));
    return bavail * bsize;
  } catch {
    return Infinity;
  }
}

/** SQLite often calls a full disk an I/O error. */
export const causeOf = (error: unknown, file: string) =>
  isRefusal(error) && (/full|ENOSPC/.test(messageOf(error)) || roomBeside(file) < FULL_BELOW_BYTES)
    ? 'the disk is full'
    : messageOf(error);

/** Opened `alone`, it does without SQLite's shared-memory file, for which a full disk has no room. */
export function connect(file: string, how: 'shared' | 'alone'): DatabaseSync {
  if (file !== ':memory:') fs.mkdirSync(path.dirname(file), { recursive: true });
  const connection = new DatabaseSync(file);
  try {
    if (how === 'alone') connection.exec('PRAGMA locking_mode = EXCLUSIVE');
    versionOf(connection);
    if (how === 'shared') connection.exec('PRAGMA page_size = 16384; PRAGMA journal_mode = WAL');
    connection.exec('PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY');
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

export const hasContent = (file: string) => fs.existsSync(file) && fs.statSync(file).size > 0;

/** For reading, and for changes that stay in memory, when the file cannot be opened as usual. */
export function standIn(file: string): DatabaseSync {
  try {
    return connect(hasContent(file) ? file : ':memory:', 'alone');
  } catch {
    return connect(':memory:', 'alone');
  }
}

const COPYING = `
  process.removeAllListeners('warning');
  const { DatabaseSync } = require('node:sqlite');
  const [file, copy] = require('node:worker_threads').workerData;
  const source = new DatabaseSync(file);
  source.prepare('VACUUM INTO ?').run(copy);
  source.close();
  const made = new DatabaseSync(copy);
  made.exec('UPDATE upkeep SET holdsDeleted = 0; PRAGMA journal_mode = WAL');
  made.close();`;

/**
 * Replaces the file by a copy of what is in use, and so closes the connection. Copying can take many seconds, and has a
 * thread of its own. Nothing may be committed meanwhile, or `isWanted` must say no.
 */
export async function compact(connection: DatabaseSync, file: string, isWanted: () => boolean): Promise<void> {
  const inUse = new Error('another program is using it');
  const replacement = replacementFor(file, 'workbench-copy');
  replacement.discard();
  if (connection.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get()?.busy) throw inUse;
  const used = `SELECT (page_count - freelist_count) * page_size AS bytes
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
  if (Number(connection.prepare(used).get()?.bytes) > roomBeside(file))
    throw new Error('the disk has no room for a copy of the rest');
  try {
    fs.writeFileSync(replacement.path, '', replacement.options);
    await once(new Worker(COPYING, { eval: true, workerData: [file, replacement.path] }), 'exit');
    if (!isWanted()) return;
    connection.close();
    // The last to close removes the log. One that stayed would be taken for the copy's.
    if (fs.existsSync(`${realPath(file)}-wal`)) throw inUse;
    replacement.commit();
  } finally {
    replacement.discard();
  }
}
