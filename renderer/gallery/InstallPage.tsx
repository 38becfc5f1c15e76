import '../config/config.css';
import { useMemo } from 'react';
import { joinWords } from '#shared/config/command-line.ts';
import { type Destination, mapStrings, processOf } from '#shared/config/definition.ts';
import { type InstallOption, installOptions, type ManifestField } from '#shared/config/manifest.ts';
import { MASK } from '#shared/config/secrets.ts';
import { asObject, asString, own, tryParseJson } from '#shared/json.ts';
import { DestinationPicker } from '../config/DestinationPicker.tsx';
import { request } from '../host/request.ts';
import { forgetUnsent, useUnsent } from '../host/unsent.ts';
import { Button, ExternalLink } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';
import { Labelled, Select, TextInput } from '../ui/inputs.tsx';
import { CodeBox, Empty, PageFrame } from '../ui/page.tsx';
import { closeTabs } from '../window/tabs.ts';

/** What would run, with the values given so far. */
function finalTarget({ server, answers, bundle }: InstallOption): string {
  if (!server)
    return bundle ? `${bundle.url}\nIt is downloaded and checked, and its command shown, before anything runs.` : '';
  const shown = (whole: string, id: string) =>
    server.inputs.some((input) => input.id === id && input.password) ? MASK : (own(answers, id) ?? whole);
  const definition = mapStrings(server.definition, (text) => text.replace(/\$\{input:([^}]+)\}/g, shown));
  const process = processOf(definition);
  return [process && joinWords([process.command, ...process.args]), definition.transport !== 'stdio' && definition.url]
    .filter(Boolean)
    .join('\n');
}

function FieldRow({ field, value, onChange }: { field: ManifestField; value: string; onChange(value: string): void }) {
  const { input, name, isRequired, isRepeated } = field;
  const control = { id: input.id, className: 'input mono', value, onChange };
  const blank = isRequired ? 'asked for at the first start' : 'left out';
  return (
    <div className="field">
      <div className="field-head row">
        <label htmlFor={input.id} className="mono">
          {name}
        </label>
        <span className="soft ellipsis">
          {isRequired && <span className="field-required">required </span>}
          {input.description !== name && input.description} {isRepeated && '(one a line)'}
        </span>
      </div>
      {input.options ? (
        <Select {...control} options={[{ value: '', label: blank }, ...input.options.map((option) => option.value)]} />
      ) : isRepeated ? (
        <textarea {...control} rows={1} placeholder={blank} onChange={({ target }) => onChange(target.value)} />
      ) : (
        <TextInput {...control} type={input.password ? 'password' : 'text'} placeholder={blank} />
      )}
    </div>
  );
}

export default function InstallPage({ manifest: text }: { manifest: string }) {
  const manifest = useMemo(() => asObject(tryParseJson(text)), [text]);
  const owner = `install/${text}`;
  const [values, setValues] = useUnsent<Record<string, string>>(owner, 'values', {});
  const options = useMemo(() => installOptions(manifest, values), [manifest, values]);
  const firstSupported = options.findIndex(({ unsupported }) => !unsupported);
  const [index, setIndex] = useUnsent(owner, 'option', Math.max(0, firstSupported));
  const [destination, setDestination] = useUnsent<Destination>(owner, 'destination', 'user');
  const { attempt, failure, isBusy } = useAttempt();
  const option = options[index];
  if (!option) return <Empty>This is not a server.json with a package or a remote to install.</Empty>;
  const website = asString(manifest.websiteUrl) ?? asString(asObject(manifest.repository).url);
  async function install() {
    await request('gallery.install', { manifest: text, option: index, values, destination });
    forgetUnsent(owner);
    closeTabs(({ page }) => page.type === 'install');
  }
  return (
    <PageFrame title={`Install ${asString(manifest.title) ?? asString(manifest.name) ?? 'a server'}`}>
      <p className="plain-text">
        {asString(manifest.description)} {website && <ExternalLink url={website} />}
      </p>
      <form className="stack server-form" action={() => attempt(install)}>
        <Labelled label="Install as">
          <Select
            className="input grow"
            options={options.map(({ label }, value) => ({ value, label }))}
            value={index}
            onChange={setIndex}
          />
        </Labelled>
        {option.fields.map((field) => (
          <FieldRow
            key={field.input.id}
            field={field}
            value={own(values, field.input.id) ?? field.input.default ?? ''}
            onChange={(value) => setValues({ ...values, [field.input.id]: value })}
          />
        ))}
        {option.unsupported ? (
          <Note level="warning">{option.unsupported}</Note>
        ) : (
          <CodeBox>{finalTarget(option)}</CodeBox>
        )}
        {failure && <FailureCard failure={failure} />}
        <div className="row">
          <DestinationPicker value={destination} onChange={setDestination} />
          <span className="grow" />
          <Button look="primary" type="submit" disabled={isBusy || option.unsupported !== undefined}>
            {isBusy ? 'Installing…' : 'Install'}
          </Button>
        </div>
      </form>
    </PageFrame>
  );
}
