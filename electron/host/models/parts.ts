import type { Part } from '#shared/chat.ts';
import { formatBytes, formatCount, isTextType } from '#shared/format.ts';
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';

/** What all three model APIs take. */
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
