// What a command tells a server that asks for input.

import { Fault, messageOf } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import { asArray, isObject, parseJson, tryParseJson } from '#shared/json.ts';
import type { Question } from '#shared/questions.ts';
import type { Run } from '#shared/run.ts';
import type { RecordedAnswer } from '#shared/saved/format.ts';
import type { RunRequest } from '../host/runs/runs.ts';
import { command } from './command.ts';
import { printWarning } from './report.ts';

export function readAnswer(text: string): RecordedAnswer {
  if (text === 'decline' || text === 'cancel') return { elicitation: { action: text } };
  try {
    const content = parseJson(text);
    if (isObject(content)) return { elicitation: { action: 'accept', content } };
    throw new Error('it is no object');
  } catch (error) {
    throw new Fault('arguments', `--answer takes a JSON object, "decline" or "cancel": ${messageOf(error)}.`);
  }
}

function unanswered(asked: Question<'elicitation'>, given: number): Fault {
  const { serverName, message } = asked;
  const { isModel } = command();
  const further = given > 0 ? 'one more ' : '';
  const way = isModel
    ? `Call again with ${further || 'an '}item in "answers"`
    : `Run this in a terminal, or pass ${further}--answer JSON`;
  return new Fault('arguments', `"${serverName}" asks "${message}". ${way}.`, {
    hint: asked.mode === 'url' ? `Visit ${asked.url}, and answer {}.` : `The schema of the answer: ${asked.schema}`,
    question: { message, ...(asked.mode === 'url' ? { url: asked.url } : { schema: tryParseJson(asked.schema) }) },
  });
}

export async function elicitOrFail(question: Question<'elicitation'>, signal?: AbortSignal, answersGiven = 0) {
  if (!command().canAsk) throw unanswered(question, answersGiven);
  return (await import('./elicitation.ts')).elicitInTerminal(question, signal);
}

/** Gives one run the answers of `--answer`, and then asks the person, if there is one. */
export class Answering {
  private open?: { fault: Fault; isCertain: boolean };
  private readonly caller = command();

  constructor(readonly answers: RecordedAnswer[]) {}

  readonly elicit: RunRequest['elicit'] = (question, signal) =>
    this.caller.within(() =>
      elicitOrFail(question, signal, this.answers.length).catch((fault) => {
        if (!(fault instanceof Fault)) throw fault;
        this.open ??= { fault, isCertain: question.runId !== undefined };
        throw new Fault('configuration', 'Nobody is there to answer.');
      }),
    );

  /** A question that was left open fails the command, whatever the server has made of that. */
  judge({ answers = '', status }: Run): void {
    if (this.open && (this.open.isCertain || status !== 'ok')) throw this.open.fault;
    const unused = this.answers.length - asArray(tryParseJson(answers)).length;
    if (unused > 0) printWarning(`The server did not ask for ${plural(unused, 'answer')}.`);
  }
}
