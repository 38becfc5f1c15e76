import './questions.css';
import { useId } from 'react';
import { quoted } from '#shared/format.ts';
import type { Answer, PendingQuestion } from '#shared/questions.ts';
import { act, useHost } from '../host/state.ts';
import { ElicitationForm } from './ElicitationForm.tsx';
import { SamplingForm } from './SamplingForm.tsx';

export type FromServer = PendingQuestion<'elicitation' | 'sampling'>;

export const isFromServer = (question: PendingQuestion): question is FromServer =>
  question.kind === 'elicitation' || question.kind === 'sampling';

/** What a server is asking during a run. */
export const useQuestionOf = (runId: number | undefined) =>
  useHost((state) =>
    Object.values(state.questions)
      .filter(isFromServer)
      .find((open) => runId !== undefined && open.runId === runId),
  );

export const titleOfQuestion = ({ kind, serverName }: FromServer) =>
  kind === 'sampling' ? `${quoted(serverName)} asks for a model's reply` : `${quoted(serverName)} asks you`;

/** What a server asks of the user, in its run or in a dialog. */
export function ServerQuestion({ question }: { question: FromServer }) {
  const titleId = useId();
  const answer = (given: Answer | null) => act('questions.answer', { id: question.id, answer: given });
  return (
    <div role="group" aria-labelledby={titleId} className="stack server-question">
      <h2 id={titleId}>{titleOfQuestion(question)}</h2>
      {question.kind === 'sampling' ? (
        <SamplingForm question={question} answer={answer} />
      ) : (
        <ElicitationForm question={question} answer={answer} />
      )}
    </div>
  );
}
