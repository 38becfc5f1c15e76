import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { appUriOf } from '#shared/apps/app.ts';
import { Cancelled, describeIssue, type Failure, failureOf, type Problem } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { describedBy, isReadOnly, isVisibleTo, titleOf } from '#shared/items.ts';
import type { Json } from '#shared/json.ts';
import { asArray, asObject, asString, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { CATALOG_KINDS, type CatalogKind, LISTS } from '#shared/mcp.ts';
import { manifestOf } from '#shared/skills.ts';
import type { ItemSummary, ListState } from '#shared/state.ts';
import { readAllPages } from '../protocol/paging.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ListCache } from '../services.ts';
import { breathing } from '../waiting.ts';

/** A server that announces changes without end is asked no more often than this. */
const RELOAD_PAUSE_MS = 100;
/** However short its `ttlMs`, a list is kept this long, so that one use reads it once and reading stays a small cost. */
const KEPT_AT_LEAST = { ms: 250, timesLoading: 10 };

let lastRevision = 0;

interface CatalogOwner {
  serverId: string;
  cache?: ListCache;
  secrets: Secrets;
  getPage(method: string, params: JsonObject): Promise<JsonObject>;
  /** Whether we would be told of a change to that list. */
  announcesChanges(kind: CatalogKind): boolean;
  problem(problem: Problem): void;
  changed(): void;
}

async function judgeOf(kind: CatalogKind): Promise<(item: Json) => string[] | Promise<string[]>> {
  if (kind === 'skills') {
    const { entryProblems } = await import('../protocol/skills-client.ts');
    return async (entry) => (await entryProblems([entry])).flatMap((problem) => problem ?? []);
  }
  const { itemIssues } = await import('../protocol/spec-issues.ts');
  return (item) => itemIssues(kind, item).map(describeIssue);
}

/** Gives each item a key of its own, even one that has no name or shares it. */
function byKey(kind: CatalogKind, items: Json[]): Map<string, Json> {
  const keyed = new Map<string, Json>();
  items.forEach((item, index) => {
    const identity = asString(asObject(item)[LISTS[kind].identity]);
    keyed.set(identity && !keyed.has(identity) ? identity : `${identity ?? ''} #${index + 1}`.trim(), item);
  });
  return keyed;
}

/** One list of one server. It outlives connections, so a disconnect clears nothing. */
export class ItemList {
  state?: ListState;
  /** What its pages said besides the items. */
  frames: JsonObject[] = [];
  private pageEnds: number[] = [];
  private staleAt = Infinity;
  private items?: Items;
  /** What the connection before this one listed. */
  private before?: Items;
  private isOfThisLaunch = false;
  private loading?: Promise<void>;
  private isOutdated = false;
  private error?: unknown;
  private checked?: { items: Items; problems: Promise<Map<string, string[]>> };
  private judge?: ReturnType<typeof judgeOf>;

  constructor(
    private readonly kind: CatalogKind,
    private readonly owner: CatalogOwner,
    cachedCount: number | undefined,
  ) {
    if (cachedCount !== undefined)
      this.state = { revision: ++lastRevision, count: cachedCount, loading: false, cached: true };
  }

  /** Loads the list again. Calls that overlap are served by one more load. */
  reload(): Promise<void> {
    this.isOutdated = true;
    this.loading ??= this.loadUntilCurrent();
    return this.loading;
  }

  /** It is read again when it is next needed. */
  expire(): void {
    this.staleAt = 0;
    this.isOutdated ||= this.loading !== undefined;
  }

  /** A list that cannot be read again stays as it is. */
  async refreshIfStale(): Promise<void> {
    if (this.state?.cached === false && performance.now() >= this.staleAt) await (this.loading ?? this.reload());
  }

  /** The items as the server lists them on this connection. */
  async current(): Promise<Json[]> {
    if (!this.state || this.state.cached) await (this.loading ?? this.reload());
    else await this.refreshIfStale();
    if (this.state?.cached !== false) throw this.error;
    return [...(this.items?.values() ?? [])];
  }

  /** What `known` holds, as it was paged. A list from the store counts as one page. */
  async pages(): Promise<Json[][]> {
    const items = [...(await this.known()).values()];
    const starts = [0, ...this.pageEnds.slice(0, -1)];
    return starts.map((start, page) => items.slice(start, starts[page + 1]));
  }

  /** The item as the server lists it now. A server that gives its lists a lifetime may have added it unannounced. */
  async findCurrent(key: string): Promise<JsonObject | undefined> {
    const mayBeOld = this.state?.cached === false && this.frames.some(({ ttlMs }) => ttlMs !== undefined);
    if (mayBeOld && !this.items?.has(key)) this.expire();
    await this.current();
    return this.find(key);
  }

  async find(key: string): Promise<JsonObject | undefined> {
    const item = (await this.known()).get(key);
    return item === undefined ? undefined : asObject(item);
  }

  /** How an item breaks the specification. Checking a whole list takes longer than loading it, so it is done on demand. */
  async problemsOf(key: string): Promise<string[]> {
    const raw = (await this.known()).get(key);
    if (raw === undefined) return [];
    const { identity, noun } = LISTS[this.kind];
    this.judge ??= judgeOf(this.kind);
    const problems = await (await this.judge)(raw);
    const isRepeated = problems.length === 0 && key !== asObject(raw)[identity];
    return isRepeated ? [`Another ${noun} has this ${identity}.`] : problems;
  }

  /** Only the items that have any. Other work goes on meanwhile. */
  async allProblems(): Promise<Map<string, string[]>> {
    const items = await this.known();
    const check = async () => {
      const found = new Map<string, string[]>();
      const breathe = breathing();
      for (const key of items.keys()) {
        const problems = await this.problemsOf(key);
        if (problems.length > 0) found.set(key, problems);
        await breathe();
      }
      return found;
    };
    if (this.checked?.items !== items) this.checked = { items, problems: check() };
    return this.checked.problems;
  }

  async summaries(): Promise<ItemSummary[]> {
    return [...(await this.known())].map(([key, raw]) => {
      const item = describedBy(this.kind, raw);
      const summary: ItemSummary = { key, name: truncate(asString(item.name) || key, 200) };
      const [title, description] = [titleOf(item), asString(item.description)];
      if (title) summary.title = truncate(title, 200);
      if (description) summary.description = truncate(description, 200);
      if (this.kind === 'skills') return { ...summary, files: manifestOf(raw) };
      if (isReadOnly(item)) summary.effect = 'read-only';
      else if (asObject(item.annotations).destructiveHint === true) summary.effect = 'destructive';
      if (asArray(item.icons).length > 0) summary.hasIcon = true;
      if (this.kind === 'tools' && appUriOf(item)) summary.hasApp = true;
      if (this.kind === 'tools' && isVisibleTo('app', item) && !isVisibleTo('model', item)) summary.isAppOnly = true;
      return summary;
    });
  }

  /** For the tree, which also shows what a restart took away. */
  async summariesWithChanges(): Promise<ItemSummary[]> {
    const [summaries, now] = [await this.summaries(), await this.known()];
    const { before } = this;
    if (!before) return summaries;
    const removed = [...before]
      .filter(([key]) => !now.has(key))
      .map(([key, item]) => ({ key, name: truncate(asString(describedBy(this.kind, item).name) || key, 200) }));
    return [...summaries, ...removed].map((summary) => ({ ...summary, change: changeOf(summary.key, before, now) }));
  }

  /** Its definition before and after the last restart, as text. */
  versionsOf(key: string): [before: string, after: string] {
    const textIn = (items?: Items) => (items?.has(key) ? `${stringifyJson(items.get(key), 2)}\n` : '');
    return [textIn(this.before), textIn(this.items)];
  }

  /** The connection has ended, so what we hold is a memory. */
  markCached(): void {
    if (this.state) this.state = { ...this.state, cached: true };
  }

  /** The server has no such list. */
  clear(): void {
    if (this.state) this.owner.cache?.put(this.owner.serverId, this.kind, undefined);
    this.state = undefined;
    this.items = undefined;
  }

  /** By key, from this connection or an earlier one. */
  async known(): Promise<Map<string, Json>> {
    if (!this.items && this.state) {
      const kept = await this.owner.cache?.get(this.owner.serverId, this.kind);
      this.items ??= byKey(this.kind, asArray(tryParseJson(kept ?? '')));
    }
    return this.items ?? new Map();
  }

  private async loadUntilCurrent(): Promise<void> {
    this.isOutdated = false;
    await this.load();
    if (!this.isOutdated) {
      this.loading = undefined;
      return;
    }
    // Those who wait have their list. The follow-up runs on without them, unless it is all they can get.
    this.loading = sleep(RELOAD_PAUSE_MS).then(() => this.loadUntilCurrent());
    if (this.state?.cached) await this.loading;
  }

  private staleAfter(ttlMs: number | undefined, loadingMs: number): number {
    // SDKs say 0 unless they are told otherwise, so where changes are announced, that is relied on.
    if (ttlMs === undefined || (ttlMs <= 0 && this.owner.announcesChanges(this.kind))) return Infinity;
    return performance.now() + Math.max(ttlMs, KEPT_AT_LEAST.ms, KEPT_AT_LEAST.timesLoading * loadingMs);
  }

  private async load(): Promise<void> {
    const { owner, kind } = this;
    const update = (change: Partial<ListState> & { failure?: Failure }) => {
      this.state = { revision: 0, count: 0, cached: true, ...this.state, loading: false, ...change };
      owner.changed();
    };
    update({ loading: true });
    const started = performance.now();
    try {
      const getPage = (params: JsonObject) => owner.getPage(LISTS[kind].method, params);
      const { items, pageEnds, frames, ttlMs, warning } = await readAllPages(LISTS[kind], getPage);
      if (warning) owner.problem({ code: 'cursor-loop', level: 'warning', message: warning });
      this.frames = frames;
      this.pageEnds = pageEnds;
      this.staleAt = this.staleAfter(ttlMs, performance.now() - started);
      if (this.state?.cached === false && isDeepStrictEqual(items, [...(this.items?.values() ?? [])]))
        return update({ failure: undefined });
      if (this.state?.cached) this.before = this.isOfThisLaunch ? this.items : undefined;
      this.isOfThisLaunch = true;
      this.items = byKey(kind, items);
      update({ revision: ++lastRevision, count: items.length, cached: false, failure: undefined });
      // Stored after the window has been served.
      const { cache } = owner;
      if (cache)
        setTimeout(
          () =>
            cache.put(owner.serverId, kind, { text: owner.secrets.hide(stringifyJson(items)), count: items.length }),
          RELOAD_PAUSE_MS,
        );
    } catch (error) {
      this.error = error;
      update({ failure: error instanceof Cancelled ? undefined : failureOf(error) });
    }
  }
}

export type Catalog = Record<CatalogKind, ItemList>;

export function createCatalog(owner: CatalogOwner): Catalog {
  const counts = owner.cache?.counts(owner.serverId) ?? {};
  return Object.fromEntries(CATALOG_KINDS.map((kind) => [kind, new ItemList(kind, owner, counts[kind])])) as Catalog;
}

type Items = Map<string, Json>;

/** How an item differs from what the last connection listed. */
function changeOf(key: string, before: Items, now: Items): ItemSummary['change'] {
  if (!before.has(key)) return 'added';
  if (!now.has(key)) return 'removed';
  return isDeepStrictEqual(before.get(key), now.get(key)) ? undefined : 'changed';
}
