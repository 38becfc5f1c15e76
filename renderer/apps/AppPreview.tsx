import { Camera, RotateCw, SquareDashedMousePointer } from 'lucide-react';
import { type ReactNode, startTransition, useEffect, useMemo, useRef, useState } from 'react';
import { type ConsoleLine, EMPTY_LOG, withLine } from '#shared/apps/console.ts';
import { type Feed, feedOf } from '#shared/apps/feed.ts';
import { DISPLAY_MODES, type DisplayMode } from '#shared/apps/viewports.ts';
import { HOST_LABELS, type HostName } from '#shared/hosts.ts';
import type { Run } from '#shared/run.ts';
import { useExactRun, useResponse } from '../host/runs.ts';
import { act, useRequest } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { Checkbox, Select } from '../ui/inputs.tsx';
import { attempt } from '../window/commands.tsx';
import { maximise } from '../window/room.ts';
import type { AppProps, Loaded } from './AppFrame.tsx';
import { Choices } from './Choices.tsx';
import { ConsoleBadge, ConsoleDrawer } from './ConsoleDrawer.tsx';
import { photograph } from './camera.ts';
import { HostDrawer } from './HostDrawer.tsx';
import { type DrawerProps, usePreview, useSetUp } from './preview-store.ts';
import { RecordBadge, RecordDrawer } from './RecordDrawer.tsx';
import { ReplayDrawer } from './ReplayDrawer.tsx';
import { useIsRecording } from './recordings.ts';
import { Stand } from './Stand.tsx';
import { StatesDrawer } from './StatesDrawer.tsx';
import { ToolsBadge, ToolsDrawer } from './ToolsDrawer.tsx';

const NO_CALL: Feed = { input: '{}' };
const NOT_LOADED: Loaded = { isReady: false, mode: 'inline', modes: DISPLAY_MODES };

/** Under the stage. A badge follows the name, whether or not its drawer is open. */
const DRAWERS = [
  { name: 'Console', Content: ConsoleDrawer, Badge: ConsoleBadge },
  { name: 'Replay', Content: ReplayDrawer },
  { name: 'States', Content: StatesDrawer },
  { name: 'Record', Content: RecordDrawer, Badge: RecordBadge },
  { name: "App's tools", Content: ToolsDrawer, Badge: ToolsBadge },
  { name: 'Host', Content: HostDrawer },
];

/** What is known of the App in one stand. Each load begins a new console. */
function useSide() {
  const [loaded, setLoaded] = useState(NOT_LOADED);
  const [log, setLog] = useState(EMPTY_LOG);
  const onOpen = () => setLog(EMPTY_LOG);
  const onConsole = (line: ConsoleLine) => startTransition(() => setLog((earlier) => withLine(earlier, line)));
  return { log, setLog, stand: { loaded, onLoad: setLoaded, onOpen, onConsole } };
}

function HostChoice({ side }: { side: number }) {
  const hosts = usePreview((preview) => preview.hosts);
  const { value: withApps = hosts } = useRequest('hosts.withApps', {});
  return (
    <Select
      aria-label={side === 0 ? 'Host on the left' : 'Host on the right'}
      options={[...new Set(withApps)].map((value) => ({ value, label: HOST_LABELS[value] }))}
      value={hosts[side] as HostName}
      onChange={(host) => usePreview.setState({ hosts: hosts.with(side, host) })}
    />
  );
}

function Drawers(app: DrawerProps) {
  const { drawer, isOff = false } = usePreview();
  const Drawer = DRAWERS.find(({ name }) => name === drawer)?.Content;
  return (
    <>
      <div className="bar app-drawers">
        {DRAWERS.map(({ name, Badge }) => (
          <Button
            key={name}
            look="quiet"
            aria-pressed={drawer === name}
            onClick={() => usePreview.setState({ drawer: drawer === name ? undefined : name })}
          >
            {name}
            {Badge && <Badge {...app} />}
          </Button>
        ))}
        <span className="grow" />
        <Checkbox label="Apps off" checked={isOff} onChange={(next) => usePreview.setState({ isOff: next })} />
      </div>
      {Drawer && <Drawer {...app} />}
    </>
  );
}

interface AppPreviewProps extends Pick<AppProps, 'onMessage'> {
  run: Run;
  uri: string;
  /** Behind another tab, only the App itself is kept. */
  isShown: boolean;
  children: ReactNode;
}

/** The stage: an App with the tools to try it. For a resource there is no call, so it gets empty input. */
export default function AppPreview({ run, uri, isShown, onMessage, children: textResult }: AppPreviewProps) {
  const { isOff, pair, hosts, ...chosen } = usePreview();
  const isCall = run.kind === 'tools';
  const exact = useExactRun(isCall ? run : undefined);
  const response = useResponse(exact);
  const real = useMemo(() => (exact ? feedOf(exact, response) : isCall ? {} : NO_CALL), [isCall, exact, response]);

  const [{ mode: wanted, staged: kept }, setUp] = useSetUp(run);
  const isKept = kept && (run.id === kept.runId || (run.isAutomatic && run.id > kept.runId));
  const staged = isKept ? kept.feed : undefined;
  useEffect(() => {
    if (kept && !isKept) setUp({ staged: undefined });
  });
  const continueWith = (feed: Feed | undefined) => setUp({ staged: feed && { feed, runId: run.id } });

  const [revision, setRevision] = useState(0);
  const [picked, pick] = useState(0);
  const both = [useSide(), useSide()] as const;
  const sides = pair ? both : [both[0]];
  const at = pair ? picked : 0;
  const { log, setLog, stand } = both[at] ?? both[0];
  const { id, isReady, mode, modes } = stand.loaded;
  const stands = useRef<HTMLDivElement>(null);
  const box = () => stands.current?.children[at]?.querySelector<HTMLElement>('.app-frame');

  const setMode = (next: DisplayMode) => {
    // Without a viewport, the screen that an App fills is the window.
    if (isShown && next !== (wanted ?? mode) && chosen.width === undefined && [next, wanted].includes('fullscreen'))
      maximise(next === 'fullscreen');
    setUp({ mode: next });
  };
  const isFresh = useIsRecording(run);
  const sourceOf = (side: number) => ({
    isFresh: isFresh && side === at,
    serverId: run.serverId,
    uri,
    runId: run.id,
    as: pair === 'hosts' ? hosts[side] : undefined,
  });
  const app: DrawerProps = {
    run,
    source: sourceOf(at),
    real,
    feed: staged ?? real,
    frameId: id,
    isReady,
    mode,
    setMode,
    log,
    setLog,
    reload: () => setRevision(revision + 1),
    stage(feed) {
      continueWith(feed);
      app.reload();
    },
    continueWith,
  };
  const inspect = () => id && act('apps.frame', { id, action: 'inspect' });
  const takePicture = () => {
    const frame = box();
    if (id && frame) attempt(() => photograph(frame, id));
  };

  return (
    <div className="pane app-preview">
      {isShown && (
        <div className="bar">
          <Choices mode={mode} modes={modes} onMode={setMode} />
          <span className="grow" />
          <IconButton label="Reload the App" icon={RotateCw} onClick={app.reload} />
          <IconButton label="Inspect in DevTools" icon={SquareDashedMousePointer} disabled={!id} onClick={inspect} />
          <IconButton label="Save a screenshot" icon={Camera} disabled={!id} onClick={takePicture} />
        </div>
      )}
      {!isOff && run.failure && (
        <div className="item-held">
          <FailureCard failure={run.failure} issues={run.issues} />
        </div>
      )}
      {!isOff && staged && (
        <div className="bar soft">
          <span className="ellipsis grow">This is not what the tool returned.</span>
          <Button onClick={() => app.stage(undefined)}>Show the Real Call</Button>
        </div>
      )}
      {isOff ? (
        textResult
      ) : (
        <div ref={stands} className="app-stands">
          {[...sides.entries()].map(([side, { stand }]) => (
            <Stand
              key={side}
              {...stand}
              source={sourceOf(side)}
              toolKey={isCall ? run.key : undefined}
              feed={app.feed}
              chosen={pair === 'themes' ? { ...chosen, theme: side === 0 ? 'light' : 'dark' } : chosen}
              mode={wanted}
              onMode={setMode}
              revision={[run.id, sourceOf(side).as, revision].join()}
              onMessage={onMessage}
              fallback={textResult}
              heading={pair === 'hosts' ? <HostChoice side={side} /> : pair && (side === 0 ? 'Light' : 'Dark')}
              actions={
                pair && (
                  <label className="row soft" title="The drawers, DevTools and the camera act on this one">
                    <input
                      type="radio"
                      name={`side of ${run.id}`}
                      aria-label={`Tools on the ${side === 0 ? 'left' : 'right'}`}
                      checked={side === at}
                      onChange={() => pick(side)}
                    />
                    Tools
                  </label>
                )
              }
            />
          ))}
        </div>
      )}
      {isShown && <Drawers {...app} />}
    </div>
  );
}
