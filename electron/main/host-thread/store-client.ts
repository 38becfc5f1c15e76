import path from 'node:path';
import { type Failure, messageOf } from '#shared/failure.ts';
import type { CatalogKind } from '#shared/mcp.ts';
import type { Run } from '#shared/run.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import type { ChatStore } from '../../host/chat/chat.ts';
import type { ListCache, RunStore, TrafficSink } from '../../host/services.ts';
import { type Deferred, deferred } from '../../host/waiting.ts';
import type { ListCount, Store, StoreListener, StoreStatus } from '../store-thread/store.ts';
import { type Remote, startThread } from '../threads.ts';
import type { StatePublisher } from './state-publisher.ts';

/** Past this much unwritten traffic, servers are made to wait. */
const BACKLOG_BYTES = 16 * 2 ** 20;
const BYTES_PER_ENTRY = 500;
/** Drawing each step of a flood would slow it. So it is shown now and then, and as soon as it pauses. */
const FLOOD = { lines: 500, shownEveryMs: 300, pauseMs: 10 };

/** The host's side of the store thread: it numbers, batches and reports. */
export class StoreClient implements TrafficSink, ListCache, RunStore, ChatStore {
  readonly remote: Remote<Store>;
  private readonly file: string;
  private trouble?: Failure;
  private hasLost = false;
  private lastTrafficId = 0;
  private lastRunId = 0;
  private lists: ListCount[] = [];
  private queue: TrafficEntry[] = [];
  private unwrittenBytes = 0;
  private writing?: Promise<void>;
  private relieved?: Deferred;
  private shown = { lastTrafficId: 0, at: 0 };
  private floodPause?: NodeJS.Timeout;

  constructor(
    dataFolder: string,
    private readonly state: StatePublisher,
  ) {
    this.file = path.join(dataFolder, 'workbench.db');
    const listener: StoreListener = { storeChanged: (status) => this.changed(status) };
    this.remote = startThread<Store>('store-thread', this.file, listener).remote;
  }

  async open(): Promise<void> {
    const { status, lastTrafficId, lastRunId, lists } = await this.remote.summary();
    this.lastTrafficId = lastTrafficId;
    this.lastRunId = lastRunId;
    this.lists = lists;
    this.changed(status);
  }

  nextId = () => ++this.lastTrafficId;
  nextRunId = () => ++this.lastRunId;

  write(entry: TrafficEntry): void {
    this.queue.push(entry);
    this.unwrittenBytes += entry.size + BYTES_PER_ENTRY;
    this.writing ??= this.writeQueue();
  }

  backlog(): Promise<void> | undefined {
    if (this.unwrittenBytes > BACKLOG_BYTES) this.relieved ??= deferred();
    return this.relieved?.promise;
  }

  saveRun(run: Run, response?: string): void {
    void this.guarded(this.remote.saveRun(run, response, this.state.current.settings.historyLimitMiB * 2 ** 20));
  }

  run = (id: number) => this.remote.run(id);
  runResponse = (id: number) => this.remote.runResponse(id);

  get = (serverId: string, kind: CatalogKind) => this.remote.list(serverId, kind);

  put: ListCache['put'] = (serverId, kind, list) => {
    this.lists = this.lists.filter((known) => known.serverId !== serverId || known.kind !== kind);
    if (list) this.lists.push({ serverId, kind, count: list.count });
    void this.guarded(this.remote.putList(serverId, kind, list));
  };

  counts: ListCache['counts'] = (serverId) =>
    Object.fromEntries(this.lists.filter((list) => list.serverId === serverId).map(({ kind, count }) => [kind, count]));

  saveMessage: ChatStore['saveMessage'] = (...saved) => void this.guarded(this.remote.saveMessage(...saved));
  messages = (conversationId: string) => this.remote.messages(conversationId);

  saveTrial = (id: string, messages: string) => void this.guarded(this.remote.saveTrial(id, messages));

  async deleteConversation(id: string): Promise<void> {
    await this.writing;
    const runIds = await this.remote.deleteConversation(id);
    this.state.publish({ runs: Object.fromEntries(runIds.map((runId) => [runId, null])) });
  }

  value = (key: string) => this.remote.value(key);

  putValue = (key: string, value: string) => this.guarded(this.remote.putValue(key, value));

  /** Whether all that was written so far is on the disk. */
  async isLasting(): Promise<boolean> {
    await this.writing;
    return (await this.remote.isLasting()) && !this.hasLost;
  }

  written = () => this.writing;

  async close(): Promise<void> {
    await this.writing;
    await this.remote.close();
  }

  /** One batch is under way at a time, so batches grow with the load. */
  private async writeQueue(): Promise<void> {
    await new Promise(setImmediate);
    while (this.queue.length > 0) {
      const batch = this.queue;
      const bytes = this.unwrittenBytes;
      this.queue = [];
      await this.guarded(this.remote.appendTraffic(batch, this.state.current.settings.trafficLimitMiB * 2 ** 20));
      this.unwrittenBytes -= bytes;
      this.relieved?.resolve();
      this.relieved = undefined;
    }
    this.writing = undefined;
  }

  private changed({ trouble, ...evictions }: StoreStatus): void {
    const { state } = this;
    const show = (publish: StatePublisher['publish']) => {
      this.shown = { lastTrafficId: this.lastTrafficId, at: performance.now() };
      publish({ store: { revision: state.current.store.revision + 1, ...evictions } });
    };
    clearTimeout(this.floodPause);
    if (this.lastTrafficId - this.shown.lastTrafficId < FLOOD.lines) show((patch) => state.publishSoon(patch));
    else if (performance.now() - this.shown.at > FLOOD.shownEveryMs) show(state.publish);
    else
      this.floodPause = setTimeout(
        () => (this.writing ? this.floodPause?.refresh() : show(state.publish)),
        FLOOD.pauseMs,
      );
    // A notice that was dismissed stays away until there is news.
    if (JSON.stringify(trouble) !== JSON.stringify(this.trouble))
      state.publish({ notices: { store: trouble ?? null } });
    this.trouble = trouble;
  }

  /** A write that trying again would not help, as to a damaged file, must not stop the work, nor go unsaid. */
  private guarded(writing: Promise<void>): Promise<void> {
    return writing.catch((error) => {
      this.hasLost = true;
      const message = `${this.file} cannot be written: ${messageOf(error)}.`;
      this.state.publish({
        notices: { unstored: { side: 'workbench', message, hint: 'Some traffic, runs or drafts were not stored.' } },
      });
    });
  }
}
