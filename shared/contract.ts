import * as z from 'zod/mini';
import { APP_METHODS, type FrameEvent, type OpenedApp } from './apps/app.ts';
import type { LoggedValue } from './apps/console.ts';
import type { Deed, Watched } from './apps/recording.ts';
import type { ChatMessage, ConversationSummary, PickerServer, totalsOf } from './chat.ts';
import type { Latency, Report } from './checks.ts';
import { CLIENT_FEATURES, LOG_LEVELS } from './client-options.ts';
import type { CommandId } from './commands.ts';
import { type ConfigProblem, DESTINATIONS, type RunOn } from './config/definition.ts';
import { EXPORT_FORMATS, type Format } from './config/formats.ts';
import type { EvalTable, RunDetail, TurnCase } from './evals/window.ts';
import type { Failure, Issue, SchemaVerdict } from './failure.ts';
import type { GalleryPage } from './gallery.ts';
import type { HostSummary, HostsVerdict, SeenBy } from './host-views.ts';
import { HOST_NAMES, RUNNABLE_HOSTS } from './hosts.ts';
import { CATALOG_KINDS, LIST_KINDS, PROTOCOL_CHOICES } from './mcp.ts';
import { MODEL_APIS, MODEL_PROVIDERS } from './models.ts';
import { type Answer, APPROVAL_SCOPES, SAMPLING_SCOPES } from './questions.ts';
import type { Difference, Run, RunPosition } from './run.ts';
import { type CallSummary, type FlowPlan, type KeptState, type Said, savedEdit, shownApp } from './saved/flow.ts';
import { SETTING_KEYS } from './settings.ts';
import type { Flaw } from './sign-in.ts';
import { SNIPPET_FORMATS } from './snippets.ts';
import { MOST_PLACES } from './source-places.ts';
import type { HostState, StatePatch } from './state.ts';
import { type Page, TRAFFIC_KINDS, type TrafficEntry, type TrafficRow } from './traffic.ts';

/** Declares a request: `returning<Output>()({ ...the shape of its input })`. Most schemas are never needed. */
const returning =
  <Output = void>() =>
  <Shape extends z.core.$ZodShape>(shape: Shape) => ({
    input: z.core.util.cached(() => z.strictObject(shape)),
    output: undefined as Output,
  });
const action = returning();

const text = z.string();
const id = z.int();
const isExact = z.optional(z.boolean());
const server = { serverId: text };
const list = { ...server, kind: z.enum(LIST_KINDS) };
const item = { ...list, key: text };
/** Without a file, its SKILL.md. */
const skill = { ...server, key: text, file: z.optional(text) };
/** Without an offset, the last rows. */
const window = { offset: z.optional(z.int().check(z.gte(0))), limit: z.int().check(z.gte(0), z.lte(1000)) };

const host = z.enum(HOST_NAMES);
/** The window's own choice of hosts, which counts while no folder is open. */
const chosen = { hosts: z.optional(z.array(host)) };
const realHost = { ...server, host: z.enum(RUNNABLE_HOSTS) };

const destination = z.enum(DESTINATIONS);
const file = { file: text };

const runOn: z.ZodMiniType<RunOn> = z.union([
  z.strictObject({ kind: z.enum(['local', 'devcontainer']) }),
  z.strictObject({ kind: z.enum(['ssh', 'docker', 'wsl']), target: text }),
]);

/** What the server form shows of an entry. Whatever else the entry has is left as it is. */
export type ServerFields = z.infer<typeof serverFields>;
const serverFields = z.strictObject({
  type: z.enum(['stdio', 'http', 'sse']),
  command: z.optional(text),
  args: z.optional(z.array(text)),
  env: z.optional(z.record(text, z.nullable(text))),
  url: z.optional(text),
  headers: z.optional(z.record(text, text)),
  dev: z.optional(z.strictObject({ watch: z.array(text) })),
});

/** A file in the editor. The settings have no format. */
export interface OpenFile {
  path: string;
  format?: Format;
  /** For a saved call, its JSON Schema. */
  schema?: string;
  text: string;
  /** Unsaved text from an earlier launch, with the text that it was based on. */
  draft?: { text: string; base: string };
}

export interface FileCheck {
  problems: ConfigProblem[];
  servers: { serverId: string; line: number; hasSecret: boolean }[];
}

const answer: z.ZodMiniType<Answer> = z.union([
  z.strictObject({ trusted: z.literal(true), destination: z.optional(destination) }),
  z.strictObject({ value: text, reuse: z.optional(z.boolean()) }),
  z.strictObject({ action: z.enum(['accept', 'decline', 'cancel']), content: z.optional(text) }),
  z.strictObject({ verdict: z.literal('write'), reply: text, toolName: z.optional(text) }),
  z.strictObject({ verdict: z.literal('generate'), modelId: text, scope: z.enum(SAMPLING_SCOPES) }),
  z.strictObject({ verdict: z.literal('client'), clientId: text, clientSecret: text, redirectUri: z.optional(text) }),
  z.strictObject({ verdict: z.enum(['send', 'never']) }),
  z.strictObject({ scope: z.enum(APPROVAL_SCOPES), wholeServer: z.boolean(), arguments: text }),
]);

const appSource = {
  ...server,
  uri: text,
  runId: z.optional(id),
  as: z.optional(host),
  isFresh: z.optional(z.boolean()),
};
const appLine = z.strictObject({
  direction: z.enum(['in', 'out']),
  method: z.optional(text),
  body: text,
  failed: z.optional(z.boolean()),
});
export type AppLine = z.infer<typeof appLine>;
const rect = z.strictObject({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

const saving = {
  runIds: z.array(id),
  into: z.optional(text),
  name: z.optional(text),
  declined: z.optional(z.array(text)),
  /** By run. */
  apps: z.optional(z.record(text, shownApp)),
};

const casePlace = z.strictObject({ index: id, key: text });

const trafficFilter = z.partial(
  z.strictObject({
    serverId: text,
    kinds: z.array(z.enum(TRAFFIC_KINDS)),
    failedOnly: z.boolean(),
    search: text,
    runId: id,
  }),
);
export type TrafficFilter = z.infer<typeof trafficFilter>;

/** Everything that the window may ask of the main process. */
export const REQUESTS = {
  /** Answered by a snapshot event, so that it is in order with the patches that follow. */
  'state.subscribe': action({}),
  'ui.load': returning<string | undefined>()({ key: text }),
  'ui.save': action({ key: text, value: text }),
  /** What is typed and not sent, as JSON text by its owner. It stays in memory. Without values, it is forgotten. */
  'unsent.keep': action({ owner: text, values: z.optional(text) }),
  'unsent.load': returning<Record<string, string>>()({}),
  'settings.set': action({ key: z.enum(SETTING_KEYS), value: z.unknown() }),
  'notices.dismiss': action({ key: text }),
  'workspace.pick': action({ kind: z.enum(['folder', 'file']) }),
  'workspace.open': action({ path: text }),
  'workspace.close': action({}),
  'servers.add': returning<{ serverIds: string[]; skipped: string[] }>()({ text, destination }),
  'servers.create': action({ name: text, fields: serverFields, runOn, destination }),
  'servers.fields': returning<ServerFields>()(server),
  /** `shown` is what the form was opened with. If the file has something else by now, nothing is saved. */
  'servers.edit': action({
    ...server,
    name: text,
    shown: z.strictObject({ name: text, fields: serverFields, runOn }),
    fields: serverFields,
    runOn,
  }),
  'servers.moveSecrets': action(server),
  'servers.allow': action({ ...server, kind: z.enum(['network', 'write', 'read']), allowance: text }),
  'servers.convert': returning<{ text: string; lost: string[]; runFirst?: string }>()({
    ...server,
    format: z.enum([...EXPORT_FORMATS, 'link']),
    isTapped: z.optional(z.boolean()),
  }),
  'servers.copyToUser': action(server),
  'servers.importRemote': action({ target: text }),
  'servers.setEnabled': action({ ...server, enabled: z.boolean(), inWorkspace: z.boolean() }),
  'servers.setStartsOnOpen': action({ ...server, startsOnOpen: z.boolean() }),
  'servers.setClient': action({
    ...server,
    client: z.strictObject({
      withheld: z.array(z.enum(CLIENT_FEATURES)),
      as: z.optional(host),
      logLevel: z.enum(LOG_LEVELS),
      roots: z.optional(z.array(text)),
      models: z.optional(z.array(text)),
    }),
  }),
  'servers.debug': action(server),
  'servers.resetTrust': action({}),
  'servers.resetCachedLists': action({}),
  'files.locate': returning<string>()({ which: z.enum([...DESTINATIONS, 'settings']) }),
  'files.read': returning<OpenFile>()(file),
  'files.check': returning<FileCheck>()({ ...file, text }),
  /** `base` is the text that was edited. If the file has another by now, nothing is saved. */
  'files.write': action({ ...file, text, base: text }),
  'files.keepDraft': action({ ...file, text, base: text }),
  'files.pickManifest': returning<string | undefined>()({}),
  'inputs.edit': action({ key: text }),
  'inputs.clear': action({ key: z.optional(text) }),
  'gallery.search': returning<GalleryPage>()({ search: text, cursor: z.optional(text) }),
  'gallery.install': action({ manifest: text, option: id, values: z.record(text, text), destination }),
  'profiles.use': action({ name: text, isNew: z.boolean() }),
  'profiles.export': action({}),
  'profiles.import': action({}),
  'servers.addDemo': action({}),
  'servers.remove': action(server),
  'servers.start': action(server),
  'servers.stop': action(server),
  'servers.restart': returning<{ started: boolean }>()(server),
  'servers.reloadLists': action(server),
  'servers.setProtocol': action({ ...server, protocol: z.enum(PROTOCOL_CHOICES) }),
  'servers.send': returning<{ response?: string; durationMs: number }>()({ ...server, text }),
  'servers.nextRequest': returning<string>()({ ...server, from: z.optional(text) }),
  /** `ItemSummary[]` as JSON. Text crosses to the page many times faster than objects do. */
  'items.list': returning<string>()({ ...server, kind: z.enum(CATALOG_KINDS) }),
  /** `OpenedSkill` as JSON. */
  'skills.open': returning<string>()({ ...skill, isExact }),
  'skills.attach': action(skill),
  'items.get': returning<{ definition?: string; draft?: string; latestRunId?: number; problems?: string[] }>()(item),
  'items.complete': returning<string[]>()({ ...item, name: text, value: text, others: z.record(text, text) }),
  /** Replaces the resource that is watched. Says whether its server reports changes. */
  'resources.watch': returning<boolean>()({ resource: z.optional(z.strictObject({ ...server, uri: text })) }),
  'resources.subscribe': action({ ...server, uri: text, isOn: z.boolean() }),
  'resources.markRead': action({ ...server, uri: text }),
  /** The whole path of each file that a server's text names, if it exists. */
  'sources.locate': returning<(string | undefined)[]>()({
    serverId: z.optional(text),
    files: z.array(text).check(z.maxLength(MOST_PLACES)),
  }),
  'sources.open': action({ ...file, line: id, column: z.optional(id) }),
  /** Runs a command line that the user typed, for a prompt's argument. */
  'items.commandOutput': returning<string>()({ commandLine: text }),
  /** How its definition changed with the last restart. */
  'items.changes': returning<Difference>()(item),
  /** Marks a tool to run by itself when its server's source changes. */
  'items.markAutomatic': action(item),
  'items.snippet': returning<{ text: string; hasSecrets: boolean }>()({
    ...item,
    arguments: text,
    format: z.enum(SNIPPET_FORMATS),
  }),
  'items.saveDraft': action({ ...item, draft: text }),
  'icons.get': returning<string | undefined>()({
    ...server,
    item: z.optional(z.object({ kind: list.kind, key: text })),
  }),
  'schemas.check': returning<SchemaVerdict>()({ schema: text, value: text }),
  'runs.start': returning<{ arguments: string; runId: number } | { issues: Issue[] }>()({
    ...item,
    arguments: text,
    locale: z.optional(text),
    force: z.boolean(),
    isAutomatic: z.boolean(),
  }),
  'runs.cancel': action({ id }),
  /** The exact one has its secrets, for as long as they are in memory. */
  'runs.get': returning<Run | undefined>()({ id, isExact }),
  /** A long answer comes in parts, so that no thread is held by one. `next` is where the following part starts. */
  'runs.response': returning<{ part: string; next?: number } | undefined>()({ id, from: z.optional(id), isExact }),
  'runs.save': action({ id }),
  /** With another run, or else the one before it. Undefined unless both were answered. */
  'runs.compare': returning<Difference | undefined>()({ id, otherId: z.optional(id) }),
  'runs.latencies': returning<Latency[]>()(server),
  'runs.position': returning<RunPosition | undefined>()({ id }),
  'runs.page': returning<Page<Run>>()(window),
  'runs.clear': action({}),
  'traffic.page': returning<Page<TrafficRow>>()({ filter: trafficFilter, ...window }),
  'traffic.get': returning<(TrafficEntry & { canReveal?: boolean }) | undefined>()({ id, isExact }),
  'traffic.clear': action({}),
  'traffic.export': action({ filter: trafficFilter }),
  /** Returns the filter that shows what was opened. */
  'traffic.import': returning<{ serverId?: string } | undefined>()({}),

  'checks.report': returning<Report>()(server),
  'checks.switch': action({ ...server, code: text, isOn: z.boolean() }),

  'hosts.verdict': returning<HostsVerdict>()({ ...server, ...chosen }),
  /** `HostsTable` as JSON. */
  'hosts.table': returning<string>()({ ...server, ...chosen }),
  'hosts.summary': returning<HostSummary>()({ ...server, host }),
  /** Without a host, as the one that does it the most harm. */
  'hosts.tool': returning<SeenBy>()({ ...server, key: text, host: z.optional(host), ...chosen }),
  'hosts.result': returning<SeenBy>()({ runId: id, host: z.optional(host), ...chosen }),
  /** For the server's project, if it has one. */
  'hosts.choose': action({ ...server, hosts: z.array(host) }),
  'hosts.withApps': returning<z.infer<typeof host>[]>()({}),
  /** Its package on npm, if its program is not installed. */
  'hosts.missing': returning<string | undefined>()({ host: realHost.host }),
  'hosts.run': returning<{ isCalledOff: boolean }>()({
    ...realHost,
    call: z.optional(z.strictObject({ key: text, arguments: text })),
  }),
  'hosts.cancel': action(realHost),

  /** As the next steps of `into`, or else as a new file. */
  'saved.plan': returning<FlowPlan>()(saving),
  'saved.create': returning<string>()(saving),
  'saved.scan': action({}),
  'saved.summary': returning<CallSummary>()(file),
  'saved.said': returning<Said[]>()({ ...file, step: id }),
  'saved.edit': action({ ...file, edit: savedEdit }),
  /** Applies the file's renames to each saved call of its server. */
  'saved.rename': action(file),
  'saved.run': action({ files: z.optional(z.array(text)) }),
  'saved.cancel': action({}),
  'saved.accept': action({ ...file, step: id }),
  'saved.ignore': action({ ...file, step: id, pointer: text, isIgnored: z.boolean() }),
  'saved.delete': action(file),
  /** A PNG that the file's outcome names, in base64. */
  'saved.picture': returning<string>()({ ...file, path: text }),
  'saved.acceptPicture': action({ ...file, path: text }),
  'saved.states': returning<KeptState[]>()({ ...server, key: text }),
  'saved.keepState': action({ ...server, key: text, name: text, shown: shownApp }),
  /** The first call starts to record. Undefined once the App's document has gone. */
  'apps.watch': returning<Watched | undefined>()({ id: text }),
  'apps.deeds': returning<Deed[]>()({ id: text }),
  'apps.open': returning<OpenedApp>()(appSource),
  'apps.close': action({ id: text }),
  'apps.request': returning<string>()({
    id: text,
    method: z.enum(APP_METHODS),
    params: text,
    runId: z.optional(id),
    locale: z.optional(text),
  }),
  'apps.listen': returning<string>()({ id: text }),
  'apps.record': action({
    source: z.strictObject(appSource),
    lines: z.array(appLine),
  }),
  'apps.allowDevServer': action({ ...server, origin: text }),
  'apps.properties': returning<LoggedValue[]>()({ handle: text }),
  'apps.checkAccessibility': action({ id: text }),
  'apps.hasChanged': returning<boolean>()({ id: text }),
  'apps.frame': action({ id: text, action: z.enum(['end', 'inspect']) }),
  /** A part of the window as a PNG in base64, once that App has drawn itself. */
  'apps.picture': returning<string>()({ id: text, rect }),

  'signIn.begin': action({ ...server, isStepwise: z.boolean(), isClientWanted: z.optional(z.boolean()) }),
  'signIn.advance': action({ ...server, isStepwise: z.boolean() }),
  'signIn.cancel': action(server),
  'signIn.registerAnew': action(server),
  'signIn.acceptFlaws': action({ ...server, shown: z.array(text) }),
  'signIn.acceptedFlaws': returning<Flaw[]>()(server),
  'signIn.withdrawFlaws': action(server),
  /** The command line may have signed in or out. */
  'accounts.reload': action({}),
  'accounts.signOut': action({ id: text }),
  'accounts.refresh': action({ id: text }),
  'accounts.expire': action({ id: text }),
  'accounts.claims': returning<string>()({ id: text }),
  'accounts.allow': action({ id: text, ...server, isAllowed: z.boolean() }),
  'registrations.remove': action({ id: text }),

  'chat.send': action({ text }),
  'chat.answer': action({ text, call: z.optional(z.strictObject({ tool: z.strictObject(item), arguments: text })) }),
  'chat.draft': returning<string | undefined>()({}),
  'chat.keepDraft': action({ text }),
  'chat.resume': action({}),
  'chat.stop': action({}),
  /** Calls a tool, sends a prompt, or attaches a resource. */
  'chat.use': action({ ...item, arguments: text }),
  'chat.takeRun': action({ id }),
  'chat.detach': action({ key: text }),
  /** The text of an attachment that waits for the next message. */
  'chat.attachment': returning<string>()({ key: text }),
  'chat.preview': returning<string>()({ text }),
  'chat.open': action({ id: z.optional(text) }),
  'chat.delete': action({ id: text }),
  'chat.conversations': returning<ConversationSummary[]>()({}),
  'chat.tools': returning<PickerServer[]>()({}),
  'chat.toolTotals': returning<ReturnType<typeof totalsOf>>()({}),
  'chat.pick': action({ ...server, isOn: z.boolean(), except: z.array(text) }),

  'evals.scan': action({}),
  'evals.table': returning<EvalTable>()(file),
  /** Without a key, of all the cases. */
  'evals.detail': returning<RunDetail | undefined>()({ ...file, runId: text, key: z.optional(text) }),
  'evals.trial': returning<ChatMessage[] | undefined>()({ id: text }),
  /** An `EvalCase` as JSON, which is how the other requests take one. */
  'evals.case': returning<string>()({ ...file, place: casePlace }),
  'evals.caseOfTurn': returning<TurnCase>()({ messageId: id, serverId: z.optional(text) }),
  /** Returns the file. */
  'evals.create': returning<string>()({ ...server, name: text, text }),
  'evals.put': action({ ...file, text, place: z.optional(casePlace) }),
  'evals.remove': action({ ...file, place: casePlace }),
  /** No model is asked before `evals.start`. */
  'evals.prepare': action({
    files: z.array(text),
    modelIds: z.array(text),
    trials: id,
    as: z.optional(host),
    allow: z.array(text),
  }),
  'evals.start': action({}),
  'evals.cancel': action({}),

  'models.add': returning<{ isKeyKept: boolean }>()({
    name: text,
    api: z.enum(MODEL_APIS),
    provider: z.optional(z.enum(MODEL_PROVIDERS)),
    baseUrl: text,
    key: text,
    models: z.array(text),
  }),
  'models.refresh': action({ id: text }),
  'models.remove': action({ id: text }),
  'models.choose': action({ id: z.optional(text) }),

  'questions.answer': action({ id, answer: z.nullable(answer) }),
  'approvals.revoke': action({ id: z.optional(text) }),
  'desktop.saveFile': action({ name: text, content: text, encoding: z.enum(['utf8', 'base64']) }),
  'desktop.openLink': action({ url: text }),
};

export type RequestName = keyof typeof REQUESTS;
export type Input<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]['input']['value']>;
export type Output<Name extends RequestName> = (typeof REQUESTS)[Name]['output'];
export type Handlers = { [Name in RequestName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };

export type Outcome = { value: unknown } | { failure: Failure } | { cancelled: true };

export type HostEvent =
  | { snapshot: HostState }
  | { patch: StatePatch }
  | { command: CommandId }
  | { frame: { id: string; event: FrameEvent } };

/** All that the preload script gives the page. */
export interface Bridge {
  request(name: RequestName, input: unknown): Promise<Outcome>;
  onEvent(listener: (event: HostEvent) => void): void;
}
