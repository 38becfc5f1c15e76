// Turns runs into steps that pass again: what came from an earlier answer is linked, and what changes is left out.

import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import {
  asObject,
  type Json,
  type JsonObject,
  type JsonPath,
  mapJsonStrings,
  pointerOf,
  stringifyJson,
  valueAt,
} from '#shared/json.ts';
import type { FlowPlan } from '#shared/saved/flow.ts';
import type { SavedStep } from '#shared/saved/format.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { breathing } from '../waiting.ts';
import { IF_LISTED_IN, idBetween, idOf, isIdName, OTHERS, PLACEHOLDER, textOf } from './links.ts';
import {
  fieldNouns,
  innerPath,
  isInList,
  isSerialNumber,
  mapLeaves,
  mayBeSame,
  type Origin,
  Origins,
  type Work,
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
  nameAt,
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
  mapJsonStrings(snapshot, (text) => text.replace(/\$\{any:([^{}]*)\}/g, '$1')) ?? null;
const onlyReads = ({ tool }: SavedStep) => tool === undefined || isReading(tool);
const stemOf = ({ tool, prompt }: SavedStep) => (tool ?? prompt ?? 'read').replace(/[^\w-]/g, '_');
const requestOf = (step: SavedStep) => stringifyJson([keyOf(step), sentBy(step)]);

export class Flow {
  readonly plan: Pick<FlowPlan, 'links' | 'offers' | 'warnings'> = { links: [], offers: [], warnings: [] };
  readonly steps: SavedStep[];
  /** New set-up steps, each of which takes a list before the flow writes to it. */
  readonly baselines: SavedStep[] = [];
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
  }

  /** An answer may have thousands of rows, so other work gets the thread meanwhile. */
  async built(): Promise<this> {
    const breathe = breathing();
    for (const _ of this.build()) await breathe();
    return this;
  }

  builtAtOnce(): this {
    Array.from(this.build());
    return this;
  }

  private *build(): Work {
    for (const [index, step] of this.steps.entries()) yield* this.link(step, index);
    for (const [index, step] of this.steps.entries()) yield* this.loosen(step, index);
  }

  private unusedId(stem: string): string {
    return unusedName(stem, (id) => [...this.baselines, ...this.steps, ...this.cleanup].some((step) => step.id === id));
  }

  private linkTo({ step: index, place, isText }: Origin, wanted?: Json): string {
    const step = this.steps[index] as SavedStep;
    step.id ??= this.unusedId(stemOf(step));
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

  private *link(step: SavedStep, index: number): Work {
    const { exact, answers } = this.drafts[index] as Draft;
    const { origins } = this;
    const about = aboutOf(step);
    const sent = yield* this.linkSent(step, index, exact?.sent);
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
    if (exact && snapshot !== undefined && index > 0) {
      const own = origins.made.length > 0 ? yield* this.withoutOthers(snapshot, index, about) : snapshot;
      const linked = yield* mapLeaves(own, (leaf, path) => {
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
    // An answer that is too large for a snapshot is of use only to a later step.
    if (snapshot === undefined && index === this.steps.length - 1) return;
    const isTyped = ({ value, nouns }: Origin) =>
      nouns && /^\d+$/.test(value)
        ? this.typedIds.some((id) => id.value === value && mayBeSame(id.nouns, nouns))
        : this.typed.has(value);
    const given = exact || snapshot === undefined ? answers : [...answers, withExamples(snapshot)];
    for (const answer of given)
      yield* origins.learn(index, answer, { about, makes, isRead: onlyReads(step) }, (origin, path) => {
        const earlier = known(origin.value, origin.nouns, path) ?? origins.find(origin.value, undefined);
        return !isTyped(origin) && (earlier === undefined || earlier.step === index);
      });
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
  private *linkSent(step: SavedStep, index: number, exact: JsonObject | undefined): Work<Origin[]> {
    const { origins, plan } = this;
    const about = aboutOf(step);
    const sent: Origin[] = [];
    const use = (origin: Origin, path: JsonPath, wanted?: Json) => {
      const field = path.length === 1 ? 'the URI' : nameAt(path);
      sent.push(origin);
      this.used.add(origin);
      const isHidden = textOf(valueAt(sentBy(step), path)).includes('${input:');
      plan.links.push({ step: index, field, from: origin.step, example: isHidden ? MASK : truncate(origin.value, 60) });
      return this.linkTo(origin, wanted);
    };
    const linked = yield* mapLeaves(sentBy(step), (leaf, path) => {
      const value = valueAt(exact, path) ?? leaf;
      const [text, name, nouns] = [textOf(value), nameAt(path), fieldNouns(path, about)];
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

  /**
   * Whether a step's list can be taken in the set-up too, so that whatever is new in it later is the flow's doing.
   * The first write must make one of its items, and not prepare the way, as a sign-in does. Each other must make
   * something, or work on that: one that we cannot account for may be meant to add items.
   */
  private hasBaseline(index: number, listed: Origin[]): boolean {
    const [list, makers] = [this.steps[index] as SavedStep, new Set(this.origins.made.map(({ step }) => step))];
    const writes = [...this.steps.slice(0, index).entries()].filter(([, step]) => !onlyReads(step));
    const usesMade = (step: SavedStep) =>
      [...makers].some((maker) => requestOf(step).includes(`\${steps.${this.steps[maker]?.id}/`));
    return (
      onlyReads(list) &&
      !requestOf(list).includes('${steps.') &&
      listed.some(({ step }) => step === writes[0]?.[0]) &&
      writes.every(([at, step]) => makers.has(at) || usesMade(step))
    );
  }

  /** What ends `${others}`, so that a stray item fails the step. Where nothing can, the user is told. */
  private sinceBaseline(index: number, path: JsonPath, listed: Origin[], canTellItems = true): string {
    const list = this.steps[index] as SavedStep;
    // A fresh database may give other blocks, and other rows around a list.
    const hasSteadyPlace = !isInList(path) && (typeof path[1] === 'string' || !path[1]) && !/[{}]/.test(String(path));
    if (!canTellItems || !hasSteadyPlace || !this.hasBaseline(index, listed)) {
      const warning = `Step ${index + 1} compares only the flow's own items of ${fieldOf(path)}, so a stray one would pass.`;
      if (!this.plan.warnings.includes(warning)) this.plan.warnings.push(warning);
      return '';
    }
    const stem = `${stemOf(list)}_before`;
    const isIt = (step: SavedStep) => step.id?.startsWith(stem) && requestOf(step) === requestOf(list);
    let baseline = [...this.baselines, ...this.steps].find(isIt);
    if (!baseline) {
      baseline = { id: this.unusedId(stem), tool: list.tool, prompt: list.prompt, ...sentBy(list) };
      this.baselines.push(baseline);
    }
    return `${IF_LISTED_IN}\${steps.${baseline.id}${this.hide(pointerOf(path))}}`;
  }

  /** A list of the kind of thing that the flow makes holds more on a used database than on a fresh one. */
  private withoutOthers(snapshot: Json, index: number, about: string[]): Work<Json> {
    const allMade = this.origins.made;
    const isTaken = (path: JsonPath, count: number) =>
      count > 0 && this.offer(index, fieldOf(path), 'items that the flow did not make', `${count} now`);
    const filterLines = (leaf: Json, path: JsonPath) => {
      if (typeof leaf !== 'string' || path.at(-1) !== 'text' || !isListing(keyOf(this.steps[index] ?? {}))) return leaf;
      const made = allMade.filter((origin) => mayBeSame(origin.nouns ?? [], about));
      const lines = leaf.split('\n');
      const items = lines.flatMap((line) => {
        const ids: Word[] = [];
        replaceWords(
          line,
          (found) => void ((idNouns(found, this.origins.nouns) ?? isUuid(found.word)) && ids.push(found)),
        );
        return ids[0] ? { line, ...ids[0] } : [];
      });
      const own = items.filter(({ word }) => made.some(({ value }) => value === word));
      if (!items[0] || made.length === 0 || !isTaken(path, items.length - own.length)) return leaf;
      const [before = '', after] = [/(\bid)?\W{0,3}$/i.exec(items[0].before)?.[0], items[0].after.charAt(0)];
      const marked = lines.flatMap((line) => idBetween(line, before, after) ?? []);
      const canTellItems = String(marked) === String(items.map(({ word }) => word));
      const marks = made.map((origin) => `"${before}${this.linkTo(origin)}${after}"`);
      return [
        ...own.map(({ line }) => line.replace(/^\d+(?=[.)] .*\d)/, (place) => `\${any:${place}}`)),
        `${OTHERS} besides ${marks.join(', ')}${this.sinceBaseline(index, path, made, canTellItems)}`,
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
      const links = made.map((origin) => this.linkTo(origin));
      return [...own, `${OTHERS} besides ${links.join(', ')}${this.sinceBaseline(index, path, made)}`];
    };
    return mapLeaves(snapshot, filterLines, filter);
  }

  private ignore(index: number, pointers: string[]): void {
    const step = this.steps[index] as SavedStep;
    const { ignore = [], snapshot, ...rest } = step.expect ?? {};
    step.expect = { ...rest, ignore: [...new Set([...ignore, ...pointers])], snapshot };
  }

  /** What is left out stays in the snapshot as an example, by which a step that is added later finds its origin. */
  private *loosen(step: SavedStep, index: number): Work {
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
    const [isRead, makes, ignored] = [onlyReads(step), isMaking(step.tool ?? ''), new Set(ignore)];
    const [changing, compared] = [[] as JsonPath[], [] as JsonPath[]];
    const loosened = yield* mapLeaves(snapshot, (leaf, path) => {
      const [text, name] = [textOf(leaf), nameAt(path)];
      const isIgnored = ignored.size > 0 && [path, anyItem(path)].some((each) => ignored.has(pointerOf(each)));
      if (text.startsWith(OTHERS) || isIgnored) return leaf;
      const origin = ownOrigin(text);
      const isWord = !/[\s/]/.test(text);
      // What was only looked at keeps its id, unless a later step sends that.
      const isSeen = isInList(path) ? !makes : isRead && !isDistinctive(text);
      const isId =
        origin &&
        (this.used.has(origin) || !isSeen) &&
        (isIdName(name) || isSerialNumber(path) || isDistinctive(text) || (isWord && !origin.nouns));
      const isOwn = exact && !this.typed.has(text) && !PLACEHOLDER.test(text);
      const what = isId ? 'id' : isOwn ? changingField(name, text, exact.at) : undefined;
      if (what && this.offer(index, fieldOf(path), what, text)) changing.push(path);
      else compared.push(path);
      // Whatever is found in a text has a digit.
      if (what || typeof leaf !== 'string' || (origin && isSeen && isWord) || !/\d/.test(text)) return leaf;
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
    // A field is left out of every row, unless some row is to be compared by it.
    const names = new Set(changing.map(nameAt));
    const kept = new Set(compared.filter((path) => names.has(nameAt(path))).map((path) => pointerOf(anyItem(path))));
    const pointers = changing.map((path) => pointerOf(kept.has(pointerOf(anyItem(path))) ? path : anyItem(path)));
    if (pointers.length > 0) this.ignore(index, pointers);
    // A field that is left out must still be there. Where text repeats structured content, the later one will do.
    const fields = new Map(changing.filter((path) => !isInList(path)).map((path) => [fieldOf(path), path]));
    const { assert = [], ...others } = step.expect;
    const present = [...fields.values()].map((path) => ({ path: pointerOf(path), atLeast: 0 }));
    if (present.length > 0) step.expect = { assert: [...assert, ...present], ...others };
  }
}
