import { create } from 'zustand';
import type { Answer } from '#shared/questions.ts';
import type { HostState } from '#shared/state.ts';
import { act, useHost } from '../host/state.ts';
import { lazyComponent } from '../ui/lazy.tsx';
import { Modal } from '../ui/overlays.tsx';
import { useShownRunId } from '../window/items.ts';
import { useLayout } from '../window/layout.tsx';
import { AppActionDialog, ProjectDialog, ReviewDialog, TrustDialog } from './consents.tsx';
import { InputDialog } from './InputDialog.tsx';
import { isFromServer, ServerQuestion, titleOfQuestion } from './ServerQuestion.tsx';
import { ClientDialog, SignInDialog } from './SignInDialog.tsx';

const ApprovalDialog = lazyComponent(() => import('./ApprovalDialog.tsx'));

const PAUSE_MS = 800;

/** True while text is being typed, so that no dialog opens under the user's fingers and takes their next key as an answer. */
const useIsTyping = create<boolean>(() => false);

let timer: number | undefined;

function setTyping(isTyping: boolean): void {
  clearTimeout(timer);
  if (isTyping) timer = window.setTimeout(setTyping, PAUSE_MS, false);
  useIsTyping.setState(isTyping, true);
}

window.addEventListener('pointerdown', () => setTyping(false), { capture: true });
window.addEventListener(
  'keydown',
  ({ key, target, ctrlKey, metaKey }) => {
    const isInText = target instanceof Element && target.matches('textarea, input') && !target.closest('dialog');
    setTyping(isInText && key !== 'Enter' && !ctrlKey && !metaKey);
  },
  { capture: true },
);

const isCallOfChat = ({ messages }: HostState, runId: number) =>
  Object.values(messages)
    .at(-1)
    ?.calls?.some((call) => call.runId === runId);

/** Shows the oldest of the host's open questions, except those that the result pane or the chat is showing. */
export function QuestionDialog() {
  const shownRunId = useShownRunId();
  const isChatOpen = useLayout((layout) => layout.isChatOpen);
  const question = useHost((state) =>
    Object.values(state.questions).find(
      (open) =>
        !isFromServer(open) ||
        open.runId === undefined ||
        (open.runId !== shownRunId && !(isChatOpen && isCallOfChat(state, open.runId))),
    ),
  );
  const isTyping = useIsTyping();
  if (!question || isTyping) return null;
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
    case 'sign-in':
      return <SignInDialog key={question.id} question={question} answer={answer} />;
    case 'client':
      return <ClientDialog key={question.id} question={question} answer={answer} />;
    case 'app':
      return <AppActionDialog key={question.id} question={question} answer={answer} />;
    case 'project':
      return <ProjectDialog key={question.id} question={question} answer={answer} />;
    case 'review':
      return <ReviewDialog key={question.id} question={question} answer={answer} />;
    case 'approval':
      return <ApprovalDialog key={question.id} question={question} answer={answer} />;
  }
}
