import { Fault } from '#shared/failure.ts';
import { isObject, type Json, stringifyJson, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import type { Difference, Run } from '#shared/run.ts';
import { hiddenPlaces } from '#shared/saved/snapshot.ts';
import type { Reply } from '../protocol/rpc.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';

const INLINE_RESPONSE_LENGTH = 100_000;
const FINISHED_RUNS_PUBLISHED = 20;
const PLACES_KEPT = 20;
const STRING_LENGTH = 40_000;
const CHILDREN = 200;
const MOST_VALUES = 2000;

/** The first screens of a large answer, to draw while the whole of it travels to the window. */
function beginningOf(
  value: Json | undefined,
  budget = { values: MOST_VALUES, characters: 5 * STRING_LENGTH },
): Json | undefined {
  budget.values--;
  if (typeof value === 'string') {
    const start = value.slice(0, Math.max(200, Math.min(STRING_LENGTH, budget.characters)));
    budget.characters -= start.length;
    return start;
  }
  const first = <Child>(children: Child[]) => children.slice(0, Math.max(0, Math.min(CHILDREN, budget.values)));
  if (Array.isArray(value)) return first(value).map((item) => beginningOf(item, budget) ?? null);
  if (!isObject(value)) return value;
  const keys = first(Object.keys(value));
  return Object.fromEntries(keys.map((key) => [key, beginningOf(value[key], budget)]));
}

/** Cut media would only show as broken, so an answer with any waits for the whole. */
const hasMedia = (text: string) => /"(blob|data)":"/.test(text);

const inline = (response: string) => (response.length <= INLINE_RESPONSE_LENGTH ? response : undefined);

/** Secrets are hidden after a comparison, so a line in which only a secret changed still shows. */
export const hiddenIn = (difference: Difference, { hide }: Secrets): Difference =>
  'lines' in difference && difference.lines.length > 0
    ? { ...difference, lines: hide(difference.lines.join('\n')).split('\n') }
    : difference;

/** The record of a run under way. The run itself stays exact. */
interface RunRecord {
  update(change: Partial<Run>): void;
  answered(reply: Reply): 'short' | 'long';
  end(change: Partial<Run>): void;
}

/** Shows and stores a copy of each run without its secrets, and keeps what they were in memory. */
export class RunHistory {
  private readonly published: number[] = [];
  /** The window asks for a long answer while the store is still writing it. */
  private latestLong?: { id: number; response: string };
  private readonly underWay = new Map<number, Run>();
  private lastUnstoredId = 0;

  constructor(
    private readonly parts: { secrets: Secrets; services: Pick<HostServices, 'runStore' | 'publish'> },
    private readonly endOf: (id: number) => Promise<unknown> | undefined,
  ) {}

  nextId(): number {
    return this.parts.services.runStore?.nextRunId() ?? ++this.lastUnstoredId;
  }

  begin(run: Run, { hide, originals }: Secrets): RunRecord {
    const { runStore, publish } = this.parts.services;
    const { id, key } = run;
    const change = (changed: Partial<Run>) => void Object.assign(run, changed);
    if (!runStore) return { update: change, end: change, answered: () => 'short' };
    let copy = hide({ ...run });
    let response: string | undefined;
    const show = (shown: Partial<Run>) => {
      copy = { ...copy, ...shown };
      // The window finds the run's item by its key.
      publish({ runs: { [id]: { ...copy, key } } });
    };
    const update = (changed: Partial<Run>) => {
      change(changed);
      show(hide(changed));
    };
    this.underWay.set(id, run);
    show({ isMasked: copy.arguments !== run.arguments || undefined });
    runStore.saveRun(copy);
    return {
      update,
      answered: ({ message, text }) => {
        response = originals.keep(`run:${id}:response`, text, hide(text));
        const isMasked = response !== text || undefined;
        const shown = isMasked ? tryParseJson(response) : message;
        const beginning = inline(response) === undefined ? stringifyJson(beginningOf(shown)) : undefined;
        this.latestLong = beginning ? { id, response } : undefined;
        change({ size: Buffer.byteLength(text) });
        show({
          size: run.size,
          isMasked: isMasked ?? copy.isMasked,
          hiddenAt: isMasked && hiddenPlaces(shown).slice(0, PLACES_KEPT),
          response: inline(response),
          beginning: beginning && !hasMedia(beginning) ? beginning : undefined,
        });
        return beginning ? 'long' : 'short';
      },
      end: (changed) => {
        change(changed);
        this.underWay.delete(id);
        // The answer may have shown that an argument was a secret.
        const hidden = hide(run);
        show({ ...hidden, isMasked: copy.isMasked ?? (hidden !== run || undefined) });
        if (copy.isMasked) originals.keep(`run:${id}`, JSON.stringify(run), '');
        const beginning = (run.size ?? 0) > LIMITS.drawnBytes ? copy.beginning : undefined;
        runStore.saveRun({ ...copy, response: undefined, beginning }, response);
        if (this.published.push(id) > FINISHED_RUNS_PUBLISHED)
          publish({ runs: { [this.published.shift() ?? 0]: null } });
      },
    };
  }

  /** The copy, with any secret hidden. */
  async response(id: number): Promise<string | undefined> {
    return this.latestLong?.id === id ? this.latestLong.response : this.parts.services.runStore?.runResponse(id);
  }

  /** As it came while that is in memory, and otherwise the copy. */
  async exactResponse(id: number): Promise<string | undefined> {
    return this.parts.secrets.originals.get(`run:${id}:response`) ?? this.response(id);
  }

  /** The same for the run. It still says `isMasked` if only the copy is left. */
  async exact(id: number): Promise<Run | undefined> {
    if (this.underWay.has(id)) return this.underWay.get(id);
    const { originals } = this.parts.secrets;
    const [copy, original] = [await this.parts.services.runStore?.run(id), originals.get(`run:${id}`)];
    const isWhole = original !== undefined && (!copy?.hiddenAt || originals.get(`run:${id}:response`) !== undefined);
    return copy && isWhole ? JSON.parse(original) : copy;
  }

  async answered(id: number): Promise<{ run: Run; response: string }> {
    // An answer is shown before it has been checked and stored.
    await this.endOf(id);
    const run = await this.exact(id);
    if (!run) throw new Fault('workbench', 'This run is no longer stored.');
    const response = await this.exactResponse(id);
    if (response === undefined) throw new Fault('workbench', 'This run was not answered.');
    return { run, response };
  }

  /** Compares what the server really sent, where that is still known. Undefined unless both were answered. */
  async compare(
    olderId: number,
    newerId: number,
    compare: (older: string, newer: string) => Promise<Difference>,
  ): Promise<Difference | undefined> {
    const [older, newer] = await Promise.all([this.exactResponse(olderId), this.exactResponse(newerId)]);
    if (!older || !newer) return undefined;
    if (Math.max(older.length, newer.length) > LIMITS.drawnBytes) return { tooLarge: true };
    return hiddenIn(await compare(older, newer), this.parts.secrets);
  }

  /** After the store was cleared. */
  forget(): void {
    this.latestLong = undefined;
    this.parts.secrets.originals.clear('run:');
    this.parts.services.publish({ runs: Object.fromEntries(this.published.splice(0).map((id) => [id, null])) });
  }
}
