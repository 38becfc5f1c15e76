import './recording.css';
import { LayoutGrid } from 'lucide-react';
import { useState } from 'react';
import type { Feed } from '#shared/apps/feed.ts';
import { type Failure, failureOf } from '#shared/failure.ts';
import type { KeptState } from '#shared/saved/flow.ts';
import { request } from '../host/request.ts';
import { useHost, useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { Form } from '../ui/inputs.tsx';
import { showOverlay } from '../ui/overlays.tsx';
import { type DrawerProps, usePreview, useSetUp } from './preview-store.ts';
import { indented } from './ReplayDrawer.tsx';
import { StatesGallery } from './StatesGallery.tsx';
import { STARTING_STATES } from './starting-states.ts';
import { chosenIn, feedOfState, lookOf, stagedOf } from './states.ts';

/** Names and keeps what the stage shows, and shows it again. */
export function StatesDrawer({ run, source, real, feed, mode, setMode, stage }: DrawerProps) {
  const tool = { serverId: run.serverId, key: run.key };
  const savedCalls = useHost((state) => state.savedCalls);
  const { value: states = [] } = useRequest('saved.states', tool, savedCalls);
  const [, setUp] = useSetUp(run);
  const [name, setName] = useState('');
  const [failure, setFailure] = useState<Failure>();
  if (run.kind !== 'tools')
    return <p className="app-drawer soft">States belong to a tool. Run the one that has this App.</p>;

  const staged = stagedOf(feed);
  const id = name.trim().replace(/\s+/g, '-');
  const inReplay = (text?: string) => text && indented(text);
  function show(shown: Feed, named: string) {
    setUp({
      edits: shown.result === undefined ? undefined : { input: inReplay(shown.input), result: inReplay(shown.result) },
    });
    stage(shown);
    setName(named);
    setFailure(undefined);
  }
  function pick(state: KeptState) {
    usePreview.setState(chosenIn(state));
    setMode(state.mode ?? 'inline');
    show(feedOfState(state) ?? real, state.name);
  }
  function keep() {
    setFailure(undefined);
    request('saved.keepState', { ...tool, name: id, shown: { ...lookOf(mode), staged } }).catch((error) =>
      setFailure(failureOf(error)),
    );
  }
  return (
    <div className="app-drawer app-states">
      <span className="soft">Start from</span>
      <fieldset className="row wrap" aria-label="Start from">
        {Object.entries(STARTING_STATES).map(([label, of]) => (
          <Button key={label} disabled={real.result === undefined} onClick={() => show(of(real), label.toLowerCase())}>
            {label}
          </Button>
        ))}
        <span className="soft">or edit the call in Replay.</span>
      </fieldset>
      <span className="soft">Keep as</span>
      <Form className="row" onSubmit={keep}>
        <input
          className="input mono"
          aria-label="Name of the state"
          placeholder="name"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit" disabled={!id || !staged}>
          {states.some((state) => state.name === id) ? 'Replace' : 'Keep'}
        </Button>
        <span className="soft">
          {staged
            ? 'What is shown, with its theme, size, locale and mode.'
            : 'A state needs a result, or arguments that are streaming.'}
        </span>
      </Form>
      <span className="soft">Kept</span>
      <fieldset className="row wrap" aria-label="Kept states">
        {states.map((state) => (
          <Button key={state.file + state.name} title={state.file} onClick={() => pick(state)}>
            {state.name}
          </Button>
        ))}
        {states.length === 0 ? (
          <span className="soft">None yet. Each is saved in the project, and is a test too.</span>
        ) : (
          <Button
            look="quiet"
            icon={LayoutGrid}
            onClick={() => showOverlay(StatesGallery, { source, toolKey: run.key, states, real, onPick: pick })}
          >
            Show All
          </Button>
        )}
      </fieldset>
      {failure && (
        <Note level="error">
          {failure.message} {failure.hint}
        </Note>
      )}
    </div>
  );
}
