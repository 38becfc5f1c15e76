import './form.css';
import { useMemo } from 'react';
import { type Issue, REQUIRED_IN_A_VARIANT } from '#shared/failure.ts';
import { asObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { JsonEditor } from '../editor/JsonEditor.tsx';
import { useRequest } from '../host/state.ts';
import { Note } from '../ui/Callout.tsx';
import { IssuesContext } from './control.ts';
import { type Draft, draftFromText, rootShape, withValue } from './draft.ts';
import { Control } from './Field.tsx';

export interface ArgumentsEditorProps {
  view?: 'Form' | 'JSON';
  schema: JsonObject;
  draft: Draft;
  onChange(draft: Draft): void;
  /** A field that is merely still empty is flagged only once the user has tried to send. */
  flagsMissing: boolean;
}

function Form({ schema, schemaText, draft, onChange, flagsMissing }: ArgumentsEditorProps & { schemaText: string }) {
  const shape = useMemo(() => rootShape(schema), [schema]);
  const { latest: verdict } = useRequest(
    'schemas.check',
    draft.value ? { schema: schemaText, value: draft.text } : null,
  );
  // A field is drawn only for the variant that is selected.
  const shownIssues = JSON.stringify(
    verdict?.issues
      .map((issue) => (issue.message === REQUIRED_IN_A_VARIANT ? { ...issue, message: 'is required' } : issue))
      .filter(({ message }) => flagsMissing || !/^(is required.*|must have at least \d+ items?)$/.test(message)) ?? [],
  );
  // Keyed by content, so that the fields redraw only when an issue changes.
  const issues = useMemo(
    () => new Map((JSON.parse(shownIssues) as Issue[]).map(({ pointer, message }) => [pointer, message])),
    [shownIssues],
  );
  if (!draft.value) {
    return <Note level="warning">{draft.problem} Correct it in the JSON view.</Note>;
  }
  return (
    <IssuesContext value={issues}>
      {verdict?.schemaProblem && <Note level="warning">{verdict.schemaProblem} The arguments are not checked.</Note>}
      {shape.kind === 'object' && shape.properties.length === 0 && (
        <p className="soft">The schema names no arguments.</p>
      )}
      <Control
        key={`${draft.generation} ${schemaText}`}
        name="arguments"
        pointer=""
        shape={shape}
        value={draft.value}
        canOmit={false}
        onChange={(value) => onChange(withValue(draft, asObject(value)))}
        aria={{}}
      />
      {issues.has('') && <p className="warning field-note">The arguments {issues.get('')}</p>}
    </IssuesContext>
  );
}

/** The form and the JSON editor, which are two views of one draft. */
export function ArgumentsEditor(props: ArgumentsEditorProps) {
  const { view, schema, draft, onChange } = props;
  const schemaText = useMemo(() => stringifyJson(schema), [schema]);
  if (view === 'JSON') {
    return (
      <JsonEditor
        label="Arguments as JSON"
        text={draft.text}
        schema={schemaText}
        onChange={(text) => onChange(draftFromText(text))}
      />
    );
  }
  return (
    <div className="scroll padded stack form" data-focus-scope>
      <Form {...props} schemaText={schemaText} />
    </div>
  );
}
