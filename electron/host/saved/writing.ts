import fs from 'node:fs';
import { setValue, updateValue } from '#shared/config/edit.ts';
import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { asArray, type Json, type JsonObject, mapJsonStrings, pointerPath, stringifyJson } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import type { Expectations, RecordedAnswer, SavedCall, SavedStep } from '#shared/saved/format.ts';
import { without } from '#shared/saved/snapshot.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { breathing } from '../waiting.ts';
import { SAVED_CALLS } from './files.ts';
import { withFolderVariable } from './folder-variable.ts';
import { isIdName } from './links.ts';
import { besideSnapshots } from './long-texts.ts';
import { withoutSecrets } from './results.ts';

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

const fitsInFile = (snapshot: Json) => stringifyJson(snapshot).length <= LARGEST_SNAPSHOT;

export const isRead = ({ kind }: Run) => kind === 'resources' || kind === 'templates';

/** A run as a step, with no secret in it. `given` has its URI, arguments and answers, and `answer` is as it is kept. */
export function stepOf(
  run: Run,
  given: JsonObject,
  answer: JsonObject,
  folder: string,
  secrets: Secrets,
  ignored: string[],
): SavedStep {
  // An id stays as an example, by which a later step is linked to it.
  const dropped = ignored.map(pointerPath).filter((path) => !isIdName(path.at(-1) ?? ''));
  const exact = without(answer, dropped) ?? {};
  const kept = fitsInFile(exact) && withoutSecrets(exact, ignored, secrets, run.isMasked);
  const sent = withVariables(secrets.hide(given), folder);
  return {
    id: undefined,
    ...(isRead(run)
      ? { read: String(sent.read) }
      : { [run.kind === 'tools' ? 'tool' : 'prompt']: secrets.hide(run.key), arguments: sent.arguments as JsonObject }),
    answers: asArray(sent.answers).length > 0 ? (sent.answers as RecordedAnswer[]) : undefined,
    expect: {
      error: answer.error != null || answer.isError === true || undefined,
      ...(kept && { ignore: kept.ignore.length > 0 ? kept.ignore : undefined, snapshot: kept.snapshot }),
    },
  };
}

/** The file of a saved call that is not there yet, with that name or a number after it. */
export function unusedFile(folder: string, name: string): string {
  const fileOf = (candidate: string) => SAVED_CALLS.fileNamed(folder, candidate);
  return fileOf(unusedName(name, (candidate) => fs.existsSync(fileOf(candidate)), '-'));
}

/** `all` has the set-up and the steps, and may go on with new ones. */
export function withSteps(text: string, { setup = [], steps }: SavedCall, all: SavedStep[]): string {
  const named = updateValue(text, ['setup'], setup as Json, all.slice(0, setup.length) as Json);
  const [known, added] = [all.slice(setup.length, setup.length + steps.length), all.slice(setup.length + steps.length)];
  let changed = updateValue(named, ['steps'], steps as Json, known as Json);
  for (const step of added) changed = besideSnapshots(changed, (short) => setValue(short, ['steps', -1], step));
  return changed;
}

/** Sets some fields of what some steps expect. */
function setExpected(file: string, change: (expect: Expectations, step: number) => Expectations | undefined): void {
  SAVED_CALLS.edit(file, (text, { steps }) => {
    let changed = text;
    for (const [index, { expect = {} }] of steps.entries())
      for (const [field, value] of Object.entries(change(expect, index) ?? {}))
        changed = besideSnapshots(changed, (short) => setValue(short, ['steps', index, 'expect', field], value));
    return changed;
  });
}

/** `isCopy`: the result is a stored one, with dots in the place of its secrets. */
export async function writeSnapshots(file: string, results: Map<number, Json>, secrets: Secrets, isCopy = false) {
  const [kept, breathe] = [new Map<number, ReturnType<typeof withoutSecrets>>(), breathing()];
  for (const [step, result] of results) {
    if (!fitsInFile(result))
      throw new Fault(
        'configuration',
        `A snapshot may be ${formatMebibytes(LARGEST_SNAPSHOT)}. Leave fields out, or use assertions.`,
      );
    kept.set(step, withoutSecrets(result, [], secrets, isCopy));
    await breathe();
  }
  setExpected(file, ({ ignore = [] }, step) => {
    const { snapshot, ignore: hidden = [] } = kept.get(step) ?? {};
    return kept.has(step) ? { ...(hidden.length > 0 && { ignore: [...ignore, ...hidden] }), snapshot } : undefined;
  });
}

export function setIgnored(file: string, step: number, pointer: string, isIgnored: boolean): void {
  setExpected(file, ({ ignore = [], snapshot }, index) => {
    if (index !== step) return undefined;
    const others = ignore.filter((other) => other !== pointer);
    return isIgnored
      ? { ignore: [...others, pointer], snapshot: without(snapshot, [pointerPath(pointer)]) }
      : { ignore: others };
  });
}
