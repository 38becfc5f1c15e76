import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import type { AppLine } from '#shared/contract.ts';
import { formatMebibytes, truncate } from '#shared/format.ts';
import { asObject, asString } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';

const FLOOD = { messages: 500, characters: 2 * LIMITS.drawnBytes, withinMs: 1000 };

export interface FrameListener {
  record(line: AppLine): void;
  problem(text: string): void;
  warn(text: string): void;
  flooded(): void;
}

function textOf(data: unknown): string {
  try {
    return JSON.stringify(data) ?? 'undefined';
  } catch {
    return String(data);
  }
}

/** JSON-RPC with one frame. Unlike ext-apps' own transport, it records everything and explains what it refuses. */
export class FrameTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  private readonly life = new AbortController();
  private readonly methods = new Map<string, string>();
  private recent = { since: 0, messages: 0, characters: 0 };

  constructor(
    private readonly frame: HTMLIFrameElement,
    private readonly origin: string,
    private readonly listener: FrameListener,
  ) {}

  async start(): Promise<void> {
    const receive = ({ source, origin, data }: MessageEvent) =>
      source === this.frame.contentWindow && origin === this.origin && this.receive(data);
    window.addEventListener('message', receive, { signal: this.life.signal });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.post(message, JSON.stringify(message));
  }

  /** `params` is JSON text, which may be too long to write out again. */
  notify(method: string, params: string): void {
    const body = `{"jsonrpc":"2.0","method":${JSON.stringify(method)},"params":${params}}`;
    this.post(JSON.parse(body), body);
  }

  private post(message: JSONRPCMessage, body: string): void {
    if (this.life.signal.aborted) return;
    const method = this.note('out', message, body);
    if ('error' in message)
      this.listener.problem(`The App's ${method} was refused: ${truncate(message.error.message, 1000)}`);
    this.frame.contentWindow?.postMessage(message, this.origin);
  }

  async close(): Promise<void> {
    this.life.abort();
    this.onclose?.();
  }

  private receive(data: unknown): void {
    const body = textOf(data);
    if (performance.now() - this.recent.since > FLOOD.withinMs)
      this.recent = { since: performance.now(), messages: 0, characters: 0 };
    this.recent.characters += body.length;
    if (++this.recent.messages > FLOOD.messages || this.recent.characters > FLOOD.characters) {
      this.life.abort();
      this.listener.flooded();
      return;
    }
    let message: JSONRPCMessage;
    try {
      if (body.length > LIMITS.drawnBytes) throw new RangeError();
      message = parseJSONRPCMessage(JSON.parse(body));
    } catch (error) {
      const flaw =
        error instanceof RangeError ? `is larger than ${formatMebibytes(LIMITS.drawnBytes)}` : 'is not JSON-RPC 2.0';
      this.listener.problem(`The App posted a message that ${flaw}: ${truncate(body, 300)}`);
      return;
    }
    this.note('in', message, body);
    // The bridge drops the `_meta` of a message before its handler sees it.
    if ('openai/message' in asObject(asObject(asObject(message).params)._meta))
      this.listener.warn('"openai/message" is not supported here: a message only fills the chat box.');
    this.onmessage?.(message);
  }

  /** Records a message, and returns its method. A response has that of its request. */
  private note(direction: AppLine['direction'], message: JSONRPCMessage, body: string): string | undefined {
    const { id, method: own, error } = asObject(message);
    const key = `${(direction === 'in') === (own !== undefined)} ${id}`;
    const method = asString(own) ?? this.methods.get(key);
    if (own === undefined) this.methods.delete(key);
    else if (id !== undefined) this.methods.set(key, String(own));
    this.listener.record({ direction, method, body, failed: error !== undefined });
    return method;
  }
}
