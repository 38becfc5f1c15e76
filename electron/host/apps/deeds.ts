import type { Deed } from '#shared/apps/recording.ts';
import { Cancelled } from '#shared/failure.ts';
import { isReadOnly } from '#shared/items.ts';
import { asArray, asObject, asString, type Json, type JsonObject } from '#shared/json.ts';

const MOST_DEEDS = 2000;
const LONGEST_TEXT = 1000;

/** What one App has called and said, for a recording. Only the host can tell, so the App cannot make any up. */
export class Deeds {
  readonly all = new Set<Deed>();

  said(content: Json | undefined): void {
    const [text] = asArray(content).flatMap((block) => asString(asObject(block).text) ?? []);
    if (text && this.all.size < MOST_DEEDS) this.all.add({ at: Date.now(), said: text.slice(0, LONGEST_TEXT) });
  }

  /** A test lets an App call what it names, so a call that the user denies is left out. */
  async calling<Value>(tool: JsonObject, values: Json, perform: () => Promise<Value>): Promise<Value> {
    const texts = Object.entries(asObject(values)).filter(
      ([, value]) => (asString(value)?.length ?? Infinity) < LONGEST_TEXT,
    );
    const deed = {
      at: Date.now(),
      called: String(tool.name),
      arguments: Object.fromEntries(texts),
      isReadOnly: isReadOnly(tool),
    };
    if (this.all.size < MOST_DEEDS) this.all.add(deed);
    return perform().catch((error) => {
      if (error instanceof Cancelled) this.all.delete(deed);
      throw error;
    });
  }
}
