import * as z from 'zod/mini';
import type { CommandId } from './commands.ts';
import type { Failure, Issue, SchemaVerdict } from './failure.ts';
import { LIST_KINDS, PROTOCOL_CHOICES } from './mcp.ts';
import { type Answer, APPROVAL_SCOPES } from './questions.ts';
import type { Run, RunPosition } from './run.ts';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';
import type { HostState, ItemSummary, StatePatch } from './state.ts';
import { type Page, TRAFFIC_KINDS, type TrafficEntry, type TrafficRow } from './traffic.ts';

/** Declares a request: `returning<Output>()({ ...the shape of its input })`. */
const returning =
  <Output = void>() =>
  <Shape extends z.core.$ZodShape>(shape: Shape) => ({ input: z.strictObject(shape), output: undefined as Output });
const action = returning();

const text = z.string();
const id = z.int();
const server = { serverId: text };
const list = { ...server, kind: z.enum(LIST_KINDS) };
const item = { ...list, key: text };
/** Without an offset, the last rows. */
const window = { offset: z.optional(z.int().check(z.gte(0))), limit: z.int().check(z.gte(0), z.lte(1000)) };

const answer: z.ZodMiniType<Answer> = z.union([
  z.strictObject({ trusted: z.literal(true) }),
  z.strictObject({ value: text }),
  z.strictObject({ scope: z.enum(APPROVAL_SCOPES), wholeServer: z.boolean(), arguments: text }),
]);

const trafficFilter = z.partial(
  z.strictObject({
    serverId: text,
    kinds: z.array(z.enum(TRAFFIC_KINDS)),
    failedOnly: z.boolean(),
    search: text,
    runId: id,
  }),
);

/** Everything that the window may ask of the main process. */
export const REQUESTS = {
  /** Answered by a snapshot event, so that it is in order with the patches that follow. */
  'state.subscribe': action({}),
  'ui.load': returning<string | undefined>()({ key: text }),
  'ui.save': action({ key: text, value: text }),
  'settings.set': action({ key: z.enum(Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[]), value: z.unknown() }),
  'notices.dismiss': action({ key: text }),
  'workspace.pick': action({}),
  'workspace.close': action({}),
  'servers.add': returning<{ serverIds: string[]; skipped: string[] }>()({ text }),
  'servers.addDemo': action({}),
  'servers.remove': action(server),
  'servers.start': action(server),
  'servers.stop': action(server),
  'servers.restart': returning<{ started: boolean }>()(server),
  'servers.reloadLists': action(server),
  'servers.setProtocol': action({ ...server, protocol: z.enum(PROTOCOL_CHOICES) }),
  'servers.send': returning<{ response?: string; durationMs: number }>()({ ...server, text }),
  'servers.nextRequest': returning<string>()({ ...server, from: z.optional(text) }),
  'items.list': returning<ItemSummary[]>()(list),
  'items.get': returning<{ definition?: string; draft?: string; latestRunId?: number }>()(item),
  'items.saveDraft': action({ ...item, draft: text }),
  'icons.get': returning<string | undefined>()({
    ...server,
    item: z.optional(z.object({ kind: list.kind, key: text })),
  }),
  'schemas.check': returning<SchemaVerdict>()({ schema: text, value: text }),
  'runs.start': returning<{ arguments: string } | { issues: Issue[] }>()({
    ...item,
    arguments: text,
    force: z.boolean(),
  }),
  'runs.cancel': action({ id }),
  'runs.get': returning<Run | undefined>()({ id }),
  'runs.response': returning<string | undefined>()({ id }),
  'runs.position': returning<RunPosition | undefined>()({ id }),
  'runs.page': returning<Page<Run>>()(window),
  'runs.clear': action({}),
  'traffic.page': returning<Page<TrafficRow>>()({ filter: trafficFilter, ...window }),
  'traffic.get': returning<TrafficEntry | undefined>()({ id }),
  'traffic.clear': action({}),
  'questions.answer': action({ id, answer: z.nullable(answer) }),
  'approvals.revoke': action({ id: z.optional(text) }),
  'desktop.saveFile': action({ name: text, content: text, encoding: z.enum(['utf8', 'base64']) }),
  'desktop.openLink': action({ url: text }),
};

export type RequestName = keyof typeof REQUESTS;
export type Input<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]['input']>;
export type Output<Name extends RequestName> = (typeof REQUESTS)[Name]['output'];
export type Handlers = { [Name in RequestName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };

export type Outcome = { value: unknown } | { failure: Failure } | { cancelled: true };

export type HostEvent = { snapshot: HostState } | { patch: StatePatch } | { command: CommandId };

/** All that the preload script gives the page. */
export interface Bridge {
  request(name: RequestName, input: unknown): Promise<Outcome>;
  onEvent(listener: (event: HostEvent) => void): void;
}
