import { DRAFT_PREFIX } from '#shared/items.ts';
import type { ListKind } from '#shared/mcp.ts';
import type { Run } from '#shared/run.ts';
import type { TrafficEntry, TrafficFilter } from '#shared/traffic.ts';
import { chatTable } from './chat-table.ts';
import { openDatabase, statements } from './database.ts';
import { RunTable } from './run-table.ts';
import { TrafficTable } from './traffic-table.ts';

export interface ListCount {
  serverId: string;
  kind: ListKind;
  count: number;
}

/** All that the window keeps in SQLite. */
export function openStore(file: string) {
  const database = openDatabase(file);
  const sql = statements(database);
  const traffic = new TrafficTable(database);
  const runs = new RunTable(database);
  return {
    summary: () => ({
      traffic: traffic.totals,
      lastRunId: runs.lastId(),
      lists: sql('SELECT serverId, kind, count FROM lists').all() as unknown as ListCount[],
    }),
    appendTraffic(entries: TrafficEntry[], limitBytes: number) {
      traffic.append(entries, limitBytes);
      return traffic.totals;
    },
    trafficPage: (filter: TrafficFilter, offset: number | undefined, limit: number) =>
      traffic.page(filter, offset, limit),
    trafficEntry: (id: number) => traffic.get(id),
    trafficSelection: (filter: TrafficFilter) => traffic.selection(filter),
    clearTraffic: () => traffic.clear(),

    saveRun: (run: Run, response: string | undefined) => runs.save(run, response),
    run: (id: number) => runs.get(id),
    runResponse: (id: number) => runs.response(id),
    runPosition: (id: number) => runs.position(id),
    latestRunId: (item: string) => runs.latestId(item),
    runPage: (offset: number | undefined, limit: number) => runs.page(offset, limit),
    latencies: (serverId: string) => runs.latencies(serverId),
    clearRuns: () => runs.clear(),

    list: (serverId: string, kind: ListKind) =>
      sql('SELECT items FROM lists WHERE serverId = ? AND kind = ?').get(serverId, kind)?.items as string | undefined,
    putList(serverId: string, kind: ListKind, list: { text: string; count: number } | undefined) {
      if (list) sql('REPLACE INTO lists VALUES (?, ?, ?, ?)').run(serverId, kind, list.count, list.text);
      else sql('DELETE FROM lists WHERE serverId = ? AND kind = ?').run(serverId, kind);
    },

    /** A renamed server has a new id, and keeps its runs and drafts. */
    moveServer(from: string, to: string) {
      runs.moveServer(from, to);
      sql(`UPDATE OR REPLACE ui SET key = :to || substr(key, length(:from) + 1) WHERE key GLOB :from || '/*'`).run({
        from: DRAFT_PREFIX + from,
        to: DRAFT_PREFIX + to,
      });
    },

    ...chatTable(database),

    value: (key: string) => sql('SELECT value FROM ui WHERE key = ?').get(key)?.value as string | undefined,
    putValue: (key: string, value: string) => void sql('REPLACE INTO ui VALUES (?, ?)').run(key, value),

    close: () => database.close(),
  };
}

export type Store = ReturnType<typeof openStore>;
