import Papa from 'papaparse';
import { type KeyboardEvent, useMemo, useState } from 'react';
import { truncate } from '#shared/format.ts';
import { indexAfterKey } from '../ui/hooks.ts';
import { copyOnKey, ValueActions } from './copying.tsx';

const SIDEWAYS: Record<string, string> = { ArrowLeft: 'ArrowUp', ArrowRight: 'ArrowDown' };
const MOST_ROWS = 300;
const MOST_COLUMNS = 40;
const PARSED_LENGTH = 1_000_000;

export default function CsvTable({ text }: { text: string }) {
  const rows = useMemo(
    () => Papa.parse<string[]>(text.slice(0, PARSED_LENGTH), { preview: MOST_ROWS + 2, skipEmptyLines: true }).data,
    [text],
  );
  const isCut =
    rows.length > MOST_ROWS + 1 || text.length > PARSED_LENGTH || rows.some((row) => row.length > MOST_COLUMNS);
  const shown = rows.slice(0, MOST_ROWS + 1).map((row) => row.slice(0, MOST_COLUMNS));
  const [cursor, setCursor] = useState({ line: -1, column: 0 });
  function onKeyDown(event: KeyboardEvent<HTMLDivElement>) {
    const { key, currentTarget: frame } = event;
    if (!(key in SIDEWAYS) && indexAfterKey(key, 0, 1) === undefined) return copyOnKey(event);
    event.preventDefault();
    const line = indexAfterKey(key, cursor.line, shown.length) ?? Math.max(0, cursor.line);
    const width = shown[line]?.length ?? 1;
    const column = indexAfterKey(SIDEWAYS[key] ?? '', cursor.column, width) ?? Math.min(cursor.column, width - 1);
    setCursor({ line, column });
    frame.focus({ preventScroll: true });
    frame.querySelector('table')?.rows[line]?.cells[column]?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and has a cursor
    <div role="group" aria-label="Table" className="block-body markdown csv" tabIndex={0} onKeyDown={onKeyDown}>
      <table>
        <tbody>
          {shown.map((row, line) => {
            const Cell = line === 0 ? 'th' : 'td';
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a row has no other identity
              <tr key={line}>
                {[...row.entries()].map(([column, cell]) => {
                  const isCursor = line === cursor.line && column === cursor.column;
                  return (
                    <Cell
                      key={column}
                      className={isCursor ? 'cursor' : undefined}
                      onPointerDown={() => setCursor({ line, column })}
                    >
                      {truncate(cell, 300)}
                      {isCursor && <ValueActions value={cell} />}
                    </Cell>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
      {isCut && <p className="soft">The table shows only the beginning. Raw has all of it.</p>}
    </div>
  );
}
