import type { AssistantContent, ModelMessage, ToolCallPart, ToolResultPart } from 'ai';
import type { ChatCall, ChatMessage, Part } from '#shared/chat.ts';
import { formatBytes, formatCount, isTextType } from '#shared/format.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';

/** What the model APIs have in common. A model may still refuse one. */
const READABLE_FILES = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;

export const textPart = (text: string): Part => ({ type: 'text', text });

export const textOf = (parts: Part[]) => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

export const isLeftOut = (part: Part) => part.type === 'text' && /^\[.*, left out\]$/.test(part.text);

function binaryPart(data: string, mediaType = 'application/octet-stream'): Part {
  const bytes = Buffer.byteLength(data, 'base64');
  // Only base64 passes: the AI SDK would take anything else for an address to download.
  const isReadable = READABLE_FILES.test(mediaType) && bytes <= LIMITS.modelFileBytes && !/[^\w+/=\s-]/.test(data);
  return isReadable ? { type: 'file', mediaType, data } : textPart(`[${mediaType}, ${formatBytes(bytes)}, left out]`);
}

export function resourceParts({ uri, text, blob, mimeType }: JsonObject): Part[] {
  const source = `uri=${JSON.stringify(asString(uri) ?? '')}`;
  if (typeof blob === 'string' && isTextType(asString(mimeType)))
    return resourceParts({ uri, text: Buffer.from(blob, 'base64').toString() });
  if (typeof blob === 'string') return [textPart(`<resource ${source} />`), binaryPart(blob, asString(mimeType))];
  return [textPart(`<resource ${source}>\n${asString(text) ?? ''}\n</resource>`)];
}

/** One content block. What the server addressed to the user alone gives no part. */
export function blockParts(raw: Json | undefined): Part[] {
  const block = asObject(raw);
  const { audience } = asObject(block.annotations);
  if (Array.isArray(audience) && audience.length > 0 && !audience.includes('assistant')) return [];
  if (block.type === 'text' && typeof block.text === 'string') return [textPart(block.text)];
  if (typeof block.data === 'string') return [binaryPart(block.data, asString(block.mimeType))];
  if (block.type === 'resource') return resourceParts(asObject(block.resource));
  return [textPart(stringifyJson({ ...block, _meta: undefined, annotations: undefined, icons: undefined }))];
}

/** A tool's result. Structured content stands in for its text, except an error's, and text past the limit is cut. */
export function resultParts({ content, structuredContent, isError }: JsonObject): Part[] {
  const blocks = asArray(content).filter(
    (block) => structuredContent === undefined || isError === true || asObject(block).type !== 'text',
  );
  const parts = blocks.flatMap(blockParts);
  const text = textOf([
    ...(structuredContent === undefined ? [] : [textPart(stringifyJson(structuredContent))]),
    ...parts,
  ]);
  const most = LIMITS.modelCharacters;
  const kept = text.length > most ? `${text.slice(0, most)}\n[Cut after ${formatCount(most)} characters]` : text;
  return [textPart(kept), ...parts.filter(({ type }) => type === 'file')];
}

type Options = ToolResultPart['providerOptions'];
export type Turn = Omit<ChatMessage, 'id'>;

const UNFINISHED = 'The call was stopped before it had a result.';

/** APIs refuse a call whose input is no object, so a malformed one is repeated in its result instead. */
function inputOf({ arguments: text }: ChatCall): object {
  try {
    const input = JSON.parse(text);
    return isObject(input) ? input : {};
  } catch {
    return {};
  }
}

function resultOf({ id, name, status, parts = [textPart(UNFINISHED)] }: ChatCall): ToolResultPart {
  const type = status === 'ok' || status === 'skipped' ? 'text' : 'error-text';
  const output = { type, value: textOf(parts) || '(no text)' } as const;
  return { type: 'tool-result', toolCallId: id, toolName: name, output };
}

const callOf = (call: ChatCall): ToolCallPart => ({
  type: 'tool-call',
  toolCallId: call.id,
  toolName: call.name,
  input: inputOf(call),
  providerOptions: call.providerOptions as Options,
});

/** An answer's parts in the order in which they came, since Anthropic refuses a thought that has moved. */
function answerParts({ text, reasoning = [], calls = [], providerOptions }: Turn): Exclude<AssistantContent, string> {
  let done = { characters: 0, calls: 0 };
  function upTo(place: typeof done) {
    const [words, made] = [text.slice(done.characters, place.characters), calls.slice(done.calls, place.calls)];
    done = place;
    const said = { type: 'text', text: words, providerOptions: providerOptions as Options } as const;
    return [...(words.trim() ? [said] : []), ...made.map(callOf)];
  }
  const thoughts = reasoning.flatMap(({ text, providerOptions, after }) => [
    ...upTo(after ?? done),
    { type: 'reasoning' as const, text, providerOptions: providerOptions as Options },
  ]);
  return [...thoughts, ...upTo({ characters: text.length, calls: calls.length })];
}

function assistantMessages(turn: Turn, attached: Part[]): ModelMessage[] {
  const { calls = [], providerOptions } = turn;
  const content = answerParts({ ...turn, text: [textOf(attached), turn.text].filter(Boolean).join('\n') });
  if (content.every(({ type }) => type === 'reasoning')) return [];
  const messages: ModelMessage[] = [{ role: 'assistant', content, providerOptions: providerOptions as Options }];
  if (calls.length > 0) messages.push({ role: 'tool', content: calls.map(resultOf) });
  // OpenAI's API takes no file in a tool's result.
  const files = calls.flatMap(({ parts = [] }) => parts.filter(({ type }) => type === 'file'));
  if (files.length > 0) messages.push({ role: 'user', content: [textPart('The tools also returned:'), ...files] });
  return messages;
}

/** A turn as the AI SDK takes it. An answer that failed is left out, so that it can be asked for again. */
export function modelMessages(turn: Turn): ModelMessage[] {
  const attached = turn.attachments?.flatMap(({ parts = [] }) => parts) ?? [];
  if (turn.role === 'assistant') return turn.status === 'failed' ? [] : assistantMessages(turn, attached);
  const content = [...attached, ...(turn.text ? [textPart(turn.text)] : [])];
  return content.length > 0 ? [{ role: 'user', content }] : [];
}
