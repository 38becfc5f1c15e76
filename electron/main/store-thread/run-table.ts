import type { Latency } from '#shared/checks.ts';
import { itemId } from '#shared/items.ts';
import type { Run, RunPosition } from '#shared/run.ts';
import type { Page } from '#shared/traffic.ts';
import { type Database, EVICT_TO } from './database.ts';
import { shareText, wholeText } from './text-table.ts';

const LISTED_ARGUMENTS_LENGTH = 300;
const DURATIONS_KEPT = 100;

/** `octet_length` does not read the text that it measures. */
const BYTES = `octet_length(run) +
  coalesce(octet_length(response), (SELECT octet_length(text) FROM texts WHERE texts.id = textIds ->> 0), 0)`;
const RESPONSE = `${wholeText('response')} AS response`;

export function runTable({ sql }: Database) {
  const totals = () =>
    sql('SELECT runBytes, evictedRuns FROM upkeep').get() as { runBytes: number; evictedRuns: number };

  function remove(ids: number[]): void {
    const chosen = 'FROM runs WHERE id IN (SELECT value FROM json_each(?))';
    sql(`UPDATE upkeep SET runBytes = runBytes - (SELECT total(${BYTES}) ${chosen})`).run(JSON.stringify(ids));
    sql(`DELETE ${chosen}`).run(JSON.stringify(ids));
  }

  function evict(targetBytes: number, keptId: number): void {
    let excess = totals().runBytes - targetBytes;
    const oldest = sql(`SELECT id, ${BYTES} AS bytes FROM runs WHERE id != ? AND NOT isRunning ORDER BY id`);
    const ids: number[] = [];
    for (const { id, bytes } of oldest.iterate(keptId)) {
      if (excess <= 0) break;
      excess -= Number(bytes);
      ids.push(Number(id));
    }
    remove(ids);
    sql('UPDATE upkeep SET evictedRuns = evictedRuns + ?').run(ids.length);
  }

  function save(run: Run, response: string | null, limitBytes: number): void {
    const isRunning = Number(run.status === 'running');
    const textIds = shareText({ sql }, response ?? '');
    remove([run.id]);
    const row = [run.id, itemId(run), isRunning, JSON.stringify(run), textIds ? null : response, textIds];
    sql('INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)').run(...row);
    sql(`UPDATE upkeep SET runBytes = runBytes + (SELECT ${BYTES} FROM runs WHERE id = ?)`).run(run.id);
    if (totals().runBytes > limitBytes) evict(limitBytes * EVICT_TO, run.id);
  }

  return {
    totals,
    save,
    remove,
    lastId: () => Number(sql(`SELECT seq FROM sqlite_sequence WHERE name = 'runs'`).get()?.seq ?? 0),
    /** Ends the runs that were under way when the workbench last did. */
    interrupt(): void {
      for (const { run, response } of sql(`SELECT run, ${RESPONSE} FROM runs WHERE isRunning`).all())
        save({ ...JSON.parse(String(run)), status: 'interrupted' }, response as string | null, Infinity);
    },
    clear(): void {
      sql('DELETE FROM runs WHERE NOT isRunning').run();
      sql(`UPDATE upkeep SET evictedRuns = 0, runBytes = (SELECT total(${BYTES}) FROM runs)`).run();
    },
  };
}

export const runQueries = ({ sql }: Database) => ({
  run(id: number): Run | undefined {
    const stored = sql('SELECT run FROM runs WHERE id = ?').get(id);
    return stored && JSON.parse(String(stored.run));
  },
  runResponse: (id: number) => sql(`SELECT ${RESPONSE} FROM runs WHERE id = ?`).get(id)?.response?.toString(),
  latestRunId: (item: string) =>
    sql('SELECT id FROM runs WHERE item = ? ORDER BY id DESC LIMIT 1').get(item)?.id as number | undefined,

  /** Where a run stands among the runs of its item. */
  runPosition(id: number): RunPosition | undefined {
    const found = sql(`
      SELECT count(*) FILTER (WHERE id <= :id) AS number, count(*) AS total,
             max(id) FILTER (WHERE id < :id) AS olderId, min(id) FILTER (WHERE id > :id) AS newerId
      FROM runs WHERE item = (SELECT item FROM runs WHERE id = :id)`).get({ id });
    if (!found?.total) return undefined;
    return Object.fromEntries(Object.entries(found).filter(([, value]) => value !== null)) as unknown as RunPosition;
  },

  /** Oldest first, as the traffic is. */
  runPage(offset: number | undefined, limit: number): Page<Run> {
    const total = Number(sql('SELECT count(*) AS total FROM runs').get()?.total);
    const start = offset ?? Math.max(0, total - limit);
    const rows = sql('SELECT run FROM runs ORDER BY id DESC LIMIT ? OFFSET ?')
      .all(Math.max(0, Math.min(limit, total - start)), Math.max(0, total - start - limit))
      .map((stored): Run => JSON.parse(String(stored.run)))
      .map((run) => ({ ...run, beginning: undefined, arguments: run.arguments.slice(0, LISTED_ARGUMENTS_LENGTH) }));
    return { total, offset: start, rows: rows.reverse() };
  },

  /** The latest answered calls of each tool of a server. */
  latencies(serverId: string): Latency[] {
    const prefix = itemId({ serverId, kind: 'tools', key: '' });
    const latest = sql(`
      SELECT run ->> 'durationMs' AS ms FROM runs
      WHERE item = ? AND run ->> 'size' IS NOT NULL AND run ->> 'wasReadLate' IS NULL ORDER BY id DESC LIMIT ?`);
    return sql('SELECT DISTINCT item FROM runs WHERE item > ? AND item < ?')
      .all(prefix, `${prefix.slice(0, -1)}0`)
      .map(({ item }) => ({
        key: String(item).slice(prefix.length),
        durations: latest
          .all(String(item), DURATIONS_KEPT)
          .map(({ ms }) => Number(ms))
          .reverse(),
      }))
      .filter(({ durations }) => durations.length > 0);
  },
});
