import Papa from 'papaparse';
import { useMemo } from 'react';
import { truncate } from '#shared/format.ts';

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
  return (
    <div className="block-body markdown csv">
      <table>
        <tbody>
          {rows.slice(0, MOST_ROWS + 1).map((row, line) => {
            const Cell = line === 0 ? 'th' : 'td';
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a row has no other identity
              <tr key={line}>
                {row.slice(0, MOST_COLUMNS).map((cell, column) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: nor has a cell
                  <Cell key={column}>{truncate(cell, 300)}</Cell>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {isCut && <p className="soft">The table shows only the beginning. Raw has all of it.</p>}
    </div>
  );
}
