import { isObject, type Json, pointerSegment, RawJson } from '#shared/json.ts';

const isLowSurrogate = (code: number) => code >= 0xdc00 && code <= 0xdfff;

/** Where each row starts when text is broken at line ends and at a width. The last entry is the end of the text. */
export function rowStarts(text: string, columns: number): number[] {
  const starts: number[] = [];
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf('\n', start);
    const lineEnd = found < 0 ? text.length : found;
    do {
      starts.push(start);
      start += columns + (isLowSurrogate(text.charCodeAt(start + columns)) ? 1 : 0);
    } while (start < lineEnd);
    start = lineEnd + 1;
  }
  starts.push(text.length);
  return starts;
}

/** The same for a text in parts, which are never joined. */
export async function rowStartsIn(parts: string[], columns: number, pause: () => unknown): Promise<number[]> {
  const starts: number[] = [];
  let [offset, lastRow] = [0, ''];
  for (const part of parts) {
    const text = lastRow + part;
    const found = rowStarts(text, columns);
    // The last row may go on in the next part.
    const [last = 0] = found.splice(-2);
    for (const start of found) starts.push(offset + start);
    [offset, lastRow] = [offset + last, text.slice(last)];
    await pause();
  }
  starts.push(offset, offset + lastRow.length);
  return starts;
}

export function sliceOf(parts: string[], from = 0, to = 0): string {
  let [text, offset] = ['', 0];
  for (const part of parts) {
    if (offset < to) text += part.slice(Math.max(0, from - offset), to - offset);
    offset += part.length;
  }
  return text;
}

/** Longer strings open into rows of this many characters. */
const STRING_COLUMNS = 100;
/** So many of the first rows are opened to begin with. */
const FIRST_ROWS = 150;
const PREVIEW_LENGTH = 100;

export interface JsonRow {
  depth: number;
  /** Absent for the lines of an opened string. */
  key?: string | number;
  value: Json;
  /** The value that the row shows, or shows a line of, and the JSON Pointer to it. */
  whole: Json;
  pointer: string;
  isOpen?: boolean;
  toggle?(): void;
}

export function canOpen(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.length > STRING_COLUMNS || value.includes('\n');
  if (Array.isArray(value)) return value.length > 0;
  if (isObject(value)) for (const _ in value) return true;
  return false;
}

/** An opened value. It knows only which of its children are open, so a million closed ones cost nothing. */
export class OpenValue {
  private readonly length: number;
  private readonly child: (index: number) => Pick<JsonRow, 'key' | 'value'>;
  private open: [index: number, child: OpenValue][] = [];

  constructor(private readonly value: Json) {
    if (typeof value === 'string') {
      const starts = rowStarts(value, STRING_COLUMNS);
      this.length = starts.length - 1;
      this.child = (index) => ({ value: value.slice(starts[index], starts[index + 1]) });
    } else if (isObject(value)) {
      const keys = Object.keys(value);
      this.length = keys.length;
      this.child = (index) => ({ key: keys[index], value: value[keys[index] ?? ''] ?? null });
    } else {
      const items = Array.isArray(value) ? value : [];
      this.length = items.length;
      this.child = (index) => ({ key: index, value: items[index] ?? null });
    }
  }

  get rowCount(): number {
    return this.open.reduce((count, [, child]) => count + child.rowCount, this.length);
  }

  openFirstRows(budget = { rows: FIRST_ROWS }): this {
    for (let index = 0; index < this.length && budget.rows-- > 0; index++) {
      const { value } = this.child(index);
      if (typeof value !== 'string' && canOpen(value))
        this.open.push([index, new OpenValue(value).openFirstRows(budget)]);
    }
    return this;
  }

  rowAt(position: number, depth = 0, above = ''): JsonRow {
    const pointerTo = (key?: string | number) => (key === undefined ? above : above + pointerSegment(key));
    let index = position;
    for (const [openIndex, child] of this.open) {
      if (index <= openIndex) break;
      const inside = child.rowCount;
      if (index <= openIndex + inside)
        return child.rowAt(index - openIndex - 1, depth + 1, pointerTo(this.child(openIndex).key));
      index -= inside;
    }
    const { key, value } = this.child(index);
    const row = { depth, key, value, whole: key === undefined ? this.value : value, pointer: pointerTo(key) };
    if (key === undefined || !canOpen(value)) return row;
    const isOpen = this.open.some(([openIndex]) => openIndex === index);
    const toggle = () => {
      const others = this.open.filter(([openIndex]) => openIndex !== index);
      this.open = isOpen
        ? others
        : [...others, [index, new OpenValue(value)] as [number, OpenValue]].sort(([a], [b]) => a - b);
    };
    return { ...row, isOpen, toggle };
  }
}

/** A value on one short line. Nested values are only hinted at. */
export function preview(value: Json | undefined, isNested = false): string {
  if (value instanceof RawJson) return value.text;
  if (typeof value === 'string')
    return JSON.stringify(value.slice(0, PREVIEW_LENGTH)) + (value.length > PREVIEW_LENGTH ? '…' : '');
  if (typeof value !== 'object' || value === null) return String(value);
  const [start, end] = Array.isArray(value) ? '[]' : '{}';
  if (isNested) return `${start}${canOpen(value) ? '…' : ''}${end}`;
  const parts = Array.isArray(value)
    ? value.slice(0, 7).map((item) => preview(item, true))
    : Object.keys(value)
        .slice(0, 7)
        .map((key) => `${key}: ${preview(value[key], true)}`);
  return `${start}${(parts.length === 7 ? parts.with(6, '…') : parts).join(', ')}${end}`;
}
