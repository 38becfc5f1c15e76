import type { Attachment, ChatMessage, Part } from '#shared/chat.ts';
import { Fault } from '#shared/failure.ts';
import { estimateTokens, formatCount, truncate } from '#shared/format.ts';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { blockParts, isLeftOut, resourceParts, textOf } from '../models/messages.ts';

export function refuseTooLong(what: string, { length }: string): void {
  if (length <= LIMITS.modelCharacters) return;
  const sizes = `${formatCount(length)} characters, and the limit for chat is ${formatCount(LIMITS.modelCharacters)}`;
  throw new Fault('workbench', `${what} has ${sizes}.`);
}

export function attachment(key: string, label: string, parts: Part[]): Attachment {
  const text = textOf(parts);
  refuseTooLong(truncate(label, 200), text);
  return {
    key,
    label: truncate(label, 200),
    tokens: estimateTokens(text.length),
    isPartial: parts.some(isLeftOut),
    parts,
  };
}

/** Each attachment of a skill has a key that starts so. */
export const skillKey = (serverId: string, skillUri: string) => `skill ${serverId} ${skillUri} `;

/** What a `resources/read` returned. */
export function resourceAttachment(serverId: string, uri: string, result: JsonObject): Attachment {
  const contents = asArray(result.contents).map(asObject);
  const label = asString(contents[0]?.uri) ?? uri;
  return attachment(`${serverId}/${label}`, label, contents.flatMap(resourceParts));
}

/** What a `prompts/get` returned. All that is not text becomes an attachment. */
export function promptMessages(author: string, result: JsonObject): Omit<ChatMessage, 'id'>[] {
  return asArray(result.messages)
    .map(asObject)
    .map(({ role, content }) => {
      const block = asObject(content);
      const common = { role: role === 'assistant' ? role : 'user', author } as const;
      const text = block.type === 'text' ? asString(block.text) : undefined;
      refuseTooLong('A message of this prompt', text ?? '');
      if (text !== undefined) return { ...common, text };
      const label = asString(asObject(block.resource).uri ?? block.uri ?? block.mimeType) ?? 'content';
      return {
        ...common,
        text: '',
        attachments: [attachment(label, label, blockParts({ ...block, annotations: undefined }))],
      };
    });
}
