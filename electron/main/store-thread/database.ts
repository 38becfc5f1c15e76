import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';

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
];

export function inTransaction(database: DatabaseSync, work: () => void): void {
  database.exec('BEGIN');
  try {
    work();
    database.exec('COMMIT');
  } catch (error) {
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

export function openDatabase(file: string): DatabaseSync {
  if (file !== ':memory:') fs.mkdirSync(path.dirname(file), { recursive: true });
  const database = new DatabaseSync(file);
  try {
    const version = Number(database.prepare('PRAGMA user_version').get()?.user_version);
    if (version > MIGRATIONS.length) throw new Error('it was written by a newer version of MCP Workbench');
    database.exec('PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    inTransaction(database, () => {
      for (const step of MIGRATIONS.slice(version)) database.exec(step);
      database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Prepares each statement once. */
export function statements(database: DatabaseSync) {
  const prepared = new Map<string, ReturnType<DatabaseSync['prepare']>>();
  return (sql: string) => {
    const statement = prepared.get(sql) ?? database.prepare(sql);
    prepared.set(sql, statement);
    return statement;
  };
}
export type Statements = ReturnType<typeof statements>;
