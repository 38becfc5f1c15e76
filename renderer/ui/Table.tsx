import './table.css';
import { ArrowDownToLine } from 'lucide-react';
import { type ComponentProps, type KeyboardEvent, type MouseEvent, type ReactNode, useId, useState } from 'react';
import type { Page } from '#shared/traffic.ts';
import { Button } from './Button.tsx';
import { indexAfterKey } from './hooks.ts';
import { VirtualList } from './VirtualList.tsx';

const ROW_HEIGHT = 24;

const PAGE_STEP = 50;
const PAGE_ROWS = 200;

/** Which rows of a stored list to fetch: the last ones while it follows the end, or else those around the view. */
export function usePaging() {
  const [isFollowing, onFollowingChange] = useState(true);
  const [first, onFirstRowChange] = useState(0);
  const offset = isFollowing ? undefined : Math.max(0, Math.floor(first / PAGE_STEP) - 1) * PAGE_STEP;
  return { window: { offset, limit: PAGE_ROWS }, isFollowing, onFollowingChange, onFirstRowChange };
}
export type Paging = ReturnType<typeof usePaging>;

export function Cell({ className = '', ...props }: ComponentProps<'span'>) {
  // biome-ignore lint/a11y/useFocusableInteractive: the table holds the focus
  return <span role="gridcell" className={`ellipsis ${className}`} {...props} />;
}

interface TableProps<Row> {
  label: string;
  page: Page<Row>;
  paging?: Paging;
  children(row: Row): ReactNode;
  isSelected?(row: Row): boolean;
  /** With `selectsOnMove`, the arrow keys select too. Otherwise Enter does. */
  onSelect(row: Row): void;
  selectsOnMove?: boolean;
  /** For choosing several: by Space, or a click with Ctrl or on a `data-tick` cell. With Shift it is a range. */
  onTick?(rows: Row[], isRange: boolean): void;
}

/** One line a row, of which only a page is held and only the visible part drawn. */
export function Table<Row>({
  label,
  page,
  paging,
  children: renderCells,
  isSelected,
  onSelect,
  selectsOnMove,
  onTick,
}: TableProps<Row>) {
  const id = useId();
  const [cursor, setCursor] = useState(-1);
  const rowAt = (index: number) => page.rows[index - page.offset];
  const moveTo = (index: number, selects: boolean | undefined) => {
    const row = rowAt(index);
    setCursor(index);
    paging?.onFollowingChange(false);
    if (row && selects) onSelect(row);
  };
  const tick = (index: number, isRange: boolean) => {
    const from = isRange && cursor >= 0 ? cursor : index;
    const [first, last] = [Math.min(from, index) - page.offset, Math.max(from, index) - page.offset];
    onTick?.(page.rows.slice(Math.max(0, first), Math.max(0, last + 1)), isRange);
    moveTo(index, false);
  };
  function onClick({ target, shiftKey, ctrlKey, metaKey }: MouseEvent, index: number) {
    if (onTick && (shiftKey || ctrlKey || metaKey || (target as Element).closest('[data-tick]'))) tick(index, shiftKey);
    else moveTo(index, true);
  }
  function onKeyDown(event: KeyboardEvent) {
    const moved = indexAfterKey(event.key, cursor < 0 && paging ? page.total : cursor, page.total);
    const isTick = onTick && (event.key === ' ' || (event.shiftKey && moved !== undefined));
    if (moved === undefined && event.key !== 'Enter' && !isTick) return;
    event.preventDefault();
    if (isTick) tick(moved ?? cursor, moved !== undefined);
    else moveTo(moved ?? cursor, moved === undefined || selectsOnMove);
  }
  const { window: _, ...following } = paging ?? {};
  const resume = () => {
    setCursor(-1);
    paging?.onFollowingChange(true);
  };
  return (
    <div className="pane table-frame">
      <VirtualList
        {...following}
        role="grid"
        className="table"
        aria-label={label}
        aria-rowcount={page.total}
        aria-multiselectable={onTick && true}
        aria-activedescendant={rowAt(cursor) ? `${id}-${cursor}` : undefined}
        tabIndex={0}
        count={page.total}
        rowHeight={ROW_HEIGHT}
        activeIndex={cursor}
        onKeyDown={onKeyDown}
      >
        {(index) => {
          const row = rowAt(index);
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the table handles the keys
            // biome-ignore lint/a11y/useFocusableInteractive: the table holds the focus, and names its active row
            <div
              key={index}
              id={`${id}-${index}`}
              role="row"
              className={`table-row ${index === cursor ? 'cursor' : ''}`}
              aria-rowindex={index + 1}
              aria-selected={row !== undefined && isSelected?.(row)}
              onClick={(event) => onClick(event, index)}
            >
              {row === undefined ? <Cell /> : renderCells(row)}
            </div>
          );
        }}
      </VirtualList>
      {paging && !paging.isFollowing && page.total > 10 && (
        <Button className="table-follow" icon={ArrowDownToLine} onClick={resume}>
          Follow
        </Button>
      )}
    </div>
  );
}

const clock = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
});

export function TimeCell({ time }: { time: number }) {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  const date = () => new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
  return <Cell className="soft cell-time">{isToday ? clock.format(time) : date()}</Cell>;
}
