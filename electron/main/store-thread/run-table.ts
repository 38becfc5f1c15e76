import type { DatabaseSync } from 'node:sqlite';
import type { Latency } from '#shared/checks.ts';
import { itemId } from '#shared/items.ts';
import type { Run, RunPosition } from '#shared/run.ts';
import type { Page } from '#shared/traffic.ts';
import { type Statements, statements } from './database.ts';

const LISTED_ARGUMENTS_LENGTH = 300;

const DURATIONS_KEPT = 100;

export class RunTable {
  private readonly sql: Statements;

  constructor(database: DatabaseSync) {
    this.sql = statements(database);
    database.exec(`UPDATE runs SET isRunning = 0, run = json_set(run, '$.status', 'interrupted') WHERE isRunning`);
  }

  lastId(): number {
    return Number(this.sql(`SELECT seq FROM sqlite_sequence WHERE name = 'runs'`).get()?.seq ?? 0);
  }

  save(run: Run, response: string | undefined): void {
    const isRunning = Number(run.status === 'running');
    this.sql('REPLACE INTO runs VALUES (?, ?, ?, ?, ?)').run(
      run.id,
      itemId(run),
      isRunning,
      JSON.stringify(run),
      response ?? null,
    );
  }

  get(id: number): Run | undefined {
    const stored = this.sql('SELECT run FROM runs WHERE id = ?').get(id);
    return stored && JSON.parse(String(stored.run));
  }

  response(id: number): string | undefined {
    return (this.sql('SELECT response FROM runs WHERE id = ?').get(id)?.response as string | null) ?? undefined;
  }

  latestId(item: string): number | undefined {
    return (this.sql('SELECT max(id) AS id FROM runs WHERE item = ?').get(item)?.id as number | null) ?? undefined;
  }

  /** Where a run stands among the runs of its item. */
  position(id: number): RunPosition | undefined {
    const found = this.sql(`
      SELECT count(*) FILTER (WHERE id <= :id) AS number, count(*) AS total,
             max(id) FILTER (WHERE id < :id) AS olderId, min(id) FILTER (WHERE id > :id) AS newerId
      FROM runs WHERE item = (SELECT item FROM runs WHERE id = :id)`).get({ id });
    if (!found?.total) return undefined;
    return Object.fromEntries(Object.entries(found).filter(([, value]) => value !== null)) as unknown as RunPosition;
  }

  /** Oldest first, as the traffic is. */
  page(offset: number | undefined, limit: number): Page<Run> {
    const total = Number(this.sql('SELECT count(*) AS total FROM runs').get()?.total);
    const start = offset ?? Math.max(0, total - limit);
    const rows = this.sql('SELECT run FROM runs ORDER BY id DESC LIMIT ? OFFSET ?')
      .all(Math.max(0, Math.min(limit, total - start)), Math.max(0, total - start - limit))
      .map((stored): Run => JSON.parse(String(stored.run)))
      .map((run) => ({ ...run, beginning: undefined, arguments: run.arguments.slice(0, LISTED_ARGUMENTS_LENGTH) }));
    return { total, offset: start, rows: rows.reverse() };
  }

  /** The latest answered calls of each tool of a server. */
  latencies(serverId: string): Latency[] {
    const prefix = itemId({ serverId, kind: 'tools', key: '' });
    const latest = this.sql(
      `SELECT run ->> 'durationMs' AS ms FROM runs WHERE item = ? AND run ->> 'size' IS NOT NULL ORDER BY id DESC LIMIT ?`,
    );
    return this.sql('SELECT DISTINCT item FROM runs WHERE item > ? AND item < ?')
      .all(prefix, `${prefix.slice(0, -1)}0`)
      .map(({ item }) => ({
        key: String(item).slice(prefix.length),
        durations: latest
          .all(String(item), DURATIONS_KEPT)
          .map(({ ms }) => Number(ms))
          .reverse(),
      }))
      .filter(({ durations }) => durations.length > 0);
  }

  moveServer(from: string, to: string): void {
    this.sql(
      `UPDATE runs SET item = :to || substr(item, length(:from) + 1), run = json_set(run, '$.serverId', :to)
       WHERE item GLOB :from || '/*'`,
    ).run({ from, to });
  }

  clear(): void {
    this.sql('DELETE FROM runs WHERE NOT isRunning').run();
  }
}
