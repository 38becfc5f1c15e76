// The changes that the window makes to a saved call. Each keeps the file's comments.

import { findNodeAtLocation } from 'jsonc-parser';
import { renameProperty, setValue, updateValue } from '#shared/config/edit.ts';
import { parseJsoncTree } from '#shared/config/jsonc.ts';
import { MASK, moveSecretsToInputs } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { asArray, asObject, type Json, type JsonPath, own, stringifyJson, valueAt } from '#shared/json.ts';
import type { Said, SavedEdit, StepPlace } from '#shared/saved/flow.ts';
import { type Expectations, type SavedCall, type SavedStep, SECTIONS, type Section } from '#shared/saved/format.ts';
import { allSteps, type Rename } from '#shared/saved/outcome.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { SAVED_CALLS, targetOf } from './files.ts';
import { Flow } from './flow.ts';
import { besideSnapshots } from './long-texts.ts';
import { draftsIn } from './saving.ts';
import { withSteps, withVariables } from './writing.ts';

export const UPDATED = 'notifications/resources/updated';

interface Context {
  folder: string;
  hide: Secrets['hide'];
}

function nodeAt(text: string, path: JsonPath) {
  const tree = parseJsoncTree(text);
  return (tree && findNodeAtLocation(tree, [...path])) ?? { offset: 0, length: 0 };
}

function stepText(text: string, { section, index }: StepPlace): string {
  const { offset, length } = nodeAt(text, [section, index]);
  return text.slice(offset, offset + length);
}

/** Puts in a step that is given as text, with the comments in it. */
function withStepAt(text: string, count: number, { section, index }: StepPlace, step: string): string {
  if (index >= count) {
    const longer = setValue(text, count === 0 ? [section] : [section, -1], count === 0 ? [0] : 0);
    const { offset } = nodeAt(longer, [section, count]);
    return longer.slice(0, offset) + step + longer.slice(offset + 1);
  }
  const { offset } = nodeAt(text, [section, index]);
  const gap = /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, offset - 100), offset))?.[0] ?? ' ';
  return `${text.slice(0, offset)}${step},${gap}${text.slice(offset)}`;
}

function withoutStep(text: string, call: SavedCall, { section, index }: StepPlace): string {
  const isLast = call[section]?.length === 1;
  if (isLast && section === 'steps')
    throw new Fault('configuration', 'A saved call needs one step that is neither set-up nor clean-up.');
  return setValue(text, isLast ? [section] : [section, index], undefined);
}

function moved(text: string, call: SavedCall, at: StepPlace, to: Section, step: SavedStep): string {
  const expect = [at.section, at.index, 'expect'];
  // Only the test's own steps have snapshots.
  const bare = ['snapshot', 'ignore'].reduce((so, field) => setValue(so, [...expect, field], undefined), text);
  const ready = to === 'steps' && step.subscribe === undefined ? setValue(text, [...expect, 'snapshot'], null) : bare;
  const count = call[to]?.length ?? 0;
  const index = SECTIONS.indexOf(to) < SECTIONS.indexOf(at.section) ? count : 0;
  return withStepAt(withoutStep(ready, call, at), count, { section: to, index }, stepText(ready, at));
}

/** The links that name no earlier step, each with the step that has it. */
function brokenLinks(call: SavedCall | undefined): { id: string; key: string }[] {
  const earlier = new Set<string | undefined>();
  return allSteps<SavedStep>(call ?? {}).flatMap(({ step }) => {
    const ids = [...stringifyJson(step).matchAll(/(?<!\$)\$\{steps\.([\w-]+)/g)].map(([, id = '']) => id);
    const broken = ids.filter((id) => !earlier.has(id)).map((id) => ({ id, key: targetOf(step).key }));
    earlier.add(step.id);
    return broken;
  });
}

/** An update is sent only to a subscriber, so a step that subscribes goes before the one that expects it. */
function withUpdate(text: string, call: SavedCall, at: StepPlace, given: string, { folder, hide }: Context) {
  const before = allSteps(call).findIndex(({ section, index }) => section === at.section && index === at.index);
  const [all, sent] = [draftsIn(call, [], folder), withVariables({ subscribe: hide(given) }, folder)];
  const draft = { step: sent, exact: { sent, at: 0 }, answers: [] };
  const others = allSteps(call).map(({ step }) => step);
  const { steps } = new Flow([...all.slice(0, before), draft], hide, [], others).builtAtOnce();
  const { subscribe: uri = given } = steps.pop() ?? {};
  const named = withSteps(text, call, [...steps, ...all.slice(before).map(({ step }) => step)]);
  const isSubscribed = allSteps(call).some(({ step }, index) => index < before && step.subscribe === uri);
  const expecting = withExpected(named, call, at, 'notifications', { method: UPDATED, params: { uri } });
  if (isSubscribed) return { text: expecting, at };
  const step = `{ "subscribe": ${JSON.stringify(uri)} }`;
  return { text: withStepAt(expecting, at.index + 1, at, step), at: { ...at, index: at.index + 1 } };
}

function withExpected(text: string, call: SavedCall, at: StepPlace, field: keyof Expectations, value: Json): string {
  const path = [at.section, at.index, 'expect', field];
  const before = valueAt(call as Json, path);
  const list = [before ?? []].flat();
  const isThere = list.some((other) => stringifyJson(other) === stringifyJson(value));
  return isThere ? text : updateValue(text, path, before, [...list, value]);
}

function expecting(original: string, place: StepPlace, all: Said[], context: Context): string {
  let [text, at] = [original, place];
  for (const { kind, text: said } of all) {
    const { value: call } = SAVED_CALLS.parse(text);
    if (!call) break;
    const written = withVariables(context.hide(said), context.folder);
    if (kind === 'update') ({ text, at } = withUpdate(text, call, at, said, context));
    else if (kind === 'progress') text = setValue(text, [at.section, at.index, 'expect', 'progress'], true);
    else if (kind === 'log') text = withExpected(text, call, at, 'log', written);
    else text = withExpected(text, call, at, 'notifications', { method: written });
  }
  return text;
}

/** A secret becomes an input, and a value that was shown as dots stays as it is. */
function withEnv(text: string, { env: before }: SavedCall, given: Record<string, string | null>, { hide }: Context) {
  const typed = Object.entries(given).filter(([name, value]) => value !== own(hide(before ?? {}), name));
  const { definition } = moveSecretsToInputs({
    name: 'test',
    definition: { transport: 'stdio', command: '', args: [], env: Object.fromEntries(typed) },
    format: 'vscode',
    inputs: [],
  });
  const changed = hide(asObject(asObject(definition).env));
  const entries = Object.keys(given).map((name) => {
    const value = name in changed ? changed[name] : before?.[name];
    return [name, typeof value === 'string' ? value.replaceAll(MASK, () => `\${input:${name}}`) : value];
  });
  return updateValue(text, ['env'], before, entries.length > 0 ? Object.fromEntries(entries) : undefined);
}

function edited(text: string, call: SavedCall, edit: SavedEdit, context: Context): string {
  if (edit.type === 'options')
    return updateValue(
      withEnv(text, call, edit.env, context),
      ['shareServer'],
      call.shareServer,
      edit.shareServer || undefined,
    );
  const { section, index } = edit.at;
  const step = call[section]?.[index];
  if (!step) throw new Fault('configuration', 'That step is no longer in the file.');
  if (edit.type === 'remove') return withoutStep(text, call, edit.at);
  if (edit.type === 'remove action') return setValue(text, [section, index, 'app', edit.action], undefined);
  if (edit.type === 'move') return edit.to === section ? text : moved(text, call, edit.at, edit.to, step);
  if (edit.type === 'expect') return expecting(text, edit.at, edit.said, context);
  const field = [section, index, 'expect', ...edit.path.slice(0, 1)];
  const isOneOfMany = asArray(valueAt(call as Json, field)).length > 1;
  return setValue(text, isOneOfMany ? [...field, ...edit.path.slice(1)] : field, undefined);
}

export function applyEdit(file: string, edit: SavedEdit, context: Context): void {
  SAVED_CALLS.edit(file, (text, call) => {
    // The URI of an update may be linked to a value in a snapshot.
    const changed =
      edit.type === 'expect' && edit.said.some(({ kind }) => kind === 'update')
        ? edited(text, call, edit, context)
        : besideSnapshots(text, (short) => edited(short, call, edit, context));
    const known = brokenLinks(call).map(({ id }) => id);
    const broken = brokenLinks(SAVED_CALLS.parse(changed).value).find(({ id }) => !known.includes(id));
    if (broken)
      throw new Fault(
        'configuration',
        `${broken.key} uses a value from the step "${broken.id}", which must run before it.`,
        {
          hint: 'Nothing was changed. Move or remove the other step first.',
        },
      );
    return changed;
  });
}

/** Each place that a path can stand for, where a number in it is any item of a list. */
function placesOf(value: Json | undefined, [key, ...rest]: JsonPath): JsonPath[] {
  if (value === undefined || key === undefined) return value === undefined ? [] : [[]];
  const keys = typeof key === 'number' ? [...asArray(value).keys()] : [key];
  return keys.flatMap((each) => placesOf(valueAt(value, [each]), rest).map((place) => [each, ...place]));
}

export const isConcerned = (step: SavedStep, { kind, key }: Rename) =>
  targetOf(step).kind === kind && targetOf(step).key === key;

export function applyRename(file: string, rename: Rename): void {
  const { outdated } = rename;
  const { name, meant } = outdated;
  if (meant === undefined) return;
  SAVED_CALLS.edit(file, (original, call) => {
    let text = original;
    for (const { section, index, step } of allSteps(call)) {
      if (!isConcerned(step, rename)) continue;
      if (outdated.of !== 'argument') text = setValue(text, [section, index, outdated.of], meant);
      else
        for (const parent of placesOf(step.arguments, outdated.parent))
          if (valueAt(step.arguments, [...parent, meant]) === undefined)
            text = renameProperty(text, [section, index, 'arguments', ...parent, name], meant);
    }
    return text;
  });
}
