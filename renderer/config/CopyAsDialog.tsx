import { useState } from 'react';
import { create } from 'zustand';
import { EXPORT_FORMATS, FORMATS } from '#shared/config/formats.ts';
import type { ServerView } from '#shared/state.ts';
import { useRequest } from '../host/useRequest.ts';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { CodeBox } from '../ui/CodeBox.tsx';
import { CopyDialog } from '../ui/CopyDialog.tsx';

const useCopied = create<{ server: ServerView; isTapped: boolean } | null>(() => null);
export const showCopyAs = (server: ServerView, isTapped: boolean) => useCopied.setState({ server, isTapped }, true);

export function CopyAsDialog() {
  const { server, isTapped } = useCopied() ?? {};
  const [format, setFormat] = useState<(typeof EXPORT_FORMATS)[number]>('portable');
  const { value, failure } = useRequest('servers.convert', server ? { serverId: server.id, format, isTapped } : null);
  if (!server) return null;
  return (
    <CopyDialog
      title={`Copy ${server.name} for another host`}
      text={value?.text}
      onClose={() => useCopied.setState(null, true)}
    >
      <label className="row">
        <span className="soft">Format</span>
        <select
          data-autofocus
          className="input"
          value={format}
          onChange={({ target }) => setFormat(target.value as typeof format)}
        >
          {EXPORT_FORMATS.map((option) => (
            <option key={option} value={option}>
              {option === 'portable' ? 'Claude Code (.mcp.json)' : FORMATS[option].label}
            </option>
          ))}
        </select>
      </label>
      <label className="row">
        <input type="checkbox" checked={isTapped} onChange={({ target }) => showCopyAs(server, target.checked)} />
        Through tap, so that its traffic in that host shows here
      </label>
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
