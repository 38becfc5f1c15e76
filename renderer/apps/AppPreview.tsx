import { Camera, RotateCw, SquareDashedMousePointer } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import type { Run } from '#shared/run.ts';
import { act } from '../host/state.ts';
import { useResponse } from '../item/runs.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { useStable } from '../ui/hooks.ts';
import { AppFrame } from './AppFrame.tsx';
import { ConsoleDrawer, HostDrawer } from './drawers.tsx';
import { type Feed, feedOf } from './feed.ts';
import { DISPLAY_MODES, type DisplayMode, type Theme } from './host-context.ts';
import { DRAWERS, usePreview, VIEWPORTS } from './preview-store.ts';
import { ReplayDrawer } from './ReplayDrawer.tsx';
import type { ConsoleLine } from './session.ts';

const LINES_KEPT = 500;
const NO_CALL: Feed = { input: '{}' };

function Choices({ mode, onMode }: { mode: DisplayMode; onMode(mode: DisplayMode): void }) {
  const { theme, width, height, isVsCode } = usePreview();
  const viewport = Object.entries(VIEWPORTS).find(([, size]) => size.width === width && size.height === height)?.[0];
  const set = usePreview.setState;
  return (
    <>
      <select
        className="input"
        aria-label="App theme"
        value={theme ?? ''}
        onChange={({ target }) => set({ theme: (target.value || undefined) as Theme })}
      >
        <option value="">Auto</option>
        <option value="light">Light</option>
        <option value="dark">Dark</option>
      </select>
      <select
        className="input"
        aria-label="Viewport"
        value={viewport ?? ''}
        onChange={({ target }) => set(VIEWPORTS[target.value as keyof typeof VIEWPORTS])}
      >
        {!viewport && <option value="">{`${width ?? 'fit'} × ${height ?? 'fit'}`}</option>}
        {Object.keys(VIEWPORTS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <select
        className="input"
        aria-label="Display mode"
        disabled={isVsCode}
        value={mode}
        onChange={({ target }) => onMode(target.value as DisplayMode)}
      >
        {DISPLAY_MODES.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </>
  );
}

/** The part of the frame that is on screen. */
function visibleRect(scroller: HTMLElement) {
  const frame = scroller.querySelector('.app-frame')?.getBoundingClientRect() ?? scroller.getBoundingClientRect();
  const view = scroller.querySelector(':popover-open') ? frame : scroller.getBoundingClientRect();
  const [x, y] = [Math.max(frame.left, view.left), Math.max(frame.top, view.top)];
  return { x, y, width: Math.min(frame.right, view.right) - x, height: Math.min(frame.bottom, view.bottom) - y };
}

/** An App with the tools to try it. For a resource there is no call, so it gets empty input. */
export default function AppPreview({ run, uri, children: textResult }: { run: Run; uri: string; children: ReactNode }) {
  const { isOff, drawer, ...chosen } = usePreview();
  const isCall = run.kind === 'tools';
  const response = useResponse(isCall ? run : undefined);
  const real = useMemo(() => (isCall ? feedOf(run, response) : NO_CALL), [isCall, run, response]);
  const [staged, setStaged] = useState<Feed>();
  const [revision, setRevision] = useState(0);
  const [wantedMode, setMode] = useState<DisplayMode>('inline');
  const [lines, setLines] = useState<ConsoleLine[]>([]);
  const [{ id, isReady }, setLoaded] = useState<{ id?: string; isReady: boolean }>({ isReady: false });
  const scroller = useRef<HTMLDivElement>(null);
  const mode = chosen.isVsCode ? 'inline' : wantedMode;
  const onLoad = useStable((loadedId: string | undefined, hasInitialized: boolean) => {
    setLoaded({ id: loadedId, isReady: hasInitialized });
    if (id !== undefined && loadedId !== id) setLines([]);
  });
  const restage = (feed: Feed | undefined) => {
    setStaged(feed);
    setRevision(revision + 1);
  };
  const troubles = lines.filter(({ level }) => level === 'error' || level === 'warning').length;
  const onFrame = (action: 'inspect' | 'capture') => () =>
    id && scroller.current && act('apps.frame', { id, action, rect: visibleRect(scroller.current) });

  return (
    <div className="pane app-preview">
      <div className="bar">
        <Choices mode={mode} onMode={setMode} />
        <span className="grow" />
        <IconButton label="Reload the App" icon={RotateCw} onClick={() => setRevision(revision + 1)} />
        <IconButton
          label="Inspect in DevTools"
          icon={SquareDashedMousePointer}
          disabled={!id}
          onClick={onFrame('inspect')}
        />
        <IconButton label="Save a screenshot" icon={Camera} disabled={!id} onClick={onFrame('capture')} />
      </div>
      {isOff ? (
        textResult
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div ref={scroller} className="scroll stack app-scroll" tabIndex={0}>
          {run.failure && <FailureCard failure={run.failure} issues={run.issues} />}
          {staged && (
            <div className="row soft">
              <span className="grow">This is not what the tool returned.</span>
              <Button onClick={() => restage(undefined)}>Show the Real Call</Button>
            </div>
          )}
          <AppFrame
            source={{ serverId: run.serverId, uri, runId: run.id }}
            toolKey={isCall ? run.key : undefined}
            feed={staged ?? real}
            chosen={chosen}
            mode={mode}
            onMode={setMode}
            revision={revision}
            onLoad={onLoad}
            onResize={(size) => usePreview.setState(size)}
            onConsole={(line) => setLines((earlier) => [...earlier.slice(1 - LINES_KEPT), line])}
            fallback={textResult}
          />
        </div>
      )}
      <div className="bar app-drawers">
        {DRAWERS.map((name) => (
          <Button
            key={name}
            look="quiet"
            aria-pressed={drawer === name}
            onClick={() => usePreview.setState({ drawer: drawer === name ? undefined : name })}
          >
            {name}
            {name === 'Console' && troubles > 0 && (
              <span className={`badge ${lines.some(({ level }) => level === 'error') ? 'error' : 'warning'}`}>
                {troubles}
              </span>
            )}
          </Button>
        ))}
        <span className="grow" />
        <label className="row">
          <input
            type="checkbox"
            checked={isOff ?? false}
            onChange={({ target }) => usePreview.setState({ isOff: target.checked })}
          />
          Apps off
        </label>
      </div>
      {drawer === 'Console' && <ConsoleDrawer lines={lines} />}
      {drawer === 'Host' && <HostDrawer />}
      {drawer === 'Replay' && (
        <ReplayDrawer
          key={String(real.result !== undefined)}
          real={real}
          isReady={isReady}
          onStage={restage}
          onContinue={setStaged}
        />
      )}
    </div>
  );
}
