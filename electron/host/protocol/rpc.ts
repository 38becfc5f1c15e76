import { EventEmitter } from 'node:events';
import QuickLRU from 'quick-lru';
import { problemOf, type RuleCode } from '#shared/checks.ts';
import { Cancelled, Fault, failureOf, type Problem } from '#shared/failure.ts';
import { formatDuration, formatMebibytes, truncate } from '#shared/format.ts';
import { asObject, asString, isObject, type Json, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import type { Progress } from '#shared/run.ts';
import type { Recorder } from '../traffic/recorder.ts';
import type { Channel, OpenChannel, Outgoing } from '../transports/channel.ts';
import type { ListeningNews } from '../transports/listening.ts';
import { type Deferred, deferred, settlesWithin } from '../waiting.ts';
import { framedLikeLsp, JunkLines, junkProblem, LSP_HEADER, responseFlaw } from './flaws.ts';
import { guessResponse, isResponse, readInbound } from './inbound.ts';
import { idKey, Transcript } from './transcript.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const RELATED_TASK_KEY = 'io.modelcontextprotocol/related-task';
const SUBSCRIPTION_KEY = 'io.modelcontextprotocol/subscriptionId';
const TASKS_KEPT = 1000;

/** A response as it arrived: a result or an error, well formed or not. */
export interface Reply {
  message: JsonObject;
  text: string;
  /** By `performance.now`, before we spent any time on it. */
  receivedAt?: number;
  /** Whether it is of 2026-07-28, if it came on another connection than the server's own. */
  isModern?: boolean;
}

export interface RequestOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  runId?: number;
  /** In place of the connection's. */
  timeoutMs?: number;
  onProgress?(progress: Progress): void;
  /** Given each time that this request has spent waiting for a sign-in. */
  onPause?(ms: number): void;
  /** A request of the handshake may not be cancelled, and an error without an id is taken as its answer. */
  isHandshake?: boolean;
  /** Makes it a subscription, which from then on stays open with no time limit. */
  onAcknowledged?(): void;
}

export interface PendingRun {
  runId: number;
  signal?: AbortSignal;
}

export interface RpcListener {
  /** The time that a request may go without an answer or progress. 0 waits for ever. */
  timeoutMs(): number;
  problem(problem: Problem): void;
  notification(method: string, params: JsonObject): void;
}

interface Pending extends RequestOptions {
  id: Json | undefined;
  isAnswered?: boolean;
  isAcknowledged?: boolean;
  /** How many messages that need no answer had gone out before it. */
  sentAfter: number;
  label: string;
  reply: Deferred<Reply>;
  stream: AbortController;
  timer?: NodeJS.Timeout;
  lastLook?: NodeJS.Immediate;
}

function restartClock({ timer, lastLook }: Pending): void {
  timer?.refresh();
  clearImmediate(lastLook);
}

const tooLarge = () => `The server sent a message larger than the limit of ${formatMebibytes(LIMITS.messageBytes)}.`;

/** The server took too long. */
export class TimedOut extends Fault {}

/** The stream of a request ended without its answer. */
export class StreamEnded extends Fault {}

/** JSON-RPC over one channel. It records everything, and hands over each reply as it came. */
export class Rpc {
  readonly channel: Channel;
  /** What 2026-07-28 wants in the `_meta` of each message. Unset on earlier revisions. */
  envelope?: JsonObject;
  /** Takes each request of the server's, with the runs that it may belong to. */
  onRequest?: (message: JsonObject, runs: PendingRun[]) => void;
  onWithdrawn?: (requestId: Json | undefined) => void;
  /** What becomes of the streams on which the server says what it was not asked. */
  readonly listening = new EventEmitter<{ reopened: []; failed: [Problem] }>().setMaxListeners(0);
  /** Progress for a request that was answered already, as with a task, by the id of that request. */
  readonly lateProgress = new Map<string, (progress: Progress) => void>();
  /** How the server has written to stdout what is not a message, which hosts take differently. */
  readonly strayOutput = new Set<'line' | 'while listing' | 'glued'>();
  private readonly junk = new JunkLines((problem) => this.listener.problem(problem));
  private readonly transcript: Transcript;
  private readonly pending = new Map<string, Pending>();
  /** By task, since no request is pending between two polls. */
  private readonly taskRuns = new QuickLRU<unknown, PendingRun>({ maxSize: TASKS_KEPT });
  private readonly ending = deferred<Fault | undefined>();
  /** Resolves when the connection is gone: with the fault, unless it was closed on purpose. */
  readonly ended = this.ending.promise;
  private readonly life = new AbortController();
  /** Aborts, with the reason, as soon as the connection is lost or closed. */
  readonly endSignal = this.life.signal;
  private lastId = 0;
  private stoppedClocks = 0;
  /** Of the messages for which no request here waits: how many went out, and how many the server is known to be past. */
  private readonly unawaited = { sent: 0, passed: 0 };
  private hasHeard = false;

  constructor(
    open: OpenChannel,
    recorder: Recorder,
    readonly listener: RpcListener,
  ) {
    this.transcript = new Transcript(recorder);
    this.channel = open({
      received: (text, inReplyTo) => this.receive(text, inReplyTo),
      oversized: (start, requestId) => this.receiveOversized(start, requestId),
      skipped: (bothEnds) => this.refuseOversized(guessResponse(bothEnds)?.id),
      listening: this.noteListening,
      observed: (line) => this.transcript.line(line),
      lost: (fault) => this.lose(fault),
      withClocksStopped: (waiting) => this.withClocksStopped(waiting),
      backlog: () => recorder.backlog(),
    });
  }

  get isEnded(): boolean {
    return this.endSignal.aborted;
  }

  private get awaited(): Pending[] {
    return [...this.pending.values()].filter(({ isAnswered, isAcknowledged }) => !isAnswered && !isAcknowledged);
  }

  async start(): Promise<void> {
    const starting = Promise.race([this.channel.start(), this.ended]);
    const timeoutMs = Math.min(this.listener.timeoutMs() || LONGEST_TIMER_MS, LONGEST_TIMER_MS);
    while (!(await settlesWithin(starting, timeoutMs)))
      if (this.stoppedClocks === 0) throw this.timeoutFault('the opening request', timeoutMs);
    await starting;
  }

  readonly noteListening = (news: ListeningNews): void => {
    if (news.kind === 'reopened') this.listening.emit('reopened');
    else this.transcript.line({ kind: 'event', body: news.text, failed: news.kind === 'failed' });
    if (news.kind === 'failed')
      this.listening.emit('failed', { code: 'listen-failed', level: 'warning', message: news.text });
  };

  /** No request times out while the server waits for the user. */
  async withClocksStopped<Value>(waiting: Promise<Value>): Promise<Value> {
    this.stoppedClocks++;
    try {
      return await waiting;
    } finally {
      this.stoppedClocks--;
      for (const pending of this.pending.values()) restartClock(pending);
    }
  }

  /** Stops waiting for a request of the handshake that will never be answered. */
  abandonHandshake(method: string): void {
    for (const { label, reply } of this.pending.values()) if (label === method) reply.reject(new Cancelled());
  }

  nextId(): number {
    return ++this.lastId;
  }

  request(method: string, params: JsonObject = {}, options: RequestOptions = {}): Promise<Reply> {
    const id = this.nextId();
    const meta = { ...this.envelope, ...asObject(params._meta), ...(options.onProgress && { progressToken: id }) };
    const whole = Object.keys(meta).length > 0 ? { ...params, _meta: meta } : params;
    const message = { jsonrpc: '2.0', id, method, params: whole };
    return this.exchange(message, stringifyJson(message), options);
  }

  /** Sends a request that is already written, and waits for its reply. */
  async exchange(message: JsonObject, text: string, options: RequestOptions = {}): Promise<Reply> {
    const { signal, runId, headers, onPause } = options;
    const key = idKey(message.id);
    signal?.throwIfAborted();
    if (this.pending.has(key)) throw new Fault('arguments', `A request with the id ${key} is still under way.`);
    const label = `${message.method} ${asString(asObject(message.params).name) ?? ''}`.trim();
    const stream = new AbortController();
    const sentAfter = this.unawaited.sent;
    const pending: Pending = { ...options, id: message.id, sentAfter, label, stream, reply: deferred() };
    const giveUp = (reason: unknown) => {
      pending.reply.reject(reason);
      if (!options.isHandshake) this.cancel(pending, reason);
    };
    const onAbort = () => giveUp(signal?.reason);
    const timeoutMs = Math.min(options.timeoutMs ?? this.listener.timeoutMs(), LONGEST_TIMER_MS);
    const onTimeout = () => {
      if (this.stoppedClocks > 0) pending.timer?.refresh();
      else if (this.awaited.includes(pending)) giveUp(this.timeoutFault(label, timeoutMs));
    };
    // If this thread was held, the answer may have come in time, and is read first.
    if (timeoutMs > 0) pending.timer = setTimeout(() => (pending.lastLook = setImmediate(onTimeout)), timeoutMs);
    const onEnd = () =>
      pending.reply.reject(new StreamEnded('network', `The stream ended before ${label} was answered.`));
    this.pending.set(key, pending);
    signal?.addEventListener('abort', onAbort);
    if (runId !== undefined) this.transcript.runStarted(runId);
    const isAbandoned = () => this.pending.get(key) !== pending;
    const outgoing = { text, message, headers, runId, signal: stream.signal, onEnd, onPause, isAbandoned };
    const sent = this.send(outgoing).catch(pending.reply.reject);
    try {
      const reply = await pending.reply.promise;
      // The transport takes the session's id from this answer, and the next message needs it.
      if (options.isHandshake && this.channel.transport === 'http') await sent;
      return reply;
    } finally {
      clearTimeout(pending.timer);
      this.pending.delete(key);
      signal?.removeEventListener('abort', onAbort);
      if (runId !== undefined) this.transcript.runEnded(runId);
    }
  }

  notify(method: string, params: JsonObject = {}, runId?: number): Promise<void> {
    const message = { jsonrpc: '2.0', method, params: { ...params, _meta: this.envelope } };
    return this.send({ text: stringifyJson(message), message, runId });
  }

  /** Sends anything at all, and waits for nothing. */
  async send(outgoing: Outgoing): Promise<void> {
    this.endSignal.throwIfAborted();
    const { message, text, runId } = outgoing;
    if (!message || isResponse(message) || !this.pending.has(idKey(message.id))) this.unawaited.sent++;
    if (message) this.transcript.message('out', message, text, runId);
    else this.transcript.line({ kind: 'junk', direction: 'out', body: text });
    await this.channel.send(outgoing);
  }

  /** Sends text as the user wrote it, and waits for the reply if it is a request. */
  async sendVerbatim(text: string): Promise<Reply | undefined> {
    const message = tryParseJson(text);
    if (isObject(message) && !isResponse(message) && message.id !== undefined) return this.exchange(message, text);
    await this.send({ text, message: isObject(message) ? message : undefined });
    return undefined;
  }

  async close(): Promise<void> {
    this.failAll(new Cancelled());
    await this.channel.close();
    this.ending.resolve(undefined);
  }

  private timeoutFault(label: string, timeoutMs: number): Fault {
    const side = label.startsWith('tools/call') ? 'tool' : 'protocol';
    return new TimedOut(side, `The server did not answer ${label} within ${formatDuration(timeoutMs)}.`, {
      hint: 'Progress notifications restart this clock. The limit is a setting, and --timeout on the command line.',
    });
  }

  private cancel({ id: requestId, stream, runId, isAcknowledged }: Pending, reason: unknown): void {
    if (this.envelope && this.channel.transport === 'http') {
      stream.abort();
      const body = `Closed the stream of request ${idKey(requestId)} to cancel it.`;
      if (!isAcknowledged) this.transcript.line({ kind: 'event', body, runId });
    } else {
      this.notify('notifications/cancelled', { requestId, reason: failureOf(reason).message }, runId).catch(() => {});
    }
  }

  private lose(fault: Fault): void {
    if (this.isEnded) return;
    if (!fault.failure.buildErrors) fault.failure.inFlight = this.awaited.map(({ label }) => label);
    this.ending.resolve(fault);
    this.failAll(fault);
    void this.channel.close();
  }

  private failAll(reason: Error): void {
    this.life.abort(reason);
    for (const { reply } of this.pending.values()) reply.reject(reason);
  }

  private report(code: RuleCode, message: string): void {
    this.listener.problem(problemOf(code, message));
  }

  private receive(text: string, inReplyTo?: Outgoing): boolean {
    const receivedAt = performance.now();
    let answered = false;
    const pieces = readInbound(text);
    if (this.channel.transport === 'stdio' && !pieces[0]?.message) this.noteStray(pieces.length > 1);
    for (const piece of pieces) {
      if (!piece.message) this.receiveJunk(piece.text, piece.reason, inReplyTo);
      else if (isResponse(piece.message)) this.receiveResponse({ ...piece, receivedAt }, inReplyTo);
      else this.receiveCall(piece.message, piece.text, inReplyTo?.runId);
      answered ||= piece.message !== undefined && isResponse(piece.message);
      this.hasHeard ||= piece.message !== undefined;
      if (piece.message) this.junk.end();
    }
    return answered;
  }

  private noteStray(isGlued: boolean): void {
    this.strayOutput.add(isGlued ? 'glued' : 'line');
    if (this.awaited.some(({ label }) => /^(tools|prompts)\/list$/.test(label))) this.strayOutput.add('while listing');
  }

  /** The request that a response with no id can only be meant for. */
  private meantBy({ error }: JsonObject, inReplyTo: Outgoing | undefined): Pending | undefined {
    if (inReplyTo) return this.pending.get(idKey(inReplyTo.message?.id));
    const open = this.awaited;
    const { sent, passed } = this.unawaited;
    const isOnlyCause = error != null && open.length === 1 && sent === passed && this.channel.transport !== 'http';
    return isOnlyCause ? open[0] : open.find(({ isHandshake }) => isHandshake);
  }

  private receiveResponse(reply: Reply, inReplyTo?: Outgoing): void {
    const { message, text } = reply;
    const meant = message.id == null ? this.meantBy(message, inReplyTo) : undefined;
    const answer = meant ? { ...message, id: meant.id } : message;
    const isExpected = this.transcript.response('in', answer, text, reply.receivedAt);
    const requoted = typeof message.id === 'string' && !isExpected ? this.pending.get(message.id) : undefined;
    const pending = this.pending.get(idKey(message.id)) ?? requoted ?? meant;
    if (requoted)
      this.report('id-type', 'The server answers a numeric id with a string. Most clients would wait for ever.');
    if (pending && !pending.isAnswered) this.settle(pending, reply);
    else if (isExpected) return;
    else if (message.id != null || message.error == null)
      this.report(
        'unexpected-response',
        `The server answered the id ${truncate(idKey(message.id), 80)}, which no open request has.`,
      );
    // It may be right: an error has no id when the server could not read what it was sent.
    else
      this.report('unclaimed-error', `The server sent an error for no known request: ${stringifyJson(message.error)}`);
  }

  private settle(pending: Pending, reply: Reply): void {
    const { runId, signal, label, sentAfter } = pending;
    const { id, result } = reply.message;
    // A legacy server may refuse the probe in any way that it likes.
    if (label !== 'server/discover' || result != null) {
      const flaw = responseFlaw(reply.message);
      if (flaw) this.report('invalid-message', `The answer to ${label} ${flaw}. The official clients drop it.`);
      if (id == null) this.report('id-type', `The answer to ${label} has no id. Most clients would wait for ever.`);
    }
    pending.isAnswered = true;
    this.unawaited.passed = Math.max(this.unawaited.passed, sentAfter);
    const { taskId } = asObject(asObject(result).task);
    if (typeof taskId === 'string' && runId !== undefined) this.taskRuns.set(taskId, { runId, signal });
    pending.reply.resolve(reply);
  }

  private receiveCall(message: JsonObject, text: string, runId?: number): void {
    const method = asString(message.method) ?? '';
    const params = asObject(message.params);
    const token = method === 'notifications/progress' ? idKey(params.progressToken) : undefined;
    const owner = token === undefined ? undefined : this.pending.get(token);
    const runs = message.id === undefined ? [] : this.runsBehind(params, runId);
    this.transcript.message('in', message, text, owner?.runId ?? (runs.length === 1 ? runs[0]?.runId : runId));
    if (token !== undefined) {
      if (owner) restartClock(owner);
      const total = typeof params.total === 'number' ? params.total : undefined;
      const onProgress = owner?.onProgress ?? this.lateProgress.get(token);
      onProgress?.({ progress: Number(params.progress) || 0, total, message: asString(params.message) });
    } else if (message.id === undefined) this.receiveNotification(method, params);
    else if (!this.envelope) this.onRequest?.(message, runs);
    else this.report('invalid-message', `The server sent the request ${method}, which 2026-07-28 clients drop.`);
  }

  private receiveNotification(method: string, params: JsonObject): void {
    const subscription = (id: Json | undefined) => {
      const pending = this.pending.get(asString(id) ?? idKey(id));
      return pending?.onAcknowledged && pending;
    };
    if (method === 'notifications/subscriptions/acknowledged') {
      const pending = subscription(asObject(params._meta)[SUBSCRIPTION_KEY]);
      if (!pending) return;
      clearTimeout(pending.timer);
      pending.timer = undefined;
      pending.isAcknowledged = true;
      pending.onAcknowledged?.();
    } else if (method === 'notifications/cancelled') {
      const pending = subscription(params.requestId);
      pending?.reply.reject(new StreamEnded('protocol', 'The server cancelled the subscription.'));
      pending?.stream.abort();
      this.onWithdrawn?.(params.requestId);
    } else this.listener.notification(method, params);
  }

  /** The runs that a request from the server may belong to, oldest first. */
  private runsBehind({ _meta }: JsonObject, streamRunId: number | undefined): PendingRun[] {
    const ofTask = this.taskRuns.get(asObject(asObject(_meta)[RELATED_TASK_KEY]).taskId);
    if (ofTask) return [ofTask];
    const runs = new Map<number, PendingRun>();
    for (const { runId, signal, isAnswered } of this.pending.values())
      if (runId !== undefined && !isAnswered && runId === (streamRunId ?? runId)) runs.set(runId, { runId, signal });
    return [...runs.values()];
  }

  private receiveJunk(text: string, reason: string, inReplyTo?: Outgoing): void {
    this.transcript.line({ kind: 'junk', direction: 'in', body: text, failed: true, runId: inReplyTo?.runId });
    const id = guessResponse(text)?.id;
    const pending = id === undefined ? undefined : this.pending.get(idKey(id));
    pending?.reply.reject(new Fault('protocol', `The answer to ${pending.label} cannot be read: ${reason}.`));
    const { transport } = this.channel;
    if (transport === 'stdio' && !this.hasHeard && LSP_HEADER.test(text)) this.lose(framedLikeLsp());
    else if (transport === 'stdio') this.junk.add(text, reason);
    else this.listener.problem(junkProblem(text, reason, transport, inReplyTo?.message));
  }

  private receiveOversized(start: string, requestId: Json | undefined): void {
    const message = tooLarge();
    this.transcript.line({ kind: 'junk', direction: 'in', body: `${start}…`, summary: message, failed: true });
    this.report('message-too-large', message);
    const response = guessResponse(start);
    if (response) this.refuseOversized(response.id ?? requestId);
  }

  private refuseOversized(id: Json | undefined): void {
    const pending = id === undefined ? undefined : this.pending.get(idKey(id));
    pending?.reply.reject(new Fault('protocol', tooLarge()));
    pending?.stream.abort();
  }
}
