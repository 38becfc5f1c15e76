import type { FrameEvent } from '#shared/apps/app.ts';
import { isFault } from '#shared/apps/console.ts';
import { formatCount } from '#shared/format.ts';
import type { RawLine } from './console-lines.ts';
import { SourceMaps } from './source-maps.ts';

/** A long line weighs as much as several. */
const CHARACTERS_A_LINE = 500;
const LINES_A_SECOND = 1000;
/** How far an App may be ahead of that pace. Past `shown`, only some faults are. */
const AHEAD = { shown: 1000, faults: 100, stopped: 10_000 };
const LEFT_OUT_TOLD_MS = 500;

/** Passes one App's lines on in order, through their source maps, and no faster than the window can take them. */
export class AppConsole {
  readonly maps: SourceMaps;
  private queue = Promise.resolve();
  private readonly notes = new Set<string>();
  private pace = { ahead: 0, at: 0, faults: 0 };
  private leftOut = 0;
  private readonly explained = new Set<string | undefined>();

  constructor(
    readonly devOrigins: string[],
    private readonly emit: (event: FrameEvent) => void,
  ) {
    this.maps = new SourceMaps(devOrigins);
  }

  say(line: RawLine | undefined): void {
    if (!line || this.pace.ahead > AHEAD.stopped || (line.kind === 'note' && this.notes.has(line.text))) return;
    if (line.kind === 'note') this.notes.add(line.text);
    // Chromium follows the cause of a refusal with a bare "failed".
    if (line.isBare && this.explained.delete(line.address)) return;
    if (line.address && !line.isBare && this.explained.size < AHEAD.shown) this.explained.add(line.address);
    const at = performance.now();
    const behind = Math.max(0, this.pace.ahead - ((at - this.pace.at) * LINES_A_SECOND) / 1000);
    const ahead = behind + Math.ceil((line.text.length + 1) / CHARACTERS_A_LINE);
    const faults = ahead > AHEAD.shown ? this.pace.faults + Number(isFault(line)) : 0;
    this.pace = { ahead, at, faults };
    if (ahead > AHEAD.stopped) this.emit({ type: 'flooded' });
    else if (ahead <= AHEAD.shown || (isFault(line) && faults <= AHEAD.faults)) this.pass(line);
    else if (++this.leftOut === 1) setTimeout(() => this.tellLeftOut(), LEFT_OUT_TOLD_MS);
  }

  loadedAgain(): void {
    this.maps.clear();
    this.notes.clear();
    this.pass({ kind: 'host', level: 'debug', text: 'The App loaded itself again.', clears: true });
  }

  private tellLeftOut(): void {
    const text = `${formatCount(this.leftOut)} lines came too fast to be shown. DevTools has the last of them.`;
    this.leftOut = 0;
    this.pass({ kind: 'host', level: 'warning', text });
  }

  private pass(raw: RawLine): void {
    const placing = this.maps.place(raw);
    this.queue = this.queue.then(async () => this.emit({ type: 'console', line: await placing })).catch(() => {});
  }
}
