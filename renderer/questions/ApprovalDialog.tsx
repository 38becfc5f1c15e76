import './questions.css';
import { useMemo, useState } from 'react';
import { truncate } from '#shared/format.ts';
import { titleOf } from '#shared/items.ts';
import { asObject, parseJson } from '#shared/json.ts';
import { APPROVAL_SCOPE_LABELS, APPROVAL_SCOPES, type ApprovalScope } from '#shared/questions.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { draftFromText } from '../form/draft.ts';
import { useHost } from '../host/state.ts';
import { AnnotationBadges, Description } from '../item/ItemSummary.tsx';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import type { QuestionProps } from './props.ts';

const VIEWS = ['Form', 'JSON'] as const;

export function ApprovalDialog({ question, answer }: QuestionProps<'approval'>) {
  const { serverName, toolName } = question;
  const tool = useMemo(() => asObject(parseJson(question.definition)), [question.definition]);
  const schema = useMemo(() => asObject(tool.inputSchema), [tool]);
  const hasWorkspace = useHost((state) => state.workspace !== null);
  const [draft, setDraft] = useState(() => draftFromText(question.arguments));
  const [view, setView] = useState<(typeof VIEWS)[number]>('Form');
  const [scope, setScope] = useState<ApprovalScope>('once');
  const [wholeServer, setWholeServer] = useState(false);

  const footer = (
    <>
      <select
        className="input"
        aria-label="How long to allow"
        value={scope}
        onChange={({ target }) => setScope(target.value as ApprovalScope)}
      >
        {APPROVAL_SCOPES.map((option) => (
          <option key={option} value={option} disabled={option === 'workspace' && !hasWorkspace}>
            {APPROVAL_SCOPE_LABELS[option]}
          </option>
        ))}
      </select>
      {scope !== 'once' && (
        <select
          className="input"
          aria-label="What to allow"
          value={wholeServer ? 'server' : 'tool'}
          onChange={({ target }) => setWholeServer(target.value === 'server')}
        >
          <option value="tool">this tool</option>
          <option value="server">every tool of this server</option>
        </select>
      )}
      <span className="grow" />
      <Button data-autofocus onClick={() => answer(null)}>
        Deny
      </Button>
      <Button
        look="primary"
        disabled={!draft.value}
        title={draft.problem}
        onClick={() => answer({ scope, wholeServer, arguments: draft.text })}
      >
        Allow {APPROVAL_SCOPE_LABELS[scope]}
      </Button>
    </>
  );
  return (
    <Dialog title={`Call ${truncate(toolName, 200)} on ${serverName}?`} footer={footer} onDismiss={() => answer(null)}>
      <div className="row wrap soft">
        <span>
          {titleOf(tool) && `${truncate(titleOf(tool) ?? '', 200)}. `}
          {question.isByApp && <strong>Its App asks for this. </strong>}This tool is not marked read-only.
        </span>
        <AnnotationBadges item={tool} />
      </div>
      {question.hasChanged && (
        <Callout level="warning">
          <p>Its definition has changed since you allowed it.</p>
        </Callout>
      )}
      <Description item={tool} />
      <div className={`approval-arguments ${view === 'JSON' ? 'has-editor' : ''}`}>
        <div className="bar">
          <ViewTabs label="Views of the arguments" views={VIEWS} selected={view} onSelect={setView} />
        </div>
        <ArgumentsEditor view={view} schema={schema} draft={draft} onChange={setDraft} flagsMissing />
      </div>
    </Dialog>
  );
}
