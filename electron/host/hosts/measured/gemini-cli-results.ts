import { formatCount } from '#shared/format.ts';
import { IMAGE_TYPES } from '#shared/images.ts';
import { asObject, asString, type JsonObject, stringifyJson } from '#shared/json.ts';
import { type Delivery, FILE, firstBytes, known, text, unforeseen } from '../delivery.ts';

const LONGEST_TEXT = 40_000;
const [HEAD, TAIL] = [8000, 32_000];
const MOST_BYTES = 64 * 1024;
/** About as much as its closing words take, with the path of a file in them. */
const CLOSING_BYTES = 400;

const fenced = (words: string) =>
  `<untrusted_context>\n${words.replaceAll('</untrusted_context>', '&lt;/untrusted_context&gt;')}\n</untrusted_context>`;

function withinBytes(delivery: Delivery, whole: string): string {
  if (Buffer.byteLength(whole) <= MOST_BYTES) return whole;
  delivery.sayCut(`it cuts a result at ${formatCount(MOST_BYTES)} bytes`);
  const closing = `\n... [Tool output truncated to conserve memory${unforeseen('where the rest is')}`;
  return firstBytes(whole, MOST_BYTES - CLOSING_BYTES) + unforeseen('a little more') + closing;
}

function withoutMiddle(delivery: Delivery, whole: string): string {
  if (whole.length <= LONGEST_TEXT) return whole;
  delivery.sayCut(`it cuts the middle from a text of over ${formatCount(LONGEST_TEXT)} characters`);
  const head = `Output too large. Showing first ${formatCount(HEAD)} and last ${formatCount(TAIL)} characters.`;
  const gap = `... [${formatCount(whole.length - LONGEST_TEXT)} characters omitted] ...`;
  return `${head} For full output see: ${FILE}\n${whole.slice(0, HEAD)}\n\n${gap}\n\n${whole.slice(-TAIL)}`;
}

function deliverError(delivery: Delivery, response: JsonObject) {
  const name = delivery.toolName;
  const call = `{"name":${JSON.stringify(name)},"args":${unforeseen('arguments')}}`;
  const parts = stringifyJson([{ functionResponse: { name, response } }]);
  const message = `MCP tool '${name}' reported tool error for function call: ${call} with response: ${parts}`;
  return delivery.done([text(message)], true);
}

function asParsed(block: JsonObject): JsonObject {
  const link = ['name', 'title', 'icons', 'uri', 'description', 'mimeType', 'size', 'annotations', '_meta', 'type'];
  const other = ['type', 'text', 'data', 'mimeType', 'resource', 'annotations', '_meta'];
  const kept = known(block, block.type === 'resource_link' ? link : other);
  if (kept.resource) kept.resource = known(asObject(kept.resource), ['uri', 'mimeType', '_meta', 'text', 'blob']);
  if (kept.annotations) kept.annotations = known(asObject(kept.annotations), ['audience', 'priority', 'lastModified']);
  return kept;
}

export function deliverAsGeminiCli(delivery: Delivery) {
  const failure = delivery.sdk1Failure();
  if (failure !== undefined) return deliverError(delivery, { error: { message: failure, isError: true } });
  const { result, blocks, toolName } = delivery;
  if (result.isError) {
    const parsed = { ...result, content: blocks.map(asParsed) };
    return deliverError(delivery, {
      ...known(parsed, ['_meta', 'content', 'structuredContent', 'isError']),
      ...parsed,
    });
  }
  delivery.dropStructured();
  const lines: string[] = [];
  const media: JsonObject[] = [];
  const stripped = new Set<string>();
  const attach = (index: number, what: string, mimeType: string, data: string) => {
    lines.push(`[Tool '${toolName}' provided the following ${what} with mime-type: ${mimeType}]`);
    if (/^(audio|video)\//.test(mimeType)) {
      stripped.add(mimeType);
      return delivery.sayOf(index, 'lost', 'audio-omitted', 'it leaves out audio and video');
    }
    if (!IMAGE_TYPES.includes(mimeType) && !/^(application\/pdf|text\/)/.test(mimeType))
      delivery.sayOf(
        index,
        'changed',
        'sent-unchecked',
        'it passes data of any type on to its model, which may refuse it',
      );
    media.push(
      mimeType.startsWith('image/')
        ? { type: 'image', mimeType, data }
        : { type: 'resource', resource: { uri: '', mimeType, blob: data } },
    );
  };
  for (const [index, block] of blocks.entries()) {
    const { text: words, blob, mimeType } = asObject(block.resource);
    if (block.type === 'text') lines.push(fenced(String(block.text)));
    else if (block.type === 'resource_link') lines.push(`Resource Link: ${block.title || block.name} at ${block.uri}`);
    else if (block.type !== 'resource') attach(index, `${block.type} data`, String(block.mimeType), String(block.data));
    else if (typeof words === 'string') lines.push(...(words ? [fenced(words)] : []));
    else if (blob) attach(index, 'embedded resource', asString(mimeType) || 'application/octet-stream', String(blob));
  }
  const isOneText = lines.length === 1 && media.length + stripped.size === 0;
  if (stripped.size > 0)
    lines.unshift(
      `[SYSTEM: Binary content (${[...stripped].join(', ')}) stripped from response due to protocol limitations.]`,
    );
  const output = withinBytes(delivery, isOneText ? withoutMiddle(delivery, lines.join()) : lines.join('\n'));
  return delivery.done([...(output ? [text(output)] : []), ...media]);
}
