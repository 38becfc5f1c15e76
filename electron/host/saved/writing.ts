import path from 'node:path';
import { setValue } from '#shared/config/edit.ts';
import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import {
  asArray,
  asObject,
  type Json,
  type JsonObject,
  mapJsonStrings,
  parseJson,
  pointerPath,
  stringifyJson,
} from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import {
  type RecordedAnswer,
  SAVED_FOLDER,
  SAVED_SUFFIX,
  SAVED_VERSION,
  type SavedStep,
  savedCallSchema,
} from '#shared/saved/format.ts';
import { without } from '#shared/saved/snapshot.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { createTextFile, editJsoncFile } from '../storage/text-file.ts';
import { parseSavedCall } from './files.ts';
import { withFolderVariable } from './folder-variable.ts';
import { snapshotOf, subjectOf, withoutSecrets } from './results.ts';

const SCHEMA_FILE = 'schema.json';
/** A larger result is not something to read in a review. Assertions suit it. */
const LARGEST_SNAPSHOT = 2 ** 20;

/** What is sent again, with an input in the place of each secret and a variable in that of the folder. */
function withVariables<Value extends Json>(value: Value, folder: string): Value {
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

/** A run as a step, with no secret in it. */
export function stepOf(run: Run, key: string, response: string, folder: string, secrets: Secrets): SavedStep {
  const subject = subjectOf(asObject(parseJson(response)));
  const { snapshot, ignore } = withoutSecrets(snapshotOf(subject, folder), [], secrets, run.isMasked);
  const isRead = run.kind === 'resources' || run.kind === 'templates';
  const sent = withVariables(
    secrets.hide({ uri: key, arguments: parseJson(run.arguments), answers: parseJson(run.answers ?? '[]') }),
    folder,
  );
  return {
    ...(isRead
      ? { read: sent.uri }
      : { [run.kind === 'tools' ? 'tool' : 'prompt']: key, arguments: sent.arguments as JsonObject }),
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

/** Returns the new file, whose name no other has. */
export function createSavedCall(folder: string, server: string, name: string, step: SavedStep): string {
  const place = path.join(folder, SAVED_FOLDER);
  const stem =
    name
      .replace(/[^\p{L}\p{N}_-]+/gu, '-')
      .replace(/^-+|-+$/g, '')
      .slice(-80) || 'call';
  const fileOf = (candidate: string) => path.join(place, candidate + SAVED_SUFFIX);
  const text = `${stringifyJson({ $schema: `./${SCHEMA_FILE}`, version: SAVED_VERSION, server, steps: [step] }, 2)}\n`;
  createTextFile(path.join(place, SCHEMA_FILE), savedCallSchema());
  return fileOf(unusedName(stem, (candidate) => !createTextFile(fileOf(candidate), text), '-'));
}

function edit(file: string, change: (text: string, steps: SavedStep[]) => string): void {
  editJsoncFile(file, (text) => {
    const { call, problem } = parseSavedCall(text);
    if (!call)
      throw new Fault(
        'configuration',
        `${file}:${problem.line} was not changed, because it has an error: ${problem.message}`,
      );
    return change(text, call.steps);
  });
}

/** The step before it gets an id, so that this one can use its values. */
export function appendStep(file: string, step: SavedStep): void {
  edit(file, (text, steps) => {
    const id = `step${steps.length}`;
    const isNamed = steps.at(-1)?.id !== undefined || steps.some((other) => other.id === id);
    return setValue(isNamed ? text : setValue(text, ['steps', steps.length - 1, 'id'], id), ['steps', -1], step);
  });
}

export function setServer(file: string, name: string): void {
  edit(file, (text) => setValue(text, ['server'], name));
}

/** `isCopy`: the result is a stored one, with dots in the place of its secrets. */
export function writeSnapshots(file: string, results: Map<number, Json>, secrets: Secrets, isCopy = false): void {
  if ([...results.values()].some((result) => stringifyJson(result).length > LARGEST_SNAPSHOT))
    throw new Fault(
      'configuration',
      `A snapshot may be ${formatMebibytes(LARGEST_SNAPSHOT)}. Leave fields out, or use assertions.`,
    );
  edit(file, (original, steps) =>
    [...results].reduce((text, [step, result]) => {
      const { ignore: before = [] } = steps[step]?.expect ?? {};
      const { snapshot, ignore } = withoutSecrets(result, before, secrets, isCopy);
      const listed = ignore.length > before.length ? setValue(text, ['steps', step, 'expect', 'ignore'], ignore) : text;
      return setValue(listed, ['steps', step, 'expect', 'snapshot'], snapshot);
    }, original),
  );
}

export function setIgnored(file: string, step: number, pointer: string, isIgnored: boolean): void {
  edit(file, (text, steps) => {
    const { ignore = [], snapshot } = steps[step]?.expect ?? {};
    const others = ignore.filter((other) => other !== pointer);
    const listed = setValue(text, ['steps', step, 'expect', 'ignore'], isIgnored ? [...others, pointer] : others);
    return isIgnored
      ? setValue(listed, ['steps', step, 'expect', 'snapshot'], without(snapshot, [pointerPath(pointer)]))
      : listed;
  });
}
