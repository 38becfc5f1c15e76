import { useState } from 'react';
import { plural, quoted } from '#shared/format.ts';
import { MODEL_PRESETS, type ModelEndpoint, type ModelPreset, PROVIDER_APIS, providerOf } from '#shared/models.ts';
import { request } from '../host/request.ts';
import { act, useChosenModel, useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';
import { Form, Labelled, Select } from '../ui/inputs.tsx';
import { confirmFirst } from '../ui/overlays.tsx';
import { PageFrame, Section } from '../ui/page.tsx';
import { runCommand } from '../window/commands.tsx';

function EndpointRow({ endpoint }: { endpoint: ModelEndpoint }) {
  const { id, name, baseUrl, models, hasKey } = endpoint;
  const { attempt, failure, isBusy } = useAttempt();
  const remove = () =>
    confirmFirst({
      title: `Remove ${quoted(name)}?`,
      text: hasKey ? 'Its key is deleted from the keychain.' : 'Conversations with its models stay.',
      action: 'Remove',
      onConfirm: () => act('models.remove', { id }),
    });
  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <strong>{name}</strong>
          <p className="soft">
            {`${plural(models.length, 'model')}${hasKey ? ', with a key' : ''} · ${PROVIDER_APIS[providerOf(endpoint)]}`}
          </p>
          <p className="mono soft ellipsis">{baseUrl}</p>
        </div>
        <Button aria-busy={isBusy} onClick={() => attempt(() => request('models.refresh', { id }))}>
          List Again
        </Button>
        <Button onClick={remove}>Remove</Button>
      </div>
      {failure && <FailureCard failure={failure} />}
    </li>
  );
}

function EndpointForm({ preset }: { preset: ModelPreset }) {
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
      const { api, provider } = preset;
      setKeyKept((await request('models.add', { ...fields, name, api, provider, models })).isKeyKept);
      setFields({ ...fields, key: '' });
    });
  return (
    <Form className="stack" onSubmit={add}>
      <Labelled label="Address">
        <input {...input('baseUrl')} placeholder="https://example.com/v1" />
      </Labelled>
      <Labelled label="API key">
        <input
          {...input('key')}
          type="password"
          required={preset.needsKey}
          placeholder={`${preset.needsKey ? '' : 'optional; '}kept in the system's keychain`}
        />
      </Labelled>
      <Labelled label="Model names">
        <input {...input('models')} placeholder="optional; without them, the endpoint is asked" />
      </Labelled>
      {failure && <FailureCard failure={failure} />}
      {!isKeyKept && (
        <Note level="warning">No keychain is available, so the key stays in memory only, until you quit.</Note>
      )}
      <div className="row">
        <span className="soft grow">Adding an address again replaces its key.</span>
        <Button look="primary" type="submit" aria-busy={isBusy}>
          {isBusy ? 'Asking…' : 'Add Endpoint'}
        </Button>
      </div>
    </Form>
  );
}

export default function ModelsPage() {
  const endpoints = useHost((state) => state.modelEndpoints);
  const model = useChosenModel();
  const [presetName, setPresetName] = useState(MODEL_PRESETS[0]?.name);
  const preset = MODEL_PRESETS.find(({ name }) => name === presetName) as ModelPreset;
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
        <Labelled label="Provider">
          <Select options={MODEL_PRESETS.map(({ name }) => name)} value={preset.name} onChange={setPresetName} />
        </Labelled>
        <EndpointForm key={presetName} preset={preset} />
      </Section>
    </PageFrame>
  );
}
