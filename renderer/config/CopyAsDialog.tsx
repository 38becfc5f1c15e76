import { useState } from 'react';
import { create } from 'zustand';
import { EXPORT_FORMATS, FORMATS } from '#shared/config/formats.ts';
import type { ServerView } from '#shared/state.ts';
import { showFailure } from '../host/state.ts';
import { useRequest } from '../host/useRequest.ts';
import { Button } from '../ui/Button.tsx';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { Dialog } from '../ui/Dialog.tsx';

const useCopied = create<ServerView | null>(() => null);
export const showCopyAs = (server: ServerView) => useCopied.setState(server, true);

export function CopyAsDialog() {
  const server = useCopied();
  const [format, setFormat] = useState<(typeof EXPORT_FORMATS)[number]>('portable');
  const { value, failure } = useRequest('servers.convert', server && { serverId: server.id, format });
  if (!server) return null;
  const close = () => useCopied.setState(null, true);
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button
        look="primary"
        disabled={!value}
        onClick={() => navigator.clipboard.writeText(value?.text ?? '').then(close, showFailure)}
      >
        Copy
      </Button>
    </>
  );
  return (
    <Dialog title={`Copy ${server.name} for another host`} footer={footer} onDismiss={close}>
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
      {failure && <FailureCard failure={failure} />}
      {value && <pre className="code-box">{value.text}</pre>}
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
    </Dialog>
  );
}
