import { once } from 'node:events';
import type { Interface } from 'node:readline/promises';
import { text as readText } from 'node:stream/consumers';
import { formatDuration } from '#shared/format.ts';
import type { JsonObject } from '#shared/json.ts';

export interface TerminalFacts {
  /** Results go to a screen, and not into a file or pipe. */
  isScreen: boolean;
  /** A person can type. */
  canAsk: boolean;
  /** Whoever reads is a model: it gets no secret, and can be given pictures. */
  isModel?: boolean;
}

/** Whoever gave a command, in this process or another. */
export interface Terminal {
  /** Resolves once the result is out, which on a pipe can take a while. */
  write(result: string, encoding?: 'base64'): Promise<void>;
  say(diagnostic: string): void;
  /** Says what the command is waiting for. An empty text takes the line away. */
  progress(doing: string): void;
  /** Undefined if the person ended their input. */
  prompt(question: string): Promise<string | undefined>;
  readInput(): Promise<string>;
  attach?(media: JsonObject): void;
}

const TICK_MS = 250;
/** A quick command shows nothing. */
const SILENT_MS = 500;

/** The last line of a screen. */
class ProgressLine {
  isHeld = false;
  private doing = '';
  private since = 0;
  private isDrawn = false;

  constructor(private readonly screen: NodeJS.WriteStream) {
    if (screen.isTTY && process.env.TERM !== 'dumb') setInterval(() => this.draw(), TICK_MS).unref();
  }

  show(doing: string): void {
    if (this.doing === '') this.since = Date.now();
    this.doing = doing;
    if (doing === '') this.erase();
  }

  /** Makes room for other output. The line comes back with the next tick. */
  erase(): void {
    if (!this.isDrawn) return;
    this.screen.cursorTo(0);
    this.screen.clearLine(0);
    this.isDrawn = false;
  }

  private draw(): void {
    const waitedMs = Date.now() - this.since;
    if (this.doing === '' || this.isHeld || waitedMs < SILENT_MS) return;
    const text = `[${formatDuration(Math.ceil(waitedMs / 1000) * 1000)}] ${this.doing.replace(/\p{Cc}+/gu, ' ')}`;
    this.erase();
    // A line that wraps could not be erased, and only ASCII is sure to be one column wide.
    const columns = (this.screen.columns || 80) - 1;
    this.screen.write(text.slice(0, /[^ -~]/.test(text) ? columns / 2 : columns));
    this.isDrawn = true;
  }
}

const line = new ProgressLine(process.stderr);
let keyboard: Interface | undefined;

export const ownFacts = (): TerminalFacts => ({
  isScreen: process.stdout.isTTY === true,
  canAsk: process.getBuiltinModule('node:tty').isatty(0),
});

/** The streams of this process. */
export const ownTerminal: Terminal = {
  write(result, encoding) {
    // The result may not end its line, so the progress cannot come back after it.
    line.show('');
    return new Promise((resolve) => process.stdout.write(result, encoding, () => resolve()));
  },
  say(diagnostic) {
    line.erase();
    process.stderr.write(`${diagnostic}\n`);
  },
  progress: (doing) => line.show(doing),
  async prompt(question) {
    const { createInterface } = await import('node:readline/promises');
    line.erase();
    line.isHeld = true;
    keyboard?.close();
    const own = createInterface({ input: process.stdin, output: process.stderr });
    keyboard = own;
    const typed = await Promise.race([own.question(question), once(own, 'close').then(() => undefined)]).catch(
      () => undefined,
    );
    own.close();
    line.isHeld = false;
    return typed;
  },
  readInput: () => readText(process.stdin),
};
