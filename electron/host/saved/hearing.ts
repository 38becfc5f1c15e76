// What a server says besides its answer, during one step and soon after.

import { setImmediate } from 'node:timers/promises';
import { formatCount, formatDuration, truncate } from '#shared/format.ts';
import { asObject, asString, isObject, type Json, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { DEFAULT_WAIT_MS, type Expectations } from '#shared/saved/format.ts';
import { isSame } from '#shared/saved/snapshot.ts';
import { askForLogs } from '../protocol/logging.ts';
import { subscribe } from '../protocol/subscription.ts';
import type { Connection } from '../servers/connecting.ts';
import type { Server } from '../servers/server.ts';
import { type Line, summarize } from '../traffic/recorder.ts';
import { deferred, settlesWithin, unlessAborted } from '../waiting.ts';

const LINES_KEPT = 20;
const LINES_NAMED = 5;
const LINE_LENGTH = 500;

/** A notification, or with the method "stderr" a line of that. */
interface Heard {
  method: string;
  params: JsonObject;
}

interface Wanted {
  words: string;
  fits(heard: Heard): boolean;
}

/** An object may have more properties, at any depth. A list may have no more items. */
export function hasPart(whole: Json | undefined, part: Json | undefined): boolean {
  if (isObject(part) && isObject(whole))
    return Object.entries(part).every(([key, value]) => hasPart(whole[key], value));
  if (!Array.isArray(part) || !Array.isArray(whole)) return isSame(part, whole);
  return part.length === whole.length && part.every((item, index) => hasPart(whole[index], item));
}

const withValues = (words: string, values: JsonObject) =>
  Object.keys(values).length > 0 ? `${words} with ${stringifyJson(values)}` : words;

function wantedBy({ notifications = [], progress, log = [] }: Expectations): Wanted[] {
  const sent = (words: string, method: string, part: JsonObject): Wanted => ({
    words: withValues(words, part),
    fits: (heard) => heard.method === method && hasPart(heard.params, part),
  });
  const logged = (text: string): Wanted => ({
    words: `a log line that contains ${stringifyJson(text)}`,
    fits: ({ method, params: { data } }) =>
      /^(stderr|notifications\/message)$/.test(method) && (asString(data) ?? stringifyJson(data ?? '')).includes(text),
  });
  return [
    // The narrower come first, since each notification counts once.
    ...notifications
      .map(({ method, params = {} }) => sent(method, method, params))
      .sort((a, b) => b.words.length - a.words.length),
    ...(progress ? [sent('progress', 'notifications/progress', asObject(progress))] : []),
    ...[log].flat().map(logged),
  ];
}

/** One notification, progress or log line in words, for a step's page. */
export const describeHearing = (expect: Expectations) => wantedBy(expect)[0]?.words ?? '';

/** stderr is another pipe than the answer's, and may be read a turn later. */
async function pipesRead(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/** A server is silent about these until it is asked. */
async function askToHear(connection: Connection, { notifications = [], log }: Expectations, ended: AbortSignal) {
  const methods = notifications.map(({ method }) => method);
  if (log !== undefined || methods.includes('notifications/message'))
    await askForLogs(connection, 'debug').catch(() => {});
  const lists = methods.flatMap((method) => /^notifications\/(\w+)\/list_changed$/.exec(method)?.[1] ?? []);
  if (!connection.rpc.envelope || lists.length === 0) return;
  await subscribe(connection, Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])), ended);
}

export class Hearing {
  private readonly missing: Wanted[];
  private readonly isExpecting: boolean;
  private readonly complete = deferred();
  private readonly life = new AbortController();
  private readonly progressTokens = new Set<unknown>();
  private readonly stderrLines: string[] = [];
  private readonly others = { first: [] as string[], count: 0 };

  constructor(
    private readonly server: Server,
    private readonly expect: Expectations,
  ) {
    this.missing = wantedBy(expect);
    this.isExpecting = this.missing.length > 0;
  }

  /** Nothing that was said before this counts. */
  async begin(connection: Connection): Promise<void> {
    await askToHear(connection, this.expect, this.life.signal);
    await pipesRead();
    this.server.recorder.listeners.add(this.hear);
  }

  /** Waits for what is still to come, and says what never did. */
  async unmet(signal: AbortSignal | undefined): Promise<string[]> {
    const { missing, others, server, expect } = this;
    if (missing.length === 0) return [];
    const { waitMs = DEFAULT_WAIT_MS } = expect;
    const ends = [this.complete.promise, server.connection?.rpc.ended];
    await unlessAborted(settlesWithin(Promise.race(ends), waitMs), signal);
    await pipesRead();
    const more = others.count > LINES_NAMED ? [`and ${formatCount(others.count - LINES_NAMED)} more`] : [];
    const instead =
      others.count > 0 ? `Instead came: ${[...others.first, ...more].join('; ')}` : 'Nothing else came either.';
    const limit = server.running ? `within ${formatDuration(waitMs)} of the answer` : 'before the server ended';
    return missing.map(({ words }) => `Expected ${words}, and none came ${limit}. ${instead}`);
  }

  async stderr(): Promise<string[]> {
    await pipesRead();
    return this.stderrLines.map(this.shown);
  }

  end(): void {
    this.server.recorder.listeners.delete(this.hear);
    this.life.abort();
  }

  private readonly shown = (text: string) => truncate(this.server.secrets.hide(text), LINE_LENGTH);

  private readonly hear = ({ kind, direction, body }: Line): void => {
    if (kind === 'stderr') {
      if (this.stderrLines.push(body) > LINES_KEPT) this.stderrLines.shift();
      this.take({ method: kind, params: { data: body } }, () => body);
    }
    if (!this.isExpecting || (kind !== 'request' && kind !== 'notification')) return;
    const message = asObject(tryParseJson(body));
    const [method, params] = [String(message.method), asObject(message.params)];
    if (direction === 'out') this.progressTokens.add(asObject(params._meta).progressToken ?? null);
    else if (
      kind === 'notification' &&
      (method !== 'notifications/progress' || this.progressTokens.has(params.progressToken))
    )
      this.take({ method, params }, () => summarize(message, body));
  };

  private take(heard: Heard, summary: () => string): void {
    const { missing, others } = this;
    if (missing.length === 0) return;
    const fitting = missing.filter(({ fits }) => fits(heard));
    // One line may hold several of the texts.
    const isLog = /^(stderr|notifications\/message)$/.test(heard.method);
    for (const wanted of isLog ? fitting : fitting.slice(0, 1)) missing.splice(missing.indexOf(wanted), 1);
    if (fitting.length === 0 && ++others.count <= LINES_NAMED)
      others.first.push(this.shown(`${heard.method} ${summary()}`.trim()));
    if (missing.length === 0) this.complete.resolve();
  }
}
