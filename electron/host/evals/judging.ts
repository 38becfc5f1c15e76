// Whether a model did what a case expects.

import type { EvalCase, ExpectedCall } from '#shared/evals/format.ts';
import type { Confusion, Trial } from '#shared/evals/run.ts';
import { stringifyJson, tryParseJson } from '#shared/json.ts';
import { hasPart } from '../saved/hearing.ts';

export interface Choice {
  tool: string;
  arguments: string;
  /** Why no server would have got it. */
  refusal?: string;
}

const folded = (text: string) => text.normalize().toLowerCase();

const fits = ({ tool, arguments: part = {} }: ExpectedCall, choice: Choice) =>
  choice.tool === tool && !choice.refusal && hasPart(tryParseJson(choice.arguments), part);

/** Gives each expected call a choice of its own. One that took what another needs is moved, so order does not matter. */
function match(expected: ExpectedCall[], choices: Choice[]) {
  const taken = new Map<Choice, ExpectedCall>();
  function place(call: ExpectedCall, tried: Set<Choice>): boolean {
    return choices.some((choice) => {
      if (tried.has(choice) || !fits(call, choice)) return false;
      const holder = taken.get(choice);
      tried.add(choice);
      if (holder && !place(holder, tried)) return false;
      taken.set(choice, call);
      return true;
    });
  }
  const missing = expected.filter((call) => !place(call, new Set()));
  return { missing, spare: choices.filter((choice) => !taken.has(choice)) };
}

const unwantedIn = ({ calls, forbid = [] }: EvalCase, choices: Choice[]) =>
  new Set(choices.map(({ tool }) => tool).filter((tool) => calls?.length === 0 || forbid.includes(tool)));

/** Whether nothing that the model could still do would change the verdict. */
export function isDecided(evalCase: EvalCase, choices: Choice[]): boolean {
  const { calls = [], forbid = [], answerContains = [] } = evalCase;
  if (unwantedIn(evalCase, choices).size > 0) return true;
  return calls.length > 0 && forbid.length + answerContains.length === 0 && match(calls, choices).missing.length === 0;
}

/** Without an `answer`, the model was stopped while it was still calling tools. */
export function judge(evalCase: EvalCase, choices: Choice[], answer?: string): Pick<Trial, 'reasons' | 'confusions'> {
  const { calls = [], answerContains = [] } = evalCase;
  const { missing, spare } = match(calls, choices);
  const others = [...new Set(choices.map(({ tool }) => tool))].filter(
    (name) => !calls.some(({ tool }) => tool === name),
  );
  const unwanted = unwantedIn(evalCase, choices);
  const reasons = [...unwanted].map((tool) => `It called ${tool}, which it should not.`);
  const confusions: Confusion[] = [];
  for (const { tool, arguments: part } of missing) {
    const near = spare.findLast((choice) => choice.tool === tool);
    if (near?.refusal) reasons.push(`Its call of ${tool} was refused. ${near.refusal}`);
    else if (near) reasons.push(`It called ${tool} with ${near.arguments}, and not with ${stringifyJson(part)}.`);
    else if (choices.some((choice) => choice.tool === tool))
      reasons.push(`It did not also call ${tool}${part ? ` with ${stringifyJson(part)}` : ' again'}.`);
    else {
      reasons.push(`It did not call ${tool}.`);
      if (!confusions.some(({ expected }) => expected === tool))
        confusions.push({ expected: tool, chosen: others.shift() });
    }
  }
  for (const chosen of unwanted) if (!confusions.some((each) => each.chosen === chosen)) confusions.push({ chosen });
  const lacking = [answerContains].flat().filter((text) => !folded(answer ?? '').includes(folded(text)));
  if (answer !== undefined) reasons.push(...lacking.map((text) => `Its answer lacks ${JSON.stringify(text)}.`));
  else if (lacking.length > 0 && unwanted.size === 0) reasons.push('It went on calling tools, and gave no answer.');
  return { reasons: [...new Set(reasons)], confusions };
}
