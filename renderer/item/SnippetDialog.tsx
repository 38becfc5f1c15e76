import { useState } from 'react';
import { create } from 'zustand';
import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import type { ItemRef } from '#shared/items.ts';
import { SNIPPET_FORMATS, type SnippetFormat } from '#shared/snippets.ts';
import { useRequest } from '../host/useRequest.ts';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { CodeBox } from '../ui/CodeBox.tsx';
import { CopyDialog } from '../ui/CopyDialog.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { itemState } from './store.ts';

const useCall = create<(ItemRef & { arguments: string }) | null>(() => null);

export const showSnippets = (item: ItemRef) =>
  useCall.setState({ ...item, arguments: itemState(item).draft?.text ?? '{}' }, true);

export function SnippetDialog() {
  const call = useCall();
  const [format, setFormat] = useState<SnippetFormat>('Command line');
  const { value, failure } = useRequest('items.snippet', call && { ...call, format });
  if (!call) return null;
  return (
    <CopyDialog
      title={`Copy ${truncate(call.key, 80)} as code`}
      text={value?.text}
      onClose={() => useCall.setState(null, true)}
    >
      <div className="bar">
        <ViewTabs label="Language" views={SNIPPET_FORMATS} selected={format} onSelect={setFormat} />
      </div>
      {failure && <FailureCard failure={failure} />}
      {value && <CodeBox>{truncate(value.text, 20_000)}</CodeBox>}
      {value?.hasSecrets && (
        <Callout level="warning">
          <p>Secrets are left out. Put your own in the place of each {MASK}.</p>
        </Callout>
      )}
    </CopyDialog>
  );
}
