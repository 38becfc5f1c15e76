// An eval's file, and the changes to it, which keep its comments and write no secret.

import fs from 'node:fs';
import path from 'node:path';
import { setValue, updateValue } from '#shared/config/edit.ts';
import { MASK } from '#shared/config/secrets.ts';
import {
  EVAL_SUFFIX,
  EVAL_VERSION,
  type EvalCase,
  type EvalSuite,
  evalSchema,
  evalSuite,
} from '#shared/evals/format.ts';
import { Fault } from '#shared/failure.ts';
import { type Json, stringifyJson, withSortedKeys } from '#shared/json.ts';
import { shortHash } from '../hash.ts';
import { FileFormat, type Flaw } from '../saved/file-format.ts';
import { remembering } from '../saved/remembering.ts';
import type { Secrets } from '../secrets/secrets.ts';

function flawIn({ cases }: EvalSuite): Flaw | undefined {
  for (const [index, { history = [], calls, forbid = [], answerContains = [] }] of cases.entries()) {
    const at = (message: string, ...inside: Flaw['path']) => ({ path: ['cases', index, ...inside], message });
    if (!calls && forbid.length + answerContains.length === 0) return at('needs "calls", "forbid" or "answerContains"');
    const expected = new Set(calls?.map(({ tool }) => tool));
    const both = forbid.findIndex((name) => expected.has(name));
    if (both >= 0) return at('is also in "calls"', 'forbid', both);
    const byUser = history.findIndex((message) => message.role === 'user' && message.calls?.length);
    if (byUser >= 0) return at('goes only with the role "assistant"', 'history', byUser, 'calls');
  }
  return undefined;
}

export const EVALS = new FileFormat<EvalSuite>({
  noun: 'an eval',
  suffix: EVAL_SUFFIX,
  version: EVAL_VERSION,
  shape: evalSuite,
  flawIn,
  schema: evalSchema,
  schemaFile: 'eval-schema.json',
});

export const caseKey = remembering((evalCase: EvalCase) => shortHash(stringifyJson(withSortedKeys(evalCase))));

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

function withoutSecrets(wanted: EvalCase, { hide }: Secrets, before: Partial<EvalCase> = {}): EvalCase {
  const hidden = hide(wanted);
  if (dotsIn(hidden) > dotsIn(before))
    throw new Fault('configuration', 'A case cannot expect a secret, since no model is given one.', {
      hint: 'Take it out of the arguments and the answer.',
    });
  return hidden;
}

export function createEval(file: string, server: string, first: EvalCase, secrets: Secrets): void {
  if (!EVALS.create(file, { server, cases: [withoutSecrets(first, secrets)] }))
    throw new Fault('configuration', `There is a ${path.basename(file)} already. Choose it, or another name.`);
}

/** In the place of another, or else at the end. */
export function putCase(file: string, wanted: EvalCase, secrets: Secrets, place?: CasePlace): void {
  EVALS.edit(file, (text, suite) => {
    if (!place) return setValue(text, ['cases', -1], withoutSecrets(wanted, secrets));
    const before = caseAt(suite, place);
    // The user edited this copy, so its dots are not written over what they stand for.
    const shown = secrets.hide(before);
    const at = ['cases', suite.cases.indexOf(before)];
    return updateValue(text, at, shown as Json, withoutSecrets(wanted, secrets, shown) as Json);
  });
}

/** A file has at least one case, so it goes with its last. */
export function removeCase(file: string, place: CasePlace): void {
  let isLast = false;
  EVALS.edit(file, (text, suite) => {
    const index = suite.cases.indexOf(caseAt(suite, place));
    isLast = suite.cases.length === 1;
    return isLast ? text : setValue(text, ['cases', index], undefined);
  });
  if (isLast) fs.rmSync(file);
}
