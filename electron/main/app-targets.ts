import type { WebContents } from 'electron';
import type { FrameEvent } from '#shared/apps/app.ts';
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

/** A frame with a process of its own, or a worker. */
interface Target {
  targetId: string;
  /** The session of the App's own frame. */
  root: string;
  /** Known to that frame once its document has come. */
  appId?: string;
}

interface PausedResponse {
  requestId: string;
  request: { url: string };
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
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
      else if (method === 'Fetch.requestPaused') this.answer(params, sessionId, app?.devOrigins);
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

  send<Answer>(sessionId: string, method: string, params: object = {}): Promise<Answer> {
    return this.contents.debugger.sendCommand(method, params, sessionId);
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
    this.targets.set(sessionId, { targetId, root: parent?.root ?? sessionId });
    const devOrigins = [...this.consoles.values()].flatMap((app) => app.devOrigins);
    const patterns = devOrigins.map((origin) => ({ urlPattern: `${origin}/*`, requestStage: 'Response' }));
    const commands = {
      ...(type === 'iframe' && {
        'Page.enable': {},
        'Page.addScriptToEvaluateOnNewDocument': { source: WITHOUT_WEBRTC, runImmediately: true },
        ...(patterns.length > 0 && { 'Fetch.enable': { patterns } }),
      }),
      'Debugger.enable': { maxScriptsCacheSize: 0 },
      'Debugger.setBreakpointsActive': { active: false },
      'Debugger.setSkipAllPauses': { skip: true },
      'Runtime.enable': {},
      'Log.enable': {},
      'Target.setAutoAttach': attaching('iframe', 'worker'),
      'Runtime.runIfWaitingForDebugger': {},
    };
    // They run in order, and a waiting frame answers none before the last.
    for (const [method, params] of Object.entries(commands)) this.send(sessionId, method, params).catch(() => {});
  }

  private detached(sessionId: string): void {
    for (const [id, { root }] of this.targets) if (id === sessionId || root === sessionId) this.targets.delete(id);
  }

  /** A dev server's CORS knows nothing of an App's origin. The allowance stands in for it, for that App alone. */
  private answer(paused: PausedResponse, sessionId: string, devOrigins: string[] = []): void {
    const { requestId, request, responseStatusCode: responseCode, responseHeaders } = paused;
    const name = 'access-control-allow-origin';
    const opened = devOrigins.includes(new URL(request.url).origin) &&
      responseHeaders && {
        responseCode,
        responseHeaders: [
          ...responseHeaders.filter((header) => header.name.toLowerCase() !== name),
          { name, value: '*' },
        ],
      };
    const method = opened ? 'Fetch.continueResponse' : 'Fetch.continueRequest';
    this.send(sessionId, method, { requestId, ...opened }).catch(() => {});
  }
}
