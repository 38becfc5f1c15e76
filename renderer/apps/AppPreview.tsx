import { Camera, RotateCw, SquareDashedMousePointer } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import type { OpenedApp } from '#shared/apps/app.ts';
import type { ConsoleLine } from '#shared/apps/console.ts';
import { VIEWPORTS } from '#shared/apps/viewports.ts';
import { formatCount } from '#shared/format.ts';
import { type AppRules, describeBasis, HOST_LABELS } from '#shared/hosts.ts';
import type { Run } from '#shared/run.ts';
import { useExactRun, useResponse } from '../host/runs.ts';
import { act } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { useStable } from '../ui/hooks.ts';
import { Checkbox, Select } from '../ui/inputs.tsx';
import { AppFrame, type AppProps } from './AppFrame.tsx';
import type { DrawerProps } from './drawer-props.ts';
import { BUTTONS, DRAWERS } from './drawers.ts';
import { type Feed, feedOf } from './feed.ts';
import { allowedBy, type DisplayMode } from './host-context.ts';
import { usePreview } from './preview-store.ts';

const LINES_KEPT = 500;
const THEMES = [
  { value: '', label: 'Auto' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;
const NO_CALL: Feed = { input: '{}' };

const ABILITIES: Record<AppRules['lacks'][number], string> = {
  downloadFile: 'downloads',
  sampling: 'sampling',
  viewState: 'view state',
  message: 'messages',
  updateModelContext: 'model context',
  toolInfo: 'tool info',
};

function RulesNote({
  rules: { host, displayModes, inlineWidth, lacks, basis },
}: {
  rules: NonNullable<OpenedApp['as']>;
}) {
  const limits = [
    displayModes.length === 1 ? `${displayModes} only` : displayModes.join(' or '),
    inlineWidth && `up to ${formatCount(inlineWidth)} pixels wide`,
    lacks.length > 0 &&
      `no ${new Intl.ListFormat('en', { type: 'disjunction' }).format(lacks.map((lack) => ABILITIES[lack]))}`,
  ];
  return (
    <p className="soft app-rules">
      As in {HOST_LABELS[host]} ({describeBasis(basis)}): {limits.filter(Boolean).join('; ')}.
    </p>
  );
}

function Choices({
  mode,
  modes,
  onMode,
}: {
  mode: DisplayMode;
  modes: DisplayMode[];
  onMode(mode: DisplayMode): void;
}) {
  const { theme, width, height } = usePreview();
  const viewport = Object.entries(VIEWPORTS).find(([, size]) => size.width === width && size.height === height)?.[0];
  const custom = { value: '', label: `${width ?? 'fit'} × ${height ?? 'fit'}` };
  const set = usePreview.setState;
  return (
    <>
      <Select
        aria-label="App theme"
        options={THEMES}
        value={theme ?? ''}
        onChange={(next) => set({ theme: next || undefined })}
      />
      <Select
        aria-label="Viewport"
        options={[...(viewport ? [] : [custom]), ...Object.keys(VIEWPORTS)]}
        value={viewport ?? ''}
        onChange={(name) => set(VIEWPORTS[name as keyof typeof VIEWPORTS])}
      />
      <Select aria-label="Display mode" disabled={modes.length === 1} options={modes} value={mode} onChange={onMode} />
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

interface AppPreviewProps extends Pick<AppProps, 'onMessage'> {
  run: Run;
  uri: string;
  children: ReactNode;
}

/** An App with the tools to try it. For a resource there is no call, so it gets empty input. */
export default function AppPreview({ run, uri, onMessage, children: textResult }: AppPreviewProps) {
  const { isOff, drawer, ...chosen } = usePreview();
  const isCall = run.kind === 'tools';
  const exact = useExactRun(isCall ? run : undefined);
  const response = useResponse(exact);
  const real = useMemo(() => (exact ? feedOf(exact, response) : isCall ? {} : NO_CALL), [isCall, exact, response]);
  const [staged, setStaged] = useState<Feed>();
  const [revision, setRevision] = useState(0);
  const [mode, setMode] = useState<DisplayMode>('inline');
  const [lines, setLines] = useState<ConsoleLine[]>([]);
  const [{ id, isReady, rules }, setLoaded] = useState<{ id?: string; isReady: boolean; rules?: OpenedApp['as'] }>({
    isReady: false,
  });
  const scroller = useRef<HTMLDivElement>(null);
  const onLoad = useStable((loadedId: string | undefined, hasInitialized: boolean, heldTo: OpenedApp['as']) => {
    setLoaded({ id: loadedId, isReady: hasInitialized, rules: heldTo });
    if (id !== undefined && loadedId !== id) setLines([]);
  });
  const restage = (feed: Feed | undefined) => {
    setStaged(feed);
    setRevision(revision + 1);
  };
  const source = { serverId: run.serverId, uri, runId: run.id };
  const app: DrawerProps = {
    run,
    source,
    real,
    feed: staged ?? real,
    frameId: id,
    isReady,
    mode,
    setMode,
    lines,
    setLines,
    reload: () => setRevision(revision + 1),
    stage: restage,
    continueWith: setStaged,
  };
  const Drawer = DRAWERS.find(({ name }) => name === drawer)?.Content;
  const onFrame = (action: 'inspect' | 'capture') => () =>
    id && scroller.current && act('apps.frame', { id, action, rect: visibleRect(scroller.current) });

  return (
    <div className="pane app-preview">
      <div className="bar">
        <Choices mode={mode} modes={allowedBy(rules).displayModes} onMode={setMode} />
        <span className="grow" />
        {BUTTONS.map(({ name, Content }) => (
          <Content key={name} {...app} />
        ))}
        <IconButton label="Reload the App" icon={RotateCw} onClick={app.reload} />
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
          {id && rules && <RulesNote rules={rules} />}
          {staged && (
            <div className="row soft">
              <span className="grow">This is not what the tool returned.</span>
              <Button onClick={() => restage(undefined)}>Show the Real Call</Button>
            </div>
          )}
          <AppFrame
            source={source}
            toolKey={isCall ? run.key : undefined}
            feed={staged ?? real}
            chosen={chosen}
            mode={mode}
            onMode={setMode}
            revision={revision}
            onLoad={onLoad}
            onMessage={onMessage}
            onResize={(size) => usePreview.setState(size)}
            onConsole={(line) => setLines((earlier) => [...earlier.slice(1 - LINES_KEPT), line])}
            fallback={textResult}
          />
        </div>
      )}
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
        <Checkbox label="Apps off" checked={isOff ?? false} onChange={(next) => usePreview.setState({ isOff: next })} />
      </div>
      {Drawer && <Drawer key={String(real.result !== undefined)} {...app} />}
    </div>
  );
}
