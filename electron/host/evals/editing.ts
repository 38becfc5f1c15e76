// Changes to an eval's file, which keep its comments and write no secret.

import fs from 'node:fs';
import path from 'node:path';
import { setValue, updateValue } from '#shared/config/edit.ts';
import { MASK } from '#shared/config/secrets.ts';
import { EVAL_VERSION, type EvalCase, type EvalSuite, evalSchema } from '#shared/evals/format.ts';
import { Fault } from '#shared/failure.ts';
import { type Json, stringifyJson } from '#shared/json.ts';
import { checkedEdit, editChecked } from '../saved/writing.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { createTextFile } from '../storage/text-file.ts';
import { parseEval } from './files.ts';
import { caseKey } from './identity.ts';

const SCHEMA_FILE = 'eval-schema.json';

/** The key says that it is still the case that the user saw there. */
export interface CasePlace {
  index: number;
  key: string;
}

export function caseAt({ cases }: EvalSuite, { index, key }: CasePlace): EvalCase {
  const found = [cases[index], ...cases].find((each) => each && caseKey(each) === key);
  if (!found) throw new Fault('configuration', 'This case has been changed or removed in its file meanwhile.');
  return found;
}

const dotsIn = ({ calls, answerContains }: Partial<EvalCase>) =>
  stringifyJson([calls, answerContains]).split(MASK).length;

function withoutSecrets(wanted: EvalCase, { hide }: Secrets, before: Partial<EvalCase> = {}): Json {
  const hidden = hide(wanted);
  if (dotsIn(hidden) > dotsIn(before))
    throw new Fault('configuration', 'A case cannot expect a secret, since no model is given one.', {
      hint: 'Take it out of the arguments and the answer.',
    });
  return hidden as Json;
}

export function createEval(file: string, server: string, first: EvalCase, secrets: Secrets): void {
  const empty = { $schema: `./${SCHEMA_FILE}`, version: EVAL_VERSION, server, cases: [withoutSecrets(first, secrets)] };
  const text = checkedEdit(file, `${stringifyJson(empty, 2)}\n`, parseEval);
  if (!createTextFile(file, text))
    throw new Fault('configuration', `There is a ${path.basename(file)} already. Choose it, or another name.`);
  createTextFile(path.join(path.dirname(file), SCHEMA_FILE), evalSchema());
}

/** In the place of another, or else at the end. */
export function putCase(file: string, wanted: EvalCase, secrets: Secrets, place?: CasePlace): void {
  editChecked(file, parseEval, (text, suite) => {
    if (!place) return setValue(text, ['cases', -1], withoutSecrets(wanted, secrets));
    const before = caseAt(suite, place);
    // The user edited this copy, so its dots are not written over what they stand for.
    const shown = secrets.hide(before);
    const at = ['cases', suite.cases.indexOf(before)];
    return updateValue(text, at, shown as Json, withoutSecrets(wanted, secrets, shown));
  });
}

/** A file has at least one case, so it goes with its last. */
export function removeCase(file: string, place: CasePlace): void {
  let isLast = false;
  editChecked(file, parseEval, (text, suite) => {
    const index = suite.cases.indexOf(caseAt(suite, place));
    isLast = suite.cases.length === 1;
    return isLast ? text : setValue(text, ['cases', index], undefined);
  });
  if (isLast) fs.rmSync(file);
}

export function setEvalServer(file: string, name: string): void {
  editChecked(file, parseEval, (text) => setValue(text, ['server'], name));
}
