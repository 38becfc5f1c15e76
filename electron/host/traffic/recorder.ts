import { truncate } from '#shared/format.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import type { Masker } from '../secrets/masker.ts';
import type { TrafficSink } from '../services.ts';

const SUMMARY_LENGTH = 240;
/** A summary is masked before it is cut, so that no cut leaves half a secret behind. */
const MASKED_PREFIX = 16_384;

export type Line = Pick<TrafficEntry, 'kind' | 'body'> &
  Partial<Pick<TrafficEntry, 'direction' | 'method' | 'summary' | 'failed' | 'pairId' | 'durationMs' | 'runId'>>;

/** Masks and numbers the traffic of one server. */
export class Recorder {
  constructor(
    private readonly serverId: string,
    private readonly masker: Masker,
    private readonly sink: TrafficSink | undefined,
  ) {}

  record(line: Line): number | undefined {
    if (!this.sink) return undefined;
    const { maskForKeeping: mask } = this.masker;
    const id = this.sink.nextId();
    this.sink.write({
      ...line,
      id,
      time: Date.now(),
      serverId: this.serverId,
      failed: line.failed ?? false,
      method: line.method && truncate(mask(line.method), SUMMARY_LENGTH),
      summary: truncate(mask((line.summary ?? line.body).slice(0, MASKED_PREFIX)), SUMMARY_LENGTH),
      size: Buffer.byteLength(line.body),
      body: mask(line.body),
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
