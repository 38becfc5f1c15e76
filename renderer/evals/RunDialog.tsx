import './evals.css';
import { useState } from 'react';
import { create } from 'zustand';
import { TRIALS } from '#shared/evals/format.ts';
import type { ListedEval } from '#shared/evals/window.ts';
import { plural, quoted } from '#shared/format.ts';
import { HOST_LABELS, HOST_NAMES, type HostName } from '#shared/hosts.ts';
import { matcherFor } from '../host/lists.ts';
import { request } from '../host/request.ts';
import { canStart, useChosenModel, useModelChoices, useRequest } from '../host/state.ts';
import { FormDialog, toggled } from '../saved/FormDialog.tsx';
import { Checkbox, Labelled, SearchBox, Select } from '../ui/inputs.tsx';
import type { Closable } from '../ui/overlays.tsx';
import { CommandButton } from '../window/commands.tsx';
import { Field, useServerNamed, useToolsOf } from './parts.tsx';

const TICKS_SHOWN = 8;

interface Options {
  modelIds?: string[];
  trials?: string;
  as?: HostName | '';
  allow?: string[];
}

/** By what is run. They are not stored, so that no tool is still allowed on another day. */
const useOptions = create<Record<string, Options | undefined>>(() => ({}));

interface TicksProps {
  noun: string;
  choices: { id: string; label: string }[];
  ticked: string[];
  onChange(ticked: string[]): void;
}

/** Of many, it shows those that are ticked and the first that match. */
function Ticks({ noun, choices, ticked, onChange }: TicksProps) {
  const [query, setQuery] = useState('');
  const matches = matcherFor(query);
  const first = choices.filter(({ label }) => matches(label.toLowerCase())).slice(0, TICKS_SHOWN);
  return (
    <>
      {choices.length > TICKS_SHOWN && (
        <SearchBox label={`Find among ${choices.length} ${noun}`} value={query} onChange={setQuery} />
      )}
      {choices
        .filter((choice) => first.includes(choice) || ticked.includes(choice.id))
        .map(({ id, label }) => (
          <Checkbox
            key={id}
            label={label}
            checked={ticked.includes(id)}
            onChange={() => onChange(toggled(ticked, id))}
          />
        ))}
    </>
  );
}

export default function RunDialog({ files: listed, onClose }: { files: ListedEval[] } & Closable) {
  const files = listed.map(({ file }) => file);
  const [file = ''] = files;
  // A tool is allowed by its name, which may mean something else on another server.
  const server = listed.every((other) => other.server === listed[0]?.server) ? listed[0]?.server : undefined;
  const name = listed.length > 1 ? plural(listed.length, 'eval') : (listed[0]?.name ?? '');
  const [choices, chosen] = [useModelChoices(), useChosenModel()];
  const [known, tools] = [useServerNamed(server), useToolsOf(server)];
  const { value: table, isLoaded } = useRequest('evals.table', { file });
  const subject = JSON.stringify([files, server]);
  const options = useOptions((all) => all[subject]) ?? {};
  const change = (part: Options) => useOptions.setState({ [subject]: { ...options, ...part } });
  const isOffered = (id: string) => choices.some((choice) => choice.id === id);
  const earlier = [...new Set(table?.columns.map(({ model }) => model.id))].filter(isOffered);
  const usual = earlier.length > 0 ? earlier : [(chosen ?? choices[0])?.id ?? ''];
  const modelIds = (options.modelIds ?? usual).filter(isOffered);
  const { trials = String(TRIALS.usual), as = known?.client.as ?? '', allow = [] } = options;
  const writing = tools.filter(({ effect, isAppOnly }) => effect !== 'read-only' && !isAppOnly);
  const hasEndpoints = new Set(choices.map(({ endpoint }) => endpoint.id)).size > 1;
  if (!isLoaded) return null;
  return (
    <FormDialog
      title={`Run ${quoted(name)}`}
      action="Count Requests"
      isReady={modelIds.length > 0}
      onSave={() => request('evals.prepare', { files, modelIds, trials: Number(trials), as: as || undefined, allow })}
      onClose={onClose}
    >
      <div className="eval-form">
        <Field label="Models">
          <Ticks
            noun="models"
            choices={choices.map(({ id, name, endpoint }) => ({
              id,
              label: hasEndpoints ? `${name} (${endpoint.name})` : name,
            }))}
            ticked={modelIds}
            onChange={(modelIds) => change({ modelIds })}
          />
          {choices.length === 0 && (
            <div className="row" onClickCapture={onClose}>
              <CommandButton command="manageModels" label="Add a Model" />
            </div>
          )}
        </Field>
        <Labelled label="Trials a case">
          <input
            className="input"
            type="number"
            required
            min={1}
            max={TRIALS.most}
            value={trials}
            onChange={({ target }) => change({ trials: target.value })}
          />
        </Labelled>
        <Labelled label="Offer tools as">
          <Select<HostName | ''>
            options={[
              { value: '', label: 'The workbench', disabled: known?.client.as !== undefined },
              ...HOST_NAMES.map((host) => ({ value: host, label: HOST_LABELS[host] })),
            ]}
            value={as}
            onChange={(as) => change({ as })}
          />
        </Labelled>
        <Field label="Really run">
          <p className="soft">
            Read-only tools run. Any other is only recorded as chosen
            {writing.length > 0 ? ', unless you tick it: then it runs in every trial, unasked.' : '.'}
          </p>
          <Ticks
            noun="tools"
            choices={writing.map(({ key, name }) => ({ id: key, label: name }))}
            ticked={allow}
            onChange={(allow) => change({ allow })}
          />
          {known && !known.lists.tools && canStart(known) && (
            <div className="row">
              <CommandButton command="startServer" serverId={known.id} label="List Its Tools" />
            </div>
          )}
        </Field>
      </div>
    </FormDialog>
  );
}
