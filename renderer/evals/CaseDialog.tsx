import './evals.css';
import { Plus, X } from 'lucide-react';
import { useId, useState } from 'react';
import type { Input } from '#shared/contract.ts';
import type { EvalCase } from '#shared/evals/format.ts';
import { Fault } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { request } from '../host/request.ts';
import { listedServers, showFailure, useHost } from '../host/state.ts';
import { FormDialog } from '../saved/FormDialog.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { Checkbox, Labelled, Select } from '../ui/inputs.tsx';
import type { Closable } from '../ui/overlays.tsx';
import { PairsEditor } from '../ui/PairsEditor.tsx';
import { type CaseForm, caseOf, formOf, obstacleIn } from './case-form.ts';
import { showEvals, usePlaces } from './commands.ts';
import { Field, useToolsOf } from './parts.tsx';

const NEW_FILE = '';
const MOST_SUGGESTED = 500;

export interface CaseSource {
  /** The case to begin with, as JSON. */
  text?: string;
  leftOut?: string[];
  serverId?: string;
  /** The turn of the chat that it was made from. */
  messageId?: number;
  /** Without it, the user chooses. */
  file?: string;
  place?: Input<'evals.put'>['place'];
}

function Calls({ form, list, change }: { form: CaseForm; list: string; change(part: Partial<CaseForm>): void }) {
  const { calls, isSilent } = form;
  return (
    <Field label="It must call">
      {[...calls.entries()].map(([index, call]) => (
        <div key={index} role="group" aria-label={`Call ${index + 1}`} className="stack eval-call">
          <div className="row">
            <input
              className="input mono grow"
              aria-label="Tool"
              placeholder="tool"
              list={list}
              value={call.tool}
              onChange={({ target }) => change({ calls: calls.with(index, { ...call, tool: target.value }) })}
            />
            <IconButton
              label="Remove call"
              icon={X}
              movesFocus
              onClick={() => change({ calls: calls.toSpliced(index, 1) })}
            />
          </div>
          <PairsEditor
            label="Arguments"
            noun="Argument"
            example="text, or JSON"
            hasNames
            pairs={call.pairs}
            onChange={(pairs) => change({ calls: calls.with(index, { ...call, pairs }) })}
          />
        </div>
      ))}
      <div className="row wrap">
        <Button
          look="quiet"
          icon={Plus}
          movesFocus
          onClick={() => change({ calls: [...calls, { tool: '', pairs: [] }] })}
        >
          Add call
        </Button>
        {calls.length === 0 ? (
          <Checkbox label="No tool at all" checked={isSilent} onChange={(isSilent) => change({ isSilent })} />
        ) : (
          <span className="soft">An argument that is not listed may be anything.</span>
        )}
      </div>
    </Field>
  );
}

export default function CaseDialog({ messageId, place, onClose, ...given }: CaseSource & Closable) {
  const list = useId();
  const { evals, servers, workspace } = useHost();
  const [{ text = '{"prompt":"","calls":[]}', leftOut = [], serverId = listedServers()[0]?.id ?? '' }, setSource] =
    useState(given);
  const before = parseJson(text) as EvalCase;
  const [form, setForm] = useState(() => formOf(before));
  const change = (part: Partial<CaseForm>) => setForm((now) => ({ ...now, ...part }));
  const serverName = given.file ? evals.files.find(({ file }) => file === given.file)?.server : servers[serverId]?.name;
  const files = evals.files.filter(({ server }) => server !== undefined && server === serverName);
  const [chosen, setChosen] = useState<string>();
  const file = given.file ?? chosen ?? files[0]?.file ?? NEW_FILE;
  const [typedName, setName] = useState<string>();
  const name = typedName ?? (files.length > 0 ? '' : (serverName ?? '').replace(/[^\p{L}\p{N}_]+/gu, '-'));
  const tools = useToolsOf(serverName);
  const made = caseOf(form, before);
  const unknown = [...(made.calls ?? []).map(({ tool }) => tool), ...(made.forbid ?? [])].find(
    (named) => named && tools.length > 0 && !tools.some(({ key }) => key === named),
  );

  async function chooseServer(serverId: string) {
    const turn = messageId === undefined ? undefined : await request('evals.caseOfTurn', { messageId, serverId });
    setSource(turn ?? { serverId });
    setChosen(undefined);
    if (turn) change({ calls: formOf(parseJson(turn.text) as EvalCase).calls });
  }

  async function save() {
    const obstacle = obstacleIn(form);
    if (obstacle) throw new Fault('configuration', obstacle);
    const text = stringifyJson(made);
    const saved = file || (await request('evals.create', { serverId, name: name.trim(), text }));
    if (file) await request('evals.put', { file, text, place });
    const count = useHost.getState().evals.files.find((listed) => listed.file === saved)?.cases ?? 1;
    usePlaces.setState((places) => ({ [saved]: { ...places[saved], row: place?.index ?? count - 1 } }));
    showEvals(saved);
  }

  return (
    <FormDialog title={place ? 'Edit the case' : 'Save a case'} onSave={save} onClose={onClose}>
      <div className="eval-form">
        <Labelled label="Prompt">
          <textarea
            className="input"
            aria-label="Prompt"
            placeholder="What a user would say"
            value={form.prompt}
            onChange={({ target }) => change({ prompt: target.value })}
            onKeyDown={({ key, shiftKey, nativeEvent, currentTarget }) => {
              if (key !== 'Enter' || shiftKey || nativeEvent.isComposing) return;
              nativeEvent.preventDefault();
              currentTarget.form?.requestSubmit();
            }}
          />
        </Labelled>
        {before.history && before.history.length > 0 && (
          <Field label="History">
            <Checkbox
              label={`After the ${plural(before.history.length, 'message')} before it`}
              checked={form.hasHistory}
              onChange={(hasHistory) => change({ hasHistory })}
            />
          </Field>
        )}
        <Calls form={form} list={list} change={change} />
        <Field label="It must not call">
          <PairsEditor
            label="Forbidden tools"
            noun="Forbidden tool"
            list={list}
            pairs={form.forbid}
            onChange={(forbid) => change({ forbid })}
          />
        </Field>
        <Field label="Its answer has">
          <PairsEditor
            label="Expected texts"
            noun="Text"
            example="in any letter case"
            pairs={form.answerContains}
            onChange={(answerContains) => change({ answerContains })}
          />
        </Field>
        {!given.file && (
          <>
            <Labelled label="Server">
              <Select
                options={listedServers().map(({ id, name }) => ({ value: id, label: name }))}
                value={serverId}
                onChange={(id) => chooseServer(id).catch(showFailure)}
              />
            </Labelled>
            <Field label="Save in">
              <div className="row">
                <Select
                  aria-label="File"
                  options={[
                    ...files.map(({ file, name }) => ({ value: file, label: name })),
                    { value: NEW_FILE, label: 'A new file' },
                  ]}
                  value={file}
                  onChange={setChosen}
                />
                {file === NEW_FILE && (
                  <input
                    className="input grow"
                    aria-label="Name"
                    placeholder="its name"
                    required
                    value={name}
                    onChange={({ target }) => setName(target.value)}
                  />
                )}
              </div>
            </Field>
          </>
        )}
      </div>
      <datalist id={list}>
        {tools.slice(0, MOST_SUGGESTED).map(({ key }) => (
          <option key={key} value={key} />
        ))}
      </datalist>
      {!workspace && <Note level="warning">A case is saved in a project. Open a folder first.</Note>}
      {unknown && (
        <Note level="warning">
          {serverName} lists no tool named {unknown}.
        </Note>
      )}
      {leftOut.length > 0 && <Note level="info">Left out: {leftOut.join('; ')}.</Note>}
    </FormDialog>
  );
}
