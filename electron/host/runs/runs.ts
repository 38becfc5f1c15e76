import { setImmediate } from 'node:timers/promises';
import { statusTextOf } from '#shared/apps/openai.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Cancelled, Fault, failureOf, type Issue, messageOf, type Problem } from '#shared/failure.ts';
import { asObject, asString, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LISTS, type ListKind } from '#shared/mcp.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import type { Progress, Run } from '#shared/run.ts';
import type { RecordedAnswer } from '#shared/saved/format.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Configuration } from '../config/configuration.ts';
import { type Reply, TimedOut } from '../protocol/rpc.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Elicit } from '../servers/requests.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';
import { unlessAborted, watchForHolds } from '../waiting.ts';
import { RunHistory } from './history.ts';
import { type Invocation, invoke, localeMeta, parseArguments, refuseExcludedTool } from './invoke.ts';
import { type Overheard, overhear, withStderr } from './overheard.ts';
import { argumentVerdict, brokenArguments, observe, verdictOn } from './verdict.ts';

export const MASK_IN_TEXT = `holds ${MASK}, which stands for a secret that was not stored. Type it again.`;
const TROUBLES_KEPT = 5;

/**
 * Who may start a run. `isHeldBack`: arguments that break the schema are not sent.
 * `isConfirmed`: a tool needs approval, which typing a command has given already.
 */
const CALLERS = {
  person: { isHeldBack: true, isConfirmed: true },
  'person, sending anyway': { isHeldBack: false, isConfirmed: true },
  'restart on save': { isHeldBack: true, isConfirmed: true },
  model: { isHeldBack: true, isConfirmed: true },
  'model in an eval': { isHeldBack: true, isConfirmed: false },
  app: { isHeldBack: false, isConfirmed: true },
  'app, as just allowed': { isHeldBack: false, isConfirmed: false },
  'saved call': { isHeldBack: false, isConfirmed: true },
  'saved call, on save': { isHeldBack: false, isConfirmed: true },
  'test command': { isHeldBack: false, isConfirmed: false },
  'app in a test command': { isHeldBack: false, isConfirmed: false },
  command: { isHeldBack: false, isConfirmed: false },
};
export type Caller = keyof typeof CALLERS;

export interface RunRequest {
  by: Caller;
  server: Server;
  kind: ListKind;
  key: string;
  /** JSON text, or what makes it from the item as the server lists it. */
  arguments: string | ((item: JsonObject) => string);
  /** Goes into the request's `_meta`. */
  meta?: JsonObject;
  /** For a server that takes us for ChatGPT. By default it is this machine's. */
  locale?: string;
  /** Given to the server's requests, in place of asking the user. */
  answers?: RecordedAnswer[];
  /** Takes the questions that `answers` leaves open. */
  elicit?: Elicit;
  timeoutMs?: number;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Another way to the server than its own connection, such as through a host's program. */
  send?: typeof invoke;
  as?: Run['as'];
}

/** Exactly as it was sent and answered, with no secret hidden. */
export type AnsweredRun = { run: Run; item: JsonObject; reply: Reply } & Overheard;
export type EndedRun = AnsweredRun | { run: Run; error: unknown };

export type RunStart = { arguments: string; runId: number; ended: Promise<EndedRun> } | { issues: Issue[] };

interface Parts {
  approvals: Approvals;
  configuration: Configuration;
  secrets: Secrets;
  services: HostServices;
}

/** The one path of every run: checked, approved, sent once, given its verdict, and kept. */
export class Runs {
  readonly history: RunHistory;
  readonly justAllowed: Approvals['justAllowed'];
  private readonly underWay = new Map<number, { abort: AbortController; ended: Promise<EndedRun> }>();

  constructor(private readonly parts: Parts) {
    this.history = new RunHistory(parts, (id) => this.underWay.get(id)?.ended);
    this.justAllowed = parts.approvals.justAllowed;
  }

  /** Resolves once the request is on its way. */
  async start(request: RunRequest): Promise<RunStart> {
    const { by, server, kind, key, signal, arguments: given } = request;
    if (typeof given === 'string') parseArguments(given);
    const { item, warning } = await unlessAborted(this.find(request), signal);
    const meta = { ...localeMeta(server, item, request.locale), ...request.meta };
    const invocation = { server, kind, item, meta, arguments: typeof given === 'string' ? given : given(item) };
    refuseExcludedTool(invocation);
    const { isHeldBack, isConfirmed } = CALLERS[by];
    if (isHeldBack && invocation.arguments.includes(MASK)) return { issues: [{ pointer: '', message: MASK_IN_TEXT }] };
    const { issues = [], schemaProblem } = isHeldBack ? await argumentVerdict(invocation, this.parts.services) : {};
    if (issues.length > 0) return { issues };
    if (kind === 'tools' && isConfirmed)
      invocation.arguments = await this.confirm(server, asString(item.name) ?? key, invocation.arguments, request);
    signal?.throwIfAborted();
    const run: Run = {
      ...{ serverId: server.entry.id, serverName: server.entry.name, kind, key },
      id: this.history.nextId(),
      arguments: invocation.arguments,
      startedAt: Date.now(),
      isByApp: by.startsWith('app') || undefined,
      isAutomatic: by.endsWith('on save') || undefined,
      as: request.as ?? (server.client.as && { host: server.client.as }),
      appUri: server.appUriOf(item),
      statusText: statusTextOf(item, 'invoking'),
      warning: warning ?? (schemaProblem && `The arguments were not checked. ${schemaProblem}`),
      status: 'running',
    };
    if (run.appUri && isConfirmed && !run.isByApp && !run.isAutomatic) {
      const values = parseArguments(run.arguments);
      this.justAllowed.note(run.id, { fingerprint: server.launch?.fingerprint, tool: item, values });
    }
    const abort = new AbortController();
    const ended = this.perform(run, invocation, {
      ...request,
      signal: AbortSignal.any([abort.signal, signal ?? abort.signal]),
    });
    this.underWay.set(run.id, { abort, ended: ended.finally(() => this.underWay.delete(run.id)) });
    return { arguments: run.arguments, runId: run.id, ended };
  }

  /** Runs to the end, for a caller whose arguments are never held back. Rejects if there was no answer. */
  async answer(request: RunRequest, onEnd?: (run: Run) => void): Promise<AnsweredRun> {
    const started = await this.start(request);
    if ('issues' in started) throw brokenArguments(started.issues);
    const ended = await started.ended;
    onEnd?.(ended.run);
    if ('error' in ended) throw ended.error;
    return ended;
  }

  cancel(id: number): void {
    this.underWay.get(id)?.abort.abort(new Cancelled());
  }

  /** Has a tool call approved. Returns the arguments to send, which the user may have edited. */
  async confirm(
    server: Server,
    toolName: string,
    text: string,
    { by, signal }: Pick<RunRequest, 'by' | 'signal'>,
  ): Promise<string> {
    const { approvals, configuration } = this.parts;
    const { isConfined, fingerprint } = (await server.start()).launch;
    const [isAutomatic, isByApp] = [by.endsWith('on save'), by === 'app'];
    if (isConfined && !isAutomatic) return text;
    const listed = (await server.catalog.tools.current().catch(() => [])).map(asObject);
    const { id: serverId, name: serverName } = server.entry;
    const terms = { serverId, serverName, fingerprint, workspace: configuration.workspace?.path };
    const approved = await approvals.confirm(
      { ...terms, listed, toolName, arguments: text, isAutomatic, isByApp, isOwnWork: server.dev.isOwnWork },
      signal,
    );
    if (approved !== text) parseArguments(approved);
    if ((await server.start()).launch.fingerprint !== fingerprint)
      throw new Fault(
        'configuration',
        'The definition of the server changed while the call waited, so it was not sent.',
      );
    return approved;
  }

  /** Lets a tool, as it is defined now, run by itself when its server's source changes. */
  async markAutomatic(server: Server, tool: string): Promise<void> {
    const { fingerprint } = (await server.start()).launch;
    const { id: serverId, name: serverName } = server.entry;
    const tools = (await server.catalog.tools.current()).map(asObject).filter(({ name }) => name === tool);
    this.parts.approvals.grant({ serverId, serverName, fingerprint, tool, scope: 'always', isAutomatic: true }, tools);
  }

  /** A resource may be read without being listed. A command asks for anything, so that the server's own answer shows. */
  private async find({ by, server, kind, key }: RunRequest): Promise<{ item: JsonObject; warning?: string }> {
    const list = server.catalog[kind];
    server.dev.catchUp();
    await server.start();
    if (kind === 'resources') return { item: (await list.find(key)) ?? { uri: key } };
    try {
      const item = await list.findCurrent(key);
      if (!item)
        throw new Fault(
          'configuration',
          `The server lists no ${LISTS[kind].noun} named "${key}".${didYouMean(nearestName(key, (await list.known()).keys()))}`,
        );
      return { item };
    } catch (error) {
      const isAnswered = /configuration|protocol/.test(failureOf(error).side) && !(error instanceof TimedOut);
      if (by !== 'command' || !isAnswered) throw error;
      return { item: { name: key }, warning: messageOf(error) };
    }
  }

  private async perform(
    run: Run,
    invocation: Invocation,
    { answers, elicit, timeoutMs, signal, onProgress, send = invoke }: RunRequest,
  ): Promise<EndedRun> {
    const { server, item } = invocation;
    const { secrets, requests, log } = server;
    secrets.addSchema(item.inputSchema);
    secrets.addArguments(run.arguments);
    const troubles = new Set<string>();
    const hear = ({ level, message }: Problem) =>
      level === 'error' && troubles.size < TROUBLES_KEPT && troubles.add(message);
    log.listeners.add(hear);
    requests.runStarted(run.id, answers, elicit);
    const overheard = overhear(server.recorder, run.id);
    let signingInMs = 0;
    const wasHeldUntil = watchForHolds();
    const started = performance.now();
    const sending = send(invocation, {
      runId: run.id,
      timeoutMs,
      signal,
      onPause: (ms) => (signingInMs += ms),
      onProgress(progress) {
        record.update({ progress });
        onProgress?.(progress);
      },
    });
    const record = this.history.begin(run, secrets);
    const outcome = await sending.then(
      (reply) => ({ reply }),
      (error: unknown) => ({ error }),
    );
    const endedAt = ('reply' in outcome && outcome.reply.receivedAt) || performance.now();
    const given = requests.runEnded(run.id);
    log.listeners.delete(hear);
    record.update({
      durationMs: Math.max(0, endedAt - started - given.waitedMs - signingInMs),
      wasReadLate: wasHeldUntil(endedAt) || undefined,
      answers: given.answers.length > 0 ? stringifyJson(given.answers) : undefined,
      statusText: undefined,
      troubles: troubles.size > 0 ? [...troubles] : undefined,
    });
    if ('error' in outcome) {
      const failure = outcome.error instanceof Cancelled ? undefined : failureOf(outcome.error);
      const told = withStderr(failure, (await overheard(false)).stderr);
      record.end({ failure: told, status: failure ? 'error' : 'cancelled' });
      if (outcome.error instanceof Fault) outcome.error.failure.stderr ??= told?.stderr;
      return { run, ...outcome };
    }
    // The answer is shown while it is being checked.
    if (record.answered(outcome.reply) === 'long') await setImmediate();
    const { warning, ...verdict } = await verdictOn(invocation, outcome.reply, this.parts.services);
    verdict.failure = (await server.signIn.answerResult(outcome.reply.message.result, signal)) ?? verdict.failure;
    const heard = await overheard(verdict.failure !== undefined);
    verdict.failure = withStderr(verdict.failure, heard.stderr);
    const warnings = [run.warning, warning].filter(Boolean).join('\n') || undefined;
    const statusText = verdict.failure ? undefined : statusTextOf(item, 'invoked');
    record.end({ ...verdict, statusText, warning: warnings, status: verdict.failure ? 'error' : 'ok' });
    observe(log, run, outcome.reply);
    return { run, item, ...heard, ...outcome };
  }
}
