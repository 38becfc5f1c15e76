import { Fault, failureOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { asObject, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { LISTS } from '#shared/mcp.ts';
import { guessResponse, isResponse, readInbound } from '../protocol/inbound.ts';
import { idKey } from '../protocol/transcript.ts';
import type { Channel, ChannelListener, OpenChannel } from '../transports/channel.ts';
import { type Deferred, deferred, settlesWithin } from '../waiting.ts';
import type { Capture } from './capture.ts';
import { answeredId, isHandshake, notification, type Sent, Standing } from './standing.ts';

/** How long a new process may take over the log level or a subscription, before calls go to it anyway. */
const SET_UP_MS = 5000;
const CANCELLED = 'notifications/cancelled';
/** These start a server that is down. A list does not, or one that kills it would do so for ever. */
const WAKING = ['initialize', ...Object.values(LISTS).map(({ use }) => use)];

export interface SwitchboardParts {
  openChannel(): Promise<OpenChannel>;
  capture: Capture;
  /** Calls `restart` if a save has not been noticed yet. */
  catchUp(): void;
  toHost(line: string): void;
  toStderr(line: string): void;
  backlog(): Promise<void> | undefined;
  /** What tap has to say itself. */
  say(text: string): void;
  hide(text: string): string;
}

/** One process of the server. */
interface Life {
  status: { is: 'starting' | 'ready' } | { is: 'down'; reason: string };
  channel?: Channel;
  /** The host's requests that it has been sent. */
  inFlight: Map<string, Sent>;
  /** Those that were replayed to it, whose answers the host has had before. */
  replayed: Map<string, Deferred<JsonObject>>;
  /** The ids of its own open requests: as it gave them, and as the host knows them. */
  asked: { own: Json; shown: Json }[];
}

const newLife = (): Life => ({ status: { is: 'starting' }, inFlight: new Map(), replayed: new Map(), asked: [] });
const isRequest = (message: JsonObject) => !isResponse(message) && message.id !== undefined;
const cancelledId = ({ method, params }: JsonObject) => (method === CANCELLED ? asObject(params).requestId : undefined);

/** Keeps one host connected to one process of a server after another. */
export class Switchboard {
  private readonly standing = new Standing();
  private life = newLife();
  private restarts = 0;
  /** What the host has sent while the server starts. */
  private held: Sent[] = [];
  /** Every earlier process has ended. */
  private gone: Promise<unknown> = Promise.resolve();
  private idle?: Deferred;

  constructor(private readonly parts: SwitchboardParts) {}

  async start(): Promise<void> {
    const { life, standing, parts } = this;
    try {
      // The last process may hold a lock or a port.
      await this.gone;
      const open = await parts.openChannel();
      if (life !== this.life) return;
      life.channel = open(this.listenerFor(life));
      await life.channel.start();
      if (standing.opening) await this.reopen(life, standing.opening);
      for (const sent of standing.setUp) await settlesWithin(this.replay(life, sent), SET_UP_MS);
      if (life !== this.life) return;
      life.status = { is: 'ready' };
      for (const change of standing.changes()) this.tell(change);
      this.release();
    } catch (error) {
      this.fail(life, error);
    }
  }

  restart(why: string, method?: string): void {
    const { inFlight } = this.life;
    this.note(why, false, method);
    // The handshake is the one request that every process gets.
    const opening = [...inFlight.values()].filter(({ message }) => isHandshake(message));
    for (const { message } of opening) inFlight.delete(idKey(message.id));
    this.held.unshift(...opening);
    this.retire(`${why} This request was under way, and may have had its effect. It was not sent again.`);
    this.restarts++;
    void this.start();
  }

  fromHost(line: string): void {
    for (const { text, message } of readInbound(line, false)) {
      if (message && isRequest(message)) this.parts.catchUp();
      this.parts.capture.text('out', text, message);
      if (!message) this.route({ text, message: {} });
      else if (isResponse(message)) this.answerServer({ text, message });
      else {
        if (this.life.status.is === 'down' && WAKING.includes(String(message.method)))
          this.restart('The server is needed, so it starts again.');
        this.route({ text, message });
      }
    }
  }

  /** Resolves once the host is owed no answer. */
  untilIdle(): Promise<void> {
    this.idle = deferred();
    this.checkIdle();
    return this.idle.promise;
  }

  async close(): Promise<void> {
    this.retire('The tap has ended.');
    await this.gone;
  }

  private route(sent: Sent): void {
    const { life, standing } = this;
    const { message, text } = sent;
    const withdrawn = idKey(cancelledId(message));
    const heldAt = this.held.findIndex((each) => isRequest(each.message) && idKey(each.message.id) === withdrawn);
    if (heldAt >= 0) this.held.splice(heldAt, 1);
    else if (life.status.is === 'starting') {
      // A long build must not look like a dead connection.
      if (message.method === 'ping') this.tell(standing.inPlaceOfServer(sent, ''));
      else this.held.push(sent);
    } else if (!isRequest(message)) {
      standing.notified(sent);
      life.inFlight.delete(withdrawn);
      void life.channel?.send({ text });
    } else if (life.status.is === 'down') this.tell(standing.inPlaceOfServer(sent, life.status.reason));
    else {
      life.inFlight.set(idKey(message.id), sent);
      void life.channel?.send({ text });
    }
  }

  private release(): void {
    for (const sent of this.held.splice(0)) this.route(sent);
  }

  /** An answer to a process that has ended goes nowhere. */
  private answerServer({ text, message }: Sent): void {
    const { asked, channel } = this.life;
    const at = asked.findIndex(({ shown }) => idKey(shown) === idKey(message.id));
    const [ids] = at < 0 ? [] : asked.splice(at, 1);
    if (ids && ids.own !== ids.shown) void channel?.send({ text: stringifyJson({ ...message, id: ids.own }) });
    else if (ids || message.id == null) void channel?.send({ text });
  }

  /** Returns what the host gets, if anything. */
  private fromServer(life: Life, message: JsonObject): JsonObject | undefined {
    const { inFlight, replayed, asked } = life;
    if (isRequest(message)) {
      const own = message.id ?? null;
      // Each process counts from the start, and the host may yet answer the last one.
      const shown = this.restarts === 0 ? own : `restart-${this.restarts}-${idKey(own).replaceAll('"', "'")}`;
      asked.push({ own, shown });
      return shown === own ? message : { ...message, id: shown };
    }
    const at = asked.findIndex(({ own }) => idKey(own) === idKey(cancelledId(message)));
    const [ids] = at < 0 ? [] : asked.splice(at, 1);
    if (ids) return { ...message, params: { ...asObject(message.params), requestId: ids.shown } };
    const key = idKey(answeredId(message));
    const [replay, request] = [replayed.get(key), inFlight.get(key)];
    replay?.resolve(message);
    if (replayed.delete(key)) return undefined;
    inFlight.delete(key);
    // A probe that the server has ignored is over.
    if (request?.message.method === 'initialize')
      for (const [id, sent] of inFlight) if (isHandshake(sent.message)) inFlight.delete(id);
    if (request) return this.standing.answered(request, message);
    return this.standing.keepsOpen(isResponse(message) ? message.id : cancelledId(message)) ? undefined : message;
  }

  private received(life: Life, line: string): boolean {
    const { capture, toHost } = this.parts;
    const pieces = readInbound(line);
    if (life !== this.life) {
      capture.line({ kind: 'event', body: `From a process that is ending, and not passed on: ${line}` });
      return false;
    }
    const passed = pieces.map(({ text, message }) => {
      const given = message && this.fromServer(life, message);
      const shown = given === message ? text : given && stringifyJson(given);
      return { text, shown, message: given ?? message };
    });
    if (passed.every(({ text, shown }) => shown === text)) toHost(line);
    else for (const { shown } of passed) if (shown) toHost(shown);
    for (const { text, shown, message } of passed) capture.text('in', shown ?? text, message);
    this.checkIdle();
    return pieces.some(({ message }) => message && isResponse(message));
  }

  private listenerFor(life: Life): ChannelListener {
    const { capture, toStderr, backlog } = this.parts;
    const tooLong = `The server sent more than ${formatMebibytes(LIMITS.messageBytes)} at once, which was not passed on.`;
    return {
      received: (line) => this.received(life, line),
      observed(line) {
        if (line.kind === 'stderr') toStderr(line.body);
        capture.line(line);
      },
      lost: (fault) => this.fail(life, fault),
      oversized: () => this.note(tooLong, true),
      skipped: (bothEnds) => {
        const key = idKey(guessResponse(bothEnds)?.id);
        const request = life.inFlight.get(key);
        if (life.inFlight.delete(key) && request) this.tell(this.standing.inPlaceOfServer(request, tooLong));
      },
      listening() {},
      withClocksStopped: (waiting) => waiting,
      backlog,
    };
  }

  private async reopen(life: Life, opening: Sent): Promise<void> {
    const { result, error } = await this.replay(life, opening);
    if (life !== this.life) return;
    if (error)
      throw new Fault('protocol', `The server refused the host's ${opening.message.method}: ${stringifyJson(error)}`, {
        hint: 'If it now speaks another revision of the protocol, connect the host again.',
      });
    const unseen = this.standing.reopened(result);
    if (unseen.length > 0)
      this.note(`The server now has ${unseen.join(' and ')}, which the host sees once it connects again.`);
  }

  private async replay(life: Life, { text, message }: Sent): Promise<JsonObject> {
    if (life !== this.life) return {};
    const answer = deferred<JsonObject>();
    if (isRequest(message)) life.replayed.set(idKey(message.id), answer);
    this.parts.capture.text('out', text);
    await life.channel?.send({ text });
    return isRequest(message) ? answer.promise : {};
  }

  private fail(life: Life, error: unknown): void {
    if (life !== this.life) return;
    const { message, buildErrors, stderr = [], hint = 'The next save or call starts it again.' } = failureOf(error);
    const reason = this.parts.hide([message, ...(buildErrors ?? stderr), hint].join('\n'));
    this.note(`${message} ${hint}`, true);
    this.retire(reason);
    this.life.status = { is: 'down', reason };
    this.release();
  }

  /** Ends the process, and all that is open between it and the host. */
  private retire(reason: string): void {
    const { channel, inFlight, replayed, asked } = this.life;
    this.life = newLife();
    this.gone = Promise.all([this.gone, channel?.close()]);
    for (const answer of replayed.values()) answer.resolve({});
    for (const { shown } of asked)
      this.tell(notification(CANCELLED, { requestId: shown, reason: 'The server that asked has ended.' }));
    for (const request of inFlight.values()) this.tell(this.standing.inPlaceOfServer(request, reason));
    inFlight.clear();
  }

  private tell(message: JsonObject): void {
    const text = stringifyJson(message);
    this.parts.toHost(text);
    this.parts.capture.text('in', text);
    queueMicrotask(() => this.checkIdle());
  }

  private note(body: string, failed = false, method?: string): void {
    this.parts.say(body);
    this.parts.capture.line({ kind: 'event', method, body, failed });
  }

  private checkIdle(): void {
    if (this.life.inFlight.size === 0 && !this.held.some(({ message }) => isRequest(message))) this.idle?.resolve();
  }
}
