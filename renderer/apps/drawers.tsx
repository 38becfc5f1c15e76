import { useEffect, useId, useState } from 'react';
import type { ConsoleLine } from '#shared/apps/console.ts';
import { compactJson, isObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { ConnectAs } from '../hosts/ConnectAs.tsx';
import { Button, CopyButton } from '../ui/Button.tsx';
import { useStable } from '../ui/hooks.ts';
import { Labelled } from '../ui/inputs.tsx';
import { errorResult, type Feed } from './feed.ts';
import { usePreview } from './preview-store.ts';

const TONES = { debug: 'soft', info: '', warning: 'warning', error: 'error' };
const KINDS = {
  exception: 'Error',
  'failed-load': 'Load',
  console: 'console',
  log: 'log',
  violation: 'CSP',
  host: 'host',
};

export function ConsoleDrawer({ lines }: { lines: ConsoleLine[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div className="app-drawer app-console" role="log" aria-label="The App's console" tabIndex={0}>
      {lines.length === 0 && (
        <p className="soft">The App's console, its errors and what its policy blocks appear here.</p>
      )}
      {[...lines.entries()].map(([key, { level, kind, text }]) => {
        const entry = kind === 'violation' && /_meta\.ui\.csp: (.*)$/.exec(text)?.[1];
        return (
          <div key={key} className="row">
            <span className="soft">{KINDS[kind]}</span>
            <pre className={`grow ${TONES[level]}`}>{text}</pre>
            {entry && <CopyButton label="Copy the entry" text={() => entry} />}
          </div>
        );
      })}
    </div>
  );
}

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

/** The App hears of a value only once it is a valid one. */
function RegionInput({
  name,
  label,
  usual,
  offered,
}: {
  name: 'locale' | 'timeZone';
  label: string;
  usual: string;
  offered: string[];
}) {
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
        placeholder={usual}
        aria-invalid={!isKnown(name, text)}
        value={text}
        onChange={({ target }) => change(target.value)}
      />
      <datalist id={id}>
        {offered.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </Labelled>
  );
}

export function HostDrawer({ serverId }: { serverId: string }) {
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
      <RegionInput
        name="locale"
        label="Locale"
        usual={navigator.language}
        offered={['en-US', 'en-GB', 'de-DE', 'fr-FR', 'pt-BR', 'ja-JP', 'ar-EG']}
      />
      <RegionInput
        name="timeZone"
        label="Time zone"
        usual={Intl.DateTimeFormat().resolvedOptions().timeZone}
        offered={Intl.supportedValuesOf('timeZone')}
      />
      <ConnectAs serverId={serverId} />
    </div>
  );
}

const STREAM = { steps: 24, pauseMs: 80 };
const LONGEST_EDITED = 200_000;
const EMPTY_RESULT = '{"content": []}';

interface ReplayProps {
  real: Feed;
  isReady: boolean;
  /** Loads the App anew with this. */
  onStage(feed: Feed): void;
  /** Tells the App that is loaded more. */
  onContinue(feed: Feed): void;
}

const indented = (text: string) => (text.length > LONGEST_EDITED ? text : stringifyJson(tryParseJson(text) ?? {}, 2));
const isValid = (text: string) => text.length > LONGEST_EDITED || isObject(tryParseJson(text));

/** Shows the App another call, without calling the tool. */
export function ReplayDrawer({ real, isReady, onStage, onContinue }: ReplayProps) {
  const [texts, setTexts] = useState(() => ({
    input: indented(real.input ?? '{}'),
    result: indented(real.result ?? EMPTY_RESULT),
  }));
  const [step, setStep] = useState<number>();
  const { input } = texts;
  const advance = useStable((next: number) => {
    const written = compactJson(input);
    onContinue(
      next < STREAM.steps ? { partial: written.slice(0, Math.ceil((written.length * next) / STREAM.steps)) } : texts,
    );
    setStep(next < STREAM.steps ? next : undefined);
  });
  useEffect(() => {
    const timer = step === undefined || !isReady ? undefined : setTimeout(advance, STREAM.pauseMs, step + 1);
    return () => clearTimeout(timer);
  }, [step, isReady, advance]);

  const editor = (name: keyof typeof texts, label: string) =>
    texts[name].length > LONGEST_EDITED ? (
      <p className="soft grow">The {name} is too long to edit here, and is sent as it is.</p>
    ) : (
      <textarea
        className="input mono grow"
        aria-label={label}
        aria-invalid={!isValid(texts[name])}
        disabled={step !== undefined}
        value={texts[name]}
        onChange={({ target }) => setTexts({ ...texts, [name]: target.value })}
      />
    );
  const canSend = isValid(input) && isValid(texts.result);
  const action = (label: string, feed: Feed, firstStep?: number) => (
    <Button
      disabled={!canSend}
      onClick={() => {
        onStage(feed);
        setStep(firstStep);
      }}
    >
      {label}
    </Button>
  );
  return (
    <div className="app-drawer stack app-replay">
      <div className="row">
        {editor('input', 'Input for the App')}
        {editor('result', 'Result for the App')}
      </div>
      <div className="row wrap">
        {action('Send Both', texts)}
        {action('Stream Input', {}, 0)}
        {action('As Cancelled', { input, cancelled: 'Cancelled in the preview.' })}
        {action('As an Error', { input, result: errorResult('An error from the preview.') })}
        {!canSend && <span className="warning">Each must be a JSON object.</span>}
      </div>
    </div>
  );
}
