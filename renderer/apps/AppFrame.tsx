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
import { Cancelled, failureOf } from '#shared/failure.ts';
import { request } from '../host/request.ts';
import { hasResourceChanged, useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { followDarkness, isDark, useExtent, useStable } from '../ui/hooks.ts';
import { CommandButton } from '../window/commands.tsx';
import type { Feed } from './feed.ts';
import { allowedBy, type DisplayMode, FIRST_HEIGHT, type Surroundings } from './host-context.ts';
import type { AppSession, AppStatus } from './session.ts';

const PATIENCE_MS = 5000;

export interface AppProps {
  source: AppSource;
  toolKey?: string;
  feed: Feed;
  /** The App wants to say this in the chat. */
  onMessage(text: string): void;
  onConsole?(line: ConsoleLine): void;
}

interface Wiring extends AppProps {
  container: RefObject<HTMLElement | null>;
  surroundings: Surroundings;
  /** Any change loads the App anew. Undefined shows none. */
  generation: string | undefined;
  onDisplayMode(wanted: DisplayMode): DisplayMode;
  onChanged(): void;
}

/** Keeps one App in a container, and in step with its call, its surroundings and its server. */
function useAppSession(wiring: Wiring) {
  const { container, generation, feed, surroundings } = wiring;
  const [session, setSession] = useState<{ running: AppSession; id: string }>();
  const [status, setStatus] = useState<AppStatus>({ state: 'loading' });
  const [height, setHeight] = useState<number>();
  const [rules, setRules] = useState<OpenedApp['as']>();
  const latest = useStable(() => wiring);

  // A layout effect ends before its elements are removed, which leaves the App time for its teardown.
  useLayoutEffect(() => {
    if (generation === undefined) return;
    let isWanted = true;
    let running: AppSession | undefined;
    setStatus({ state: 'loading' });
    const open = async ({ source, toolKey }: Wiring) => {
      const [app, { AppSession }, item] = await Promise.all([
        request('apps.open', source),
        import('./session.ts'),
        toolKey === undefined
          ? undefined
          : request('items.get', { serverId: source.serverId, kind: 'tools', key: toolKey }),
      ]);
      if (!isWanted || !container.current) return request('apps.close', { id: app.id });
      setRules(app.as);
      const tool: Tool | undefined = item?.definition && JSON.parse(item.definition);
      running = new AppSession(container.current, {
        source: () => latest().source,
        app,
        tool,
        surroundings: latest().surroundings,
        patienceMs: PATIENCE_MS,
        listener: {
          status: (next) => isWanted && setStatus(next),
          height: (next) => isWanted && setHeight(next),
          console: (line) => isWanted && latest().onConsole?.(line),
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
  useEffect(() => session?.running.surround(surroundings), [session, surroundings]);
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
  return { status, height, rules, id: session?.id, meta: session?.running.meta };
}

export interface AppFrameProps extends AppProps {
  /** What the preview tools have set. */
  chosen?: Partial<Omit<Surroundings, 'displayMode'>>;
  mode: DisplayMode;
  onMode(mode: DisplayMode): void;
  /** A new value loads the App anew. */
  revision?: number;
  /** Its id, once it is framed, whether it has initialized, and the other host's rules that it is held to. */
  onLoad?(id: string | undefined, isReady: boolean, rules: OpenedApp['as']): void;
  onResize?(size: { width: number; height: number }): void;
  /** Shown under a failure, in the App's place. */
  fallback?: ReactNode;
}

/** An App, or the reason that there is none. It loads again when its server restarts or its resource changes. */
export function AppFrame({ chosen = {}, mode, onMode, revision, onLoad, onResize, fallback, ...app }: AppFrameProps) {
  const { serverId } = app.source;
  const server = useHost((state) => state.servers[serverId]);
  const isWindowDark = useSyncExternalStore(followDarkness, isDark);
  const [stage, container] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [reloads, setReloads] = useState(0);
  const reload = () => setReloads((count) => count + 1);
  const wasDismissed = useRef(false);
  const isRunning = server?.status.state === 'running';
  // It stays on screen while its server is down, and loads again with the next connection.
  const loaded = useRef<string>(undefined);
  if (isRunning) loaded.current = [server.details?.connectedAt, reloads, revision].join();

  const [width, measuredHeight] = [useExtent(container, 'clientWidth'), useExtent(container, 'clientHeight')];
  const { theme = isWindowDark ? 'dark' : 'light', locale, timeZone, isPhone } = chosen;
  const fixedHeight = mode === 'inline' ? chosen.height : measuredHeight;
  const isFitted = mode === 'inline' && chosen.width === undefined;
  const surroundings = useMemo(
    () => ({ theme, displayMode: mode, width, isFitted, height: fixedHeight, locale, timeZone, isPhone }),
    [theme, mode, width, isFitted, fixedHeight, locale, timeZone, isPhone],
  );
  const {
    status,
    height = FIRST_HEIGHT,
    id,
    meta,
    rules,
  } = useAppSession({
    ...app,
    container,
    surroundings,
    generation: loaded.current,
    onChanged: reload,
    onDisplayMode(wanted) {
      // Once the user has sent it back, an App takes the window again only while they are using it.
      if (wasDismissed.current && wanted !== 'inline' && !container.current?.contains(document.activeElement))
        return mode;
      onMode(wanted);
      return wanted;
    },
  });
  const isReady = status.state === 'ready';
  useEffect(() => onLoad?.(id, isReady, rules), [id, isReady, rules, onLoad]);
  const isModeAllowed = allowedBy(rules).displayModes.includes(mode);
  useEffect(() => {
    if (!isModeAllowed) onMode('inline');
  }, [isModeAllowed, onMode]);

  const isShown = loaded.current !== undefined && status.state !== 'ended';
  const isFloating = isShown && mode !== 'inline';
  // The top layer lifts it over the window without moving the frame, which would load it again.
  useLayoutEffect(() => {
    if (isFloating) stage.current?.showPopover();
  }, [isFloating, stage]);
  const dismiss = () => {
    wasDismissed.current = true;
    onMode('inline');
  };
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
      {isFloating ? <p className="soft">The App is shown over the window.</p> : trouble}
      <div ref={stage} className={`app-stage ${mode}`} hidden={!isShown} popover={isFloating ? 'manual' : undefined}>
        {isFloating && (
          <div className="bar">
            <span className="soft ellipsis grow">An App of {server?.name}</span>
            <Button icon={Minimize2} onClick={dismiss}>
              Back Inline
            </Button>
          </div>
        )}
        {isFloating && trouble}
        <div
          ref={container}
          className={`app-frame ${meta?.prefersBorder === false ? 'borderless' : ''} ${onResize ? 'resizable' : ''}`}
          aria-busy={status.state === 'loading'}
          style={{
            colorScheme: theme,
            ...(mode === 'inline' && { width: chosen.width, height: chosen.height ?? height }),
            maxWidth: isFitted ? rules?.inlineWidth : undefined,
          }}
          onPointerUp={({ currentTarget: { clientWidth, clientHeight } }) =>
            mode === 'inline' && onResize?.({ width: clientWidth, height: clientHeight })
          }
        />
      </div>
      {!isShown && fallback}
    </>
  );
}
