import { truncate } from '#shared/format.ts';
import { asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { TrafficSink } from '../services.ts';

const SUMMARY_LENGTH = 240;
/** A summary is cut after its secrets are hidden, so that no cut leaves half of one behind. */
const SEARCHED_LENGTH = 16_384;

export type Line = Pick<TrafficEntry, 'kind' | 'body'> &
  Partial<Pick<TrafficEntry, 'direction' | 'method' | 'summary' | 'failed' | 'pairId' | 'durationMs' | 'runId'>>;

/** The `method` of the events that other parts act on. */
export const EVENTS = { start: 'start', save: 'save' } as const;

export const savedEvent = (file: string): Line => ({
  kind: 'event',
  method: EVENTS.save,
  body: `${file} changed, so the server restarts.`,
});

export const trafficKey = (id: number | '') => `traffic:${id}`;

/** Numbers the traffic of one server, and hands on a copy without its secrets. */
export class Recorder {
  /** Given each line exactly as it is, secrets and all. */
  readonly listeners = new Set<(line: Line) => void>();

  constructor(
    private readonly serverId: string,
    private readonly secrets: Secrets,
    private readonly sink: TrafficSink | undefined,
  ) {}

  record(line: Line): number | undefined {
    for (const listener of this.listeners) listener(line);
    if (!this.sink) return undefined;
    const { hide, originals } = this.secrets;
    const id = this.sink.nextId();
    const body = originals.keep(trafficKey(id), line.body, hide(line.body));
    // A message's summary is cut from it, and so has no secret that the message has not.
    const isClean = body === line.body && line.kind !== 'http';
    const brief = (text: string) => truncate(isClean ? text : hide(text.slice(0, SEARCHED_LENGTH)), SUMMARY_LENGTH);
    this.sink.write({
      ...line,
      id,
      time: Date.now(),
      serverId: this.serverId,
      failed: line.failed ?? false,
      method: line.method && brief(line.method),
      summary: brief(line.summary ?? body),
      size: Buffer.byteLength(line.body),
      body,
    });
    return id;
  }

  /** Records something that the workbench did or noticed. */
  event(text: string, failed = false): void {
    this.record({ kind: 'event', body: text, failed });
  }

  backlog(): Promise<void> | undefined {
    return this.sink?.backlog();
  }
}

const brief = (value: Json | undefined) => asString(value) ?? (value === undefined ? '' : stringifyJson(value));

function summarizeParams(method: string, { _meta, ...params }: JsonObject): string {
  if (method === 'notifications/message') return `${brief(params.level)}: ${brief(params.data)}`;
  if (method === 'notifications/progress') {
    const total = params.total === undefined ? '' : ` of ${brief(params.total)}`;
    return `${brief(params.progress)}${total} ${brief(params.message)}`;
  }
  if (typeof params.name === 'string') return `${params.name} ${brief(params.arguments)}`;
  return asString(params.uri) ?? (Object.keys(params).length > 0 ? brief(params) : '');
}

/** The telling part of a message, for its line in the traffic pane. */
export function summarize(message: JsonObject, text: string): string {
  if (typeof message.method === 'string') return summarizeParams(message.method, asObject(message.params)).trim();
  if (message.error != null) return `${brief(asObject(message.error).code)} ${brief(asObject(message.error).message)}`;
  if (!('result' in message)) return text;
  // A result may be too large to write out again, and what follows it in the text is then past any summary's end.
  const start = text.length > SEARCHED_LENGTH && /"result"\s*:\s*/.exec(text);
  const rest = start ? text.slice(start.index + start[0].length) : '';
  return rest.length > SEARCHED_LENGTH ? rest : stringifyJson(message.result);
}
