import './questions.css';
import { Pencil } from 'lucide-react';
import { useMemo, useState } from 'react';
import { quoted, truncate } from '#shared/format.ts';
import { titleOf } from '#shared/items.ts';
import { asObject, parseJson } from '#shared/json.ts';
import { APPROVAL_SCOPE_LABELS, APPROVAL_SCOPES, type ApprovalScope } from '#shared/questions.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { draftFromText } from '../form/draft.ts';
import { useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { Select } from '../ui/inputs.tsx';
import { ConsentDialog } from '../ui/overlays.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { AnnotationBadges, Description } from '../viewers/ItemSummary.tsx';
import { ArgumentsInBrief } from './ArgumentsInBrief.tsx';
import { type QuestionProps, useKept, useKeptDraft } from './question.ts';

const VIEWS = ['Form', 'JSON'] as const;
type View = (typeof VIEWS)[number];

const EXTENTS = [
  { value: 'tool', label: 'this tool' },
  { value: 'server', label: 'every tool of this server' },
];

export default function ApprovalDialog({ question, answer }: QuestionProps<'approval'>) {
  const { serverName, toolName } = question;
  const tool = useMemo(() => asObject(parseJson(question.definition)), [question.definition]);
  const schema = useMemo(() => asObject(tool.inputSchema), [tool]);
  const hasWorkspace = useHost((state) => state.workspace !== null);
  const [draft, setDraft] = useKeptDraft(question, () => draftFromText(question.arguments));
  const [view, setView] = useKept<View | undefined>(question, 'view', draft.problem ? 'JSON' : undefined);
  const [scope, setScope] = useState<ApprovalScope>('once');
  const [extent, setExtent] = useState('tool');
  const scopes = APPROVAL_SCOPES.map((value) => ({
    value,
    label: APPROVAL_SCOPE_LABELS[value],
    disabled: value === 'workspace' && !hasWorkspace,
  }));

  const choices = (
    <>
      <Select aria-label="How long to allow" options={scopes} value={scope} onChange={setScope} />
      {scope !== 'once' && <Select aria-label="What to allow" options={EXTENTS} value={extent} onChange={setExtent} />}
    </>
  );
  return (
    <ConsentDialog
      title={`Call ${truncate(toolName, 200)} on ${quoted(serverName)}?`}
      consent={`Allow ${APPROVAL_SCOPE_LABELS[scope]}`}
      obstacle={draft.problem}
      choices={choices}
      onConsent={() => answer({ scope, wholeServer: extent === 'server', arguments: draft.text })}
      onDismiss={() => answer(null)}
    >
      <div className="row wrap soft">
        <span>
          {titleOf(tool) && `${truncate(titleOf(tool) ?? '', 200)}. `}
          {question.isByApp && <strong>Its App asks for this. </strong>}This tool is not marked read-only.
        </span>
        <AnnotationBadges item={{ annotations: { ...asObject(tool.annotations), readOnlyHint: undefined } }} />
      </div>
      {question.hasChanged && <Note level="warning">Its definition has changed since you allowed it.</Note>}
      <Description item={tool} />
      <div
        role="group"
        aria-label="Arguments"
        className={view ? `approval-arguments ${view === 'JSON' ? 'has-editor' : ''}` : 'stack approval-brief'}
        data-focus-scope
      >
        {view ? (
          <>
            <div className="bar">
              <ViewTabs label="Views of the arguments" views={VIEWS} selected={view} onSelect={setView} />
            </div>
            <ArgumentsEditor view={view} schema={schema} draft={draft} onChange={setDraft} flagsMissing />
          </>
        ) : (
          <>
            <ArgumentsInBrief text={draft.text} />
            <Button look="quiet" icon={Pencil} movesFocus onClick={() => setView('Form')}>
              Edit Arguments
            </Button>
          </>
        )}
      </div>
    </ConsentDialog>
  );
}
