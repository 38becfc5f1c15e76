import { type ComponentProps, useEffect, useMemo, useRef, useState } from 'react';
import { LIMITS } from '#shared/limits.ts';
import { useExtent } from '../ui/hooks.ts';
import { LinkedText } from '../ui/LinkedText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { rowStarts, rowStartsIn, sliceOf } from './rows.ts';

export const LINE_HEIGHT = 19;
/** Up to here text is laid out whole, so that all of it can be selected. */
const WHOLE_TEXT_LENGTH = 30_000;
const CHARACTER_WIDTH = 7.25;
const SIDE_ROOM = 36;

/** Up to this many rows, a view has no scroll bar of its own. */
const ROWS_SHOWN_WHOLE = 80;

/** As tall as its rows, but when they are many, no taller than the pane that it is in. */
export const fitted = (rows: number) => ({
  flex: 'none',
  height:
    rows <= ROWS_SHOWN_WHOLE ? rows * LINE_HEIGHT + 18 : `min(${rows * LINE_HEIGHT + 18}px, max(100cqh - 76px, 200px))`,
});

/** Lines of fixed-width text, of which only the visible ones are drawn. */
export function CodeRows(props: Omit<ComponentProps<typeof VirtualList>, 'rowHeight'>) {
  return <VirtualList className="code-rows" tabIndex={0} rowHeight={LINE_HEIGHT} {...props} />;
}

/** The rows of the first part are there at once, and the others follow. */
function useRowStarts(parts: string[], columns: number): number[] {
  const first = useMemo(() => (columns ? rowStarts(parts[0] ?? '', columns) : [0]), [parts, columns]);
  const [all, setAll] = useState<{ of: string[]; starts: number[] }>();
  useEffect(() => {
    if (!columns || parts.length === 1) return;
    let isWanted = true;
    rowStartsIn(parts, columns, () => (isWanted ? scheduler.yield() : Promise.reject())).then(
      (starts) => isWanted && setAll({ of: parts, starts }),
      () => {},
    );
    return () => {
      isWanted = false;
    };
  }, [parts, columns]);
  return all?.of === parts ? all.starts : first;
}

function LongText({ parts }: { parts: string[] }) {
  const ref = useRef<HTMLDivElement>(null);
  const width = useExtent(ref, 'clientWidth');
  const columns = width && Math.max(20, Math.floor((width - SIDE_ROOM) / CHARACTER_WIDTH));
  const starts = useRowStarts(parts, columns);
  return (
    <div ref={ref}>
      <CodeRows style={fitted(starts.length)} count={starts.length - 1}>
        {(index) => <div key={index}>{sliceOf(parts, starts[index], starts[index + 1]).replace(/\r?\n$/, '')}</div>}
      </CodeRows>
    </div>
  );
}

/** A text of many megabytes is read from the parts that it came in, if they are known. */
export const useParts = (text: string, parts?: string[]) =>
  useMemo(() => (parts && text.length > LIMITS.drawnBytes ? parts : [text]), [text, parts]);

export function TextView({ text, parts: given }: { text: string; parts?: string[] }) {
  const parts = useParts(text, given);
  if (text === '') return <p className="block-body soft">Empty</p>;
  return text.length > WHOLE_TEXT_LENGTH ? (
    <LongText parts={parts} />
  ) : (
    <pre className="block-body">
      <LinkedText text={text} />
    </pre>
  );
}

/** Twelve bytes are sixteen characters of base64, so each row is decoded alone. */
const BYTES_PER_ROW = 12;
const CHARACTERS_PER_ROW = 16;

function hexRow(base64: string, index: number): string {
  const offset = (index * BYTES_PER_ROW).toString(16).padStart(8, '0');
  try {
    const bytes = [
      ...Uint8Array.fromBase64(base64.slice(index * CHARACTERS_PER_ROW, (index + 1) * CHARACTERS_PER_ROW)),
    ];
    const digits = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    return `${offset}  ${digits.padEnd(BYTES_PER_ROW * 3)} ${String.fromCharCode(...bytes).replace(/[^ -~]/g, '·')}`;
  } catch {
    return `${offset}  not valid base64`;
  }
}

export function HexView({ base64 }: { base64: string }) {
  const packed = /\s/.test(base64.slice(0, 200)) ? base64.replace(/\s/g, '') : base64;
  const count = Math.ceil(packed.length / CHARACTERS_PER_ROW);
  return (
    <CodeRows style={fitted(count)} count={count}>
      {(index) => <div key={index}>{hexRow(packed, index)}</div>}
    </CodeRows>
  );
}
