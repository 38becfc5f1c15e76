import type { SQLInputValue } from 'node:sqlite';
import QuickLRU from 'quick-lru';
import { CHAT_TRAFFIC_ID } from '#shared/chat.ts';
import type { TrafficFilter } from '#shared/contract.ts';
import { type Page, SHARED_RUN, type TrafficEntry, type TrafficRow } from '#shared/traffic.ts';
import { type Database, EVICT_TO } from './database.ts';
import { shareText, wholeText } from './text-table.ts';

const ROW_COLUMNS = 'id, time, serverId, kind, direction, method, size, failed, pairId, durationMs, runId, summary';
const BODY = wholeText('body');
/** What a row takes on disk besides its body. */
const ROW_OVERHEAD_BYTES = 200;
const VIEWS_KEPT = 8;

export interface TrafficTotals {
  lastId: number;
  bytes: number;
  evicted: number;
}

/** The ids that match a filter, which makes any page of it one lookup. It grows as traffic does. */
interface View {
  ids: number[];
  scannedTo: number;
}

function toRow<Row extends TrafficRow>(stored: Record<string, unknown>): Row {
  const row: Record<string, unknown> = {};
  for (const column in stored) if (stored[column] !== null) row[column] = stored[column];
  row.failed = row.failed === 1;
  return row as Row;
}

export class TrafficTable {
  private readonly sql: Database['sql'];
  private readonly views = new QuickLRU<string, View>({ maxSize: VIEWS_KEPT });

  constructor(private readonly database: Database) {
    this.sql = database.sql;
  }

  get totals(): TrafficTotals {
    return this.sql('SELECT * FROM trafficTotals').get() as unknown as TrafficTotals;
  }

  append(entries: TrafficEntry[], limitBytes: number): void {
    const insert = this.sql(
      `INSERT INTO traffic (${ROW_COLUMNS}, body, textIds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    );
    const pair = this.sql('UPDATE traffic SET pairId = ?, durationMs = ?, failed = ? WHERE id = ?');
    const { totals } = this;
    for (const entry of entries) {
      const { id, direction = null, method = null, pairId = null, durationMs = null, runId = null } = entry;
      const { time, serverId, kind, size, summary, body } = entry;
      const failed = Number(entry.failed);
      const textIds = shareText(this.database, body, serverId === CHAT_TRAFFIC_ID);
      const row = [id, time, serverId, kind, direction, method, size, failed, pairId, durationMs, runId, summary];
      insert.run(...row, textIds ? '' : body, textIds);
      if (pairId !== null) pair.run(id, durationMs, failed, pairId);
      totals.lastId = id;
      totals.bytes += size + ROW_OVERHEAD_BYTES;
    }
    if (totals.bytes > limitBytes) this.evict(totals, limitBytes * EVICT_TO);
    this.saveTotals(totals);
  }

  page(filter: TrafficFilter, offset: number | undefined, limit: number): Page<TrafficRow> {
    const { ids } = this.view(filter);
    const start = offset ?? Math.max(0, ids.length - limit);
    const select = this.sql(
      `SELECT ${ROW_COLUMNS} FROM traffic WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id`,
    );
    const rows = select.all(JSON.stringify(ids.slice(start, start + limit))).map(toRow);
    return { total: ids.length, offset: start, rows };
  }

  /** Every line that matches, and whose they are. */
  selection(filter: TrafficFilter): { ids: number[]; serverIds: string[] } {
    const { ids } = this.view(filter);
    const owners = this.sql('SELECT DISTINCT serverId FROM traffic WHERE id IN (SELECT value FROM json_each(?))').all(
      JSON.stringify(ids),
    );
    return { ids, serverIds: owners.map(({ serverId }) => String(serverId)) };
  }

  get(id: number): TrafficEntry | undefined {
    const stored = this.sql(`SELECT ${ROW_COLUMNS}, ${BODY} AS body FROM traffic WHERE id = ?`).get(id);
    return stored && toRow(stored);
  }

  clear(): void {
    this.sql('DELETE FROM traffic').run();
    this.saveTotals({ ...this.totals, bytes: 0, evicted: 0 });
    this.views.clear();
  }

  /** Requests to a model with their answers, and the lines of runs. */
  removeOfChat(requestIds: number[], runIds: number[]): void {
    const removed = this.sql(`
      WITH requests AS (SELECT value FROM json_each(?))
      DELETE FROM traffic WHERE id IN (
        SELECT id FROM traffic WHERE id >= (SELECT min(value) FROM requests) AND serverId = ?
           AND (id IN requests OR pairId IN requests)
        UNION ALL SELECT id FROM traffic WHERE runId IN (SELECT value FROM json_each(?))
      ) RETURNING size`).all(JSON.stringify(requestIds), CHAT_TRAFFIC_ID, JSON.stringify(runIds));
    const { totals } = this;
    for (const { size } of removed) totals.bytes -= Number(size) + ROW_OVERHEAD_BYTES;
    this.saveTotals(totals);
    this.views.clear();
  }

  private saveTotals({ lastId, bytes, evicted }: TrafficTotals): void {
    this.sql('UPDATE trafficTotals SET lastId = ?, bytes = ?, evicted = ?').run(lastId, bytes, evicted);
  }

  private evict(totals: TrafficTotals, targetBytes: number): void {
    let lastEvicted = 0;
    const oldest = this.sql('SELECT id, size FROM traffic WHERE id < ? ORDER BY id');
    for (const { id, size } of oldest.iterate(totals.lastId)) {
      if (totals.bytes <= targetBytes) break;
      totals.bytes -= Number(size) + ROW_OVERHEAD_BYTES;
      totals.evicted++;
      lastEvicted = Number(id);
    }
    this.sql('DELETE FROM traffic WHERE id <= ?').run(lastEvicted);
    for (const view of this.views.values()) view.ids = view.ids.filter((id) => id > lastEvicted);
  }

  private view(filter: TrafficFilter): View {
    const key = JSON.stringify([filter, this.database.generation]);
    const view = this.views.get(key) ?? { ids: [], scannedTo: 0 };
    this.views.set(key, view);
    if (view.scannedTo < this.totals.lastId) {
      const [where, values] = conditions(filter);
      const found = this.sql(
        `SELECT json_group_array(id) AS ids FROM (SELECT id FROM traffic WHERE id > ? ${where} ORDER BY id)`,
      );
      for (const id of JSON.parse(String(found.get(view.scannedTo, ...values)?.ids))) view.ids.push(id);
      view.scannedTo = this.totals.lastId;
    }
    return view;
  }
}

function conditions({ serverId, kinds, failedOnly, search, runId }: TrafficFilter): [string, SQLInputValue[]] {
  const clauses: [string, ...SQLInputValue[]][] = [];
  if (serverId !== undefined) clauses.push(['serverId = ?', serverId]);
  if (kinds) clauses.push(['kind IN (SELECT value FROM json_each(?))', JSON.stringify(kinds)]);
  // A request is marked when its response arrives, after a view may have passed it, so the response stands for both.
  if (failedOnly) clauses.push([`failed AND kind != 'request'`]);
  if (search) {
    const pattern = `%${search.replace(/[\\%_]/g, '\\$&')}%`;
    clauses.push([`(${BODY} LIKE ? ESCAPE '\\' OR method LIKE ? ESCAPE '\\')`, pattern, pattern]);
  }
  if (runId !== undefined) {
    // Its own lines, and the shared ones until it was answered or cancelled, or its server stopped.
    clauses.push([
      `id IN (SELECT id FROM traffic WHERE runId = ? UNION ALL
              SELECT shared.id FROM traffic request JOIN traffic shared
                ON shared.runId = ${SHARED_RUN} AND shared.serverId = request.serverId AND shared.id > request.id
               AND shared.id < coalesce(request.pairId, (
                     SELECT id FROM traffic WHERE id > request.id AND serverId = request.serverId
                        AND (kind = 'event' OR (runId = request.runId AND method = 'notifications/cancelled'))
                      ORDER BY id LIMIT 1), 1e18)
              WHERE request.runId = ? AND request.kind = 'request' AND request.direction = 'out')`,
      runId,
      runId,
    ]);
  }
  return [clauses.map(([clause]) => `AND ${clause}`).join(' '), clauses.flatMap(([, ...values]) => values)];
}
