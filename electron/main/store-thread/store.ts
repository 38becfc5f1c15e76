import type { ChatMessage, ConversationSummary } from '#shared/chat.ts';
import type { TrafficFilter } from '#shared/contract.ts';
import type { Failure } from '#shared/failure.ts';
import type { CatalogKind } from '#shared/mcp.ts';
import type { Run } from '#shared/run.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import { Database } from './database.ts';
import { runQueries, runTable } from './run-table.ts';
import { TrafficTable } from './traffic-table.ts';

/** What a line or a run takes in memory besides its text. */
const OVERHEAD_BYTES = 1000;
const BATCH_BYTES = 2 * 2 ** 20;
const TRIAL_BYTES = 64 * 2 ** 20;

export interface ListCount {
  serverId: string;
  kind: CatalogKind;
  count: number;
}

export interface StoreStatus {
  /** How many lines and runs were removed to stay within the limits. */
  evicted: number;
  evictedRuns: number;
  trouble?: Failure;
}

export interface StoreListener {
  /** Traffic or runs have changed, or whether they can be saved. */
  storeChanged(status: StoreStatus): void;
}

/** All that the window keeps in SQLite. */
export function openStore(file: string, onChange: StoreListener['storeChanged'] = () => {}, heldBytes?: number) {
  const database = new Database(file, () => changed(), heldBytes);
  const { sql } = database;
  const traffic = new TrafficTable(database);
  const runs = runTable(database);
  const messages = (conversationId: string) =>
    sql('SELECT message FROM messages WHERE conversationId = ? ORDER BY id')
      .all(conversationId)
      .map(({ message }) => String(message));
  const status = (): StoreStatus => ({
    evicted: traffic.totals.evicted,
    evictedRuns: runs.totals().evictedRuns,
    trouble: database.trouble,
  });
  const changed = () => onChange(status());
  function erase(remove: () => void) {
    database.erase(remove);
    changed();
  }
  database.write({ apply: runs.interrupt });
  return {
    summary: () => ({
      status: status(),
      lastTrafficId: traffic.totals.lastId,
      lastRunId: runs.lastId(),
      lists: sql('SELECT serverId, kind, count FROM lists').all() as unknown as ListCount[],
    }),
    isLasting: () => database.isLasting,

    appendTraffic(entries: TrafficEntry[], limitBytes: number) {
      database.write({
        bytes: entries.reduce((bytes, { body }) => bytes + body.length + OVERHEAD_BYTES, 0),
        apply: () => traffic.append(entries, database.limit(limitBytes)),
      });
      changed();
      return database.backlog();
    },
    trafficPage: (filter: TrafficFilter, offset: number | undefined, limit: number) =>
      traffic.page(filter, offset, limit),
    trafficEntry: (id: number) => traffic.get(id),
    /** Stops once it has a few megabytes, so that taking them in holds no thread. */
    trafficEntries(ids: number[]) {
      const lines: TrafficEntry[] = [];
      let [taken, bytes] = [0, 0];
      for (; taken < ids.length && bytes < BATCH_BYTES; taken++) {
        const line = traffic.get(ids[taken] ?? 0);
        if (line) lines.push(line);
        bytes += line?.size ?? 0;
      }
      return { lines, taken };
    },
    trafficSelection: (filter: TrafficFilter) => traffic.selection(filter),
    clearTraffic: () => erase(() => traffic.clear()),

    saveRun(run: Run, response: string | undefined, limitBytes = Infinity) {
      database.write({
        key: `run ${run.id}`,
        bytes: run.arguments.length + (response?.length ?? 0) + OVERHEAD_BYTES,
        apply: () => runs.save(run, response ?? null, database.limit(limitBytes)),
      });
      changed();
    },
    ...runQueries(database),
    /** The conversations of trials repeat their runs' answers, so they go too. */
    clearRuns: () =>
      erase(() => {
        runs.clear();
        sql('DELETE FROM trials').run();
      }),

    trial: (id: string) => sql('SELECT messages FROM trials WHERE id = ?').get(id)?.messages as string | undefined,
    /** The oldest make room. */
    saveTrial(id: string, messages: string, limitBytes = TRIAL_BYTES) {
      const bytes = Buffer.byteLength(messages) + OVERHEAD_BYTES;
      const last = '(SELECT coalesce(max(upTo), 0) FROM trials)';
      database.write({
        bytes,
        apply() {
          sql(`REPLACE INTO trials VALUES (${last} + ?, ?, ?)`).run(bytes, id, messages);
          sql(`DELETE FROM trials WHERE upTo <= ${last} - ?`).run(limitBytes);
        },
      });
    },

    list: (serverId: string, kind: CatalogKind) =>
      sql('SELECT items FROM lists WHERE serverId = ? AND kind = ?').get(serverId, kind)?.items as string | undefined,
    putList: (serverId: string, kind: CatalogKind, list: { text: string; count: number } | undefined) =>
      database.write({
        key: `list ${serverId} ${kind}`,
        apply() {
          if (list) sql('REPLACE INTO lists VALUES (?, ?, ?, ?)').run(serverId, kind, list.count, list.text);
          else sql('DELETE FROM lists WHERE serverId = ? AND kind = ?').run(serverId, kind);
        },
      }),

    conversations: () =>
      sql('SELECT * FROM conversations ORDER BY updatedAt DESC').all() as unknown as ConversationSummary[],
    messages,
    saveMessage: ({ id: conversationId, title, updatedAt }: ConversationSummary, id: number, message: string) =>
      database.write({
        key: `message ${conversationId} ${id}`,
        apply() {
          sql('REPLACE INTO conversations VALUES (?, ?, ?)').run(conversationId, title, updatedAt);
          sql('REPLACE INTO messages VALUES (?, ?, ?)').run(conversationId, id, message);
        },
      }),
    /** Its requests to the model and the runs of its calls repeat what was said, so they go too. Returns those runs. */
    deleteConversation(id: string): number[] {
      const said = messages(id).map((text): ChatMessage => JSON.parse(text));
      const requestIds = said.flatMap(({ requestId }) => requestId ?? []);
      const runIds = said.flatMap(({ calls = [] }) => calls.flatMap(({ runId }) => runId ?? []));
      erase(() => {
        sql('DELETE FROM messages WHERE conversationId = ?').run(id);
        sql('DELETE FROM conversations WHERE id = ?').run(id);
        traffic.removeOfChat(requestIds, runIds);
        runs.remove(runIds);
      });
      return runIds;
    },

    value: (key: string) => sql('SELECT value FROM ui WHERE key = ?').get(key)?.value as string | undefined,
    putValue: (key: string, value: string) =>
      database.write({ key: `value ${key}`, apply: () => sql('REPLACE INTO ui VALUES (?, ?)').run(key, value) }),

    close: () => database.close(),
  };
}

export type Store = ReturnType<typeof openStore>;
