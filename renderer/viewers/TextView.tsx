import { useMemo, useRef } from 'react';
import { useExtent } from '../ui/hooks.ts';
import { VirtualList } from '../ui/VirtualList.tsx';
import { rowStarts } from './text-rows.ts';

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

function LongText({ text }: { text: string }) {
  const ref = useRef<HTMLDivElement>(null);
  const width = useExtent(ref, 'clientWidth');
  const columns = width && Math.max(20, Math.floor((width - SIDE_ROOM) / CHARACTER_WIDTH));
  const starts = useMemo(() => (columns ? rowStarts(text, columns) : [0]), [text, columns]);
  return (
    <div ref={ref}>
      <VirtualList
        className="code-rows"
        style={fitted(starts.length)}
        tabIndex={0}
        count={starts.length - 1}
        rowHeight={LINE_HEIGHT}
      >
        {(index) => <div key={index}>{text.slice(starts[index], starts[index + 1]).replace(/\r?\n$/, '')}</div>}
      </VirtualList>
    </div>
  );
}

export function TextView({ text }: { text: string }) {
  if (text === '') return <p className="block-body soft">Empty</p>;
  return text.length > WHOLE_TEXT_LENGTH ? <LongText text={text} /> : <pre className="block-body">{text}</pre>;
}
