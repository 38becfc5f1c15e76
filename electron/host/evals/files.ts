import { EVAL_SUFFIX, EVAL_VERSION, type EvalSuite, evalSuite } from '#shared/evals/format.ts';
import { type Flaw, filesBelow, formatFlaw, parseChecked, type Read, readChecked } from '../saved/checked-files.ts';

export const findEvals = (folder: string) => [...filesBelow(folder, EVAL_SUFFIX)].flat().sort();

function firstFlaw(value: unknown): Flaw | undefined {
  const flaw = formatFlaw(evalSuite, EVAL_VERSION, value);
  if (flaw) return flaw;
  for (const [index, { history = [], calls, forbid = [], answerContains = [] }] of (
    value as EvalSuite
  ).cases.entries()) {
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

export const parseEval = (text: string): Read<EvalSuite> => parseChecked(text, firstFlaw);

export const readEval = (file: string): Read<EvalSuite> => readChecked(file, firstFlaw);
