import { asObject, isObject, type Json, type JsonObject, type JsonPath, valueAt } from '#shared/json.ts';

/** More of the string, array or object that is at a path. */
export interface Piece {
  path: JsonPath;
  part: Json;
}

/** What one value costs to parse, counted in characters. */
const VALUE_WEIGHT = 30;

/** Stops counting once it is past the limit. */
function weigh(value: Json | undefined, limit: number): number {
  if (typeof value === 'string') return VALUE_WEIGHT + value.length;
  let weight = VALUE_WEIGHT;
  if (Array.isArray(value) || isObject(value))
    for (const child of Array.isArray(value) ? value : Object.values(value)) {
      if (weight > limit) break;
      weight += weigh(child, limit - weight);
    }
  return weight;
}

const emptied = (value: Json) => (typeof value === 'string' ? '' : Array.isArray(value) ? [] : {});

/** Cuts a string, array or object into pieces of about one size. A large child goes in empty, and is filled afterwards. */
export function* piecesOf(value: Json, size: number, path: JsonPath = []): Generator<Piece> {
  if (typeof value === 'string') {
    for (let start = 0; start < value.length; start += size) yield { path, part: value.slice(start, start + size) };
    return;
  }
  let batch: [string | number, Json][] = [];
  let weight = 0;
  for (const [key, child = null] of Array.isArray(value) ? value.entries() : Object.entries(asObject(value))) {
    const added = weigh(child, size);
    const isLarge = added > Math.max(size, VALUE_WEIGHT);
    batch.push([key, isLarge ? emptied(child) : child]);
    weight += added;
    if (weight <= size) continue;
    yield flush();
    if (isLarge) yield* piecesOf(child, size, [...path, key]);
  }
  yield flush();

  function flush(): Piece {
    const part = Array.isArray(value) ? batch.map(([, child]) => child) : Object.fromEntries(batch);
    batch = [];
    weight = 0;
    return { path, part };
  }
}

/** The `text` of a block that came in pieces. Reading any of a sum of strings makes V8 copy all of it, at once. */
export const textParts = new WeakMap<JsonObject, string[]>();

export function addPiece(root: Json[], { path, part }: Piece): void {
  const whole = valueAt(root, path);
  if (Array.isArray(whole)) for (const item of part as Json[]) whole.push(item);
  // Defined and not assigned, since a key may be "__proto__".
  else if (isObject(whole)) Object.defineProperties(whole, Object.getOwnPropertyDescriptors(asObject(part)));
  else {
    const [holder, key = ''] = [valueAt(root, path.slice(0, -1)) as JsonObject, path.at(-1)];
    holder[key] = String(whole) + String(part);
    if (key === 'text') textParts.set(holder, [...(textParts.get(holder) ?? []), String(part)]);
  }
}
