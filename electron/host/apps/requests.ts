import type { AppMethod, AppSource } from '#shared/apps/app.ts';
import type { Attachment } from '#shared/chat.ts';
import { Cancelled, Fault, messageOf } from '#shared/failure.ts';
import { formatBytes } from '#shared/format.ts';
import { isReadOnly, isVisibleTo } from '#shared/items.ts';
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { fileNameOf, refuseUnopenable } from '#shared/links.ts';
import { RPC_ERRORS } from '#shared/mcp.ts';
import type { Progress } from '#shared/run.ts';
import type { Approvals } from '../approvals/approvals.ts';
import { attachment } from '../chat/context.ts';
import type { Configuration } from '../config/configuration.ts';
import { blockParts, textPart } from '../models/messages.ts';
import { resultOf } from '../protocol/reply.ts';
import { invoke } from '../runs/invoke.ts';
import type { Caller, Runs } from '../runs/runs.ts';
import type { Drafts } from '../secrets/drafts.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';
import { Deeds } from './deeds.ts';
import type { AppDocument } from './document.ts';
import type { Outbox } from './outbox.ts';

const MOST_AT_ONCE = 50;
const MOST_FILES = 10;
/** An App that asks over and over must not keep the user in a dialog. */
const QUIET_AFTER_DENIAL_MS = 5000;
const REFUSED = -32000;

/** A test or a screenshot, which says what an App may call in place of the user. */
export interface AppScript {
  by: Caller;
  around<Value>(tool: JsonObject, values: Json, perform: () => Promise<Value>): Promise<Value>;
}

export interface AppParts {
  servers: Pick<ServerRegistry, 'get' | 'find'>;
  script?: AppScript;
  runs: Runs;
  approvals: Pick<Approvals, 'list' | 'grant'>;
  configuration: Configuration;
  services: Pick<HostServices, 'ask' | 'openBrowser' | 'isAttended'>;
  /** The rest is what the window has, and the player does without. */
  chat?: { attach(attachment: Attachment, onGone?: () => void): void; detach(key: string): void };
  drafts?: Drafts;
  saveFile?(name: string, content: string | Uint8Array): Promise<void>;
}

export const viewStateKey = ({ serverId, uri, runId }: AppSource) => `app-state:${serverId}/${runId}/${uri}`;

export const attachmentKey = (kind: 'Context' | 'Files', { serverId, uri }: AppSource) =>
  `${kind} of ${serverId}/${uri}`;

/** The run that an App shows by now, and the locale that it is shown in. */
export interface Shown {
  runId?: number;
  locale?: string;
}

interface AskingApp {
  source: AppSource;
  document: AppDocument;
  readsOpenAi: boolean;
  outbox: Outbox;
  signal: AbortSignal;
  onContext(context: JsonObject | null): void;
}

/** The protocol's own keys say who the client is and what it can do, and an App must not speak for it. */
const isReserved = (key: string) => key === 'progressToken' || /^[^/]*\b(modelcontextprotocol|mcp)\b[^/]*\//.test(key);

/** What goes with a request that is passed on to the server. */
interface Passing {
  meta: JsonObject;
  signal: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** Answers one App. The user is asked one question at a time. */
export class AppRequests {
  readonly deeds = new Deeds();
  private underWay = 0;
  private questions: Promise<unknown> = Promise.resolve();
  private deniedAt = -Infinity;
  private readonly openedAt = Date.now();

  constructor(
    private readonly parts: AppParts,
    private readonly app: AskingApp,
  ) {}

  async answer(method: AppMethod, params: JsonObject, shown: Shown): Promise<{ result?: Json; error?: Json }> {
    try {
      if (++this.underWay > MOST_AT_ONCE)
        throw new Fault('tool', `An App may have ${MOST_AT_ONCE} requests under way at once.`);
      const { result, error } = await this.perform(method, params, shown);
      return { result, error };
    } catch (error) {
      const isAsked = method === 'ui/open-link' || method === 'ui/download-file';
      if (error instanceof Cancelled && isAsked) return { result: { isError: true } };
      return {
        error: { code: REFUSED, message: error instanceof Cancelled ? 'The user denied this.' : messageOf(error) },
      };
    } finally {
      this.underWay--;
    }
  }

  /** An App does not start a server that the user has stopped. */
  private get server(): Server {
    const server = this.parts.servers.get(this.app.source.serverId);
    if (!server.isUp) throw new Fault('process', 'The server is not running.');
    return server;
  }

  /** The server knows a request by a token of ours, since those of two Apps may be the same. */
  private passing(given: JsonObject): Passing {
    const { signal, outbox } = this.app;
    const { progressToken } = given;
    let last = 0;
    // A task has a status and no number, and progress must rise.
    const onProgress = ({ progress = last + 1, ...rest }: Progress) => {
      last = progress;
      outbox.add('notifications/progress', { progressToken, progress, ...rest });
    };
    const meta = Object.fromEntries(Object.entries(given).filter(([key]) => !isReserved(key)));
    return { meta, signal, onProgress: progressToken === undefined ? undefined : onProgress };
  }

  private async perform(method: AppMethod, { _meta, ...params }: JsonObject, shown: Shown): Promise<JsonObject> {
    const passing = this.passing(asObject(_meta));
    const { signal, meta, onProgress } = passing;
    switch (method) {
      case 'tools/call':
        return this.callTool(String(params.name), params.arguments ?? {}, passing, shown);
      case 'resources/read':
        return (await this.read(params.uri, passing)).message;
      case 'resources/list':
      case 'resources/templates/list':
      case 'prompts/list':
        return (await this.server.request(method, { ...params, _meta: _meta && meta }, { signal, onProgress })).message;
      case 'sampling/createMessage':
        return {
          result: await this.inTurn(() => this.server.requests.answer(method, params, [{ signal }])),
        };
      case 'ui/open-link':
        await this.openLink(String(params.url));
        break;
      case 'ui/download-file':
        if (asArray(params.contents).length > MOST_FILES)
          throw new Fault('tool', `An App may offer ${MOST_FILES} files at once.`);
        for (const block of asArray(params.contents)) await this.download(asObject(block));
        break;
      case 'ui/message':
        this.deeds.said(params.content);
        this.attach(
          'Files',
          asArray(params.content).filter((block) => asObject(block).type !== 'text'),
        );
        break;
      case 'ui/update-model-context':
        return { result: this.updateContext(params) };
      case 'ui/set-view-state':
        await this.parts.drafts?.put(viewStateKey(this.app.source), stringifyJson(params.state ?? null));
    }
    return { result: {} };
  }

  private inTurn<Value>(asking: () => Promise<Value>): Promise<Value> {
    const turn = this.questions.then(async () => {
      if (performance.now() - this.deniedAt < QUIET_AFTER_DENIAL_MS) throw new Cancelled();
      return asking().catch((error) => {
        if (error instanceof Cancelled || error.code === RPC_ERRORS.userRejected) this.deniedAt = performance.now();
        throw error;
      });
    });
    this.questions = turn.catch(() => {});
    return turn;
  }

  private read(uri: Json | undefined, { meta, ...options } = this.passing({})) {
    return invoke({ server: this.server, kind: 'resources', item: { uri }, arguments: '{}', meta }, options);
  }

  private refuseHidden(tool: JsonObject): void {
    const { readsOpenAi, document } = this.app;
    const meta = asObject(tool._meta);
    if (!isVisibleTo('app', tool, false))
      throw new Fault('tool', `The visibility of ${tool.name} does not include "app".`);
    // In ChatGPT's own dialect, a tool is closed to Apps unless it says otherwise.
    const isClosed = document.isSkybridge && !meta.ui && meta['openai/widgetAccessible'] !== true;
    if (isClosed || !isVisibleTo('app', tool, readsOpenAi))
      throw new Fault('tool', `An App may call ${tool.name} only if its _meta has "openai/widgetAccessible": true.`);
  }

  private async callTool(key: string, values: Json, passing: Passing, { runId, locale }: Shown): Promise<JsonObject> {
    const { server } = this;
    const named = (await server.catalog.tools.current()).map(asObject).filter(({ name }) => name === key);
    if (named.length === 0) throw new Fault('tool', `The App's own server has no tool named "${key}".`);
    for (const tool of named) this.refuseHidden(tool);
    const { runs, script } = this.parts;
    const fingerprint = server.launch?.fingerprint;
    const isAllowed = named.every((tool) =>
      runs.justAllowed.covers(runId, this.openedAt, { fingerprint, tool, values }),
    );
    const by = script?.by ?? (isAllowed ? 'app, as just allowed' : 'app');
    const call = { kind: 'tools', key, arguments: stringifyJson(values, 2) } as const;
    const run = () => runs.answer({ ...call, ...passing, by, server, locale });
    const perform = () => (isAllowed || named.every(isReadOnly) ? run() : this.inTurn(run));
    const tool = named.find((each) => !isReadOnly(each)) ?? asObject(named[0]);
    const { reply } = await (script?.around(tool, values, perform) ?? this.deeds.calling(tool, values, perform));
    return reply.message;
  }

  private confirm(action: 'link' | 'download', detail: string): Promise<unknown> {
    const { services, servers, script } = this.parts;
    if (script) return Promise.reject(new Cancelled());
    const serverName = servers.get(this.app.source.serverId).entry.name;
    return this.inTurn(() => services.ask({ kind: 'app', serverName, action, detail }, this.app.signal));
  }

  private async openLink(url: string): Promise<void> {
    refuseUnopenable(url, 'tool');
    await this.confirm('link', new URL(url).href);
    await this.parts.services.openBrowser(new URL(url).href);
  }

  private async download(block: JsonObject): Promise<void> {
    const link = block.type === 'resource_link' ? asString(block.uri) : undefined;
    if (link && /^https?:/i.test(link)) return this.openLink(link);
    const { uri, text, blob } = asObject(
      link ? asArray(resultOf('resources/read', await this.read(link)).contents)[0] : block.resource,
    );
    const content = asString(text) ?? Buffer.from(asString(blob) ?? '', 'base64');
    const name = fileNameOf(asString(uri)) ?? 'download';
    await this.confirm('download', `${name}, ${formatBytes(Buffer.byteLength(content))}`);
    await this.parts.saveFile?.(name, content);
  }

  private updateContext({ content, structuredContent }: JsonObject): JsonObject {
    const { onContext, readsOpenAi } = this.app;
    const updateId = crypto.randomUUID();
    if (this.attach('Context', asArray(content), structuredContent, () => onContext(null)))
      onContext({ updateId, content, structuredContent });
    return readsOpenAi ? { _meta: { 'openai/modelContext': { updateId } } } : {};
  }

  /** It replaces what the same App attached before, and is seen before it is sent. Says whether there is any. */
  private attach(kind: 'Context' | 'Files', blocks: Json[], structured?: Json, onGone?: () => void): boolean {
    const key = attachmentKey(kind, this.app.source);
    const titles = blocks.flatMap((block) => {
      const meta = asObject(asObject(block)._meta);
      return asString(asObject(meta['openai/group']).title ?? meta['openai/title']) || [];
    });
    const from = `${kind} from ${this.app.source.uri}`;
    const label = titles.length > 0 ? `${[...new Set(titles)].join(', ')} · ${from}` : from;
    const parts = [
      ...blocks.flatMap(blockParts),
      ...(structured === undefined ? [] : [textPart(stringifyJson(structured))]),
    ];
    if (parts.length > 0) this.parts.chat?.attach(attachment(key, label, parts), onGone);
    else this.parts.chat?.detach(key);
    return parts.length > 0;
  }
}
