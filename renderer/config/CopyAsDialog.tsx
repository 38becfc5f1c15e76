import { useState } from 'react';
import { create } from 'zustand';
import { EXPORT_FORMATS, FORMATS } from '#shared/config/formats.ts';
import { quoted } from '#shared/format.ts';
import type { ServerView } from '#shared/state.ts';
import { useRequest } from '../host/state.ts';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { Checkbox, Labelled, Select } from '../ui/inputs.tsx';
import { type Closable, CopyDialog } from '../ui/overlays.tsx';
import { CodeBox } from '../ui/page.tsx';

const FORMAT_OPTIONS = EXPORT_FORMATS.map((value) => ({
  value,
  label: value === 'portable' ? 'Claude Code (.mcp.json)' : FORMATS[value].label,
}));

const useFormat = create<(typeof EXPORT_FORMATS)[number]>(() => 'portable');

export default function CopyAsDialog({
  server,
  startsTapped,
  onClose,
}: { server: ServerView; startsTapped: boolean } & Closable) {
  const format = useFormat();
  const [isTapped, setTapped] = useState(startsTapped);
  const { value, failure } = useRequest('servers.convert', { serverId: server.id, format, isTapped });
  return (
    <CopyDialog title={`Copy ${quoted(server.name)} for another host`} text={value?.text} onDismiss={onClose}>
      <Labelled label="Format">
        <Select data-autofocus options={FORMAT_OPTIONS} value={format} onChange={(next) => useFormat.setState(next)} />
      </Labelled>
      <Checkbox
        label="Through tap, so that its traffic in that host shows here"
        checked={isTapped}
        onChange={setTapped}
      />
      {value?.runFirst && (
        <p>
          Keep this running in a terminal: <code>{value.runFirst}</code>
        </p>
      )}
      {failure && <FailureCard failure={failure} />}
      {value && <CodeBox>{value.text}</CodeBox>}
      {value && value.lost.length > 0 && (
        <Callout level="warning">
          <p>Not all of it carries over:</p>
          <ul>
            {value.lost.map((loss) => (
              <li key={loss}>{loss}</li>
            ))}
          </ul>
        </Callout>
      )}
    </CopyDialog>
  );
}
