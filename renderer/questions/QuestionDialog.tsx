import type { Answer } from '#shared/questions.ts';
import { act, useHost } from '../host/state.ts';
import { useItems } from '../item/store.ts';
import { useTabs } from '../tabs/store.ts';
import { Modal } from '../ui/Dialog.tsx';
import { ApprovalDialog } from './ApprovalDialog.tsx';
import { InputDialog } from './InputDialog.tsx';
import { isFromServer, ServerQuestion, titleOfQuestion } from './ServerQuestion.tsx';
import { TrustDialog } from './TrustDialog.tsx';

/** Shows the oldest of the host's open questions, except those that the result pane is showing. */
export function QuestionDialog() {
  const activeId = useTabs((tabs) => tabs.activeId);
  const shownRunId = useItems((items) => items[activeId ?? '']?.runId);
  const question = useHost((state) =>
    Object.values(state.questions).find(
      (open) => !isFromServer(open) || open.runId === undefined || open.runId !== shownRunId,
    ),
  );
  if (!question) return null;
  const answer = (given: Answer | null) => act('questions.answer', { id: question.id, answer: given });
  switch (question.kind) {
    case 'trust':
      return <TrustDialog key={question.id} question={question} answer={answer} />;
    case 'input':
      return <InputDialog key={question.id} question={question} answer={answer} />;
    case 'elicitation':
    case 'sampling':
      return (
        <Modal key={question.id} aria-label={titleOfQuestion(question)} onDismiss={() => answer(null)}>
          <ServerQuestion question={question} />
        </Modal>
      );
    case 'approval':
      return <ApprovalDialog key={question.id} question={question} answer={answer} />;
  }
}
