// A conversation as one model may be given it.

import type { ModelMessage } from 'ai';
import type { Part } from '#shared/chat.ts';
import { MASK } from '#shared/config/secrets.ts';
import { plural } from '#shared/format.ts';
import type { JsonObject } from '#shared/json.ts';
import { shortHash } from '../hash.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { breathing } from '../waiting.ts';
import { modelMessages, type Turn, textPart } from './messages.ts';
import type { ModelAccess } from './models.ts';

export interface ModelRequest {
  instructions?: string;
  turns: Turn[];
  tools: { name: string; description?: string; inputSchema: JsonObject }[];
  toolChoice?: 'auto' | 'none' | 'required';
  maxOutputTokens?: number;
  temperature?: number;
  stopSequences?: string[];
}

export interface SentFile {
  hash: string;
  mediaType: string;
  /** The place of its turn in the conversation. */
  turn: number;
}

export interface Prompt {
  /** Without secrets. */
  request: Omit<ModelRequest, 'turns'> & { messages: ModelMessage[] };
  files: SentFile[];
  /** A hash of each answer's reasoning that goes back. */
  reasoning: string[];
  hash?: string;
  leftOut?: string;
}

/** Claude signs a thought with the instructions, tools and messages before it, and refuses it after any others. */
const bindsReasoning = ({ name, needs: { provider } }: ModelAccess) =>
  provider === 'anthropic' || (provider === 'openrouter' && /claude/i.test(name));

function reasoningHash({ reasoning = [], providerOptions, calls = [] }: Turn): string | undefined {
  const sealed = [...reasoning, providerOptions, ...calls.map((call) => call.providerOptions)].filter(Boolean);
  return sealed.length > 0 ? shortHash(sealed) : undefined;
}

const withoutReasoning = (turn: Turn): Turn => ({
  ...turn,
  reasoning: undefined,
  providerOptions: undefined,
  calls: turn.calls?.map((call) => ({ ...call, providerOptions: undefined })),
});

/** Some endpoints repeat a call's id, or write one that the next provider would refuse. */
function withPortableIds(turn: Turn, used: Set<string>): Turn {
  const calls = turn.calls?.map((call) => {
    const id = /^[\w-]{1,40}$/.test(call.id) && !used.has(call.id) ? call.id : `call_${shortHash(used.size)}`;
    used.add(id);
    return { ...call, id };
  });
  return { ...turn, calls };
}

/** Some endpoints take a message's text only in one piece. */
function joinTexts(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (last?.type === 'text' && part.type === 'text') last.text += `\n${part.text}`;
    else joined.push({ ...part });
  }
  return joined;
}

function describeLeftOut(model: string, refused: { mediaType: string; reason: string }[]): string | undefined {
  const types = [...new Set(refused.map(({ mediaType }) => mediaType))].join(', ');
  const reason = refused.at(-1)?.reason;
  return reason && `${model} answered without ${plural(refused.length, 'file')} (${types}). ${reason}`;
}

const copies = new WeakMap<object, { stamp: string; copy: unknown }>();

/**
 * Each request repeats the tools and turns of the last. One is searched for secrets again only if more are known by now,
 * or if its `state`, which is all of it that can change, is another.
 */
function hiddenOnce<Value>(secrets: Secrets, source: object, state: unknown[], make: () => Value): Value {
  const { revision } = secrets;
  const stamp = JSON.stringify([revision, state]);
  const known = copies.get(source);
  if (known?.stamp === stamp) return known.copy as Value;
  const copy = secrets.hide(make());
  if (secrets.revision === revision) copies.set(source, { stamp, copy });
  return copy;
}

/** The texts of a turn only grow, and a call gets its result with its last status. */
const stateOf = (turn: Turn) => [
  turn.text.length,
  reasoningHash(turn),
  turn.calls?.map(({ id, status, arguments: written }) => [id, status, written.length]),
];

export async function promptOf({ turns, tools, ...given }: ModelRequest, access: ModelAccess): Promise<Prompt> {
  const { name, needs, secrets } = access;
  const breathe = breathing();
  const request: Prompt['request'] = { ...secrets.hide(given), tools: [], messages: [] };
  for (const tool of tools) {
    request.tools.push(hiddenOnce(secrets, tool.inputSchema, [tool.name, tool.description], () => tool));
    await breathe();
  }
  const prompt: Prompt = { request, files: [], reasoning: [] };
  if (bindsReasoning(access)) prompt.hash = shortHash(request.instructions, request.tools);
  const refused: Parameters<typeof describeLeftOut>[1] = [];
  const callIds = new Set<string>();

  function withOwnReasoning(turn: Turn): Turn {
    const hash = reasoningHash(turn);
    const isOwn = turn.author === name && turn.promptHash === prompt.hash;
    if (!hash || !isOwn || needs.refusedReasoning.includes(hash)) return withoutReasoning(turn);
    prompt.reasoning.push(hash);
    return turn;
  }

  function sendable(part: Part, turn: number): Part {
    if (part.type === 'text') return part;
    const { data, mediaType } = part;
    // A file cannot have dots in it, so one that holds a secret is left out whole.
    if (data.includes(MASK)) return textPart(`[${mediaType} with a secret, left out]`);
    const hash = shortHash(data);
    const reason = needs.refusedFiles[hash];
    if (reason) refused.push({ mediaType, reason });
    else prompt.files.push({ hash, mediaType, turn });
    return reason ? textPart(`[${mediaType} that you cannot read, left out]`) : part;
  }

  for (const [index, turn] of turns.entries()) {
    if (turn.status === 'failed') continue;
    // A model's own ids may mean something to it.
    if (turn.author === name) for (const { id } of turn.calls ?? []) callIds.add(id);
    const portable = withOwnReasoning(turn.author === name ? turn : withPortableIds(turn, callIds));
    await breathe();
    for (const message of hiddenOnce(secrets, turn, stateOf(portable), () => modelMessages(portable))) {
      const parts = message.role === 'user' && (message.content as Part[]).map((part) => sendable(part, index));
      const sent = parts ? { role: 'user' as const, content: joinTexts(parts) } : message;
      request.messages.push(sent);
      prompt.hash &&= shortHash(prompt.hash, sent);
    }
  }
  return { ...prompt, leftOut: describeLeftOut(name, refused) };
}
