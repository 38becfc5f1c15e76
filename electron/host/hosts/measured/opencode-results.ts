import { formatCount, plural } from '#shared/format.ts';
import { IMAGE_TYPES } from '#shared/images.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { type Delivery, FILE, imageTypeOf, PART_FIXES, text, textOf, unforeseen } from '../delivery.ts';
import { SDK_1_SCHEMA } from '../shapes.ts';
import { brokenReferenceIn } from './references.ts';

const MOST_BYTES = 51_200;
const MOST_LINES = 2000;
const LARGEST_ATTACHMENT = 10 * 2 ** 20;

function sizeOf(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${Math.ceil(bytes / 2 ** 20)} MB`;
}

function wholeLines(delivery: Delivery, whole: string): string {
  const [lines, size] = [whole.split('\n'), Buffer.byteLength(whole)];
  if (lines.length <= MOST_LINES && size <= MOST_BYTES) return whole;
  let bytes = -1;
  const first = lines.slice(0, MOST_LINES);
  const kept = first.filter((line) => {
    bytes += Buffer.byteLength(line) + 1;
    return bytes <= MOST_BYTES;
  });
  const start = kept.join('\n');
  const gone =
    kept.length < first.length ? `${size - Buffer.byteLength(start)} bytes` : `${lines.length - kept.length} lines`;
  delivery.sayCut(
    start
      ? `it cuts a result at ${formatCount(MOST_BYTES)} bytes or ${formatCount(MOST_LINES)} lines`
      : `its model gets only the path of a file, as the first line is over ${formatCount(MOST_BYTES)} bytes`,
  );
  const where = `The tool call succeeded but the output was truncated. Full output saved to: ${FILE}`;
  return `${start}\n\n...${gone} truncated...\n\n${where}\n${unforeseen('how to read it')}`;
}

/** It lists again without its SDK's checks if it cannot use an outputSchema. That spares the rest of the page too, unknown to us. */
const isChecked = ({ outputSchema }: JsonObject) =>
  outputSchema === undefined || (!SDK_1_SCHEMA(outputSchema) && brokenReferenceIn(outputSchema) === undefined);

export function deliverAsOpenCode(delivery: Delivery) {
  const failure = delivery.sdk1Failure(isChecked(delivery.exchange.tool));
  if (failure !== undefined) return delivery.done([text(failure)], true);
  const { result, blocks } = delivery;
  if (blocks.length === 0 && result.structuredContent && !result.isError)
    return delivery.done([text(wholeLines(delivery, delivery.structuredJson))]);
  delivery.dropStructured();
  if (result.isError) {
    for (const [index, { type }] of blocks.entries())
      if (type !== 'text') delivery.sayOf(index, 'lost', 'part-dropped', 'it keeps only the text of an error');
    return delivery.done(
      [text(delivery.texts.filter((each) => each.trim()).join('\n\n') || 'MCP tool returned an error')],
      true,
    );
  }
  const texts: string[] = [];
  const media: JsonObject[] = [];
  let omitted = 0;
  const attach = (index: number, mimeType: string, data: string) => {
    if (mimeType === 'application/pdf')
      return media.push({ type: 'resource', resource: { uri: '', mimeType, blob: data } });
    if (imageTypeOf(data)) return media.push({ type: 'image', mimeType, data });
    delivery.sayOf(index, 'lost', 'image-omitted', 'it leaves out an image that it cannot read', PART_FIXES.image);
    return omitted++;
  };
  for (const [index, block] of blocks.entries()) {
    const { text: words, blob, uri, mimeType = 'application/octet-stream' } = asObject(block.resource);
    if (block.type === 'text') texts.push(textOf(block));
    else if (block.type === 'image') attach(index, String(block.mimeType), String(block.data));
    else if (block.type !== 'resource')
      delivery.sayOf(
        index,
        'lost',
        'part-dropped',
        `it drops ${block.type === 'audio' ? 'audio' : 'a link to a resource'} without a word`,
      );
    else if (typeof words === 'string') texts.push(...(words ? [words] : []));
    else if (blob) {
      const [type, bytes] = [asString(mimeType) ?? '', Buffer.byteLength(String(blob), 'base64')];
      const isSupported = [...IMAGE_TYPES, 'application/pdf'].includes(type);
      if (isSupported && bytes <= LARGEST_ATTACHMENT) attach(index, type, String(blob));
      else {
        delivery.sayOf(
          index,
          'lost',
          'data-omitted',
          'it leaves out embedded data, but for an image or a PDF of up to 10 MiB',
        );
        const why = isSupported ? `exceeds ${sizeOf(LARGEST_ATTACHMENT)}` : 'is not a supported attachment type';
        texts.push(`[Binary MCP resource omitted: ${uri} (${type}, ${sizeOf(bytes)}) ${why}]`);
      }
    }
  }
  const omission = `\n\n[${plural(omitted, 'image')} omitted: could not be resized below the image size limit.]`;
  const output = wholeLines(delivery, texts.join('\n\n')) + (omitted > 0 ? omission : '');
  return delivery.done([...(output ? [text(output)] : []), ...media]);
}
