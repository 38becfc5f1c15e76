import fs from 'node:fs';
import path from 'node:path';
import { setValue, updateValue } from '#shared/config/edit.ts';
import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { formatMebibytes, truncate } from '#shared/format.ts';
import { asArray, type Json, type JsonObject, mapJsonStrings, pointerPath, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import type { Run } from '#shared/run.ts';
import {
  type RecordedAnswer,
  SAVED_FOLDER,
  SAVED_SUFFIX,
  SAVED_VERSION,
  type SavedCall,
  type SavedStep,
  savedCallSchema,
} from '#shared/saved/format.ts';
import { without } from '#shared/saved/snapshot.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { createTextFile, editJsoncFile } from '../storage/text-file.ts';
import type { Read } from './checked-files.ts';
import { parseSavedCall, readSavedCall } from './files.ts';
import { withFolderVariable } from './folder-variable.ts';
import { isIdName } from './links.ts';
import { snapshotOf, withoutSecrets } from './results.ts';

const SCHEMA_FILE = 'schema.json';
/** A larger result is not something to read in a review. Assertions suit it. */
export const LARGEST_SNAPSHOT = 2 ** 20;

/** What is sent again, with an input in the place of each secret and a variable in that of the folder. */
export function withVariables<Value extends Json>(value: Value, folder: string): Value {
  const names = new Set<string>();
  const inputFor = (key: string) => {
    const stem = key.replace(/[^\w-]/g, '_') || 'secret';
    const name = unusedName(stem, (candidate) => names.has(candidate));
    names.add(name);
    return `\${input:${name}}`;
  };
  return mapJsonStrings(value, (text, key) =>
    withFolderVariable(
      text.replaceAll('${', () => '$${'),
      folder,
    ).replaceAll(MASK, () => inputFor(key)),
  ) as Value;
}

/** A run as a step, with no secret in it. `given` has its URI, arguments and answers. */
export function stepOf(
  run: Run,
  given: JsonObject,
  subject: JsonObject,
  folder: string,
  secrets: Secrets,
  ignored: string[],
): SavedStep {
  // An id stays as an example, by which a later step is linked to it.
  const dropped = ignored.filter((pointer) => !isIdName(pointerPath(pointer).at(-1) ?? ''));
  const { snapshot, ignore } = withoutSecrets(snapshotOf(subject, folder, dropped), ignored, secrets, run.isMasked);
  const isRead = run.kind === 'resources' || run.kind === 'templates';
  const sent = withVariables(secrets.hide(given), folder);
  return {
    id: undefined,
    ...(isRead
      ? { read: String(sent.read) }
      : { [run.kind === 'tools' ? 'tool' : 'prompt']: secrets.hide(run.key), arguments: sent.arguments as JsonObject }),
    answers: asArray(sent.answers).length > 0 ? (sent.answers as RecordedAnswer[]) : undefined,
    expect: {
      error: subject.error != null || subject.isError === true || undefined,
      ...(stringifyJson(snapshot).length <= LARGEST_SNAPSHOT && {
        ignore: ignore.length > 0 ? ignore : undefined,
        snapshot,
      }),
    },
  };
}

export function fileNamed(
  folder: string,
  given: string,
  { suffix = SAVED_SUFFIX, noun = 'a saved call' } = {},
): string {
  const name = given.endsWith(suffix) ? given.slice(0, -suffix.length) : given;
  if (!/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,79}$/u.test(name) || /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name))
    throw new Fault('configuration', `"${truncate(given, 100)}" cannot be the name of ${noun}.`, {
      hint: 'Use up to 80 letters, digits, spaces, dots, _ and -, and begin with a letter or a digit.',
    });
  return path.join(folder, SAVED_FOLDER, name + suffix);
}

/** A file that is not there yet, for a call of this tool, prompt or URI. */
export function unusedFile(folder: string, key: string): string {
  const stem = key
    .replace(/[^\p{L}\p{N}_]+/gu, '-')
    .slice(-70)
    .replace(/^-+|-+$/g, '');
  const fileOf = (name: string) => path.join(folder, SAVED_FOLDER, name + SAVED_SUFFIX);
  return fileOf(unusedName(stem || 'call', (name) => fs.existsSync(fileOf(name)), '-'));
}

/** Says whether it was made, which it is not if the file is there. */
export function createSavedCall(file: string, server: string, steps: SavedStep[]): boolean {
  if (fs.existsSync(file)) return false;
  createTextFile(path.join(path.dirname(file), SCHEMA_FILE), savedCallSchema());
  const call = { $schema: `./${SCHEMA_FILE}`, version: SAVED_VERSION, server, steps };
  return createTextFile(file, `${stringifyJson(call, 2)}\n`);
}

export function callIn(file: string): SavedCall {
  const { call, problem } = readSavedCall(file);
  if (!call) throw new Fault('configuration', `${file}:${problem.line}: ${problem.message}`);
  return call;
}

/** The text, if it is fit to be written. */
export function checkedEdit(file: string, changed: string, parse: (text: string) => Read<unknown>): string {
  const flaw = parse(changed).problem?.message;
  if (flaw) throw new Fault('configuration', `${file} was not changed, because afterwards ${flaw}`);
  if (Buffer.byteLength(changed) > LIMITS.configBytes)
    throw new Fault('configuration', `${file} was not changed: it may be ${formatMebibytes(LIMITS.configBytes)}.`);
  return changed;
}

/** A file that has an error is left alone, and none is given one. */
export function editChecked<Value>(
  file: string,
  parse: (text: string) => Read<Value>,
  change: (text: string, value: Value) => string,
): void {
  editJsoncFile(file, (text) => {
    const { value, problem } = parse(text);
    if (problem)
      throw new Fault(
        'configuration',
        `${file}:${problem.line} was not changed, because it has an error: ${problem.message}`,
      );
    return checkedEdit(file, change(text, value), parse);
  });
}

export function editSavedCall(file: string, change: (text: string, call: SavedCall) => string): void {
  const parse = (text: string): Read<SavedCall> => {
    const { call, problem } = parseSavedCall(text);
    return call ? { value: call } : { problem };
  };
  editChecked(file, parse, change);
}

/** `all` has the set-up and the steps, and may go on with new ones. */
export function withSteps(text: string, { setup = [], steps }: SavedCall, all: SavedStep[]): string {
  const named = updateValue(text, ['setup'], setup as Json, all.slice(0, setup.length) as Json);
  return updateValue(named, ['steps'], steps as Json, all.slice(setup.length) as Json);
}

export function setServer(file: string, name: string): void {
  editSavedCall(file, (text) => setValue(text, ['server'], name));
}

/** `isCopy`: the result is a stored one, with dots in the place of its secrets. */
export function writeSnapshots(file: string, results: Map<number, Json>, secrets: Secrets, isCopy = false): void {
  if ([...results.values()].some((result) => stringifyJson(result).length > LARGEST_SNAPSHOT))
    throw new Fault(
      'configuration',
      `A snapshot may be ${formatMebibytes(LARGEST_SNAPSHOT)}. Leave fields out, or use assertions.`,
    );
  editSavedCall(file, (original, { steps }) =>
    [...results].reduce((text, [step, result]) => {
      const { ignore: before = [] } = steps[step]?.expect ?? {};
      const { snapshot, ignore } = withoutSecrets(result, before, secrets, isCopy);
      const listed = ignore.length > before.length ? setValue(text, ['steps', step, 'expect', 'ignore'], ignore) : text;
      return setValue(listed, ['steps', step, 'expect', 'snapshot'], snapshot);
    }, original),
  );
}

export function setIgnored(file: string, step: number, pointer: string, isIgnored: boolean): void {
  editSavedCall(file, (text, { steps }) => {
    const { ignore = [], snapshot } = steps[step]?.expect ?? {};
    const others = ignore.filter((other) => other !== pointer);
    const listed = setValue(text, ['steps', step, 'expect', 'ignore'], isIgnored ? [...others, pointer] : others);
    return isIgnored
      ? setValue(listed, ['steps', step, 'expect', 'snapshot'], without(snapshot, [pointerPath(pointer)]))
      : listed;
  });
}
