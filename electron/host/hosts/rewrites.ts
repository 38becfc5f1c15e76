import { formatDuration } from '#shared/format.ts';
import type { HostName, SeenResult, SeenTools } from '#shared/hosts.ts';
import type { JsonObject } from '#shared/json.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { Delivery } from './delivery.ts';
import { chatgpt, claude, cursor } from './documented.ts';
import type { Exchange, Listing } from './facts.ts';
import { geminiCli } from './gemini-cli.ts';
import { HOSTS } from './hosts.ts';
import { notesOn, Offer } from './offer.ts';
import { opencode } from './opencode.ts';
import { vscode } from './vscode.ts';

/** What one host does to what passes through it. Its functions take any JSON, change none of it, and never throw. */
export interface Rewrites {
  /** Takes the offer through its steps. It is a generator if some are costly. */
  seeTools(offer: Offer): Generator<void> | undefined;
  seeResult(delivery: Delivery): Omit<SeenResult, 'host' | 'basis'>;
  /** What reaches the server of the arguments that its model wrote, where that differs. */
  sendArguments?(values: JsonObject, tool: JsonObject): JsonObject;
}

export const REWRITES: Record<HostName, Rewrites> = {
  'claude-code': claudeCode,
  codex,
  'gemini-cli': geminiCli,
  opencode,
  claude,
  chatgpt,
  vscode,
  cursor,
};

/** Yields wherever other work may go on. */
export function* seeingTools(host: HostName, listing: Listing): Generator<void, SeenTools> {
  const offer = new Offer(listing, HOSTS[host]);
  yield* REWRITES[host].seeTools(offer) ?? [];
  return { host, basis: HOSTS[host].basis, ...offer.done() };
}

export function seeTools(host: HostName, listing: Listing): SeenTools {
  for (const seeing = seeingTools(host, listing); ; ) {
    const step = seeing.next();
    if (step.done) return step.value;
  }
}

export function seeResult(host: HostName, exchange: Exchange): SeenResult {
  const { basis, callTimeoutMs = Infinity } = HOSTS[host];
  const seen = { host, basis, ...REWRITES[host].seeResult(new Delivery(exchange, basis)) };
  if ((exchange.durationMs ?? 0) <= callTimeoutMs) return seen;
  const late = notesOn(basis).lost({
    code: 'call-timeout',
    reason: `it may give up on a call after ${formatDuration(callTimeoutMs)}, and its model then gets an error`,
    fix: 'Answer sooner, with a handle by which a second tool fetches the outcome.',
  });
  return { ...seen, notes: [late, ...seen.notes] };
}
