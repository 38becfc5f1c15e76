import { truncate } from '#shared/format.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import { EVENTS } from '../traffic/recorder.ts';

const KEPT = { lines: 10_000, characters: 32 * 2 ** 20 };

const isUnasked = ({ kind, direction, method = '', failed }: TrafficEntry) =>
  kind === 'event'
    ? failed
    : direction === 'in' &&
      (kind === 'stderr' ||
        kind === 'junk' ||
        (kind === 'notification' && !method.startsWith('notifications/subscriptions/')));

/** The latest of what a server has said by itself, until somebody takes it. */
export class Unasked {
  private lines: TrafficEntry[] = [];
  private characters = 0;
  private dropped = 0;
  private waiting: (() => void)[] = [];

  hear(entry: TrafficEntry): void {
    // What an earlier process said, such as its crash, must not be taken for news.
    const isNewProcess = entry.kind === 'event' && entry.method === EVENTS.start && this.lines.length > 0;
    if (isNewProcess) this.lines.push({ ...entry, body: 'It started again. The lines above are from before that.' });
    if (!isUnasked(entry)) return;
    const body = truncate(entry.body, KEPT.characters / 2);
    this.lines.push({ ...entry, body });
    this.characters += body.length;
    while (this.lines.length > KEPT.lines || this.characters > KEPT.characters) {
      this.characters -= this.lines.shift()?.body.length ?? 0;
      this.dropped++;
    }
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  /** Resolves once there is a line to take. */
  async any(): Promise<void> {
    if (this.lines.length === 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  take(): { lines: TrafficEntry[]; dropped: number } {
    const taken = { lines: this.lines, dropped: this.dropped };
    [this.lines, this.characters, this.dropped] = [[], 0, 0];
    return taken;
  }
}
