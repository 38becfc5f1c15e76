import type { WebContents } from 'electron';
import type { FrameEvent } from '#shared/apps/app.ts';
import { APP_SCHEME } from '#shared/apps/app.ts';
import type { LoggedValue } from '#shared/apps/console.ts';
import { AppConsole } from './app-console.ts';
import { appIdIn } from './app-scheme.ts';
import {
  lineOfCall,
  lineOfEntry,
  lineOfThrown,
  loggedValue,
  type RawLine,
  type RemoteObject,
} from './console-lines.ts';

const MOST_PROPERTIES = 1000;

/** Each new frame or worker waits until it is told to run, so nothing that its first script does is missed. */
const attaching = (...types: string[]) => ({
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: types.map((type) => ({ type })),
});

/** No policy governs WebRTC, and no proxy can tell it from a fetch. Workers never have it. */
const WITHOUT_WEBRTC = 'delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;';

/**
 * Other hosts put an App in a frame of its own origin, so it may read its parent, as Vue does with all that it holds.
 * Here the parent is the workbench, which would throw. So the App gets one that can be read, and can only be posted to.
 */
const READABLE_PARENT = `if (location.protocol === '${APP_SCHEME}:' && parent === top) {
  const real = parent;
  const readable = Object.freeze({ postMessage: (...message) => real.postMessage(...message), [Symbol.toStringTag]: 'Window' });
  const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'source');
  Object.defineProperty(MessageEvent.prototype, 'source', { get() { return get.call(this) === real ? readable : get.call(this); } });
  window.parent = readable;
}`;

/** A frame with a process of its own, or a worker. */
interface Target {
  targetId: string;
  /** The session of the App's own frame. */
  root: string;
  /** Known to that frame once its document has come. */
  appId?: string;
}

interface Properties {
  result: { name: string; value?: RemoteObject }[];
  internalProperties?: Properties['result'];
  privateProperties?: Properties['result'];
}

/** Every App's frames and workers, by way of Chromium's debugging protocol. DevTools and Playwright have their own. */
export class AppTargets {
  /** By session. */
  private readonly targets = new Map<string, Target>();
  private readonly consoles = new Map<string, AppConsole>();
  private readonly attached: Promise<unknown>;

  constructor(
    private readonly contents: WebContents,
    private readonly emit: (id: string, event: FrameEvent) => void,
  ) {
    contents.debugger.attach();
    contents.debugger.on('message', (_, method, params, sessionId) => {
      const target = this.targets.get(sessionId);
      const app = this.consoles.get(this.targets.get(target?.root ?? '')?.appId ?? '');
      if (method === 'Target.attachedToTarget') this.prepare(params.sessionId, params.targetInfo, target);
      else if (method === 'Target.detachedFromTarget') this.detached(params.sessionId);
      else if (method === 'Debugger.scriptParsed') app?.maps.add(params);
      else if (method === 'Runtime.consoleAPICalled') app?.say(lineOfCall(params, sessionId));
      else if (method === 'Runtime.exceptionThrown') app?.say(lineOfThrown(params.exceptionDetails, sessionId));
      else if (method === 'Log.entryAdded') app?.say(lineOfEntry(params.entry));
      else if (method === 'Page.frameNavigated' && target?.root === sessionId && params.frame.id === target.targetId) {
        app?.loadedAgain();
        target.appId ??= appIdIn(params.frame.url);
      }
    });
    this.attached = contents.debugger.sendCommand('Target.setAutoAttach', attaching('iframe'));
    this.attached.catch(() => {});
  }

  /** Comes before an App's document is served, and rejects if the App would run unwatched. */
  async expect(id: string, devOrigins: string[]): Promise<void> {
    await this.attached;
    if (!this.contents.debugger.isAttached()) throw new Error('Apps cannot be watched.');
    if (!this.consoles.has(id)) this.consoles.set(id, new AppConsole(devOrigins, (event) => this.emit(id, event)));
  }

  devOriginsOf(id: string): string[] {
    return this.consoles.get(id)?.devOrigins ?? [];
  }

  forget(id: string): void {
    this.consoles.delete(id);
  }

  say(id: string, line: RawLine): void {
    this.consoles.get(id)?.say(line);
  }

  /** The App's own frame. */
  frameOf(id: string): Target {
    const frame = [...this.targets.values()].find(({ appId }) => appId === id);
    if (!frame) throw new Error('The App is not running.');
    return frame;
  }

  async send<Answer>(sessionId: string, method: string, params: object = {}): Promise<Answer> {
    return this.contents.debugger.sendCommand(method, params, sessionId);
  }

  /** Evaluates in a new world of the App's frame, which shares its elements and none of its scripts. */
  async worldIn(id: string) {
    const { root, targetId: frameId } = this.frameOf(id);
    const world = await this.send<{ executionContextId: number }>(root, 'Page.createIsolatedWorld', { frameId });
    return async (expression: string) => {
      const asked = { expression, contextId: world.executionContextId, awaitPromise: true, returnByValue: true };
      return (await this.send<{ result: { value?: unknown; description?: string } }>(root, 'Runtime.evaluate', asked))
        .result;
    };
  }

  /** As they are now, and without running a getter. */
  async properties(handle: string): Promise<LoggedValue[]> {
    const [sessionId = '', objectId] = handle.split(' ');
    const asked = { objectId, ownProperties: true, generatePreview: true };
    const found = await this.send<Properties>(sessionId, 'Runtime.getProperties', asked).catch(() => undefined);
    if (!found) return [{ text: 'The App no longer has this object.' }];
    const all = [...found.result, ...(found.privateProperties ?? []), ...(found.internalProperties ?? [])];
    const shown = all
      .slice(0, MOST_PROPERTIES)
      .map(({ name, value }) => ({ name, ...(value ? loggedValue(value, sessionId) : { text: '(getter)' }) }));
    return all.length > shown.length
      ? [...shown, { text: `${all.length - shown.length} more are in DevTools.` }]
      : shown;
  }

  private prepare(sessionId: string, { targetId, type }: { targetId: string; type: string }, parent?: Target): void {
    // Another part of the workbench has opened a session of its own.
    if ([...this.targets.values()].some((known) => known.targetId === targetId)) return;
    this.targets.set(sessionId, { targetId, root: parent?.root ?? sessionId });
    const commands = {
      ...(type === 'iframe' && {
        'Page.enable': {},
        'Page.addScriptToEvaluateOnNewDocument': { source: WITHOUT_WEBRTC + READABLE_PARENT },
      }),
      'Debugger.enable': { maxScriptsCacheSize: 0 },
      'Debugger.setBreakpointsActive': { active: false },
      'Debugger.setSkipAllPauses': { skip: true },
      'Runtime.enable': {},
      'Log.enable': {},
      'Target.setAutoAttach': attaching('iframe', 'worker'),
      'Runtime.runIfWaitingForDebugger': {},
    };
    // Chromium has not begun to wait until its event has returned. It then takes the commands in order.
    setImmediate(() => {
      for (const [method, params] of Object.entries(commands)) this.send(sessionId, method, params).catch(() => {});
    });
  }

  private detached(sessionId: string): void {
    for (const [id, { root }] of this.targets) if (id === sessionId || root === sessionId) this.targets.delete(id);
  }
}
