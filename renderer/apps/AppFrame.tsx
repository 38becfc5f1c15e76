import './apps.css';
import type { Tool } from '@modelcontextprotocol/client';
import { Minimize2, Play, RotateCw } from 'lucide-react';
import {
  type ReactNode,
  type RefObject,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import type { AppSource, OpenedApp } from '#shared/apps/app.ts';
import type { ConsoleLine } from '#shared/apps/console.ts';
import { devAllowances } from '#shared/apps/dev-server.ts';
import type { Feed } from '#shared/apps/feed.ts';
import type { DisplayMode, Surroundings } from '#shared/apps/viewports.ts';
import { Cancelled, failureOf } from '#shared/failure.ts';
import type { Approval } from '#shared/questions.ts';
import { request } from '../host/request.ts';
import { hasResourceChanged, useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { followDarkness, isDark, useExtent, useStable } from '../ui/hooks.ts';
import { CommandButton } from '../window/commands.tsx';
import { Corner } from './Corner.tsx';
import { DevServerNote } from './DevServerNote.tsx';
import type { fitFrame, Size } from './fit.ts';
import { allowedBy, FIRST_HEIGHT } from './host-context.ts';
import type { AppSession, AppStatus } from './session.ts';

const PATIENCE_MS = 5000;

export interface AppProps {
  source: AppSource;
  toolKey?: string;
  feed: Feed;
  /** The App wants to say this in the chat. */
  onMessage(text: string): void;
  onConsole?(line: ConsoleLine): void;
  /** It begins to load, for the first time or anew. */
  onOpen?(): void;
}

interface Wiring extends AppProps {
  container: RefObject<HTMLElement | null>;
  /** As they are when the App loads. */
  surroundings(preferred?: DisplayMode): Surroundings;
  /** Any change loads the App anew. Undefined shows none. */
  generation: string | undefined;
  onDisplayMode(wanted: DisplayMode): DisplayMode;
  onChanged(): void;
}

/** Keeps one App in a container, and in step with its call, its surroundings and its server. */
function useAppSession(wiring: Wiring) {
  const { container, generation, feed } = wiring;
  const [session, setSession] = useState<{ running: AppSession; id: string }>();
  const [status, setStatus] = useState<AppStatus>({ state: 'loading' });
  const [askedHeight, setHeight] = useState(FIRST_HEIGHT);
  const [rules, setRules] = useState<OpenedApp['as']>();
  const [declared, setDeclared] = useState<DisplayMode[]>();
  const [preferred, setPreferred] = useState<DisplayMode>();
  const [devOrigin, setDevOrigin] = useState<string>();
  const latest = useStable(() => wiring);

  // A layout effect ends before its elements are removed, which leaves the App time for its teardown.
  useLayoutEffect(() => {
    if (generation === undefined) return;
    let isWanted = true;
    let running: AppSession | undefined;
    setStatus({ state: 'loading' });
    const open = async ({ source, toolKey }: Wiring) => {
      const [app, { AppSession, preferredModeOf }, item] = await Promise.all([
        request('apps.open', source),
        import('./session.ts'),
        toolKey === undefined
          ? undefined
          : request('items.get', { serverId: source.serverId, kind: 'tools', key: toolKey }),
      ]);
      if (!isWanted || !container.current) return request('apps.close', { id: app.id });
      setRules(app.as);
      setPreferred(preferredModeOf(app));
      setDevOrigin(undefined);
      latest().onOpen?.();
      const tool: Tool | undefined = item?.definition && JSON.parse(item.definition);
      running = new AppSession(container.current, {
        // A call in the chat gets its run later. On a stage, the next run has an App of its own.
        source: () => ({ ...source, runId: source.runId ?? latest().source.runId }),
        app,
        tool,
        feed: latest().feed,
        surroundings: latest().surroundings(preferredModeOf(app)),
        patienceMs: PATIENCE_MS,
        listener: {
          status(next) {
            if (!isWanted) return;
            setStatus(next);
            if (next.state === 'ready') setDeclared(running?.declaredModes);
          },
          height: (next) => isWanted && setHeight(next),
          console(line) {
            if (!isWanted) return;
            // The first stays, so that an App cannot change the offer under the pointer.
            if (line.devOrigin) setDevOrigin((first) => first ?? line.devOrigin);
            latest().onConsole?.(line);
          },
          displayMode: (wanted) => latest().onDisplayMode(wanted),
          message: (text) => latest().onMessage(text),
        },
      });
      setSession({ running, id: app.id });
    };
    open(latest()).catch(
      (error) => isWanted && !(error instanceof Cancelled) && setStatus({ state: 'ended', failure: failureOf(error) }),
    );
    return () => {
      isWanted = false;
      setSession(undefined);
      void running?.close();
    };
  }, [generation, container, latest]);

  useEffect(() => session?.running.tell(feed), [session, feed]);
  useEffect(
    () =>
      useHost.subscribe((state, before) => {
        const { serverId, uri } = latest().source;
        const hasNew = (kind: 'tools' | 'resources') =>
          state.servers[serverId]?.lists[kind]?.revision !== before.servers[serverId]?.lists[kind]?.revision;
        const isUpdated = hasResourceChanged(state, before, serverId, uri);
        for (const kind of ['tools', 'resources'] as const) if (hasNew(kind)) session?.running.listChanged(kind);
        if (session && (isUpdated || hasNew('resources')))
          request('apps.hasChanged', { id: session.id }).then(
            (hasChanged) => hasChanged && latest().onChanged(),
            () => {},
          );
      }),
    [session, latest],
  );
  return { status, askedHeight, rules, declared, preferred, devOrigin, ...session };
}

/** What has become of an App. */
export interface Loaded {
  /** Once it is framed. */
  id?: string;
  isReady: boolean;
  /** Of the other host that it is held to. */
  rules?: OpenedApp['as'];
  /** The one that it is shown in, and those that it can be. */
  mode: DisplayMode;
  modes: DisplayMode[];
  size?: Size;
}

export interface AppFrameProps extends AppProps {
  /** What the preview tools have set. */
  chosen?: Partial<Omit<Surroundings, 'displayMode'>>;
  /** Its size and zoom on a stage. Without one, it is inline in the page, or else over the window. */
  fitted?(mode: DisplayMode): ReturnType<typeof fitFrame>;
  /** The mode that is wanted. Without one, the App's preference holds. One that cannot have it gets the first that it can. */
  mode: DisplayMode | undefined;
  onMode(mode: DisplayMode): void;
  /** A new value loads the App anew. */
  revision?: string;
  onLoad?(loaded: Loaded): void;
  onResize?(size: Size): void;
  /** Shown under a failure, in the App's place. */
  fallback?: ReactNode;
}

/** An App, or the reason that there is none. It loads again when its server restarts or its resource changes. */
export function AppFrame(props: AppFrameProps) {
  const { chosen = {}, fitted, mode: wantedMode, onMode, revision, onLoad, onResize, fallback, ...app } = props;
  const { serverId } = app.source;
  const server = useHost((state) => state.servers[serverId]);
  const isEnabled = useHost((state) => state.settings.appsEnabled);
  const isWindowDark = useSyncExternalStore(followDarkness, isDark);
  const [stage, container] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [reloads, setReloads] = useState(0);
  const reload = () => setReloads((count) => count + 1);
  const isRunning = server?.status.state === 'running';
  // It stays on screen while its server is down, and loads again with the next connection. Another run's does not.
  const loaded = useRef<{ generation: string; runId?: number; allowances: Approval[] }>(undefined);
  const { runId } = app.source;
  const approvals = useHost((state) => state.approvals);
  const isRevoked = loaded.current?.allowances.some(({ id }) => !approvals.some((given) => given.id === id));
  if (isRunning) {
    const allowances = devAllowances(approvals, server.fingerprint);
    const causes = [server.details?.connectedAt, isEnabled, reloads, revision, allowances.map(({ id }) => id)];
    loaded.current = { generation: causes.join(), runId, allowances };
  } else if (!isEnabled || isRevoked || (fitted && loaded.current?.runId !== runId)) loaded.current = undefined;

  const history = useRef({ wanted: wantedMode, asked: wantedMode, wasDismissed: false }).current;
  const { status, askedHeight, id, running, rules, declared, preferred, devOrigin } = useAppSession({
    ...app,
    container,
    surroundings: (first): Surroundings => ({ ...surroundings, displayMode: (!wantedMode && first) || mode }),
    generation: loaded.current?.generation,
    onChanged: reload,
    onDisplayMode(wanted): DisplayMode {
      // Once the user has sent it back, an App takes the window again only while they are using it.
      if (history.wasDismissed && wanted !== 'inline' && !container.current?.contains(document.activeElement))
        return mode;
      history.asked = wanted;
      onMode(wanted);
      return wanted;
    },
  });
  const modes = useMemo(
    () => allowedBy(rules).displayModes.filter((each) => declared?.includes(each) ?? true),
    [rules, declared],
  );
  const mode = modes.find((each) => each === (wantedMode ?? preferred)) ?? modes[0] ?? 'inline';
  if (history.wanted !== 'inline' && wantedMode === 'inline' && history.asked !== 'inline') history.wasDismissed = true;
  history.wanted = wantedMode;

  const measured = { width: useExtent(container, 'clientWidth'), height: useExtent(container, 'clientHeight') };
  const { theme = isWindowDark ? 'dark' : 'light', locale, timeZone, isPhone } = chosen;
  const fit = fitted?.(mode);
  const isFitted = mode === 'inline' && chosen.width === undefined;
  const widest = isFitted ? rules?.inlineWidth : undefined;
  const width = Math.min(fit?.width ?? measured.width, widest ?? Infinity);
  const fixedHeight = fit || mode === 'inline' ? fit?.height : measured.height;
  const height = fixedHeight ?? askedHeight;
  const surroundings = useMemo(
    () => ({ theme, displayMode: mode, width, isFitted, height: fixedHeight, locale, timeZone, isPhone }),
    [theme, mode, width, isFitted, fixedHeight, locale, timeZone, isPhone],
  );
  useEffect(() => running?.surround(surroundings), [running, surroundings]);
  const isReady = status.state === 'ready';
  useEffect(
    () => onLoad?.({ id, isReady, rules, mode, modes, size: { width, height } }),
    [id, isReady, rules, mode, modes, width, height, onLoad],
  );

  const isShown = loaded.current !== undefined && status.state !== 'ended';
  const isFloating = isShown && !fit && mode !== 'inline';
  // The top layer lifts it over the window without moving the frame, which would load it again.
  useLayoutEffect(() => {
    if (isFloating) stage.current?.showPopover();
  }, [isFloating, stage]);
  const reloadButton = (
    <Button icon={RotateCw} disabled={!isRunning} onClick={reload}>
      Reload
    </Button>
  );
  const trouble = 'failure' in status && <FailureCard failure={status.failure} actions={reloadButton} />;
  return (
    <>
      {loaded.current === undefined && (
        <div className="row wrap soft">
          <span className="grow">The App is read from its server, which is not running.</span>
          <CommandButton icon={Play} disabled={!server} command="startServer" serverId={serverId} label="Start" />
        </div>
      )}
      {loaded.current && (
        <DevServerNote serverId={serverId} wanted={devOrigin} allowances={loaded.current.allowances} />
      )}
      {isFloating ? <p className="soft">The App is shown over the window.</p> : trouble}
      <div
        ref={stage}
        className={`app-place ${mode}`}
        hidden={!isShown}
        popover={isFloating ? 'manual' : undefined}
        style={fit && { width: width * fit.zoom, height: height * fit.zoom }}
      >
        {isFloating && (
          <div className="bar">
            <span className="soft ellipsis grow">An App of {server?.name}</span>
            <Button icon={Minimize2} onClick={() => onMode('inline')}>
              Back Inline
            </Button>
          </div>
        )}
        {isFloating && trouble}
        <div
          ref={container}
          className={`app-frame ${running?.meta.prefersBorder === false ? 'borderless' : ''}`}
          aria-busy={status.state === 'loading'}
          style={{
            colorScheme: theme,
            ...(fit ? { width, height, '--zoom': fit.zoom } : mode === 'inline' && { height, maxWidth: widest }),
          }}
        />
        {fit && onResize && mode === 'inline' && (
          <Corner size={{ width, height }} zoom={fit.zoom} onResize={onResize} />
        )}
      </div>
      {!isShown && fallback}
    </>
  );
}
