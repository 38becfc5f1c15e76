import { MASK } from '#shared/config/secrets.ts';
import { isObject, type Json, type JsonPath, pointerOf } from '#shared/json.ts';
import { endsWithOthers, isIdName, PLACEHOLDER, textOf, wordAfter } from './links.ts';
import {
  idNouns,
  isDistinctive,
  isHandleName,
  isUuid,
  nameAt,
  nounsOf,
  replaceWords,
  type Word,
} from './value-kinds.ts';

/** In a longer text, the words before a value are no sure way to find it. */
const LONGEST_ANCHORED = 20_000;
const ITEMS_BETWEEN_STOPS = 50;

/** The place where a server first gave a value. */
export interface Origin {
  step: number;
  value: string;
  isText: boolean;
  /** What follows the step's id in a link. Absent where no link could find it again. */
  place?: string;
  /** What it is the id of. Absent if it is none. */
  nouns?: string[];
  /** It is an item of a list, or was only read, so the flow did not make it. */
  isListed: boolean;
}

/** A path without the blocks that the protocol puts around an answer. */
export const innerPath = (path: JsonPath) =>
  path.slice(path[0] === 'structuredContent' ? 1 : /^contents?$/.test(String(path[0])) && path[2] === 'text' ? 3 : 0);

export const isInList = (path: JsonPath) => path.some((key, index) => index > 1 && typeof key === 'number');

/** Work that stops at each `yield`, where its caller may let go of the thread. */
export type Work<Result = void> = Generator<void, Result>;

/** Changes each text and number, or with `onList` a whole list first. */
export function* mapLeaves(
  value: Json,
  change: (leaf: Json, path: JsonPath) => Json,
  onList = (list: Json[], _: JsonPath) => list,
  path: JsonPath = [],
): Work<Json> {
  if (!Array.isArray(value) && !isObject(value)) return changedLeaf(value, change, path);
  const entries: [string | number, Json | undefined][] = Array.isArray(value)
    ? [...onList(value, path).entries()]
    : Object.entries(value);
  for (const entry of entries) {
    const [key, child = null] = entry;
    const at = [...path, key];
    const isLeaf = !Array.isArray(child) && !isObject(child);
    entry[1] = isLeaf ? changedLeaf(child, change, at) : yield* mapLeaves(child, change, onList, at);
    if (typeof key === 'number' && key % ITEMS_BETWEEN_STOPS === 0) yield;
  }
  return Array.isArray(value) ? entries.map(([, child]) => child ?? null) : Object.fromEntries(entries);
}

const changedLeaf = (leaf: Json, change: (leaf: Json, path: JsonPath) => Json, path: JsonPath) =>
  leaf === null || typeof leaf === 'boolean' ? leaf : change(leaf, path);

/** What the field at a path is the id of, if it is one. `about` is what its step is about. */
export function fieldNouns(path: JsonPath, about: string[]): string[] | undefined {
  const name = nameAt(path);
  if (!isIdName(name)) return undefined;
  const parent = nameAt(path.slice(0, path.lastIndexOf(name)));
  return [nounsOf(name), nounsOf(parent)].find(({ length }) => length > 0) ?? about;
}

/** Such as an issue's. Anywhere but in what was made, a field of that name is as likely a sum. */
export const isSerialNumber = (path: JsonPath) => path.at(-1) === 'number';

const haveInCommon = (some: string[], others: string[]) => some.some((noun) => others.includes(noun));

export const mayBeSame = (some: string[], others: string[]) =>
  some.length === 0 || others.length === 0 || haveInCommon(some, others);

/** By the words before it, if they lead to it again. */
function placeInText({ word, before }: Word, text: string, path: JsonPath): string | undefined {
  if (text.length >= LONGEST_ANCHORED) return undefined;
  const anchor = /[\p{L} #:=/_([-]{0,30}$/u.exec(before.replace(/["'`*]+$/, ''))?.[0].trim() ?? '';
  const filledIn = text.replace(/\$\{[^{}]*\}/g, '/a/b');
  const isFindable = (anchor !== '' || before.length < 3) && wordAfter(filledIn, anchor) === word;
  return isFindable ? `${pointerOf(path)} after '${anchor}'` : undefined;
}

/** The values that the answers of a flow brought into it. */
export class Origins {
  private readonly byValue = new Map<string, Origin[]>();

  /** What the flow's tools, arguments and URIs are about. */
  readonly nouns = new Set<string>();

  /** The ids of what the flow made, which a link can find again. */
  readonly made: Origin[] = [];

  of(value: string): Origin[] {
    return this.byValue.get(value) ?? [];
  }

  /**
   * A short value, such as 7, is found only as the id of the same kind of thing.
   * `isLoose`: the place takes an id, and does not say of what.
   */
  find(value: string, nouns: string[] | undefined, isLoose = false): Origin | undefined {
    const all = this.byValue.get(value)?.filter(({ place }) => place !== undefined);
    if (!all) return undefined;
    if (isDistinctive(value) || !all[0]?.nouns) return all[0];
    if (!nouns) return undefined;
    const ids = [...all.filter(({ isListed }) => isListed), ...all.filter(({ isListed }) => !isListed)];
    return (
      ids.findLast((origin) => haveInCommon(origin.nouns ?? [], nouns)) ??
      ids.findLast((origin) => isLoose || mayBeSame(origin.nouns ?? [], nouns))
    );
  }

  /** Takes in an answer. `isNew` is false for a value that the user typed, or that an earlier answer gave. */
  *learn(
    step: number,
    answer: Json,
    { about, isRead, makes }: { about: string[]; isRead: boolean; makes: boolean },
    isNew: (origin: Origin, path: JsonPath) => boolean,
  ): Work {
    const add = (
      found: Omit<Origin, 'step' | 'place' | 'isListed'>,
      path: JsonPath,
      placeOf: () => Origin['place'],
    ) => {
      const same = this.of(found.value);
      if (same.some((other) => other.step === step && mayBeSame(other.nouns ?? [], found.nouns ?? []))) return;
      const origin = { step, place: placeOf(), isListed: isRead || isInList(path), ...found };
      if (!isNew(origin, path)) return;
      this.byValue.set(origin.value, [...same, origin]);
      if (origin.nouns && origin.place && !origin.isListed) this.made.push(origin);
    };
    const texts: [string, JsonPath][] = [];
    const visit = (leaf: Json, path: JsonPath) => {
      const [value, isText] = [textOf(leaf), typeof leaf === 'string'];
      const nouns =
        fieldNouns(path, about) ??
        (isUuid(value) || (makes && about.length > 0 && isSerialNumber(path)) ? about : undefined);
      const isHandle = isText && value.length > 5 && isHandleName(nameAt(path));
      if (
        (nouns || isHandle || isDistinctive(value)) &&
        value !== '' &&
        !PLACEHOLDER.test(value) &&
        !value.includes(MASK)
      )
        add({ value, isText, nouns }, path, () => /^[^{}]*$/.exec(pointerOf(path))?.[0]);
      // Whatever is found in a text has a digit.
      if (isText && !nouns && /\d/.test(value)) texts.push([value, path]);
      return leaf;
    };
    // A field is a better origin than a text that repeats it.
    const { structuredContent = null, ...rest } = isObject(answer) ? answer : {};
    yield* mapLeaves({ structuredContent, ...rest }, visit, (list) => (endsWithOthers(list) ? [] : list));
    for (const [index, [text, path]] of texts.entries()) {
      replaceWords(text, (found) => {
        const said = idNouns(found, this.nouns) ?? (isUuid(found.word) ? [] : undefined);
        if (said || isDistinctive(found.word))
          add({ value: found.word, isText: true, nouns: said?.length === 0 ? about : said }, path, () =>
            placeInText(found, text, path),
          );
        return undefined;
      });
      if (index % ITEMS_BETWEEN_STOPS === 0) yield;
    }
  }
}
