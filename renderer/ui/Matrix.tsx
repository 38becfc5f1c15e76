// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, and names its active cell

import './matrix.css';
import {
  type ComponentProps,
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useId,
  useLayoutEffect,
} from 'react';
import { indexAfterKey } from './hooks.ts';
import { VirtualList } from './VirtualList.tsx';

const ROW_HEIGHT = 24;

/** The row above the others, which sums them up and does not scroll. */
export const TOTAL_ROW = -1;

interface MatrixProps {
  ref?: RefObject<HTMLDivElement | null>;
  label: string;
  className: string;
  rowCount: number;
  columnCount: number;
  headHeight: number;
  corner: ReactNode;
  heading(column: number): ReactNode;
  name(row: number): ComponentProps<'span'>;
  cell(row: number, column: number): ComponentProps<'span'>;
  /** Without a row, or with a column of -1, no cell is chosen. */
  row: number | undefined;
  column: number;
  /** The column may be one past either edge. */
  onMove(row: number, column: number): void;
  /** A key was pressed while no cell was chosen. */
  onEnter?(): void;
  onEscape?(): void;
}

/** Named rows against named columns, in which one cell is chosen by the mouse or the arrow keys. */
export function Matrix(props: MatrixProps) {
  const { ref, label, className, rowCount, columnCount, headHeight, row, column, onMove } = props;
  const id = useId();
  const isPlaced = column >= 0 && row !== undefined;
  const columns = [...Array(columnCount).keys()];
  useLayoutEffect(() => {
    if (column >= 0)
      document.getElementById(`${id}-${TOTAL_ROW}-${column}`)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [id, column]);

  function onKeyDown(event: KeyboardEvent) {
    const down = indexAfterKey(event.key, (row ?? TOTAL_ROW) + 1, rowCount + 1);
    const across = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, ' ': 0 }[event.key];
    if (event.key === 'Escape') props.onEscape?.();
    else if (down === undefined && across === undefined) return;
    else if (!isPlaced) props.onEnter?.();
    else onMove((down ?? row + 1) - 1, column + (across ?? 0));
    event.preventDefault();
  }

  const rowAt = (index: number) => (
    <div key={index} role="row" aria-rowindex={index + 3} className="matrix-row">
      <span role="rowheader" {...props.name(index)} onClick={() => onMove(index, column)} />
      {columns.map((at) => (
        <span
          key={at}
          id={`${id}-${index}-${at}`}
          role="gridcell"
          aria-selected={isPlaced && index === row && at === column}
          {...props.cell(index, at)}
          onClick={() => onMove(index, at)}
        />
      ))}
    </div>
  );
  const head = (
    <>
      <div role="row" aria-rowindex={1} className="matrix-row matrix-names">
        <span role="columnheader" className="ellipsis">
          {props.corner}
        </span>
        {columns.map((at) => (
          <span key={at} role="columnheader" onClick={() => onMove(TOTAL_ROW, at)}>
            {props.heading(at)}
          </span>
        ))}
      </div>
      {rowAt(TOTAL_ROW)}
    </>
  );
  return (
    <VirtualList
      ref={ref}
      role="grid"
      className={`matrix ${className}`}
      style={{ '--columns': columnCount } as CSSProperties}
      aria-label={label}
      aria-rowcount={rowCount + 2}
      aria-activedescendant={isPlaced ? `${id}-${row}-${column}` : undefined}
      tabIndex={0}
      head={{ height: headHeight + ROW_HEIGHT, content: head }}
      count={rowCount}
      rowHeight={ROW_HEIGHT}
      activeIndex={row ?? TOTAL_ROW}
      onKeyDown={onKeyDown}
    >
      {rowAt}
    </VirtualList>
  );
}
