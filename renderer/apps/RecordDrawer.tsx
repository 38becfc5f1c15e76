import './recording.css';
import { Camera, Circle, Eye, Save, Square, TriangleAlert, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { type Line, linesOf, passwordsIn, steadyText } from '#shared/apps/recording.ts';
import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import { type AppAction, describeAction } from '#shared/saved/app-actions.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { confirmFirst } from '../ui/overlays.tsx';
import { attempt, CommandButton, shortcutOf } from '../window/commands.tsx';
import type { DrawerProps } from './preview-store.ts';
import { amend, discard, isUnderWay, type Recording, record, stop, useRecorder, useRecording } from './recordings.ts';
import { stagedOf } from './states.ts';

const TEXTS_OFFERED = 8;
const PHASES = {
  loading: 'Loading the App anew…',
  on: 'Recording. Use the App.',
  stopped: 'Stopped.',
  'cut short': 'Stopped, because the App was loaded again.',
};

export function RecordBadge(app: DrawerProps) {
  useRecorder(app);
  const recording = useRecording(app.run);
  return (
    recording && <span className={`badge ${isUnderWay(recording) ? 'error' : ''}`}>{linesOf(recording).length}</span>
  );
}

function RecordedLine({ line: { action, problem }, onRemove }: { line: Line; onRemove(): void }) {
  const words = action?.picture ? 'picture' : action ? truncate(describeAction(action), 300) : problem;
  return (
    <li className="row">
      {problem && <TriangleAlert className="warning" />}
      <span className={`grow ${problem ? 'warning' : 'mono'}`}>
        {words}
        {action?.with === MASK && <span className="soft"> (a secret, which the test asks for)</span>}
      </span>
      <IconButton label={`Remove ${words}`} icon={X} movesFocus onClick={onRemove} />
    </li>
  );
}

/** What can be expected of the App as it is now. */
function Checks({ recording, lines, onAdd }: { recording: Recording; lines: Line[]; onAdd(check: AppAction): void }) {
  const steady = (text = '') => steadyText(text, passwordsIn(recording));
  const sinceInput = lines.slice(lines.findLastIndex(({ action = {} }) => !action.see && !action.called) + 1);
  const offered = [...new Set(recording.appeared.map(steady))]
    .filter((text) => /[\p{L}\p{N}]/u.test(text) && !sinceInput.some(({ action }) => action?.see === text))
    .slice(0, TEXTS_OFFERED);
  const selected = steady(recording.selected);
  return (
    <fieldset className="row wrap recorded-checks" aria-label="Expect">
      <span className="soft">Expect</span>
      <Button
        icon={Camera}
        title="Taken when you save, as the test will see it"
        onClick={() => onAdd({ picture: 'app' })}
      >
        A Picture
      </Button>
      <Button
        icon={Eye}
        disabled={!selected}
        title={selected || 'Select some text in the App'}
        onClick={() => onAdd({ see: selected })}
      >
        The Selected Text
      </Button>
      {offered.map((see) => (
        <Button key={see} icon={Eye} aria-label={`See ${see}`} title={see} movesFocus onClick={() => onAdd({ see })}>
          {truncate(see, 30)}
        </Button>
      ))}
    </fieldset>
  );
}

/** Turns clicks and typing in the App into the actions of a test. */
export function RecordDrawer(app: DrawerProps) {
  const { run, feed, real, frameId } = app;
  const recording = useRecording(run);
  const lines = recording ? linesOf(recording) : [];
  const list = useRef<HTMLOListElement>(null);
  const count = lines.length;
  useEffect(() => void (count && list.current?.scrollTo({ top: list.current.scrollHeight })), [count]);
  if (run.kind !== 'tools')
    return <p className="app-drawer soft">A test begins with a call. Run the tool that has this App.</p>;

  const canRecord = frameId !== undefined && (feed === real || stagedOf(feed) !== undefined);
  const afterAsking = (action: string, onConfirm: () => void) => () =>
    count === 0
      ? onConfirm()
      : confirmFirst({ title: 'Discard this recording?', text: 'It has not been saved.', action, onConfirm });
  const isOn = isUnderWay(recording);
  return (
    <div className="app-drawer stack app-record" data-focus-scope>
      <div className="row">
        <Button
          icon={isOn ? Square : Circle}
          disabled={!isOn && !canRecord}
          onClick={isOn ? () => attempt(() => stop(run)) : afterAsking('Record Anew', () => record(app))}
        >
          {isOn ? 'Stop' : 'Start Recording'}
        </Button>
        <span className="soft grow" role="status">
          {recording
            ? PHASES[recording.phase.is]
            : `Loads the App anew, with empty storage, and lists what you do in it. ${shortcutOf('saveFile')} saves that as a test.`}
        </span>
        {recording && (
          <>
            <Button look="quiet" onClick={afterAsking('Discard', () => discard(run))}>
              Discard
            </Button>
            <CommandButton look="primary" icon={Save} command="saveCall" label="Save as a Test" />
          </>
        )}
      </div>
      {recording && (
        <ol ref={list} className="recorded" aria-label="Recorded actions">
          {lines.map((line) => (
            <RecordedLine
              key={line.key}
              line={line}
              onRemove={() => amend(run, ({ removed }) => ({ removed: [...removed, line.key] }))}
            />
          ))}
        </ol>
      )}
      {recording && (
        <Checks
          recording={recording.phase.is === 'on' ? recording : { ...recording, selected: undefined }}
          lines={lines}
          onAdd={(action) => amend(run, ({ gestures }) => ({ gestures: [...gestures, { at: Date.now(), action }] }))}
        />
      )}
    </div>
  );
}
