import { useId, useMemo, useState } from 'react';
import { describeIssue, Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { argumentSchema, expandTemplate, type ItemRef } from '#shared/items.ts';
import { type JsonObject, stringifyJson } from '#shared/json.ts';
import { ShortcutHint } from '../commands/ShortcutHint.tsx';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { seededDraft } from '../form/draft.ts';
import { CompletionContext } from '../form/Suggestions.tsx';
import { request } from '../host/request.ts';
import { Description } from '../item/ItemSummary.tsx';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { useAttempt } from '../ui/useAttempt.ts';
import { useChat } from './store.ts';

const close = () => useChat.setState({ asking: undefined });

/** Asks for the arguments of a slash command, a `#tool` or a template. */
export function ArgumentsDialog({ item, definition }: { item: ItemRef; definition: JsonObject }) {
  const formId = useId();
  const schema = useMemo(() => argumentSchema(item.kind, definition), [item.kind, definition]);
  const [draft, setDraft] = useState(() => seededDraft(schema));
  const { attempt, failure, isBusy } = useAttempt();
  const submit = () =>
    attempt(async () => {
      const { issues } = await request('schemas.check', { schema: stringifyJson(schema), value: draft.text });
      if (issues.length > 0) throw new Fault('arguments', `${issues.slice(0, 3).map(describeIssue).join('; ')}.`);
      await request('chat.use', { ...item, arguments: draft.text });
      close();
    });
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button look="primary" type="submit" form={formId} aria-busy={isBusy}>
        {item.kind === 'templates' ? 'Attach' : 'Run'} <ShortcutHint of="run" />
      </Button>
    </>
  );
  return (
    <Dialog title={truncate(item.key, 200)} footer={footer} onDismiss={close}>
      <Description item={definition} />
      <form
        id={formId}
        className="approval-arguments"
        data-runs
        data-autofocus-within
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <CompletionContext value={item.kind === 'tools' ? undefined : { item, values: draft.value ?? {} }}>
          <ArgumentsEditor
            view="Form"
            schema={schema}
            draft={draft}
            onChange={setDraft}
            flagsMissing={failure !== undefined}
          />
        </CompletionContext>
      </form>
      {item.kind === 'templates' && (
        <p className="mono plain-text">{truncate(expandTemplate(definition, draft.value ?? {}), 2000)}</p>
      )}
      {failure && <FailureCard failure={failure} />}
    </Dialog>
  );
}
