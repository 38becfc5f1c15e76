import { useId, useState } from 'react';
import { plural } from '#shared/format.ts';
import { MODEL_PRESETS, type ModelEndpoint } from '#shared/models.ts';
import { runCommand } from '../commands/registry.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { PageFrame, Section } from '../pages/PageFrame.tsx';
import { Button } from '../ui/Button.tsx';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { confirmFirst } from '../ui/confirm.tsx';
import { useAttempt } from '../ui/useAttempt.ts';
import { useChosenModel } from './selectors.ts';

type Preset = (typeof MODEL_PRESETS)[number];

function EndpointRow({ endpoint: { id, name, baseUrl, models, hasKey } }: { endpoint: ModelEndpoint }) {
  const { attempt, failure, isBusy } = useAttempt();
  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <strong>{name}</strong>{' '}
          <span className="soft">{`${plural(models.length, 'model')}${hasKey ? ', with a key' : ''}`}</span>
          <p className="mono soft ellipsis">{baseUrl}</p>
        </div>
        <Button aria-busy={isBusy} onClick={() => attempt(() => request('models.refresh', { id }))}>
          List Again
        </Button>
        <Button
          onClick={() =>
            confirmFirst({
              title: `Remove ${name}?`,
              text: hasKey ? 'Its key is deleted from the keychain.' : 'Conversations with its models stay.',
              action: 'Remove',
              onConfirm: () => act('models.remove', { id }),
            })
          }
        >
          Remove
        </Button>
      </div>
      {failure && <FailureCard failure={failure} />}
    </li>
  );
}

function EndpointForm({ preset }: { preset: Preset }) {
  const [fields, setFields] = useState({ baseUrl: preset.baseUrl, key: '', models: '' });
  const [isKeyKept, setKeyKept] = useState(true);
  const { attempt, failure, isBusy } = useAttempt();
  const input = (name: keyof typeof fields) => ({
    className: 'input mono grow',
    value: fields[name],
    onChange: ({ target }: { target: { value: string } }) => setFields({ ...fields, [name]: target.value }),
  });
  const add = () =>
    attempt(async () => {
      const isElsewhere = fields.baseUrl !== preset.baseUrl && URL.canParse(fields.baseUrl);
      const name = isElsewhere ? `${preset.name} at ${new URL(fields.baseUrl).host}` : preset.name;
      const models = fields.models.split(/[\s,]+/).filter(Boolean);
      setKeyKept((await request('models.add', { ...fields, name, api: preset.api, models })).isKeyKept);
      setFields({ ...fields, key: '' });
    });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void add();
      }}
    >
      <label className="row">
        <span className="soft">Address</span>
        <input {...input('baseUrl')} placeholder="https://example.com/v1" />
      </label>
      <label className="row">
        <span className="soft">API key</span>
        <input
          {...input('key')}
          type="password"
          required={preset.needsKey}
          placeholder={`${preset.needsKey ? '' : 'optional; '}kept in the system's keychain`}
        />
      </label>
      <label className="row">
        <span className="soft">Model names</span>
        <input {...input('models')} placeholder="optional; without them, the endpoint is asked" />
      </label>
      {failure && <FailureCard failure={failure} />}
      {!isKeyKept && (
        <Callout level="warning">
          <p>No keychain is available, so the key stays in memory only, until you quit.</p>
        </Callout>
      )}
      <div className="row">
        <span className="soft grow">Adding an address again replaces its key.</span>
        <Button look="primary" type="submit" aria-busy={isBusy}>
          {isBusy ? 'Asking…' : 'Add Endpoint'}
        </Button>
      </div>
    </form>
  );
}

export default function ModelsPage() {
  const endpoints = useHost((state) => state.modelEndpoints);
  const model = useChosenModel();
  const [presetName, setPresetName] = useState(MODEL_PRESETS[0]?.name);
  const preset = MODEL_PRESETS.find(({ name }) => name === presetName) as Preset;
  const id = useId();
  const choose = endpoints.length > 0 && (
    <Button onClick={() => runCommand('chooseModel')}>In use: {model?.name ?? 'none'}</Button>
  );
  return (
    <PageFrame title="Models" actions={choose}>
      <p className="soft">The chat and sampling use your own models. Nothing is sent to one until you ask it.</p>
      {endpoints.length > 0 && (
        <ul className="page-list">
          {endpoints.map((endpoint) => (
            <EndpointRow key={endpoint.id} endpoint={endpoint} />
          ))}
        </ul>
      )}
      <Section title="Add an endpoint">
        <label className="row" htmlFor={id}>
          <span className="soft">Provider</span>
          <select id={id} className="input" value={presetName} onChange={({ target }) => setPresetName(target.value)}>
            {MODEL_PRESETS.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <EndpointForm key={presetName} preset={preset} />
      </Section>
    </PageFrame>
  );
}
