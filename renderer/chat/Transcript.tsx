import { LoaderCircle, MessagesSquare, Paperclip } from 'lucide-react';
import { Fragment, memo, type PropsWithChildren, useDeferredValue, useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import type { Attachment, ChatMessage } from '#shared/chat.ts';
import { formatCount, truncate } from '#shared/format.ts';
import { request } from '../host/request.ts';
import { useChosenModel, useHost } from '../host/state.ts';
import { showMessage } from '../traffic/store.ts';
import { Button, CopyButton, LinkButton } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { Empty } from '../ui/page.tsx';
import { canRenderMarkdown, Markdown } from '../viewers/Markdown.tsx';
import { TextView } from '../viewers/TextView.tsx';
import { CommandButton, runCommand } from '../window/commands.tsx';
import { AnswerForm } from './AnswerForm.tsx';
import { CallCard } from './CallCard.tsx';
import { focusChat, inChat } from './store.ts';

const PIECE_LENGTH = 3000;
const PLAIN_LENGTH = 20_000;
const MARKDOWN_LENGTH = 60_000;

export function AttachmentChip({ attachment, children }: PropsWithChildren<{ attachment: Attachment }>) {
  const { label, tokens, isPartial } = attachment;
  return (
    <div className="row attachment" title={label}>
      <Paperclip className="soft" />
      <span className="mono ellipsis grow">{label}</span>
      <span className={isPartial ? 'warning' : 'soft'}>
        {isPartial ? 'no model can read this' : `≈${formatCount(tokens)} tokens`}
      </span>
      {children}
    </div>
  );
}

/** Cuts Markdown between blocks, so that a growing answer is parsed again only at its end. */
function markdownPieces(text: string): string[] {
  const pieces: string[] = [];
  let piece = '';
  let isFenced = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (!isFenced && piece.length > PIECE_LENGTH && piece.endsWith('\n\n') && /^\S/.test(line)) {
      pieces.push(piece);
      piece = '';
    }
    if (/^ {0,3}(```|~~~)/.test(line)) isFenced = !isFenced;
    piece += line;
  }
  return [...pieces, piece];
}

const Piece = memo(({ text }: { text: string }) =>
  canRenderMarkdown(text) ? <Markdown text={text} /> : <TextView text={text} />,
);

const Words = memo(({ text, isMarkdown }: { text: string; isMarkdown: boolean }) => {
  if (isMarkdown && text.length <= MARKDOWN_LENGTH)
    return [...markdownPieces(text).entries()].map(([key, piece]) => <Piece key={key} text={piece} />);
  return text.length > PLAIN_LENGTH ? <TextView text={text} /> : <p className="plain-text">{text}</p>;
});

function Footer({ message: { usage, requestId, text, status } }: { message: ChatMessage }) {
  const counted =
    usage?.input !== undefined && `${formatCount(usage.input)} tokens in, ${formatCount(usage.output ?? 0)} out`;
  return (
    <div className="row soft message-foot">
      <span className="ellipsis grow">{status === 'stopped' ? 'Stopped' : counted}</span>
      {requestId !== undefined && (
        <LinkButton title="The exact request, in the traffic" onClick={() => showMessage(requestId)}>
          Request
        </LinkButton>
      )}
      {text && <CopyButton text={() => text} />}
    </div>
  );
}

export const MessageView = memo(({ message }: { message: ChatMessage }) => {
  const { role, author, attachments = [], calls = [], reasoning = [], status, failure, note, requestId } = message;
  const text = useDeferredValue(message.text);
  const thoughts = reasoning.map((thought) => thought.text).join('\n');
  const speaker = author ?? (role === 'user' ? 'You' : 'You, as the model');
  return (
    <article className={`stack message ${role}`} aria-label={speaker}>
      <div className="row soft message-author">
        <span className="ellipsis">{author?.startsWith('/') ? `${author} · ${role}` : speaker}</span>
        {status === 'streaming' && <LoaderCircle className="spin" />}
      </div>
      {message.leftOut && <Note level="warning">{message.leftOut}</Note>}
      {thoughts.trim() && (
        <details>
          <summary className="soft">Reasoning</summary>
          <p className="soft plain-text">{truncate(thoughts, PLAIN_LENGTH)}</p>
        </details>
      )}
      {text && <Words text={text} isMarkdown={role === 'assistant' || author !== undefined} />}
      {attachments.map((attachment) => (
        <AttachmentChip key={attachment.key} attachment={attachment} />
      ))}
      {calls.map((call, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: some endpoints repeat a call's id
        <CallCard key={index} call={call} />
      ))}
      {failure && <FailureCard failure={failure} />}
      {note && <Note level="info">{note}</Note>}
      {status !== 'streaming' && (requestId !== undefined || status === 'stopped') && <Footer message={message} />}
    </article>
  );
});

const MESSAGES_AT_A_TIME = 20;

function Introduction() {
  const model = useChosenModel();
  return (
    <Empty icon={MessagesSquare} actions={!model && <CommandButton command="chooseModel" label="Choose a Model" />}>
      See how a model uses your servers. Type <code>/</code> for a prompt, <code>#</code> to call a tool, or{' '}
      <code>@</code> to attach a resource.{!model && ' With no model, you answer in its place.'}
    </Empty>
  );
}

/** What can follow when the conversation stands at a point where the model would speak. */
function NextStep({ last }: { last: ChatMessage }) {
  const model = useChosenModel();
  const [isAnswering, setAnswering] = useState(false);
  if (last.role === 'assistant' && !last.calls?.length && !last.failure && last.text) return null;
  if (isAnswering) return <AnswerForm onClose={() => setAnswering(false)} />;
  const resume = () => inChat(() => request('chat.resume', {}).then(focusChat));
  return (
    <div className="row wrap">
      {model && <Button onClick={resume}>{last.failure ? 'Try Again' : 'Continue'}</Button>}
      <Button look={model && 'quiet'} onClick={() => setAnswering(true)}>
        Answer as the Model
      </Button>
    </div>
  );
}

/** The message whose turn is about to be saved. Without one, it is the last. */
export const useTurnToSave = create<{ messageId?: number }>(() => ({}));

function SaveTurn({ messageId }: { messageId: number }) {
  function save() {
    useTurnToSave.setState({ messageId });
    runCommand('saveEvalCase');
  }
  return (
    <div className="row message-foot" style={{ marginTop: -10 }}>
      <LinkButton title="Test whether models make the calls of this turn" onClick={save}>
        Save as an Eval Case…
      </LinkButton>
    </div>
  );
}

export function Transcript() {
  const messages = Object.values(useHost((state) => state.messages));
  const isBusy = useHost((state) => state.chat.isBusy);
  const [shown, setShown] = useState(MESSAGES_AT_A_TIME);
  const scroller = useRef<HTMLDivElement>(null);
  const last = messages.at(-1);
  // The list is laid out from its end, so it follows new text unless the user has scrolled away.
  useEffect(() => {
    if (isBusy) scroller.current?.scrollTo({ top: 0 });
  }, [isBusy]);
  if (!last) return <Introduction />;
  const endsTurn = ({ id, role }: ChatMessage) =>
    role === 'assistant' && (id === last.id ? !isBusy : messages[id + 1]?.role === 'user');
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div ref={scroller} className="transcript" role="log" aria-label="Conversation" aria-busy={isBusy} tabIndex={0}>
      <div className="stack">
        {messages.length > shown && (
          <Button onClick={() => setShown(shown + MESSAGES_AT_A_TIME)}>Show Earlier Messages</Button>
        )}
        {messages.slice(-shown).map((message) => (
          <Fragment key={message.id}>
            <MessageView message={message} />
            {endsTurn(message) && <SaveTurn messageId={message.id} />}
          </Fragment>
        ))}
        {!isBusy && <NextStep key={`after ${last.id}`} last={last} />}
      </div>
    </div>
  );
}
