// A case as the fields of its dialog, and back.

import type { EvalCase } from '#shared/evals/format.ts';
import { type Json, stringifyJson, tryParseJson } from '#shared/json.ts';
import type { Pair } from '../ui/PairsEditor.tsx';

export interface CaseForm {
  prompt: string;
  hasHistory: boolean;
  calls: { tool: string; pairs: Pair[] }[];
  /** While no call is listed: none may be made. */
  isSilent: boolean;
  forbid: Pair[];
  answerContains: Pair[];
}

/** Text needs no quotes, unless it would then be read as something else, or lose its line breaks. */
const written = (value: Json | undefined) =>
  typeof value === 'string' && tryParseJson(value) === undefined && !/[\r\n]/.test(value)
    ? value
    : stringifyJson(value);

function read(text: string): Json {
  const value = tryParseJson(text);
  return value === undefined ? text : value;
}

const rowsOf = (texts: string[]) => texts.map((value) => ({ name: '', value }));
const textsOf = (rows: Pair[]) => rows.flatMap(({ value }) => (value?.trim() ? value : []));

export const formOf = ({ prompt, calls, forbid = [], answerContains = [] }: EvalCase): CaseForm => ({
  prompt,
  hasHistory: true,
  calls: (calls ?? []).map(({ tool, arguments: values = {} }) => ({
    tool,
    pairs: Object.entries(values).map(([name, value]) => ({ name, value: written(value) })),
  })),
  isSilent: calls !== undefined,
  forbid: rowsOf(forbid),
  answerContains: rowsOf([answerContains].flat()),
});

/** What the form does not show stays as it was in `before`. */
export function caseOf(form: CaseForm, before: EvalCase): EvalCase {
  const calls = form.calls.map(({ tool, pairs }) => {
    const named = pairs.flatMap(({ name, value }) => (name.trim() ? [[name.trim(), read(value ?? '')]] : []));
    return { tool: tool.trim(), arguments: named.length > 0 ? Object.fromEntries(named) : undefined };
  });
  const [forbid, texts] = [textsOf(form.forbid).map((tool) => tool.trim()), textsOf(form.answerContains)];
  return {
    ...before,
    history: form.hasHistory ? before.history : undefined,
    prompt: form.prompt,
    calls: calls.length > 0 || form.isSilent ? calls : undefined,
    forbid: forbid.length > 0 ? forbid : undefined,
    answerContains: texts.length > (Array.isArray(before.answerContains) ? 0 : 1) ? texts : texts[0],
  };
}

/** What is still to be done before it can be saved. */
export function obstacleIn(form: CaseForm): string | undefined {
  const { prompt, calls, forbid, answerContains } = caseOf(form, { prompt: '' });
  const both = forbid?.find((name) => calls?.some(({ tool }) => tool === name));
  if (!prompt.trim()) return 'Write the prompt.';
  if (calls?.some(({ tool }) => !tool)) return 'Name the tool of each call.';
  if (form.calls.some(({ pairs }) => pairs.some(({ name, value }) => value && !name.trim())))
    return 'Name each argument.';
  if (both) return `${both} is both expected and forbidden.`;
  return calls || forbid || answerContains ? undefined : 'Expect a call, forbid a tool, or expect text in the answer.';
}
