import { formatBytes, truncate } from '#shared/format.ts';
import { describedBy } from '#shared/items.ts';
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { type CatalogKind, LISTS, type ListKind } from '#shared/mcp.ts';

const WIDEST_COLUMN = 48;

const line = (text: string) => (text.endsWith('\n') ? text : `${text}\n`);

export function formatColumns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, WIDEST_COLUMN)), 0),
  );
  return rows
    .map((row) =>
      line(
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      ),
    )
    .join('');
}

export const firstLineOf = (description = '') => truncate(description.trim().split('\n')[0] ?? '', 100);

export function formatList(kind: CatalogKind, items: Json[]): string {
  return formatColumns(
    items
      .map(asObject)
      .map((item) => [
        asString(item[LISTS[kind].identity]) ?? '(no name)',
        firstLineOf(asString(describedBy(kind, item).description) ?? asString(item.title)),
      ]),
  );
}

function formatBlock(block: JsonObject): string {
  const part = block.type === 'resource' ? asObject(block.resource) : block;
  const binary = asString(part.data) ?? asString(part.blob);
  if (typeof part.text === 'string') return line(part.text);
  if (block.type === 'resource_link') return line(`[link ${part.uri}]`);
  if (binary === undefined) return line(stringifyJson(block));
  const facts = [block.type ?? 'resource', part.uri, part.mimeType, formatBytes(Buffer.byteLength(binary, 'base64'))];
  return line(`[${facts.filter(Boolean).join(' ')}; --json has the data]`);
}

/** A result as a person or a pipe wants it. */
export function formatResult(kind: ListKind, result: JsonObject, isTerminal: boolean): string | Uint8Array {
  if (kind === 'prompts') {
    return asArray(result.messages)
      .map(asObject)
      .map(({ role, content }) => `${role}:\n${formatBlock(asObject(content))}`)
      .join('\n');
  }
  const blocks = asArray(kind === 'tools' ? result.content : result.contents).map(asObject);
  const [only] = blocks.length === 1 && kind !== 'tools' && !isTerminal ? blocks : [];
  // One resource into a file or pipe: its exact bytes.
  if (typeof only?.blob === 'string') return Buffer.from(only.blob, 'base64');
  if (typeof only?.text === 'string') return only.text;
  const needsStructured = result.structuredContent !== undefined && !blocks.some(({ type }) => type === 'text');
  return blocks.map(formatBlock).join('') + (needsStructured ? line(stringifyJson(result.structuredContent, 2)) : '');
}
