import { FolderClock } from 'lucide-react';
import { useState } from 'react';
import type { CallSummary, Said, StepPlace } from '#shared/saved/flow.ts';
import { request } from '../host/request.ts';
import { useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { Checkbox, Select } from '../ui/inputs.tsx';
import type { Closable } from '../ui/overlays.tsx';
import { type Pair, PairsEditor } from '../ui/PairsEditor.tsx';
import { FormDialog, toggled } from './FormDialog.tsx';

const KINDS: { value: Said['kind']; label: string; example: string }[] = [
  { value: 'update', label: 'An update of', example: 'notes://all' },
  { value: 'log', label: 'A log line with', example: 'saved' },
  { value: 'notification', label: 'The notification', example: 'notifications/tools/list_changed' },
  { value: 'progress', label: 'Progress', example: '' },
];

const kindOf = ({ kind }: Said) => KINDS.find(({ value }) => value === kind);

interface ExpectDialogProps extends Closable {
  file: string;
  at: StepPlace;
  /** Its place among all of the file's steps. */
  step: number;
}

export function ExpectDialog({ file, at, step, onClose }: ExpectDialogProps) {
  const { value: seen = [], isLoaded } = useRequest('saved.said', { file, step });
  const [ticked, setTicked] = useState<Said[]>([]);
  const [other, setOther] = useState<Said>({ kind: 'update', text: '' });
  const said =
    other.kind === 'progress' || other.text.trim() ? [...ticked, { ...other, text: other.text.trim() }] : ticked;
  if (!isLoaded) return null;
  return (
    <FormDialog
      title={`What must the server send in step ${step + 1}?`}
      isReady={said.length > 0}
      onSave={() => request('saved.edit', { file, edit: { type: 'expect', at, said } })}
      onClose={onClose}
    >
      <p className="soft">{seen.length > 0 ? 'Seen when it ran:' : 'Nothing but its answer was seen when it ran.'}</p>
      {seen.map((one) => (
        <Checkbox
          key={one.kind + one.text}
          label={
            one.kind === 'progress'
              ? 'Progress'
              : `${kindOf(one)?.label} ${one.kind === 'log' ? `"${one.text}"` : one.text}`
          }
          checked={ticked.includes(one)}
          onChange={() => setTicked(toggled(ticked, one))}
        />
      ))}
      <div className="row">
        <span className="soft cell-fixed">{seen.length > 0 ? 'Also' : 'Expect'}</span>
        <Select
          aria-label="Something else"
          options={KINDS.map(({ value, label }) => ({ value, label }))}
          value={other.kind}
          onChange={(kind) => setOther({ ...other, kind })}
        />
        {other.kind !== 'progress' && (
          <input
            className="input mono grow"
            aria-label={kindOf(other)?.label}
            placeholder={kindOf(other)?.example}
            value={other.text}
            onChange={({ target }) => setOther({ ...other, text: target.value })}
          />
        )}
      </div>
      <p className="soft">For an update, a step that subscribes is put before this one.</p>
    </FormDialog>
  );
}

export function ServerDialog({ file, summary, onClose }: { file: string; summary: CallSummary } & Closable) {
  const [shareServer, setShareServer] = useState(summary.shareServer);
  const [pairs, setPairs] = useState<Pair[]>(Object.entries(summary.env).map(([name, value]) => ({ name, value })));
  const filled = pairs.filter(({ name, value }) => name.trim() || value);
  const env = Object.fromEntries(filled.map(({ name, value }) => [name.trim(), value]));
  return (
    <FormDialog
      title="The server of this saved call"
      onSave={() => request('saved.edit', { file, edit: { type: 'options', shareServer, env } })}
      onClose={onClose}
    >
      <p className="soft">
        Variables for its process. <code>{'${tempFolder}'}</code> is a new, empty folder on each run: keep a database
        there, and the test starts fresh. A secret is saved as an input, and asked for.
      </p>
      <div className="stack" data-focus-scope>
        <PairsEditor label="Environment" noun="Variable" hasNames pairs={pairs} onChange={setPairs} />
        <div>
          <Button
            look="quiet"
            icon={FolderClock}
            movesFocus
            onClick={() => setPairs([...pairs, { name: '', value: '${tempFolder}/data' }])}
          >
            Add a path in the temporary folder
          </Button>
        </div>
      </div>
      <Checkbox
        label="Share the process of the saved call before, with its state"
        checked={shareServer}
        onChange={setShareServer}
      />
    </FormDialog>
  );
}
