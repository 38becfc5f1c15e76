// Turns runs into steps that pass again: what came from an earlier answer is linked, and what changes is left out.

import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import { asObject, type Json, type JsonObject, type JsonPath, valueAt } from '#shared/json.ts';
import type { FlowPlan } from '#shared/saved/flow.ts';
import type { SavedStep } from '#shared/saved/format.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { idOf, isIdName, OTHERS, PLACEHOLDER, textOf } from './links.ts';
import {
  fieldNouns,
  innerPath,
  isInList,
  isSerialNumber,
  mapLeaves,
  mayBeSame,
  type Origin,
  Origins,
  pointerOf,
} from './origins.ts';
import {
  changingField,
  changingWord,
  idNouns,
  isDistinctive,
  isListing,
  isMaking,
  isReading,
  isUuid,
  namesOf,
  nounsOf,
  replaceWords,
  type Word,
} from './value-kinds.ts';

export interface Draft {
  /** As it is written, with no secret in it. */
  step: SavedStep;
  /** Absent for a step that is in the file already. */
  exact?: { sent: JsonObject; at: number };
  /** What it is known to have been answered, as snapshots with their secrets. */
  answers: Json[];
}

const SENT = ['read', 'subscribe', 'arguments', 'answers'];

const sentBy = (step: SavedStep): JsonObject =>
  Object.fromEntries(Object.entries(step).filter(([field, value]) => value && SENT.includes(field))) as JsonObject;
const keyOf = ({ tool, prompt, read }: SavedStep) => tool ?? prompt ?? read ?? '';
const aboutOf = (step: SavedStep) => nounsOf(keyOf(step).replace(/\$\{.*?\}|[\w-]*\d[\w-]*/g, ''));
const anyItem = (path: JsonPath) => path.map((key, index) => (index > 1 && typeof key === 'number' ? '*' : key));
const fieldOf = (path: JsonPath) => innerPath(anyItem(path)).join('/') || 'the text';
const withExamples = (snapshot: Json) =>
  mapLeaves(snapshot, (leaf) => (typeof leaf === 'string' ? leaf.replace(/\$\{any:([^{}]*)\}/g, '$1') : leaf));

export class Flow {
  readonly plan: Pick<FlowPlan, 'links' | 'offers' | 'warnings'> = { links: [], offers: [], warnings: [] };
  readonly steps: SavedStep[];
  private readonly origins = new Origins();
  /** Those that a later step sends. */
  private readonly used = new Set<Origin>();
  private readonly offered = new Set<string>();
  private readonly typed = new Set<string>();
  private readonly typedIds: { value: string; nouns: string[] }[] = [];

  /** `declined` has the keys of the offers that are not taken. */
  constructor(
    private readonly drafts: Draft[],
    private readonly hide: Secrets['hide'],
    private readonly declined: string[] = [],
    private readonly cleanup: SavedStep[] = [],
  ) {
    this.steps = drafts.map(({ step }) => ({ ...step }));
    for (const step of this.steps) {
      const names = Object.keys(step.arguments ?? {}).filter(isIdName);
      for (const noun of [...aboutOf(step), ...names.flatMap(nounsOf)]) this.origins.nouns.add(noun);
    }
    for (const [index, step] of this.steps.entries()) this.link(step, index);
    for (const [index, step] of this.steps.entries()) this.loosen(step, index);
  }

  private linkTo({ step: index, place, isText }: Origin, wanted?: Json): string {
    const step = this.steps[index] as SavedStep;
    const stem = (step.tool ?? step.prompt ?? 'read').replace(/[^\w-]/g, '_');
    step.id ??= unusedName(stem, (id) => [...this.steps, ...this.cleanup].some((other) => other.id === id));
    const isSameType = wanted === undefined || isText === (typeof wanted === 'string');
    return `\${steps.${step.id}${this.hide(place)}${isSameType ? '' : isText ? ' as number' : ' as text'}}`;
  }

  /** Says whether it is taken. */
  private offer(step: number, field: string, what: string, example: string): boolean {
    const key = `${step} ${field} ${what}`;
    if (!this.offered.has(key)) this.plan.offers.push({ key, step, field, what, example: truncate(example, 60) });
    this.offered.add(key);
    return !this.declined.includes(key);
  }

  private link(step: SavedStep, index: number): void {
    const { exact, answers } = this.drafts[index] as Draft;
    const { origins } = this;
    const about = aboutOf(step);
    const sent = this.linkSent(step, index, exact?.sent);
    const makes = isMaking(step.tool ?? '');
    /** The origin of a value in the answer. A new thing may have the same id as an older one of another kind. */
    const known = (value: string, nouns: string[] | undefined, path: JsonPath) => {
      const isOwn = makes && !isInList(path) && nouns && !isDistinctive(value) && mayBeSame(nouns, about);
      const found = origins.find(value, nouns);
      if (isOwn && !sent.some((origin) => origin === found)) return undefined;
      const origin =
        found ?? (nouns && mayBeSame(nouns, about) ? sent.find((other) => other.value === value) : undefined);
      return origin && (origin.nouns || this.used.has(origin)) && !(isOwn && !found) ? origin : undefined;
    };
    const snapshot = step.expect?.snapshot;
    if (exact && snapshot !== undefined) {
      const linked = mapLeaves(this.withoutOthers(snapshot, index, about), (leaf, path) => {
        const origin = known(textOf(leaf), isSerialNumber(path) ? about : fieldNouns(path, about), path);
        if (origin) return this.linkTo(origin, leaf);
        if (typeof leaf !== 'string' || leaf.startsWith(OTHERS)) return leaf;
        return replaceWords(leaf, (found) => {
          const nouns = idNouns(found, origins.nouns);
          const echoed = nouns ? undefined : sent.find(({ value }) => this.isOnly(value, found, leaf));
          const inText = known(found.word, nouns?.length === 0 ? about : nouns, path) ?? echoed;
          return inText && this.linkTo(inText, found.word === leaf ? leaf : undefined);
        });
      });
      step.expect = { ...step.expect, snapshot: linked };
    }
    const isTyped = ({ value, nouns }: Origin) =>
      nouns && /^\d+$/.test(value)
        ? this.typedIds.some((id) => id.value === value && mayBeSame(id.nouns, nouns))
        : this.typed.has(value);
    const given = exact || snapshot === undefined ? answers : [...answers, withExamples(snapshot)];
    for (const answer of given)
      origins.learn(
        index,
        answer,
        { about, makes, isRead: step.tool === undefined || isReading(step.tool) },
        (origin, path) => {
          const earlier = known(origin.value, origin.nouns, path) ?? origins.find(origin.value, undefined);
          return !isTyped(origin) && (earlier === undefined || earlier.step === index);
        },
      );
  }

  /** A short id with nothing to say that it is one counts where it is the only such word, and counts nothing. */
  private isOnly(value: string, { word, after }: Word, text: string): boolean {
    const counted = nounsOf(/^ [a-z]+/i.exec(after)?.[0] ?? '').some((noun) => this.origins.nouns.has(noun));
    return (
      word === value &&
      !counted &&
      text.length < 200 &&
      text.split(/[^\w-]/).filter((other) => other === word).length === 1
    );
  }

  /** Returns the origins of what the step sends. */
  private linkSent(step: SavedStep, index: number, exact: JsonObject | undefined): Origin[] {
    const { origins, plan } = this;
    const about = aboutOf(step);
    const sent: Origin[] = [];
    const use = (origin: Origin, path: JsonPath, wanted?: Json) => {
      const field = path.length === 1 ? 'the URI' : (namesOf(path).at(-1) ?? '');
      sent.push(origin);
      this.used.add(origin);
      const isHidden = textOf(valueAt(sentBy(step), path)).includes('${input:');
      plan.links.push({ step: index, field, from: origin.step, example: isHidden ? MASK : truncate(origin.value, 60) });
      return this.linkTo(origin, wanted);
    };
    const linked = mapLeaves(sentBy(step), (leaf, path) => {
      const value = valueAt(exact, path) ?? leaf;
      const [text, name, nouns] = [textOf(value), namesOf(path).at(-1) ?? '', fieldNouns(path, about)];
      const isNamedAfterIt = origins
        .of(text)
        .some((origin) => origin.nouns?.includes((isSerialNumber(path) ? about : nounsOf(name)).join()));
      const origin =
        exact &&
        origins.find(
          textOf(leaf).includes('${workspaceFolder}') ? textOf(leaf) : text,
          isNamedAfterIt ? nounsOf(name) : nouns,
          nounsOf(name).length === 0,
        );
      if (origin) return use(origin, path, value);
      if (nouns) this.typedIds.push({ value: text, nouns });
      this.typed.add(text);
      const unlinked = (id: string) =>
        plan.warnings.push(
          `Step ${index + 1} sends the id ${truncate(id, 60)}, which no earlier step gave. On a fresh database it may not be there.`,
        );
      if (exact && nouns && leaf === value && /\d/.test(text) && !isMaking(step.tool ?? '') && !step.expect?.error)
        unlinked(text);
      if (typeof leaf !== 'string') return leaf;
      const isUri = /^[a-z][\w+.-]*:\S+$/i.test(leaf);
      return replaceWords(leaf, (found) => {
        const isSegment = isUri && /[/:]$/.test(found.before) && !/(page|version|v)s?\/$/.test(found.before);
        const said = isUri ? (idNouns(found, origins.nouns) ?? (isSegment ? [] : undefined)) : undefined;
        const inText = exact && origins.find(found.word, said, isSegment);
        if (inText) return use(inText, path, found.word === leaf ? leaf : undefined);
        if (said) this.typedIds.push({ value: found.word, nouns: said });
        this.typed.add(found.word);
        return undefined;
      });
    });
    Object.assign(step, linked);
    return sent;
  }

  /** A list of the kind of thing that the flow makes holds more on a used database than on a fresh one. */
  private withoutOthers(snapshot: Json, index: number, about: string[]): Json {
    const allMade = this.origins.made;
    const isTaken = (path: JsonPath, count: number) =>
      count > 0 && this.offer(index, fieldOf(path), 'items that the flow did not make', `${count} now`);
    const filterLines = (leaf: Json, path: JsonPath) => {
      if (typeof leaf !== 'string' || path.at(-1) !== 'text' || !isListing(keyOf(this.steps[index] ?? {}))) return leaf;
      const made = allMade.filter((origin) => mayBeSame(origin.nouns ?? [], about));
      const items = leaf.split('\n').flatMap((line) => {
        const ids: Word[] = [];
        replaceWords(
          line,
          (found) => void ((idNouns(found, this.origins.nouns) ?? isUuid(found.word)) && ids.push(found)),
        );
        return ids[0] ? { line, ...ids[0] } : [];
      });
      const own = items.filter(({ word }) => made.some(({ value }) => value === word));
      if (!items[0] || made.length === 0 || !isTaken(path, items.length - own.length)) return leaf;
      const [before, after] = [/(\bid)?\W{0,3}$/i.exec(items[0].before)?.[0], items[0].after.charAt(0)];
      const marks = made.map((origin) => `"${before}${this.linkTo(origin)}${after}"`);
      return [
        ...own.map(({ line }) => line.replace(/^\d+(?=[.)] .*\d)/, (place) => `\${any:${place}}`)),
        `${OTHERS} besides ${marks.join(', ')}`,
      ].join('\n');
    };
    const filter = (list: Json[], path: JsonPath) => {
      const nouns = fieldNouns([...path, 'id'], about) ?? [];
      const made = allMade.filter((origin) => mayBeSame(origin.nouns ?? [], nouns));
      const own = list.filter((item) => made.some(({ value }) => value === idOf(item)));
      const isOfThem = own.length > 0 || made.some((origin) => origin.nouns?.some((noun) => nouns.includes(noun)));
      if (path.length < 2 || !isOfThem || list.some((item) => idOf(item) === undefined)) return list;
      if (!isTaken(path, list.length - own.length)) return list;
      const counts = Object.entries(asObject(valueAt(snapshot, path.slice(0, -1))));
      for (const [name, value] of counts)
        if (value === list.length && /count|total|length|size/i.test(name))
          this.ignore(index, [pointerOf([...path.slice(0, -1), name])]);
      return [...own, `${OTHERS} besides ${made.map((origin) => this.linkTo(origin)).join(', ')}`];
    };
    return mapLeaves(snapshot, filterLines, filter);
  }

  private ignore(index: number, pointers: string[]): void {
    const step = this.steps[index] as SavedStep;
    const { ignore = [], snapshot, ...rest } = step.expect ?? {};
    step.expect = { ...rest, ignore: [...new Set([...ignore, ...pointers])], snapshot };
  }

  /** What is left out stays in the snapshot as an example, by which a step that is added later finds its origin. */
  private loosen(step: SavedStep, index: number): void {
    const { exact } = this.drafts[index] as Draft;
    const { snapshot, ignore = [] } = step.expect ?? {};
    if (snapshot === undefined) return;
    const ownOrigin = (value: string) =>
      this.origins
        .of(value)
        .find(
          (origin) =>
            origin.step === index && (this.used.has(origin) || (exact && origin.nouns)) && /\d|.{16}/.test(value),
        );
    const isRead = step.tool === undefined || isReading(step.tool);
    const [changing, compared] = [[] as JsonPath[], new Set<string>()];
    const loosened = mapLeaves(snapshot, (leaf, path) => {
      const [text, name] = [textOf(leaf), namesOf(path).at(-1) ?? ''];
      if (text.startsWith(OTHERS) || [path, anyItem(path)].some((each) => ignore.includes(pointerOf(each))))
        return leaf;
      const origin = ownOrigin(text);
      const isWord = !/[\s/]/.test(text);
      // What was only looked at keeps its id, unless a later step sends that.
      const isSeen = isInList(path) ? !isMaking(step.tool ?? '') : isRead && !isDistinctive(text);
      const isId =
        origin &&
        (this.used.has(origin) || !isSeen) &&
        (isIdName(name) || isSerialNumber(path) || isDistinctive(text) || (isWord && !origin.nouns));
      const isOwn = exact && !this.typed.has(text) && !PLACEHOLDER.test(text);
      const what = isId ? 'id' : isOwn ? changingField(name, leaf, exact.at) : undefined;
      if (what && this.offer(index, fieldOf(path), what, text)) changing.push(path);
      else compared.add(pointerOf(anyItem(path)));
      if (what || typeof leaf !== 'string' || (origin && isSeen && isWord)) return leaf;
      return replaceWords(leaf, (found) => {
        const { word } = found;
        const isIdHere =
          (origin && isDistinctive(word)) ||
          (ownOrigin(word) &&
            (isDistinctive(word) ||
              idNouns(found, this.origins.nouns) ||
              (name === 'text' && this.isOnly(word, found, leaf))));
        const kind = isIdHere ? 'id' : exact && !this.typed.has(word) ? changingWord(found, exact.at) : undefined;
        return kind && this.offer(index, fieldOf(path), kind, word) ? `\${any:${word}}` : undefined;
      });
    });
    step.expect = { ...step.expect, snapshot: loosened };
    const pointers = changing.map((path) => pointerOf(compared.has(pointerOf(anyItem(path))) ? path : anyItem(path)));
    if (pointers.length > 0) this.ignore(index, pointers);
    // A field that is left out must still be there. Where text repeats structured content, the later one will do.
    const fields = new Map(changing.filter((path) => !isInList(path)).map((path) => [fieldOf(path), path]));
    const { assert = [], ...others } = step.expect;
    const present = [...fields.values()].map((path) => ({ path: pointerOf(path), atLeast: 0 }));
    if (present.length > 0) step.expect = { assert: [...assert, ...present], ...others };
  }
}
