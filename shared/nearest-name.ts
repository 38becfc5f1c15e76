import { squeezed } from './format.ts';

/** Comparing costs the product of two lengths, and a name may come from anyone. */
const LONGEST_COMPARED = 128;
const SHORTEST_PART = 3;

/** How many letters must be added, dropped, changed or swapped with their neighbour. */
function editsBetween(a: string, b: string): number {
  let twoUp: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? twoUp[j - 2] : undefined;
      const changed = Number(above[j - 1]) - Number(a[i - 1] === b[j - 1]);
      row.push(1 + Math.min(Number(above[j]), Number(row[j - 1]), changed, swapped ?? Infinity));
    }
    [twoUp, above] = [above, row];
  }
  return Number(above[b.length]);
}

const wordsOf = (name: string) => name.split(/[\W_]+|(?<=[a-z\d])(?=[A-Z])/).map(squeezed);

/** From 0, for the same name in another style, up to 2. Names that are not alike get Infinity. */
function unlikeness(one: string, other: string): number {
  const [short = '', long = ''] = [one, other].toSorted((a, b) => squeezed(a).length - squeezed(b).length);
  const [a, b] = [squeezed(short), squeezed(long)];
  if (b.length > LONGEST_COMPARED) return Infinity;
  const hasItsWords = wordsOf(short).every((word) => word && wordsOf(long).includes(word));
  if (hasItsWords && a.length === b.length) return 0;
  const share = editsBetween(a, b) / (b.length || 1);
  if (share <= 1 / 3) return share;
  return hasItsWords || (a.length >= SHORTEST_PART && b.startsWith(a)) ? 1 + share : Infinity;
}

/** The name that was likely meant: one that differs by a slip, by its style, or by a word more or less. */
export function nearestName(given: string, names: Iterable<string>): string | undefined {
  let [nearest, least]: [string | undefined, number] = [undefined, Infinity];
  for (const name of names) {
    const distance = unlikeness(given, name);
    if (distance < least) [nearest, least] = [name, distance];
  }
  return nearest;
}

/** A sentence to append, with its leading space, or nothing. */
export const didYouMean = (name: string | undefined) => (name === undefined ? '' : ` Did you mean ${name}?`);
