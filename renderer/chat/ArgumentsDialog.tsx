import { useId, useMemo, useState } from 'react';
import { describeIssue, Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { argumentSchema, expandTemplate, type ItemRef, type ListedRef } from '#shared/items.ts';
import { asObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { seededDraft } from '../form/draft.ts';
import { CompletionContext } from '../form/Suggestions.tsx';
import { fetchDefinition } from '../host/lists.ts';
import { request } from '../host/request.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';
import { Form } from '../ui/inputs.tsx';
import { type Closable, Dialog, showOverlay } from '../ui/overlays.tsx';
import { Description } from '../viewers/ItemSummary.tsx';
import { ShortcutHint } from '../window/commands.tsx';
import { fetchForChat } from './store.ts';

/** Asks for the arguments of a slash command, a `#tool` or a template. */
function ArgumentsDialog({ item, definition, onClose }: { item: ItemRef; definition: JsonObject } & Closable) {
  const formId = useId();
  const schema = useMemo(() => argumentSchema(item.kind, definition), [item.kind, definition]);
  const [draft, setDraft] = useState(() => seededDraft(schema));
  const { attempt, failure, isBusy } = useAttempt();
  const submit = () =>
    attempt(async () => {
      const { issues } = await request('schemas.check', { schema: stringifyJson(schema), value: draft.text });
      if (issues.length > 0) throw new Fault('arguments', `${issues.slice(0, 3).map(describeIssue).join('; ')}.`);
      await request('chat.use', { ...item, arguments: draft.text });
      onClose();
    });
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={formId} aria-busy={isBusy}>
        {item.kind === 'templates' ? 'Attach' : 'Run'} <ShortcutHint of="run" />
      </Button>
    </>
  );
  return (
    <Dialog title={truncate(item.key, 200)} footer={footer} onDismiss={onClose}>
      <Description item={definition} />
      <Form id={formId} className="approval-arguments" data-runs data-autofocus-within onSubmit={submit}>
        <CompletionContext value={item.kind === 'tools' ? undefined : { item, values: draft.value ?? {} }}>
          <ArgumentsEditor schema={schema} draft={draft} onChange={setDraft} flagsMissing={failure !== undefined} />
        </CompletionContext>
      </Form>
      {item.kind === 'templates' && (
        <p className="mono plain-text">{truncate(expandTemplate(definition, draft.value ?? {}), 2000)}</p>
      )}
      {failure && <FailureCard failure={failure} />}
    </Dialog>
  );
}

/** Calls a tool, sends a prompt or attaches a resource or skill, asking for its arguments if it takes any. */
export async function bringIntoChat({ serverId, kind, key }: ListedRef): Promise<void> {
  if (kind === 'skills') return fetchForChat(key, request('skills.attach', { serverId, key }));
  const item = { serverId, kind, key };
  const definition = await fetchDefinition(item);
  const { properties, ...schema } = argumentSchema(item.kind, definition);
  const takesAny =
    Object.keys(asObject(properties)).length > 0 || ['$ref', 'allOf', 'anyOf', 'oneOf'].some((key) => key in schema);
  if (takesAny) return showOverlay(ArgumentsDialog, { item, definition });
  await fetchForChat(item.key, request('chat.use', { ...item, arguments: '{}' }));
}
