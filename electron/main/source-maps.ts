import type { TraceMap } from '@jridgewell/trace-mapping';
import { net } from 'electron';
import { APP_SCHEME } from '#shared/apps/app.ts';
import type { ConsoleLine } from '#shared/apps/console.ts';
import { truncate } from '#shared/format.ts';
import { LIMITS } from '#shared/limits.ts';
import { readBody } from '../host/transports/network.ts';
import type { CallFrame, RawLine } from './console-lines.ts';

const FETCH_MS = 2000;
const MOST_FRAMES = 30;
const MOST_SCRIPTS = 5000;

/** An inline script starts somewhere in its document. */
export interface Script {
  url: string;
  sourceMapURL?: string;
  hasSourceURL?: boolean;
  startLine: number;
  startColumn: number;
  endLine: number;
}

/** The App's own address says nothing, and a dev server's origin and query little. */
function fileName(url: string): string {
  if (url.startsWith('blob:')) return 'blob';
  const name = url.replace(/^[\w-]+:\/\/[^/]*\/|[?#].*/g, '');
  return url.startsWith(APP_SCHEME) && /^[\da-f-]{36}$/.test(name) ? 'HTML' : truncate(name, 200);
}

/** The source maps of one App's scripts, each read when a line first needs it. */
export class SourceMaps {
  private scripts: (Script & { map?: Promise<TraceMap | undefined> })[] = [];

  constructor(private readonly devOrigins: string[]) {}

  add(script: Script): void {
    if (script.sourceMapURL && this.scripts.push(script) > MOST_SCRIPTS) this.scripts.shift();
  }

  clear(): void {
    this.scripts = [];
  }

  async place({ frames = [], hasStack, address: _, isBare: __, ...line }: RawLine): Promise<ConsoleLine> {
    const wanted = frames.filter(({ url }) => url).slice(0, hasStack ? MOST_FRAMES : 1);
    const places = await Promise.all(wanted.map((frame) => this.original(frame)));
    const stack = wanted.map(({ functionName: name }, index) =>
      name ? `at ${truncate(name, 200)} (${places[index]})` : `at ${places[index]}`,
    );
    const place = places.find((place) => !place.includes('node_modules')) ?? places[0];
    return { ...line, place, stack: hasStack && place ? stack : undefined };
  }

  private async original({ url, lineNumber, columnNumber = 0 }: CallFrame): Promise<string> {
    const startOf = (script: Script) => (script.hasSourceURL ? { startLine: 0, startColumn: 0 } : script);
    const script = this.scripts.findLast(
      (script) => script.url === url && startOf(script).startLine <= lineNumber && lineNumber <= script.endLine,
    );
    const asItIs = `${fileName(url)}:${lineNumber + 1}:${columnNumber + 1}`;
    if (!script) return asItIs;
    const { originalPositionFor } = await import('@jridgewell/trace-mapping');
    const { startLine, startColumn } = startOf(script);
    const at = {
      line: lineNumber - startLine + 1,
      column: columnNumber - (lineNumber === startLine ? startColumn : 0),
    };
    try {
      script.map ??= this.read(script);
      const map = await script.map;
      const found = map && originalPositionFor(map, at);
      return found?.source ? `${fileName(found.source)}:${found.line}:${found.column + 1}` : asItIs;
    } catch {
      return asItIs;
    }
  }

  /** A map is fetched only from a dev server that the App may reach itself, and from nowhere that this points to. */
  private async read({ url, sourceMapURL = '' }: Script): Promise<TraceMap | undefined> {
    const isInline = sourceMapURL.startsWith('data:');
    const address = isInline ? undefined : new URL(sourceMapURL, url);
    if (address && !this.devOrigins.includes(address.origin)) return undefined;
    const response = await (address
      ? net.fetch(address.href, { redirect: 'error', credentials: 'omit', signal: AbortSignal.timeout(FETCH_MS) })
      : fetch(sourceMapURL));
    const { text, isWhole } = await readBody(response, LIMITS.drawnBytes);
    const { AnyMap } = await import('@jridgewell/trace-mapping');
    return isWhole ? new AnyMap(text, address?.href ?? url) : undefined;
  }
}
