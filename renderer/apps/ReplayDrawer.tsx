import { useEffect, useMemo, useState } from 'react';
import { errorResult, type Feed } from '#shared/apps/feed.ts';
import { compactJson, isObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { Button } from '../ui/Button.tsx';
import { useStable } from '../ui/hooks.ts';
import { type DrawerProps, useSetUp } from './preview-store.ts';

const STREAM = { steps: 24, pauseMs: 80 };
const LONGEST_EDITED = 200_000;
const EMPTY_RESULT = '{"content": []}';

export const indented = (text: string) =>
  text.length > LONGEST_EDITED ? text : stringifyJson(tryParseJson(text) ?? {}, 2);
const isValid = (text: string) => text.length > LONGEST_EDITED || isObject(tryParseJson(text));

/** Shows the App another call, without calling the tool. */
export function ReplayDrawer({ run, real, isReady, stage, continueWith }: DrawerProps) {
  const [{ edits }, setUp] = useSetUp(run);
  const unedited = useMemo(
    () => ({ input: indented(real.input ?? '{}'), result: indented(real.result ?? EMPTY_RESULT) }),
    [real],
  );
  const texts = { ...unedited, ...edits };
  const [step, setStep] = useState<number>();
  const { input } = texts;
  const advance = useStable((next: number) => {
    const written = compactJson(input);
    continueWith(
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
        onChange={({ target }) => setUp({ edits: { ...edits, [name]: target.value } })}
      />
    );
  const canSend = isValid(input) && isValid(texts.result);
  const action = (label: string, feed: Feed, firstStep?: number) => (
    <Button
      disabled={!canSend}
      onClick={() => {
        stage(feed);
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
        {edits && (
          <Button look="quiet" movesFocus disabled={step !== undefined} onClick={() => setUp({ edits: undefined })}>
            Discard Edits
          </Button>
        )}
        {!canSend && <span className="warning">Each must be a JSON object.</span>}
      </div>
    </div>
  );
}
