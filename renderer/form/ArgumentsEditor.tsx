import './form.css';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { createStore } from 'zustand';
import { type Issue, REQUIRED_IN_A_VARIANT } from '#shared/failure.ts';
import { asObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { JsonEditor } from '../editor/JsonEditor.tsx';
import { useRequest } from '../host/state.ts';
import { Note } from '../ui/Callout.tsx';
import { IssuesContext } from './control.ts';
import { type Draft, draftFromText, rootShape, withValue } from './draft.ts';
import { Control, RootIssues } from './Field.tsx';

export interface ArgumentsEditorProps {
  view?: 'Form' | 'JSON';
  schema: JsonObject;
  draft: Draft;
  onChange(draft: Draft): void;
  /** A field that is merely still empty is flagged only once the user has tried to send. */
  flagsMissing: boolean;
  /** The first field with an issue is brought into view each time that this is a new object. */
  held?: object;
}

const MISSING = /^(is required.*|must have at least \d+ items?)$/;

function Form(props: ArgumentsEditorProps & { schemaText: string }) {
  const { schema, schemaText, draft, onChange, flagsMissing } = props;
  const shape = useMemo(() => rootShape(schema), [schema]);
  const { latest: verdict } = useRequest(
    'schemas.check',
    draft.value ? { schema: schemaText, value: draft.text } : null,
  );
  const [issues] = useState(() => createStore<Issue[]>(() => []));
  useLayoutEffect(() => {
    const shown = (verdict?.issues ?? [])
      .filter(({ message }) => flagsMissing || !MISSING.test(message))
      // A field is drawn only for the variant that is selected.
      .map((issue) => (issue.message === REQUIRED_IN_A_VARIANT ? { ...issue, message: 'is required' } : issue));
    issues.setState(shown, true);
  }, [issues, verdict, flagsMissing]);
  if (!draft.value) {
    return <Note level="warning">{draft.problem} Correct it in the JSON view.</Note>;
  }
  return (
    <IssuesContext value={issues}>
      {verdict?.schemaProblem && <Note level="warning">{verdict.schemaProblem} The arguments are not checked.</Note>}
      {shape.kind === 'object' && shape.properties.length === 0 && (
        <p className="soft">The schema names no arguments.</p>
      )}
      <RootIssues />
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
    </IssuesContext>
  );
}

/** The form and the JSON editor, which are two views of one draft. */
export function ArgumentsEditor(props: ArgumentsEditorProps) {
  const { view, schema, draft, onChange, held } = props;
  const form = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!held) return;
    // Once the fields have drawn their issues.
    requestAnimationFrame(() => form.current?.querySelector('.field-issue')?.scrollIntoView({ block: 'nearest' }));
  }, [held]);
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
    <div ref={form} className="scroll padded stack form" data-focus-scope>
      <Form {...props} schemaText={schemaText} />
    </div>
  );
}
