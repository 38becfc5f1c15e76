import { formatCount, plural } from '#shared/format.ts';
import { IMAGE_TYPES } from '#shared/images.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { type Delivery, FILE, imageTypeOf, PART_FIXES, text, textOf, UNFORESEEN, unforeseen } from '../delivery.ts';
import { sdkResult } from '../shapes.ts';
import { brokenReferenceIn } from './references.ts';

const LONGEST_INLINE = 50_000;
const MOST_TOKENS = 25_000;
const IMAGE_TOKENS = 1600;
const PREVIEW = 2000;
const PATH_LENGTH = 200;
const LONGEST_ERROR = 11_024;
const ERROR_END = 5000;

const isImage = ({ type }: JsonObject) => type === 'image';

function sizeOf(bytes: number): string {
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, 'KB'] : [2 ** 20, 'MB'];
  return bytes < 2 ** 10 ? `${bytes} bytes` : `${Number((bytes / unit).toFixed(1))}${name}`;
}

const linkText = ({ name, uri, description }: JsonObject) =>
  `[Resource link: ${name}] ${uri}${description ? ` (${description})` : ''}`;

function convert(delivery: Delivery, block: JsonObject, index: number): JsonObject[] {
  if (block.type === 'text') return [text(textOf(block))];
  if (block.type === 'resource_link') return [text(linkText(block))];
  const { serverName } = delivery.exchange;
  const resource = block.type === 'resource' ? asObject(block.resource) : undefined;
  const source = resource
    ? `[Resource from ${serverName} at ${resource.uri}] `
    : `[${isImage(block) ? 'Image' : 'Audio'} from ${serverName}] `;
  if (typeof resource?.text === 'string') return [text(source + resource.text)];
  const data = asString(resource ? resource.blob : block.data) ?? '';
  const stated = asString((resource ?? block).mimeType) ?? '';
  const mimeType = block.type !== 'audio' && imageTypeOf(data);
  const lead = resource ? [text(source)] : [];
  if (mimeType) return [...lead, { type: 'image', mimeType, data }, text(`[Image: source: ${FILE}]`)];
  if (block.type !== 'audio' && IMAGE_TYPES.includes(stated)) {
    delivery.sayOf(index, 'lost', 'image-omitted', 'it leaves out an image that it cannot read', PART_FIXES.image);
    return [...lead, text(`[Image could not be processed: ${unforeseen('why')}]`), text(`[Image source: ${FILE}]`)];
  }
  const fix = isImage(block) ? PART_FIXES.image : undefined;
  delivery.sayOf(index, 'changed', 'saved-to-file', 'its model gets only the path of a file that holds the data', fix);
  const size = sizeOf(Buffer.from(data, 'base64').length);
  return [text(`${source}Binary content (${stated || 'unknown type'}, ${size}) saved to ${FILE}`)];
}

function shortenedError(delivery: Delivery, whole: string): JsonObject {
  const message = whole.trim() || 'Command failed with no output';
  if (message.length <= LONGEST_ERROR) return text(message);
  delivery.sayCut(`it keeps only the first and last ${formatCount(ERROR_END)} characters of an error`);
  const gap = `\n\n... [${message.length - 2 * ERROR_END} characters truncated] ...\n\n`;
  return text(message.slice(0, ERROR_END) + gap + message.slice(-ERROR_END));
}

function deliverError(delivery: Delivery) {
  const lines: string[] = [];
  const images = delivery.blocks.flatMap((block, index) => {
    const { mimeType, blob } = asObject(block.resource);
    if (isImage(block) || (blob && asString(mimeType)?.startsWith('image/'))) return convert(delivery, block, index);
    if (block.type === 'text') lines.push(textOf(block));
    else if (block.type === 'resource_link') lines.push(linkText(block));
    else delivery.sayOf(index, 'lost', 'part-dropped', 'it drops audio and embedded resources from an error');
    return [];
  });
  delivery.dropStructured();
  const content = [shortenedError(delivery, lines.length > 0 ? lines.join('\n') : 'Unknown error'), ...images];
  // The API takes no image in an error, so there it is said in words.
  return images.some(isImage)
    ? delivery.done([text('This tool call failed.\n'), ...content])
    : delivery.done(content, true);
}

function cutAmongImages(content: JsonObject[]): JsonObject[] {
  let left = MOST_TOKENS * 4;
  const kept = content.flatMap((block) => {
    const room = left;
    if (isImage(block) && room < IMAGE_TOKENS * 4) return [];
    left -= isImage(block) ? IMAGE_TOKENS * 4 : textOf(block).length;
    if (left >= 0) return [block];
    // The room that is left depends on the paths of the images' files.
    return room > 0 ? [text(textOf(block).slice(0, Math.max(0, room - 1000)) + unforeseen('a little more'))] : [];
  });
  return [...kept, text(`\n\n[OUTPUT TRUNCATED - exceeded ${MOST_TOKENS} token limit]${unforeseen('advice')}`)];
}

function previewOf(saved: string): string {
  const start = saved.slice(0, PREVIEW);
  const ownWords = start.split(UNFORESEEN).length - 1;
  const lineEnd = start.lastIndexOf('\n');
  if (ownWords === 0) return lineEnd > PREVIEW / 2 ? start.slice(0, lineEnd) : start;
  // Where it ends depends on the length of paths. The first half is always there.
  const sure = start.slice(0, Math.max(0, PREVIEW / 2 - ownWords * PATH_LENGTH));
  return sure.replace(/‹[^›]*$/, '') + unforeseen('more, up to 2 KB');
}

function withinLimits(delivery: Delivery, content: JsonObject[]): JsonObject[] {
  const asked = asObject(delivery.exchange.tool._meta)['anthropic/maxResultSizeChars'];
  const ownLimit = typeof asked === 'number' && asked > 0 ? Math.min(asked, 500_000) : undefined;
  const sum = (weigh: (block: JsonObject) => number) => content.reduce((total, block) => total + weigh(block), 0);
  const tokens = sum((block) => (isImage(block) ? IMAGE_TOKENS : Math.round(textOf(block).length / 4)));
  if (content.some(isImage)) {
    if (tokens <= MOST_TOKENS) return content;
    delivery.sayCut(`it cuts a result at about ${formatCount(MOST_TOKENS)} tokens`);
    return cutAmongImages(content);
  }
  const limit = ownLimit ?? LONGEST_INLINE;
  if (sum((block) => textOf(block).length) <= limit) return content;
  const saved = content.length > 1 ? JSON.stringify(content, null, 2) : content.map(textOf).join('');
  if (!ownLimit && tokens > MOST_TOKENS) {
    delivery.sayCut(`its model gets only the path of a file, for a result of over ${plural(MOST_TOKENS, 'token')}`);
    const where = `Output has been saved to ${FILE}\n${unforeseen('how to read it')}`;
    return [text(`Error: result (${unforeseen('size')}) exceeds maximum allowed tokens. ${where}`)];
  }
  delivery.sayCut(
    `its model gets a file's path and the first 2 KB, for a result of over ${plural(limit, 'character')}`,
  );
  const size = saved.includes(UNFORESEEN) ? unforeseen('size') : sizeOf(saved.length);
  const head = `Output too large (${size}). Full output saved to: ${FILE}`;
  return [text(`<persisted-output>\n${head}\n\nPreview (first 2KB):\n${previewOf(saved)}\n...\n</persisted-output>`)];
}

/** Why it fails the call in place of reading the result. */
function failureOf(delivery: Delivery): string | undefined {
  const { isModern, tool, serverName } = delivery.exchange;
  if (isModern && brokenReferenceIn(tool.outputSchema) !== undefined) {
    const reason = 'it fails each call of a tool whose outputSchema has a broken $ref';
    delivery.say('lost', {
      code: 'broken-reference',
      reason,
      fix: 'Point the $ref at a definition in the same schema.',
    });
    return `Tool '${delivery.toolName}' has an invalid outputSchema: ${unforeseen('the $ref')}`;
  }
  if (delivery.error) return delivery.error.message;
  const wrong = delivery.malformation(sdkResult(isModern));
  if (wrong?.startsWith(`${UNFORESEEN}_meta`))
    return "The server's response is not a valid MCP response, so it was not read. The request may have run.";
  if (wrong) return `MCP server "${serverName}" returned a malformed result that failed schema validation: ${wrong}`;
  return isModern && !delivery.result.isError ? delivery.outputFailure()?.message : undefined;
}

/** `name` is the tool's, as its model knows it. */
export function deliverAsClaudeCode(delivery: Delivery, name: string) {
  const failure = failureOf(delivery);
  if (failure !== undefined) return delivery.done([shortenedError(delivery, failure)], true);
  const { structuredContent, isError } = delivery.result;
  if (isError) return deliverError(delivery);
  const isStructured = structuredContent !== undefined;
  const content = delivery.blocks.flatMap((block, index) =>
    isStructured && block.type === 'text' ? [] : convert(delivery, block, index),
  );
  if (isStructured) {
    delivery.dropText();
    content.push(text(delivery.structuredJson));
  }
  const isBlank = content.every((block) => !isImage(block) && !textOf(block).trim());
  return delivery.done(isBlank ? [text(`(${name} completed with no output)`)] : withinLimits(delivery, content));
}
