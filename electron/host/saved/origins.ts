import { MASK } from '#shared/config/secrets.ts';
import { isObject, type Json, type JsonPath, pointerSegment } from '#shared/json.ts';
import { endsWithOthers, isIdName, PLACEHOLDER, textOf, wordAfter } from './links.ts';
import { idNouns, isDistinctive, isHandleName, isUuid, namesOf, nounsOf, replaceWords } from './value-kinds.ts';

/** In a longer text, the words before a value are no sure way to find it. */
const LONGEST_ANCHORED = 20_000;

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

export const pointerOf = (path: JsonPath) => path.map(pointerSegment).join('');

/** A path without the blocks that the protocol puts around an answer. */
export const innerPath = (path: JsonPath) =>
  path.slice(path[0] === 'structuredContent' ? 1 : /^contents?$/.test(String(path[0])) && path[2] === 'text' ? 3 : 0);

export const isInList = (path: JsonPath) => path.slice(2).some((key) => typeof key === 'number');

/** Changes each text and number, or with `onList` a whole list first. */
export function mapLeaves(
  value: Json,
  change: (leaf: Json, path: JsonPath) => Json,
  onList = (list: Json[], _: JsonPath) => list,
  path: JsonPath = [],
): Json {
  const inner = (child: Json | undefined, key: string | number) =>
    mapLeaves(child ?? null, change, onList, [...path, key]);
  if (Array.isArray(value)) return onList(value, path).map(inner);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inner(child, key)]));
  return value === null || typeof value === 'boolean' ? value : change(value, path);
}

/** What the field at a path is the id of, if it is one. `about` is what its step is about. */
export function fieldNouns(path: JsonPath, about: string[]): string[] | undefined {
  const [name = '', parent = ''] = namesOf(path).toReversed();
  return isIdName(name) ? ([nounsOf(name), nounsOf(parent)].find(({ length }) => length > 0) ?? about) : undefined;
}

/** Such as an issue's. Anywhere but in what was made, a field of that name is as likely a sum. */
export const isSerialNumber = (path: JsonPath) => path.at(-1) === 'number';

const haveInCommon = (some: string[], others: string[]) => some.some((noun) => others.includes(noun));

export const mayBeSame = (some: string[], others: string[]) =>
  some.length === 0 || others.length === 0 || haveInCommon(some, others);

/** The values that the answers of a flow brought into it. */
export class Origins {
  private readonly byValue = new Map<string, Origin[]>();

  /** What the flow's tools, arguments and URIs are about. */
  readonly nouns = new Set<string>();

  of(value: string): Origin[] {
    return this.byValue.get(value) ?? [];
  }

  get made(): Origin[] {
    return [...this.byValue.values()].flat().filter(({ nouns, isListed, place }) => nouns && place && !isListed);
  }

  /**
   * A short value, such as 7, is found only as the id of the same kind of thing.
   * `isLoose`: the place takes an id, and does not say of what.
   */
  find(value: string, nouns: string[] | undefined, isLoose = false): Origin | undefined {
    const all = this.of(value).filter(({ place }) => place !== undefined);
    if (isDistinctive(value) || !all[0]?.nouns) return all[0];
    if (!nouns) return undefined;
    const ids = [...all.filter(({ isListed }) => isListed), ...all.filter(({ isListed }) => !isListed)];
    return (
      ids.findLast((origin) => haveInCommon(origin.nouns ?? [], nouns)) ??
      ids.findLast((origin) => isLoose || mayBeSame(origin.nouns ?? [], nouns))
    );
  }

  /** Takes in an answer. `isNew` is false for a value that the user typed, or that an earlier answer gave. */
  learn(
    step: number,
    answer: Json,
    { about, isRead, makes }: { about: string[]; isRead: boolean; makes: boolean },
    isNew: (origin: Origin, path: JsonPath) => boolean,
  ): void {
    const add = (origin: Origin, path: JsonPath) => {
      const isRepeated = this.of(origin.value).some(
        (other) => other.step === step && mayBeSame(other.nouns ?? [], origin.nouns ?? []),
      );
      if (!isRepeated && isNew(origin, path)) this.byValue.set(origin.value, [...this.of(origin.value), origin]);
    };
    const texts: [string, JsonPath][] = [];
    const visit = (leaf: Json, path: JsonPath) => {
      const [value, isText] = [textOf(leaf), typeof leaf === 'string'];
      const nouns =
        fieldNouns(path, about) ??
        (isUuid(value) || (makes && about.length > 0 && isSerialNumber(path)) ? about : undefined);
      const isHandle = isText && value.length > 5 && isHandleName(namesOf(path).at(-1) ?? '');
      const place = /[{}]/.test(pointerOf(path)) ? undefined : pointerOf(path);
      if (
        (nouns || isHandle || isDistinctive(value)) &&
        value !== '' &&
        !PLACEHOLDER.test(value) &&
        !value.includes(MASK)
      )
        add({ step, value, isText, place, nouns, isListed: isRead || isInList(path) }, path);
      if (isText && !nouns) texts.push([value, path]);
      return leaf;
    };
    // A field is a better origin than a text that repeats it.
    const { structuredContent = null, ...rest } = isObject(answer) ? answer : {};
    mapLeaves({ structuredContent, ...rest }, visit, (list) => (endsWithOthers(list) ? [] : list));
    for (const [text, path] of texts) {
      const filledIn = text.replace(/\$\{[^{}]*\}/g, '/a/b');
      replaceWords(text, (found) => {
        const { word: value, before } = found;
        const said = idNouns(found, this.nouns) ?? (isUuid(value) ? [] : undefined);
        if (!said && !isDistinctive(value)) return undefined;
        const anchor = /[\p{L} #:=/_([-]{0,30}$/u.exec(before.replace(/["'`*]+$/, ''))?.[0].trim() ?? '';
        const isFindable =
          (anchor !== '' || before.length < 3) &&
          text.length < LONGEST_ANCHORED &&
          wordAfter(filledIn, anchor) === value;
        const place = isFindable ? `${pointerOf(path)} after '${anchor}'` : undefined;
        const nouns = said?.length === 0 ? about : said;
        add({ step, value, isText: true, place, nouns, isListed: isRead || isInList(path) }, path);
        return undefined;
      });
    }
  }
}
