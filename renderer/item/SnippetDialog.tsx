import { create } from 'zustand';
import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import type { ItemRef } from '#shared/items.ts';
import { SNIPPET_FORMATS, type SnippetFormat } from '#shared/snippets.ts';
import { useRequest } from '../host/state.ts';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { type Closable, CopyDialog } from '../ui/overlays.tsx';
import { CodeBox } from '../ui/page.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { itemState } from '../window/items.ts';

const useFormat = create<SnippetFormat>(() => 'Command line');

export default function SnippetDialog({ item, onClose }: { item: ItemRef } & Closable) {
  const format = useFormat();
  const { value, failure } = useRequest('items.snippet', {
    ...item,
    arguments: itemState(item).draft?.text ?? '{}',
    format,
  });
  return (
    <CopyDialog title={`Copy ${truncate(item.key, 80)} as code`} text={value?.text} onDismiss={onClose}>
      <div className="bar">
        <ViewTabs
          label="Language"
          views={SNIPPET_FORMATS}
          selected={format}
          onSelect={(next) => useFormat.setState(next)}
        />
      </div>
      {failure && <FailureCard failure={failure} />}
      {value && <CodeBox>{truncate(value.text, 20_000)}</CodeBox>}
      {value?.hasSecrets && (
        <Note level="warning">Secrets are left out. Put your own in the place of each {MASK}.</Note>
      )}
    </CopyDialog>
  );
}
