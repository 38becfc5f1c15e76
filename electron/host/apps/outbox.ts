import type { JsonObject } from '#shared/json.ts';

const MOST_KEPT = 200;

/** The notifications that wait for one App. Its page asks for them, in the window and in the player alike. */
export class Outbox {
  private readonly waiting: JsonObject[] = [];
  private wake = () => {};

  constructor(private readonly life: AbortSignal) {
    life.addEventListener('abort', () => this.wake());
  }

  add(method: string, params: JsonObject): void {
    if (this.waiting.push({ method, params }) > MOST_KEPT) this.waiting.shift();
    this.wake();
  }

  take(): JsonObject[] {
    return this.waiting.splice(0);
  }

  /** Waits for some. Rejects once the App is closed. */
  async next(): Promise<JsonObject[]> {
    if (this.waiting.length === 0 && !this.life.aborted) await new Promise<void>((wake) => (this.wake = wake));
    this.life.throwIfAborted();
    return this.take();
  }
}
