import { type ReactNode, useId } from 'react';
import { type Settings, THEMES } from '#shared/settings.ts';
import { act, useHost } from '../host/state.ts';
import { PageFrame } from './PageFrame.tsx';

type KeyOf<Value> = { [Key in keyof Settings]: Settings[Key] extends Value ? Key : never }[keyof Settings];

interface Described {
  label: string;
  about: string;
}

function Setting({ label, about, children }: Described & { children(id: string): ReactNode }) {
  const id = useId();
  return (
    <li className="row">
      <div className="grow">
        <label htmlFor={id}>{label}</label>
        <p className="soft">{about}</p>
      </div>
      {children(id)}
    </li>
  );
}

function ChoiceSetting({
  name,
  options,
  ...described
}: Described & { name: KeyOf<string>; options: readonly string[] }) {
  const value = useHost((state) => state.settings[name]);
  return (
    <Setting {...described}>
      {(id) => (
        <select
          id={id}
          className="input"
          value={value}
          onChange={({ target }) => act('settings.set', { key: name, value: target.value })}
        >
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      )}
    </Setting>
  );
}

function NumberSetting({ name, ...described }: Described & { name: KeyOf<number> }) {
  const value = useHost((state) => state.settings[name]);
  return (
    <Setting {...described}>
      {(id) => (
        <input
          key={value}
          id={id}
          className="input"
          type="number"
          defaultValue={value}
          onBlur={({ target }) =>
            target.valueAsNumber !== value && act('settings.set', { key: name, value: target.valueAsNumber })
          }
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        />
      )}
    </Setting>
  );
}

export function SettingsPage() {
  return (
    <PageFrame title="Settings">
      <ul className="page-list settings">
        <ChoiceSetting name="theme" label="Theme" about="Light, dark, or as the system is." options={THEMES} />
        <NumberSetting
          name="requestTimeoutSeconds"
          label="Request timeout"
          about="Seconds without an answer or progress. 0 waits for ever."
        />
        <NumberSetting
          name="trafficLimitMiB"
          label="Stored traffic"
          about="MiB to keep. Past it, the oldest lines are removed."
        />
      </ul>
    </PageFrame>
  );
}
