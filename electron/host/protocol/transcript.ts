import QuickLRU from 'quick-lru';
import { asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import { type Line, type Recorder, summarize } from '../traffic/recorder.ts';
import { isResponse } from './inbound.ts';

/** stderr has a pipe of its own, so a line written before an answer can arrive just after it. */
const LATE_STDERR_MS = 100;
const UNANSWERED_KEPT = 10_000;

export const idKey = (id: Json | undefined) => stringifyJson(id ?? null);

type Direction = 'in' | 'out';

interface Unanswered {
  entryId?: number;
  method: string;
  sentAt: number;
  runId?: number;
}

const openRequests = () => new QuickLRU<string, Unanswered>({ maxSize: UNANSWERED_KEPT });

/** Records the messages of one connection, pairing responses with requests and lines with runs. */
export class Transcript {
  private readonly unanswered = { in: openRequests(), out: openRequests() };
  private readonly activeRuns = new Set<number>();
  private lastRun?: { id: number; endedAt: number };

  constructor(private readonly recorder: Recorder) {}

  runStarted(runId: number): void {
    this.activeRuns.add(runId);
  }

  runEnded(runId: number): void {
    this.activeRuns.delete(runId);
    this.lastRun = { id: runId, endedAt: performance.now() };
  }

  message(direction: Direction, message: JsonObject, text: string, runId?: number): void {
    if (isResponse(message)) return void this.response(direction, message, text);
    const method = asString(message.method) ?? '';
    const owner = runId ?? (direction === 'in' && !method.endsWith('list_changed') ? this.likelyRun() : undefined);
    const kind = message.id === undefined ? 'notification' : 'request';
    const summary = summarize(message, text);
    const entryId = this.recorder.record({ kind, direction, method, summary, body: text, runId: owner });
    if (kind === 'request')
      this.unanswered[direction].set(idKey(message.id), { entryId, method, sentAt: performance.now(), runId: owner });
  }

  line(line: Line): void {
    const mayBeOfRun = line.kind === 'stderr' || line.kind === 'junk';
    this.recorder.record(mayBeOfRun ? { ...line, runId: line.runId ?? this.likelyRun(true) } : line);
  }

  /** Says whether it answers an open request. */
  response(direction: Direction, message: JsonObject, text: string, at = performance.now()): boolean {
    const open = this.unanswered[direction === 'in' ? 'out' : 'in'];
    const request = open.get(idKey(message.id));
    open.delete(idKey(message.id));
    this.recorder.record({
      kind: 'response',
      direction,
      body: text,
      summary: summarize(message, text),
      failed: message.error != null || asObject(message.result).isError === true,
      method: request?.method,
      pairId: request?.entryId,
      runId: request?.runId,
      durationMs: request && at - request.sentAt,
    });
    return request !== undefined;
  }

  private likelyRun(mayBeLate = false): number | undefined {
    if (this.activeRuns.size > 0) return this.activeRuns.size > 1 ? SHARED_RUN : [...this.activeRuns][0];
    const { lastRun } = this;
    return mayBeLate && lastRun && performance.now() - lastRun.endedAt < LATE_STDERR_MS ? lastRun.id : undefined;
  }
}
