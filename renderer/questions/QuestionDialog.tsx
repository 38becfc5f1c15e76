import type { Answer } from '#shared/questions.ts';
import { act, useHost } from '../host/state.ts';
import { ApprovalDialog } from './ApprovalDialog.tsx';
import { InputDialog } from './InputDialog.tsx';
import { TrustDialog } from './TrustDialog.tsx';

/** Shows the oldest of the host's open questions. */
export function QuestionDialog() {
  const question = useHost((state) => Object.values(state.questions)[0]);
  if (!question) return null;
  const answer = (given: Answer | null) => act('questions.answer', { id: question.id, answer: given });
  switch (question.kind) {
    case 'trust':
      return <TrustDialog key={question.id} question={question} answer={answer} />;
    case 'input':
      return <InputDialog key={question.id} question={question} answer={answer} />;
    case 'approval':
      return <ApprovalDialog key={question.id} question={question} answer={answer} />;
  }
}
