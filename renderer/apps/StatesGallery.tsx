import { useMemo, useRef, useState } from 'react';
import type { AppSource } from '#shared/apps/app.ts';
import { isFault } from '#shared/apps/console.ts';
import type { Feed } from '#shared/apps/feed.ts';
import { USUAL_WIDTH, VIEWPORTS } from '#shared/apps/viewports.ts';
import { truncate } from '#shared/format.ts';
import { describeLook } from '#shared/saved/app-actions.ts';
import type { KeptState } from '#shared/saved/flow.ts';
import { Button } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { useExtent } from '../ui/hooks.ts';
import { type Closable, Dialog } from '../ui/overlays.tsx';
import { AppFrame } from './AppFrame.tsx';
import { fitFrame } from './fit.ts';
import { chosenIn, feedOfState } from './states.ts';

const CELL_HEIGHT = 300;

interface GalleryProps {
  source: AppSource;
  toolKey: string;
  /** For a state that calls the tool. */
  real: Feed;
  onPick(state: KeptState): void;
}

function Cell({ state, source, toolKey, real, onPick }: GalleryProps & { state: KeptState }) {
  const floor = useRef<HTMLDivElement>(null);
  const room = { width: useExtent(floor, 'clientWidth') - 2, height: CELL_HEIGHT };
  const feed = useMemo(() => feedOfState(state) ?? real, [state, real]);
  const [fault, setFault] = useState<string>();
  const { mode = 'inline', name } = state;
  const chosen = chosenIn(state);
  const usual = mode === 'inline' ? { width: USUAL_WIDTH, height: undefined } : VIEWPORTS.Desktop;
  const { width = usual.width, height = usual.height } = chosen;
  return (
    <section className="stack" aria-label={name}>
      <header className="row">
        <h3 className="mono ellipsis">{name}</h3>
        <span className="soft ellipsis grow">{describeLook(state)}</span>
        <Button look="quiet" aria-label={`Open ${name}`} onClick={() => onPick(state)}>
          Open
        </Button>
      </header>
      <div ref={floor} className="scroll stack app-floor">
        {fault && <Note level="error">{truncate(fault, 300)}</Note>}
        <AppFrame
          source={{ ...source, runId: undefined, isFresh: undefined }}
          toolKey={toolKey}
          feed={feed}
          chosen={{ ...chosen, width }}
          fitted={(shownAs) => fitFrame(shownAs, { width, height }, room)}
          mode={mode}
          onMode={() => {}}
          onMessage={() => {}}
          onConsole={(line) => isFault(line) && setFault((first) => first ?? line.text)}
        />
      </div>
    </section>
  );
}

/** All of a tool's states, each in a live App of its own. */
export function StatesGallery({ states, onPick, onClose, ...app }: GalleryProps & Closable & { states: KeptState[] }) {
  const open = (state: KeptState) => {
    onClose();
    onPick(state);
  };
  return (
    <Dialog
      title={`The states of ${app.toolKey}`}
      footer={
        <Button data-autofocus onClick={onClose}>
          Close
        </Button>
      }
      onDismiss={onClose}
    >
      <div className="app-gallery">
        {states.map((state) => (
          <Cell key={state.file + state.name} {...app} state={state} onPick={open} />
        ))}
      </div>
    </Dialog>
  );
}
