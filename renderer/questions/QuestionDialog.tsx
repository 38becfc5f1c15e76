import type { ComponentType } from 'react';
import { create } from 'zustand';
import type { Answer, QuestionKind } from '#shared/questions.ts';
import type { HostState } from '#shared/state.ts';
import { act, useHost } from '../host/state.ts';
import { lazyComponent } from '../ui/lazy.tsx';
import { Modal } from '../ui/overlays.tsx';
import { useShownRunId } from '../window/items.ts';
import { useLayout } from '../window/layout.tsx';
import { AppActionDialog, ProjectDialog, ReviewDialog, TrustDialog } from './consents.tsx';
import { InputDialog } from './InputDialog.tsx';
import type { QuestionProps } from './question.ts';
import { type FromServer, isFromServer, ServerQuestion, titleOfQuestion } from './ServerQuestion.tsx';
import { ClientDialog, SignInDialog } from './SignInDialog.tsx';

const ServerDialog = ({ question, answer }: { question: FromServer; answer(refusal: null): void }) => (
  <Modal aria-label={titleOfQuestion(question)} onDismiss={() => answer(null)}>
    <ServerQuestion question={question} />
  </Modal>
);

const DIALOGS: { [Kind in QuestionKind]: ComponentType<QuestionProps<Kind>> } = {
  trust: TrustDialog,
  input: InputDialog,
  elicitation: ServerDialog,
  sampling: ServerDialog,
  'sign-in': SignInDialog,
  client: ClientDialog,
  app: AppActionDialog,
  project: ProjectDialog,
  review: ReviewDialog,
  approval: lazyComponent(() => import('./ApprovalDialog.tsx')),
};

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
  const Dialog = DIALOGS[question.kind] as ComponentType<QuestionProps<QuestionKind>>;
  return <Dialog key={question.id} question={question} answer={answer} />;
}
