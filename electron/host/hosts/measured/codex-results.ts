// A result as Codex gives it to a model that calls tools directly. A script of its default model gets it whole.

import { formatCount } from '#shared/format.ts';
import { asObject, asString, type Json, type JsonObject, RawJson, stringifyJson } from '#shared/json.ts';
import { type Delivery, firstBytes, imageTypeOf, known, PART_FIXES, text, textOf } from '../delivery.ts';
import { CODEX_RESULT } from '../shapes.ts';

const MOST_BYTES = 48_000;
/** It begins each result. It is left out here, but takes its room. */
const HEADING = 'Wall time: 0.0000 seconds\nOutput:';
const tokensOf = (bytes: number) => Math.ceil(bytes / 4);

function cutMiddle(whole: string, most: number): string {
  const bytes = Buffer.from(whole);
  if (bytes.length <= most) return whole;
  let tail = bytes.length - most / 2;
  while (((bytes[tail] ?? 0) & 0xc0) === 0x80) tail++;
  return `${firstBytes(whole, most / 2)}…${tokensOf(bytes.length - most)} tokens truncated…${bytes.subarray(tail)}`;
}

function cut(content: JsonObject[]): JsonObject[] {
  let [left, omitted] = [tokensOf(MOST_BYTES), 0];
  const kept = content.flatMap((block) => {
    if (block.type !== 'text') return [block];
    if (left <= 0) omitted++;
    const room = left;
    left -= tokensOf(Buffer.byteLength(textOf(block)));
    if (room <= 0) return [];
    return [left >= 0 ? block : text(cutMiddle(textOf(block), room * 4))];
  });
  return omitted > 0 ? [...kept, text(`[omitted ${omitted} text items ...]`)] : kept;
}

function rewritten(block: JsonObject): Json {
  const link = ['uri', 'name', 'title', 'description', 'mimeType', 'size', 'icons'];
  const kept = known(block, ['type', ...(block.type === 'resource' ? ['resource'] : link), '_meta', 'annotations']);
  const resource = asObject(kept.resource);
  if (kept.resource)
    kept.resource = known(resource, ['uri', 'mimeType', typeof resource.text === 'string' ? 'text' : 'blob', '_meta']);
  if (kept.annotations) {
    const annotations = known(asObject(kept.annotations), ['audience', 'priority', 'lastModified']);
    if (Number.isInteger(annotations.priority)) annotations.priority = new RawJson(`${annotations.priority}.0`);
    kept.annotations = annotations;
  }
  return kept;
}

function convert(delivery: Delivery, block: JsonObject, index: number): JsonObject[] {
  if (block.type === 'text') return block.text ? [text(textOf(block))] : [];
  if (block.type === 'audio') {
    delivery.sayOf(index, 'lost', 'audio-omitted', 'it leaves out audio');
    return [text('<audio content omitted because you do not support audio input>')];
  }
  if (block.type === 'image') {
    const data = (asString(block.data) ?? '').replace(/^data:[^,]{0,100},/, '');
    const mimeType = imageTypeOf(data);
    if (!mimeType)
      delivery.sayOf(index, 'lost', 'image-omitted', 'it leaves out an image that it cannot read', PART_FIXES.image);
    return [{ type: 'image', mimeType, data }];
  }
  if (asObject(block.resource).blob)
    delivery.sayOf(index, 'changed', 'base64-as-text', 'its model gets embedded data as base64 text');
  return [text(stringifyJson(rewritten(block)))];
}

function failureOf(delivery: Delivery): string | undefined {
  const { error } = delivery;
  if (!error) return delivery.malformation(CODEX_RESULT) && 'Unexpected response type';
  return `Mcp error: ${error.code}: ${error.message}${(error.data ?? null) === null ? '' : `(${stringifyJson(error.data)})`}`;
}

function contentOf(delivery: Delivery): JsonObject[] {
  const { serverName } = delivery.exchange;
  const failure = failureOf(delivery);
  if (failure) {
    const cause = failure.replaceAll('\n', '\n    ');
    return [
      text(HEADING),
      text(`tool call error: tool call failed for \`${serverName}/${delivery.toolName}\`\n\nCaused by:\n    ${cause}`),
    ];
  }
  const { structuredContent = null, isError } = delivery.result;
  if (isError) {
    const isPlain =
      structuredContent === null &&
      /error|fail|invalid|cannot|could not|not found|denied|unable/i.test(delivery.texts.join());
    delivery.say(isPlain ? 'routine' : 'changed', {
      code: 'error-unflagged',
      reason: 'in a direct call, its model is not told that the call failed',
      fix: 'Say in words that it failed.',
      pointer: '/isError',
    });
  }
  if (structuredContent === null)
    return [text(HEADING), ...delivery.blocks.flatMap((block, index) => convert(delivery, block, index))];
  delivery.dropText();
  for (const [index, { type }] of delivery.blocks.entries())
    if (type !== 'text')
      delivery.sayOf(
        index,
        'lost',
        'part-dropped',
        'in a direct call, its model gets nothing but structuredContent',
        'Leave structuredContent out of a result whose other parts the model needs.',
      );
  return [text(`${HEADING}\n${delivery.structuredJson}`)];
}

export function deliverAsCodex(delivery: Delivery) {
  const whole = contentOf(delivery);
  const once = cut(whole);
  const readable = once.map((block) =>
    block.type === 'image' && !block.mimeType ? text('image content omitted because it could not be processed') : block,
  );
  // It cuts again, and so tells its model of only the few tokens that the second cut takes.
  const content = cut(readable);
  if (once.some((block, index) => block !== whole[index]))
    delivery.sayCut(`it cuts the middle from a result of over ${formatCount(MOST_BYTES)} bytes`);
  delivery.say('routine', {
    code: 'script-mode',
    reason:
      'this is a direct call, as gpt-5.5 makes; its default model calls from a script, which gets the whole result and may print 40,000 characters of it',
  });
  const [first = {}, ...rest] = content;
  const json = textOf(first).slice(HEADING.length + 1);
  return delivery.done(json ? [text(json), ...rest] : rest);
}
