import { appUriOf } from '#shared/apps/app.ts';
import { type ClientFeature, type ClientOptions, DEFAULT_CLIENT_OPTIONS } from '#shared/client-options.ts';
import { Cancelled, Fault, failureOf, type Problem } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import { asObject, type Json, type JsonObject } from '#shared/json.ts';
import { CATALOG_KINDS, type CatalogKind, LISTS, type ProtocolChoice } from '#shared/mcp.ts';
import { SKILLS_EXTENSION } from '#shared/skills.ts';
import type { ServerStatus } from '#shared/state.ts';
import type { Accounts } from '../auth/accounts.ts';
import { accountIdOf, ServerSignIn } from '../auth/server-sign-in.ts';
import type { ServerEntry } from '../config/entry.ts';
import { HOSTS } from '../hosts/hosts.ts';
import type { Launch, Launcher } from '../launch/launcher.ts';
import { type Handshake, ownHandshake, withheldBy } from '../protocol/identity.ts';
import { askForLogs, loggingRefused } from '../protocol/logging.ts';
import { resultOf } from '../protocol/reply.ts';
import type { Reply, RequestOptions } from '../protocol/rpc.ts';
import { listenForChanges } from '../protocol/subscription.ts';
import { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import { Recorder } from '../traffic/recorder.ts';
import { SessionExpired } from '../transports/channel.ts';
import type { Network } from '../transports/network.ts';
import { unlessAborted } from '../waiting.ts';
import { type Catalog, createCatalog } from './catalog.ts';
import { type Connection, connectTo, type Opened } from './connecting.ts';
import { DevMode } from './dev-mode.ts';
import type { Preferences } from './preferences.ts';
import { ProblemLog } from './problem-log.ts';
import { type RequestParts, ServerRequests } from './requests.ts';
import { ResourceWatches } from './resource-watches.ts';
import { OpenedSkills } from './skill-notes.ts';
import { viewOf } from './view.ts';

/** The parts of the host that every server shares. */
export interface ServerParts extends RequestParts {
  launcher: Launcher;
  preferences: Preferences;
  accounts: Accounts;
  network: Network;
}

/** From one Start to its end. */
interface Start extends Opened {
  abort: AbortController;
  connection: Promise<Connection>;
  hasAnswered?: boolean;
}

type State =
  | Extract<ServerStatus, { state: 'error' }>
  | { state: 'stopped' }
  | { state: 'starting' | 'running'; start: Start }
  | { state: 'stopping'; start: Start; closed: Promise<void> };

/** One server: its state, its lists, and its connection while it has one. */
export class Server {
  /** Wins over the user's choice for this process only, as `--protocol` does. */
  givenProtocol?: ProtocolChoice;
  /** Likewise, as `--as` does. */
  givenHost?: HostName;
  /** The current connection, or the last one. */
  connection?: Connection;
  /** The latest, with its inputs filled in, until the definition is read again. */
  launch?: Launch;
  readonly secrets: Secrets;
  readonly recorder: Recorder;
  readonly log: ProblemLog;
  readonly catalog: Catalog;
  readonly signIn: ServerSignIn;
  readonly requests: ServerRequests;
  readonly dev: DevMode;
  readonly watches = new ResourceWatches(() => this.publish());
  readonly skillNotes = new OpenedSkills(
    () => this.catalog.skills.state?.revision,
    () => this.publish(),
  );
  private current: State = { state: 'stopped' };
  private isPublishing = false;

  constructor(
    public entry: ServerEntry,
    private readonly parts: ServerParts,
    /** False once it has left the list, while it may still be stopping. */
    private readonly isListed: () => boolean,
    secrets = new Secrets(parts.secrets),
  ) {
    const { services, configuration } = parts;
    const changed = () => this.publish();
    this.secrets = secrets;
    this.recorder = new Recorder(entry.id, secrets, services.traffic);
    this.log = new ProblemLog(secrets, changed);
    this.catalog = createCatalog({
      serverId: entry.id,
      cache: services.listCache,
      secrets,
      getPage: async (method, params) => resultOf(method, await this.request(method, params)),
      announcesChanges: (kind) =>
        kind !== 'skills' &&
        services.listCache !== undefined &&
        asObject(this.connection?.capabilities[LISTS[kind].capability]).listChanged === true,
      problem: this.log.report,
      changed,
    });
    const own = { secrets, recorder: this.recorder, settings: () => configuration.settings };
    this.signIn = new ServerSignIn({ ...parts, ...own, entry: () => this.entry, changed });
    this.requests = new ServerRequests(this, parts);
    this.dev = new DevMode(this, services);
  }

  get status(): ServerStatus {
    return this.current.state === 'error' ? this.current : { state: this.current.state };
  }

  get services(): HostServices {
    return this.parts.services;
  }

  get isUp(): boolean {
    return this.active !== undefined;
  }

  /** The connection, while it is open. */
  get running(): Connection | undefined {
    return this.current.state === 'running' ? this.connection : undefined;
  }

  get protocol(): ProtocolChoice {
    return this.givenProtocol ?? this.entry.protocol ?? 'auto';
  }

  get client(): ClientOptions {
    const options = this.entry.client ?? DEFAULT_CLIENT_OPTIONS;
    // A command says what it connects as, so that its answer does not hang on a choice made in the window.
    return { ...options, as: this.givenHost ?? (this.parts.services.isAttended ? options.as : undefined) };
  }

  /** What it is not given: by its own options or the host that we stand for, by the settings, or by this caller. */
  get withheld(): ClientFeature[] {
    const { configuration, services } = this.parts;
    const { as, withheld } = this.client;
    return [
      ...(as ? withheldBy(HOSTS[as].handshake) : withheld),
      ...(configuration.settings.appsEnabled ? [] : (['apps'] as const)),
      ...(services.withheld ?? []),
    ];
  }

  get handshake(): Handshake {
    const { as } = this.client;
    return as ? HOSTS[as].handshake : ownHandshake(this.withheld);
  }

  /** Capabilities are declared on connecting, and asking for no logs cannot be said, so those reconnect. */
  setClient(client: ClientOptions): void {
    const before = this.client;
    this.givenHost = undefined;
    this.parts.preferences.change(this.entry.id, { client });
    this.redefine({ ...this.entry, client });
    if (!this.isUp || !this.connection) return;
    const isSilenced = client.logLevel === 'none' && before.logLevel !== 'none';
    if (String(before.withheld) !== String(client.withheld) || before.as !== client.as || isSilenced)
      void this.restart();
    else if (before.logLevel !== client.logLevel) this.applyLogLevel(this.connection);
    else this.announceRoots();
  }

  /** For this process only. It reconnects unless that is what it is connected as. */
  connectAs(host: HostName | undefined): Promise<Connection> {
    if (this.givenHost === host) return this.start();
    this.givenHost = host;
    return this.restart();
  }

  /** Choosing again also forgets what detection had learnt. */
  setProtocol(protocol: ProtocolChoice): void {
    this.givenProtocol = undefined;
    this.parts.preferences.change(this.entry.id, {
      protocol: protocol === 'auto' ? undefined : protocol,
      era: undefined,
    });
    this.redefine({ ...this.entry, protocol });
    if (this.isUp) void this.restart();
  }

  /** A 2026-07-28 server asks for the roots each time that it needs them. */
  announceRoots(): void {
    const { rpc } = this.running ?? {};
    if (rpc?.envelope || this.withheld.includes('roots')) return;
    rpc?.notify('notifications/roots/list_changed').catch(() => {});
  }

  redefine(entry: ServerEntry, hasChanged = false): void {
    this.entry = entry;
    if (!this.isUp) this.launch = undefined;
    this.enter(hasChanged && this.current.state === 'error' ? { state: 'stopped' } : this.current);
  }

  /** Starts the server unless it is running or starting. */
  start(): Promise<Connection> {
    if (this.active) return this.active.connection;
    // The last process must be gone first: it may hold a lock or a port.
    const gone = this.current.state === 'stopping' ? this.current.closed : Promise.resolve();
    const start: Start = { abort: new AbortController(), connection: gone.then(() => this.connect(start)) };
    start.connection.catch(() => {});
    this.enter({ state: 'starting', start });
    return start.connection;
  }

  /** A second stop ends the process at once. */
  stop(): Promise<void> {
    this.dev.end();
    if (this.current.state !== 'stopping') return this.halt();
    void this.current.start.rpc?.close();
    return this.current.closed;
  }

  restart(): Promise<Connection> {
    void this.halt();
    return this.start();
  }

  /** Applies policy, trust and inputs, and starts nothing. */
  prepare(signal: AbortSignal): Promise<Launch> {
    const { signIn, secrets, dev, log, entry } = this;
    if (entry.isDisabled)
      throw new Fault('configuration', `"${entry.name}" is disabled.`, { hint: 'Enable it in the window.' });
    const options = {
      signIn,
      secrets,
      isDebugging: dev.isDebugging,
      onDebugger: dev.onDebugger,
      onDenial: log.noteDenial,
    };
    return this.parts.launcher.prepare(entry, options, signal);
  }

  /** Sends a request once. It goes again only if the server refused it unprocessed, having lost our session. */
  async request(method: string, params: JsonObject, options: RequestOptions = {}): Promise<Reply> {
    const { active: start, current } = this;
    if (!start) throw current.state === 'error' ? Fault.from(current.failure) : new Cancelled();
    const { rpc } = await unlessAborted(start.connection, options.signal);
    try {
      const reply = await rpc.request(method, params, options);
      start.hasAnswered = true;
      return reply;
    } catch (error) {
      // A server that forgets every session at once must not cause a loop.
      if (!(error instanceof SessionExpired) || !start.hasAnswered) throw error;
      if (this.active === start) this.renewSession();
      const renewed = await unlessAborted(this.start(), options.signal);
      return renewed.rpc.request(method, params, options);
    }
  }

  offers(kind: CatalogKind): boolean {
    const capabilities = this.connection?.capabilities ?? {};
    if (kind === 'skills') return asObject(capabilities.extensions)[SKILLS_EXTENSION] != null;
    // Some servers have tools and forget to declare anything.
    return capabilities[LISTS[kind].capability] != null || (kind === 'tools' && Object.keys(capabilities).length === 0);
  }

  /** The items as the server lists them on this connection, or none if it has no such list. */
  async listed(kind: CatalogKind): Promise<Json[]> {
    return this.offers(kind) ? this.catalog[kind].current() : [];
  }

  appUriOf(tool: JsonObject): string | undefined {
    return this.withheld.includes('apps') ? undefined : appUriOf(tool);
  }

  /** Without a window to show them, lists are read only when they are needed. */
  reloadLists(only?: string): void {
    for (const kind of CATALOG_KINDS) {
      const { capability } = LISTS[kind];
      if (!this.offers(kind)) this.catalog[kind].clear();
      else if ((only ?? capability) !== capability) continue;
      else if (this.parts.services.listCache) void this.catalog[kind].reload();
      else this.catalog[kind].expire();
    }
  }

  /** How long a task may go without news. Tasks are meant to be slow, so the setting for requests does not count. */
  get taskTimeoutMs(): number {
    return this.parts.configuration.givenTimeoutMs ?? this.launch?.definition.timeout ?? 0;
  }

  /** The account that it would use, with the inputs that are known filled in. */
  async accountId(): Promise<string> {
    const { launcher } = this.parts;
    const { definition } = launcher.resolveExactly(this.entry, await launcher.knownAnswers(this.entry));
    return definition.transport === 'stdio' ? '' : accountIdOf(definition);
  }

  /** Many changes in one turn make one update. */
  publish(): void {
    if (this.isPublishing || !this.parts.services.isAttended) return;
    this.isPublishing = true;
    queueMicrotask(() => {
      const { services, launcher } = this.parts;
      this.isPublishing = false;
      if (this.isListed()) services.publish({ servers: { [this.entry.id]: viewOf(this, launcher) } });
    });
  }

  private get active(): Start | undefined {
    const { current } = this;
    return current.state === 'starting' || current.state === 'running' ? current.start : undefined;
  }

  private enter(state: State): void {
    this.current = state;
    if (!this.isUp) for (const kind of CATALOG_KINDS) this.catalog[kind].markCached();
    this.publish();
  }

  private async halt(): Promise<void> {
    const { active: start } = this;
    if (!start) return;
    start.abort.abort(new Cancelled());
    const closed = start.connection
      .then(({ rpc }) => rpc.close())
      .catch(() => {})
      .then(() => {
        if (start.rpc) this.recorder.event('Stopped.');
        if (this.current === stopping) this.enter({ state: 'stopped' });
      });
    const stopping: State = { state: 'stopping', start, closed };
    this.enter(stopping);
    await closed;
  }

  private fail(error: unknown): void {
    const failure = failureOf(error);
    this.recorder.event(failure.message, true);
    // What was on stdout came from the build tool.
    if (failure.buildErrors) this.log.clear('junk-output');
    this.enter({ state: 'error', failure });
  }

  private async connect(start: Start): Promise<Connection> {
    const { signal } = start.abort;
    try {
      signal.throwIfAborted();
      this.signIn.forgetOutcome();
      const launch = await this.prepare(signal);
      this.launch = launch;
      this.log.clear();
      await this.dev.watch(launch.definition);
      const connection = await connectTo(this, this.parts, launch, start, signal);
      // Before any call, whose update would otherwise be missed.
      await this.watches.renew(connection, this.log.report);
      if (!signal.aborted) this.adopt(start, connection);
      return connection;
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      if (error instanceof Cancelled) this.enter({ state: 'stopped' });
      else this.fail(error);
      throw error;
    }
  }

  private adopt(start: Start, connection: Connection): void {
    const { services, preferences, launcher } = this.parts;
    this.connection = connection;
    this.enter({ state: 'running', start });
    void connection.rpc.ended.then((fault) => fault && this.active === start && this.fail(fault));
    if (services.traffic) this.applyLogLevel(connection);
    if (!services.listCache && !services.isLasting) return;
    if (services.listCache && this.entry.source.kind !== 'target')
      preferences.change(this.entry.id, { listedFor: launcher.listKey(this.entry) });
    const onReopened = () => {
      this.log.clear('listen-failed');
      this.reloadLists();
    };
    void listenForChanges(connection, onReopened, this.log.report);
    this.reloadLists();
  }

  private renewSession(): void {
    const message = 'The server no longer knew the session, so a new one was opened and the request sent again.';
    const problem: Problem = { code: 'session-renewed', level: 'info', message };
    this.recorder.event(message);
    this.restart().then(
      () => this.log.report(problem),
      () => {},
    );
  }

  private applyLogLevel(connection: Connection): void {
    askForLogs(connection, this.client.logLevel).catch((error) => {
      if (!connection.rpc.isEnded) this.log.report(loggingRefused(error));
    });
  }
}
