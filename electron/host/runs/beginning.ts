import { isObject, type Json } from '#shared/json.ts';

const STRING_LENGTH = 40_000;
const CHILDREN = 200;
const MOST_VALUES = 2000;

/** The first screens of a large answer, to draw while the whole of it travels to the window. */
export function beginningOf(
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
export const hasMedia = (text: string) => /"(blob|data)":"/.test(text);
