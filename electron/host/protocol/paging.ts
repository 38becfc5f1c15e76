import { Fault } from '#shared/failure.ts';
import { formatCount, truncate } from '#shared/format.ts';
import { type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';

export interface WholeList {
  items: Json[];
  /** How many items there were by the end of each page. */
  pageEnds: number[];
  /** What the first and the last page said besides their items. */
  frames: JsonObject[];
  /** The shortest time for which a page may be kept, where the server says. */
  ttlMs?: number;
  warning?: string;
}

/** Reads every page of a list, leaving its items as they came. */
export async function readAllPages(
  { method, field }: { method: string; field: string },
  getPage: (params: JsonObject) => Promise<JsonObject>,
): Promise<WholeList> {
  const items: Json[] = [];
  const pageEnds: number[] = [];
  const frames: JsonObject[] = [];
  const cursors = new Set<string>();
  let ttlMs: number | undefined;
  for (let cursor: Json | undefined; ; ) {
    const result = await getPage(cursor === undefined ? {} : { cursor });
    const page = result[field];
    if (!Array.isArray(page)) throw new Fault('protocol', `The answer to ${method} has no "${field}" array.`);
    frames[Math.min(frames.length, 1)] = { ...result, [field]: [] };
    if (typeof result.ttlMs === 'number') ttlMs = Math.min(ttlMs ?? Infinity, result.ttlMs);
    // An empty string is a cursor like any other.
    cursor = result.nextCursor ?? undefined;
    const spelled = stringifyJson(cursor ?? null);
    if (cursors.has(spelled)) {
      const seen = new Set(items.map((item) => stringifyJson(item)));
      const warning = `${method} repeated the cursor ${truncate(spelled, 80)}, so the list ends there.`;
      return {
        items: items.concat(page.filter((item) => !seen.has(stringifyJson(item)))),
        pageEnds,
        frames,
        ttlMs,
        warning,
      };
    }
    if (Math.max(items.length + page.length, cursors.size) > LIMITS.listItems) {
      throw new Fault('protocol', `${method} goes past the limit of ${formatCount(LIMITS.listItems)} items.`);
    }
    for (const item of page) items.push(item);
    pageEnds.push(items.length);
    if (cursor === undefined) return { items, pageEnds, frames, ttlMs };
    cursors.add(spelled);
  }
}
