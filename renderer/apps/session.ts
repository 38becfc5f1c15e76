import './jitless.ts';
import { ProtocolError, type Tool } from '@modelcontextprotocol/client';
import {
  AppBridge,
  getPreferredDisplayMode,
  getViewDisplayModes,
  type McpUiResourceMeta,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import { parse as parseUnfinished } from 'jsonc-parser';
import type { AppMethod, AppSource, FrameEvent, OpenedApp } from '#shared/apps/app.ts';
import { type ConsoleLine, isFault, withPlace } from '#shared/apps/console.ts';
import type { Feed } from '#shared/apps/feed.ts';
import type { DisplayMode, Surroundings } from '#shared/apps/viewports.ts';
import type { AppLine } from '#shared/contract.ts';
import { type Failure, messageOf } from '#shared/failure.ts';
import { formatDuration, truncate } from '#shared/format.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { RPC_ERRORS } from '#shared/mcp.ts';
import { version } from '../../package.json';
import { request } from '../host/request.ts';
import { type Allowed, allowedBy, followHeight, hostCapabilities, hostContext } from './host-context.ts';
import { forgetOfferedTools, listOfferedTools } from './offered-tools.ts';
import { OpenAiLayer } from './openai-layer.ts';
import { FrameTransport } from './transport.ts';

const TEARDOWN_MS = 500;
const RECORD_PAUSE_MS = 30;
const MOST_CAUSES = 3;

/** "slow" and "hung" may still pass. After "ended" the frame is gone. */
export type AppStatus = { state: 'loading' | 'ready' } | { state: 'slow' | 'hung' | 'ended'; failure: Failure };

export interface SessionListener {
  /** Returns the mode that the App gets. */
  displayMode(wanted: DisplayMode): DisplayMode;
  message(text: string): void;
  status(status: AppStatus): void;
  console(line: ConsoleLine): void;
  height(height: number): void;
}

export interface SessionOptions {
  /** In chat, the run begins after the App is shown. */
  source(): AppSource;
  app: OpenedApp;
  tool?: Tool;
  /** What is known of its call by now. */
  feed: Feed;
  surroundings: Surroundings;
  patienceMs: number;
  listener: SessionListener;
}

const ENDINGS = {
  crashed: { message: 'The App crashed.' },
  left: {
    message: 'The App tried to navigate away, which is not allowed.',
    hint: 'Use ui/open-link to open an address.',
  },
  flooded: {
    message: 'The App sent hundreds of messages within a second, or thousands of console lines, so it was stopped.',
    hint: 'Look for a loop. Its last messages are in the traffic.',
  },
};

const consoleLevel = (logLevel: string) =>
  logLevel === 'debug' || logLevel === 'warning' ? logLevel : /info|notice/.test(logLevel) ? 'info' : 'error';

export const preferredModeOf = ({ meta, as }: OpenedApp) =>
  getPreferredDisplayMode(JSON.parse(meta), allowedBy(as).displayModes);

const sessions = new Map<string, AppSession>();
window.workbench.onEvent((event) => 'frame' in event && sessions.get(event.frame.id)?.onFrameEvent(event.frame.event));

/** One App in one frame, from its first load to its teardown. */
export class AppSession {
  readonly frame = document.createElement('iframe');
  readonly meta: McpUiResourceMeta;
  /** When it last did anything, and what it is waiting for. */
  readonly activity = { at: performance.now(), requests: 0 };
  private readonly bridge: AppBridge;
  private readonly transport: FrameTransport;
  private readonly allowed: Allowed;
  private status: AppStatus = { state: 'loading' };
  private surroundings: Surroundings;
  private feed: Feed;
  /** Undefined until the App has initialized, which one that has only `window.openai` never does. */
  private sent?: Feed;
  private hasStarted = false;
  private modelContext: JsonObject | null;
  private openAi?: OpenAiLayer;
  private unrecorded: AppLine[] = [];
  private readonly patience: number;
  /** The first faults, which say why it has not initialized. */
  private readonly causes = new Set<string>();

  constructor(
    container: HTMLElement,
    private readonly options: SessionOptions,
  ) {
    const { app, source, surroundings, patienceMs } = options;
    this.surroundings = surroundings;
    this.feed = options.feed;
    this.modelContext = JSON.parse(app.modelContext ?? 'null');
    this.meta = JSON.parse(app.meta);
    this.allowed = allowedBy(app.as);
    const viewState = this.has('viewState') ? JSON.parse(app.viewState ?? 'null') : undefined;
    const capabilities = hostCapabilities(this.allowed, this.meta.csp ?? {});
    this.bridge = new AppBridge(null, { name: 'mcp-workbench', version }, capabilities, {
      hostContext: { ...this.context(), viewState },
    });
    this.answerRequests();
    this.handleNotifications();
    sessions.set(app.id, this);
    for (const text of app.problems) this.log('host', 'warning', text);
    this.patience = window.setTimeout(() => this.status.state === 'loading' && this.setSlow(), patienceMs);

    Object.assign(this.frame, {
      title: `App ${source().uri}`,
      sandbox: 'allow-scripts allow-same-origin allow-forms',
      allow: 'clipboard-write *',
      name: this.openAi?.first(this.feed, this.context(), app.viewState) ?? '',
      src: app.url,
    });
    this.frame.style.colorScheme = surroundings.theme;
    container.append(this.frame);
    this.transport = new FrameTransport(this.frame, app.url.slice(0, app.url.lastIndexOf('/')), {
      record: (line) => this.record(line),
      problem: (text) => this.log('host', 'error', text),
      warn: (text) => this.log('host', 'warning', text),
      flooded: () => this.onFrameEvent({ type: 'flooded' }),
    });
    void this.bridge.connect(this.transport);
    // It ends with a refusal, once the App is closed.
    this.listen().catch(() => {});
  }

  /** Nothing is sent before the App has initialized, and then all in order. */
  tell(feed: Feed): void {
    this.feed = feed;
    this.openAi?.tell(feed);
    const { bridge, sent } = this;
    if (!sent) return;
    const { partial, input, result, cancelled } = feed;
    if (partial && input === undefined && partial !== sent.partial)
      void bridge.sendToolInputPartial({ arguments: asObject(parseUnfinished(partial)) });
    if (input !== undefined && sent.input === undefined) void bridge.sendToolInput({ arguments: JSON.parse(input) });
    if (result !== undefined && sent.result === undefined)
      this.transport.notify('ui/notifications/tool-result', result);
    if (cancelled !== undefined && sent.cancelled === undefined) void bridge.sendToolCancelled({ reason: cancelled });
    this.sent = {
      partial,
      input: sent.input ?? input,
      result: sent.result ?? result,
      cancelled: sent.cancelled ?? cancelled,
    };
  }

  surround(surroundings: Surroundings): void {
    this.surroundings = surroundings;
    this.frame.style.colorScheme = surroundings.theme;
    this.openAi?.surround(this.context());
    if (this.sent) this.bridge.setHostContext(this.context());
  }

  /** What the App says that it can be shown as. Its own word is known once it has initialized. */
  get declaredModes(): DisplayMode[] | undefined {
    return getViewDisplayModes(this.meta, this.bridge.getAppCapabilities());
  }

  listChanged(kind: 'tools' | 'resources'): void {
    if (this.sent) void (kind === 'tools' ? this.bridge.sendToolListChanged() : this.bridge.sendResourceListChanged());
  }

  onFrameEvent(event: FrameEvent): void {
    if (this.status.state === 'ended') return;
    if (event.type === 'console') this.show(event.line);
    else if (event.type === 'hung')
      this.setStatus({ state: 'hung', failure: { side: 'tool', message: 'The App is not responding.' } });
    else if (event.type === 'responsive') this.setStatus({ state: this.hasStarted ? 'ready' : 'loading' });
    else void this.end({ side: 'tool', ...ENDINGS[event.type] }, event.type === 'flooded' ? 'kill' : 'drop');
  }

  /** A responsive App is given a moment to save its state, out of sight. */
  close(): Promise<void> {
    return this.end(undefined, this.status.state === 'hung' ? 'kill' : 'teardown');
  }

  private async end(failure: Failure | undefined, how: 'teardown' | 'drop' | 'kill'): Promise<void> {
    const { id } = this.options.app;
    if (!sessions.delete(id)) return;
    const isTold = how === 'teardown' && this.sent !== undefined && this.frame.isConnected;
    this.sent = undefined;
    clearTimeout(this.patience);
    if (failure) this.setStatus({ state: 'ended', failure });
    this.frame.hidden = true;
    if (this.frame.isConnected) document.body.moveBefore(this.frame, null);
    if (isTold) await this.bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {});
    this.frame.remove();
    if (how === 'kill') await request('apps.frame', { id, action: 'end' });
    await this.bridge.close();
    forgetOfferedTools(id);
    await request('apps.close', { id });
  }

  private context() {
    const { tool } = this.options;
    return {
      ...hostContext(this.surroundings, this.allowed),
      toolInfo: tool && this.has('toolInfo') ? { tool } : undefined,
      ...(this.allowed.readsOpenAi && { 'openai/modelContext': this.modelContext }),
    };
  }

  private async listen(): Promise<void> {
    for (;;) this.pass(JSON.parse(await request('apps.listen', { id: this.options.app.id })));
  }

  /** Hands on what the host thread has to say. */
  private pass(notices: { method: string; params: JsonObject }[]): void {
    for (const { method, params } of notices) {
      if (method !== 'openai/modelContext') this.notify(method, params);
      else {
        this.modelContext = params.context as JsonObject | null;
        this.surround(this.surroundings);
      }
    }
  }

  private notify(method: string, params: JsonObject): void {
    void this.transport.send({ jsonrpc: '2.0', method, params });
  }

  private start(): void {
    if (!sessions.has(this.options.app.id)) return;
    this.hasStarted = true;
    this.setStatus({ state: 'ready' });
  }

  private has(ability: Allowed['lacks'][number]): boolean {
    return !this.allowed.lacks.includes(ability);
  }

  private setStatus(status: AppStatus): void {
    this.status = status;
    if ('failure' in status)
      this.record({ direction: 'in', method: 'host', body: status.failure.message, failed: true });
    this.options.listener.status(status);
  }

  private setSlow(): void {
    const hint =
      [...this.causes].join(' ') ||
      'It must send ui/initialize, and then ui/notifications/initialized. With ext-apps, that is app.connect(). If it needs window.openai, show it as ChatGPT.';
    const message = `The App has not initialized after ${formatDuration(this.options.patienceMs)}.`;
    this.setStatus({ state: 'slow', failure: { side: 'tool', message, hint } });
  }

  private log(kind: ConsoleLine['kind'], level: ConsoleLine['level'], text: string): void {
    this.show({ kind, level, text });
  }

  private show(line: ConsoleLine): void {
    const { kind, level, text, stack } = line;
    const said = withPlace(line);
    if (kind !== 'log' && level !== 'debug')
      this.record({
        direction: 'in',
        method: kind,
        body: stack ? [text, ...stack].join('\n') : said,
        failed: level === 'error',
      });
    this.options.listener.console(line);
    if (!isFault(line) || this.hasStarted || this.causes.size === MOST_CAUSES) return;
    this.causes.add(truncate(said, 500));
    if (this.status.state === 'slow') this.setSlow();
  }

  private record(line: AppLine): void {
    this.activity.at = performance.now();
    if (this.unrecorded.push(line) > 1) return;
    setTimeout(
      () => request('apps.record', { source: this.options.source(), lines: this.unrecorded.splice(0) }),
      RECORD_PAUSE_MS,
    );
  }

  /** All but the display mode is the host thread's to decide. */
  private answerRequests(): void {
    const { bridge, activity } = this;
    const { app, listener, source } = this.options;
    const forward = (method: AppMethod) => async (params: object | undefined) => {
      activity.requests++;
      const [{ runId }, { locale }] = [source(), this.context()];
      const asked = { id: app.id, method, params: JSON.stringify(params ?? {}), runId, locale };
      const asking = request('apps.request', asked);
      const { result, error, notices } = JSON.parse(await asking.finally(() => activity.requests--));
      this.pass(notices);
      if (error) throw new ProtocolError(error.code, error.message, error.data);
      return result;
    };
    bridge.oncalltool = forward('tools/call');
    bridge.onreadresource = forward('resources/read');
    bridge.onlistresources = forward('resources/list');
    bridge.onlistresourcetemplates = forward('resources/templates/list');
    bridge.onlistprompts = forward('prompts/list');
    bridge.onopenlink = forward('ui/open-link');
    if (this.has('updateModelContext')) bridge.onupdatemodelcontext = forward('ui/update-model-context');
    if (this.has('message'))
      bridge.onmessage = (params) => {
        listener.message(params.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'));
        return forward('ui/message')(params);
      };
    bridge.onrequestdisplaymode = async ({ mode }) => {
      const isDeclared = this.declaredModes?.includes(mode) ?? true;
      const isAllowed = isDeclared && this.allowed.displayModes.includes(mode);
      return { mode: isAllowed ? listener.displayMode(mode) : this.surroundings.displayMode };
    };
    if (this.has('downloadFile')) bridge.ondownloadfile = forward('ui/download-file');
    if (this.has('viewState')) bridge.onsetviewstate = forward('ui/set-view-state');
    if (this.has('sampling')) bridge.oncreatesamplingmessage = forward('sampling/createMessage');
    bridge.fallbackRequestHandler = async ({ method }) => {
      const what = method.startsWith('openai/') ? "This extension of OpenAI's" : 'This method';
      throw new ProtocolError(RPC_ERRORS.methodNotFound, `${what} is not supported here.`);
    };
  }

  private handleNotifications(): void {
    const { bridge } = this;
    const { app, listener } = this.options;
    const warn = (text: string) => this.log('host', 'warning', text);
    const listTools = () => {
      if (!bridge.getAppCapabilities()?.tools) return;
      if (this.has('appTools')) void listOfferedTools(app.id, bridge);
      else this.log('host', 'info', 'This host does not call tools that an App offers.');
    };
    // Again after the App has reloaded itself.
    bridge.oninitialized = () => {
      if (!sessions.has(app.id)) return;
      this.sent = {};
      this.start();
      bridge.setHostContext(this.context());
      this.tell(this.feed);
      listTools();
    };
    const resize = followHeight(this.frame, this.allowed.tallestInline, listener.height, warn);
    let sizesItself = false;
    bridge.onsizechange = ({ height }) => {
      if (height === undefined) return;
      sizesItself = true;
      resize(Math.ceil(height));
    };
    if (app.hasOpenAi)
      this.openAi = new OpenAiLayer({
        send: (method, params) => this.notify(method, params),
        measured: (height) => sizesItself || resize(height),
        // One that a fault has left blank has not started, and the banner then names that fault.
        loaded: (isBlank) => (isBlank && this.causes.size > 0) || this.start(),
        warn,
      });
    bridge.fallbackNotificationHandler = async ({ method, params }) =>
      method === 'notifications/tools/list_changed'
        ? this.sent && listTools()
        : this.openAi?.hear(method, asObject(params));
    bridge.onloggingmessage = ({ level, data }) =>
      this.log('log', consoleLevel(level), truncate(asString(data) ?? JSON.stringify(data) ?? '', 10_000));
    bridge.onrequestteardown = () =>
      void this.end({ side: 'tool', message: 'The App asked to be closed.' }, 'teardown');
    bridge.onerror = (error) =>
      this.log('host', 'error', `A message from the App is malformed: ${truncate(messageOf(error), 1000)}`);
  }
}
