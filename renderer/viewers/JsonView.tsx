import { ChevronRight } from 'lucide-react';
import { type KeyboardEvent, useMemo, useReducer, useState } from 'react';
import { formatCount, plural, truncate } from '#shared/format.ts';
import { type Json, RawJson } from '#shared/json.ts';
import { indexAfterKey } from '../ui/hooks.ts';
import { copyOnKey, ValueActions } from './copying.tsx';
import { canOpen, type JsonRow, OpenValue, preview } from './rows.ts';
import { CodeRows, fitted } from './TextView.tsx';

const INDENT = 14;

function Value({ row: { key, value, isOpen } }: { row: JsonRow }) {
  if (key === undefined && typeof value === 'string')
    return <span className="json-string">{value.replace(/\r?\n$/, '')}</span>;
  if (isOpen) {
    const size = Array.isArray(value)
      ? `[${formatCount(value.length)}]`
      : typeof value === 'string'
        ? plural(value.length, 'character')
        : '';
    return <span className="soft">{size}</span>;
  }
  const type = value instanceof RawJson ? 'number' : value === null ? 'boolean' : typeof value;
  return <span className={`json-${type}`}>{truncate(preview(value), 400)}</span>;
}

export function JsonView({ value }: { value: Json }) {
  const root = useMemo(() => new OpenValue(value).openFirstRows(), [value]);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [cursor, setCursor] = useState(-1);
  const [hovered, setHovered] = useState(-1);
  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const moved = indexAfterKey(event.key, cursor, root.rowCount);
    const row = cursor >= 0 && cursor < root.rowCount ? root.rowAt(cursor) : undefined;
    if (moved !== undefined) setCursor(moved);
    else if (row?.toggle && event.key === (row.isOpen ? 'ArrowLeft' : 'ArrowRight')) row.toggle();
    else return copyOnKey(event);
    event.preventDefault();
    // A button that has the focus may scroll out of being.
    event.currentTarget.focus();
    redraw();
  }
  if (typeof value === 'string' || !canOpen(value)) {
    return (
      <pre className="block-body">
        {typeof value === 'string' ? truncate(JSON.stringify(value), 30_000) : preview(value)}
      </pre>
    );
  }
  return (
    <CodeRows
      style={fitted(root.rowCount)}
      count={root.rowCount}
      activeIndex={cursor}
      onKeyDown={onKeyDown}
      onFocus={({ currentTarget }) => cursor < 0 && currentTarget.matches(':focus-visible') && setCursor(0)}
      onPointerLeave={() => setHovered(-1)}
    >
      {(index) => {
        const row = root.rowAt(index);
        const label = row.key !== undefined && (
          <span className={typeof row.key === 'number' ? 'soft' : undefined}>{truncate(String(row.key), 200)}: </span>
        );
        const toggle = () => {
          row.toggle?.();
          redraw();
        };
        return (
          <div
            key={index}
            className={`json-row ${index === cursor ? 'cursor' : ''}`}
            style={{ paddingLeft: (row.depth + 1.6) * INDENT }}
            onPointerEnter={() => setHovered(index)}
            onPointerDown={() => setCursor(index)}
          >
            {row.toggle ? (
              <button type="button" aria-expanded={row.isOpen} onClick={toggle}>
                <ChevronRight className={`twisty ${row.isOpen ? 'open' : ''}`} />
                {label}
              </button>
            ) : (
              label
            )}
            <Value row={row} />
            {(index === cursor || index === hovered) && <ValueActions value={row.whole} inner={row.pointer} />}
          </div>
        );
      }}
    </CodeRows>
  );
}
