import { useId, useState } from 'react';
import { ConnectAs } from '../hosts/ConnectAs.tsx';
import { Labelled } from '../ui/inputs.tsx';
import { type DrawerProps, usePreview } from './preview-store.ts';

function isKnown(name: 'locale' | 'timeZone', text: string): boolean {
  try {
    return (
      text === '' ||
      Boolean(name === 'locale' ? new Intl.Locale(text) : new Intl.DateTimeFormat('en', { timeZone: text }))
    );
  } catch {
    return false;
  }
}

const REGION_FIELDS = {
  locale: {
    label: 'Locale',
    usual: () => navigator.language,
    offered: () => ['en-US', 'en-GB', 'de-DE', 'fr-FR', 'pt-BR', 'ja-JP', 'ar-EG'],
  },
  timeZone: {
    label: 'Time zone',
    usual: () => Intl.DateTimeFormat().resolvedOptions().timeZone,
    offered: () => Intl.supportedValuesOf('timeZone'),
  },
};

/** The App hears of a value only once it is a valid one. */
function RegionInput({ name }: { name: keyof typeof REGION_FIELDS }) {
  const { label, usual, offered } = REGION_FIELDS[name];
  const id = useId();
  const [text, setText] = useState(usePreview.getState()[name] ?? '');
  const change = (typed: string) => {
    setText(typed);
    if (isKnown(name, typed)) usePreview.setState({ [name]: typed });
  };
  return (
    <Labelled label={label}>
      <input
        className="input mono grow"
        list={id}
        placeholder={usual()}
        aria-invalid={!isKnown(name, text)}
        value={text}
        onChange={({ target }) => change(target.value)}
      />
      <datalist id={id}>
        {offered().map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </Labelled>
  );
}

export function HostDrawer({ source }: DrawerProps) {
  const preview = usePreview();
  const size = (name: 'width' | 'height', label: string) => (
    <Labelled label={label}>
      <input
        className="input mono grow"
        type="number"
        min={40}
        step={10}
        placeholder="fit"
        value={preview[name] ?? ''}
        onChange={({ target }) => usePreview.setState({ [name]: target.valueAsNumber || undefined })}
      />
    </Labelled>
  );
  return (
    <div className="app-drawer app-host">
      {size('width', 'Width')}
      {size('height', 'Height')}
      <RegionInput name="locale" />
      <RegionInput name="timeZone" />
      <ConnectAs serverId={source.serverId} />
    </div>
  );
}
