import { ExternalLink } from 'lucide-react';
import { useMemo, useState } from 'react';
import { truncate } from '#shared/format.ts';
import { asObject, parseJson } from '#shared/json.ts';
import { isOpenable } from '#shared/links.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { draftFromText, seededDraft } from '../form/draft.ts';
import { request } from '../host/request.ts';
import { act, showFailure } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { Clamped } from '../ui/Clamped.tsx';
import { CodeBox } from '../ui/page.tsx';
import { type QuestionProps, useKept, useKeptDraft } from './question.ts';

type Props = QuestionProps<'elicitation'>;

function Refusals({ answer }: Pick<Props, 'answer'>) {
  return (
    <>
      <span className="grow" />
      <Button onClick={() => answer({ action: 'cancel' })}>Dismiss</Button>
      <Button onClick={() => answer({ action: 'decline' })}>Decline</Button>
    </>
  );
}

function UrlRequest({ question, url, answer }: Props & { url: string }) {
  const [wasOpened, setOpened] = useKept(question, 'wasOpened', false);
  const open = () => {
    act('desktop.openLink', { url });
    setOpened(true);
  };
  return (
    <>
      {/* As the browser will read it, which spells out a look-alike host. */}
      <CodeBox>{isOpenable(url) ? new URL(url).href : truncate(url, 2000)}</CodeBox>
      <p className={isOpenable(url) ? 'soft' : 'warning'}>
        {isOpenable(url)
          ? `This opens ${new URL(url).host} in your browser. Continue once you are done there.`
          : 'This is not an https address, so it is not opened.'}
      </p>
      <div className="row wrap">
        <Refusals answer={answer} />
        <Button look={wasOpened ? undefined : 'primary'} icon={ExternalLink} disabled={!isOpenable(url)} onClick={open}>
          Open in Browser
        </Button>
        {wasOpened && (
          <Button look="primary" onClick={() => answer({ action: 'accept' })}>
            Continue
          </Button>
        )}
      </div>
    </>
  );
}

function FormRequest({ question, answer }: Props & { question: { mode: 'form' } }) {
  const schema = useMemo(() => asObject(parseJson(question.schema)), [question.schema]);
  const [draft, setDraft] = useKeptDraft(question, () => seededDraft(schema));
  const [held, setHeld] = useState<{ text: string }>();
  const isHeld = held?.text === draft.text;
  const { lastAnswer } = question;
  const send = () => answer({ action: 'accept', content: draft.text });
  async function accept() {
    const { issues } = await request('schemas.check', { schema: question.schema, value: draft.text });
    if (issues.length > 0) setHeld({ text: draft.text });
    else send();
  }
  return (
    <>
      <div className="approval-arguments">
        <ArgumentsEditor
          schema={schema}
          draft={draft}
          onChange={setDraft}
          flagsMissing={held !== undefined}
          held={held}
        />
      </div>
      <div className="row wrap">
        {isHeld && (
          <span className="row warning" role="status">
            Not sent. <Button onClick={send}>Send anyway</Button>
          </span>
        )}
        {lastAnswer !== undefined && (
          <Button onClick={() => setDraft(draftFromText(lastAnswer))}>Use Last Answer</Button>
        )}
        <Refusals answer={answer} />
        <Button look="primary" onClick={() => accept().catch(showFailure)}>
          Accept
        </Button>
      </div>
    </>
  );
}

export function ElicitationForm({ question, answer }: Props) {
  return (
    <>
      <Clamped height={76}>
        <p className="plain-text">{truncate(question.message, 20_000)}</p>
      </Clamped>
      {question.mode === 'form' ? (
        <FormRequest question={question} answer={answer} />
      ) : (
        <UrlRequest question={question} url={question.url} answer={answer} />
      )}
    </>
  );
}
