import { APP_SCHEME, type AppMethod, type AppSource, type OpenedApp } from '#shared/apps/app.ts';
import { policyOf } from '#shared/apps/csp.ts';
import { devFingerprint, devOriginOf, devOriginsIn } from '#shared/apps/dev-server.ts';
import type { Deed } from '#shared/apps/recording.ts';
import type { AppLine } from '#shared/contract.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import { HOST_LABELS, type HostName } from '#shared/hosts.ts';
import { asObject, type JsonObject, parseJson, stringifyJson, tryParseJson } from '#shared/json.ts';
import { hash } from '../hash.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { summarize } from '../traffic/recorder.ts';
import { type ChromiumProxy, chromiumProxy } from '../transports/proxy.ts';
import { type AppDocument, readAppDocument, withOpenAi } from './document.ts';
import { Outbox } from './outbox.ts';
import { type AppParts, AppRequests, attachmentKey, type Shown, viewStateKey } from './requests.ts';

/** Without it, Chromium puts a white sheet behind an App in the dark theme. An App's own comes first, and wins. */
const FOLLOW_THEME = '\n<meta name="color-scheme" content="light dark">';
const LONGEST_SUMMARIZED = 2 ** 20;

interface Instance {
  source: AppSource;
  url: string;
  document: AppDocument;
  as: OpenedApp['as'];
  policy: string;
  devOrigins: string[];
  requests: AppRequests;
  outbox: Outbox;
  life: AbortController;
}

/** What the main process serves. */
export interface ServedApp {
  html: string;
  policy: string;
  /** Those of its server's development allowances. */
  devOrigins: string[];
  proxy?: ChromiumProxy;
}

function appRulesOf(asked: HostName | undefined, connected: HostName | undefined): OpenedApp['as'] {
  const host = asked ?? connected;
  if (!host) return undefined;
  const { apps } = HOSTS[host];
  if (apps) return { ...apps, host };
  if (asked) throw new Fault('configuration', `${HOST_LABELS[host]} shows no Apps.`, { hint: 'Choose another host.' });
  throw new Fault('configuration', `The server is connected as ${HOST_LABELS[host]}, which shows no Apps.`, {
    hint: 'Connect as the workbench, or as a host that has Apps.',
  });
}

/** The Apps that are on screen. Each speaks to its own server and no other. */
export class Apps {
  private readonly instances = new Map<string, Instance>();
  /** What Apps have attached to the chat, which outlasts their frames. */
  private readonly contexts = new Map<string, JsonObject>();

  constructor(private readonly parts: AppParts) {}

  async open(source: AppSource): Promise<OpenedApp> {
    const { servers, drafts, services, configuration } = this.parts;
    if (!configuration.settings.appsEnabled)
      throw new Fault('configuration', 'Apps are switched off.', { hint: 'Switch MCP Apps on in Settings.' });
    const { serverId, uri, runId } = source;
    const server = servers.get(serverId);
    const as = appRulesOf(source.as, server.client.as);
    const [document, viewState] = await Promise.all([
      readAppDocument(server, uri, runId, as),
      source.isFresh ? undefined : drafts?.get(viewStateKey(source)),
    ]);
    const id = crypto.randomUUID();
    // The origin is the App's alone, and the same at each launch, as its storage is.
    const url = `${APP_SCHEME}://app-${(source.isFresh ? hash(id) : hash(serverId, uri)).slice(0, 24)}/${id}`;
    const life = new AbortController();
    const devOrigins = devOriginsIn(this.parts.approvals.list(), server.running?.launch.fingerprint);
    const policy = policyOf(document.csp, as?.blocks, devOrigins);
    const outbox = new Outbox(life.signal);
    const requests = new AppRequests(this.parts, {
      ...{ source, document, outbox },
      signal: life.signal,
      readsOpenAi: !as || as.hasOpenAi === true,
      onContext: (context) => this.changeContext(source, context),
    });
    this.instances.set(id, { source, url, as, document, policy, devOrigins, life, outbox, requests });
    if (services.isAttended && server.running) server.watches.watch(server.running, uri, life.signal).catch(() => {});
    const { meta, problems, hasOpenAi } = document;
    const context = source.isFresh ? undefined : this.contexts.get(attachmentKey('Context', source));
    const modelContext = context && stringifyJson(context);
    return { id, url, as, viewState, modelContext, hasOpenAi, problems, meta: stringifyJson(meta) };
  }

  /** Without an id, closes all. */
  close(id?: string): void {
    for (const closed of id === undefined ? [...this.instances.keys()] : [id]) {
      this.instances.get(closed)?.life.abort(new Cancelled());
      this.instances.delete(closed);
    }
  }

  async served(url: string): Promise<ServedApp | undefined> {
    const instance = [...this.instances.values()].find((instance) => instance.url === url);
    if (!instance) return undefined;
    const { document, policy, devOrigins } = instance;
    const proxy = await chromiumProxy(this.parts.configuration.settings.proxy);
    const html = (document.hasOpenAi ? withOpenAi(document.html) : document.html) + FOLLOW_THEME;
    return { html, policy, devOrigins, proxy };
  }

  /** The allowance ends when the server's definition changes, as an approval does. */
  async allowDevServer(serverId: string, origin: string): Promise<void> {
    if (devOriginOf(origin) !== origin)
      throw new Fault('workbench', 'Only a server on this machine can be allowed for development.');
    const server = this.parts.servers.get(serverId);
    const fingerprint = devFingerprint((await server.start()).launch.fingerprint);
    this.parts.approvals.grant({
      serverId,
      serverName: server.entry.name,
      fingerprint,
      devOrigin: origin,
      scope: 'always',
    });
  }

  async hasChanged(id: string): Promise<boolean> {
    const { source, document, as } = this.get(id);
    const current = await readAppDocument(this.parts.servers.get(source.serverId), source.uri, undefined, as);
    return hash(current) !== hash(document);
  }

  /** Returns a JSON-RPC `result` or `error`, and the `notices` that come before it, as JSON text. */
  async request(id: string, method: AppMethod, params: string, shown: Shown = {}): Promise<string> {
    const { requests, outbox } = this.get(id);
    return stringifyJson({
      ...(await requests.answer(method, asObject(parseJson(params)), shown)),
      notices: outbox.take(),
    });
  }

  /** Waits for notifications to an App. */
  async listen(id: string): Promise<string> {
    return stringifyJson(await this.get(id).outbox.next());
  }

  deedsOf(id: string): Deed[] {
    return [...(this.instances.get(id)?.requests.deeds.all ?? [])];
  }

  record({ serverId, runId }: AppSource, lines: AppLine[]): void {
    const recorder = this.parts.servers.find(serverId)?.recorder;
    for (const line of lines) {
      // Only its start would be shown, so a long message stands as its own summary.
      const message = asObject(line.body.length < LONGEST_SUMMARIZED && tryParseJson(line.body));
      const summary = message.jsonrpc ? summarize(message, line.body) : undefined;
      recorder?.record({ ...line, kind: 'app', runId, summary });
    }
  }

  private changeContext(changed: AppSource, context: JsonObject | null): void {
    const key = attachmentKey('Context', changed);
    if (context) this.contexts.set(key, context);
    else if (!this.contexts.delete(key)) return;
    for (const { source, outbox } of this.instances.values())
      if (attachmentKey('Context', source) === key) outbox.add('openai/modelContext', { context });
  }

  private get(id: string): Instance {
    const instance = this.instances.get(id);
    if (!instance) throw new Fault('workbench', 'This App has been closed.');
    return instance;
  }
}
