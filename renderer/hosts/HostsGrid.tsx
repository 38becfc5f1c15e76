import { LoaderCircle } from 'lucide-react';
import { type RefObject, useMemo } from 'react';
import { formatCount, plural, truncate } from '#shared/format.ts';
import { FATES, type HostColumn, type HostsTable } from '#shared/host-views.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { Matrix, TOTAL_ROW } from '../ui/Matrix.tsx';
import { FateIcon, toneOf } from './marks.tsx';
import { type Place, useRealRun } from './store.ts';

const HEAD_HEIGHT = { whole: 76, compact: 26 };

function Heading({ serverId, column: { host, basis } }: { serverId: string; column: HostColumn }) {
  const real = useRealRun(serverId, host);
  const how = basis.how === 'observed' ? <span className="info">run for real</span> : basis.how;
  return (
    <>
      <strong>{HOST_LABELS[host]}</strong>{' '}
      <span className="row">
        {real?.state === 'running' ? (
          <>
            <LoaderCircle className="spin" /> running
          </>
        ) : real?.state === 'failed' ? (
          <span className="error">run failed</span>
        ) : (
          how
        )}
      </span>{' '}
      <span className="ellipsis">{basis.version}</span> <span>{basis.date}</span>
    </>
  );
}

/** A large count leaves no room for the longest word, so its sign stands for it. */
function Tally({ column: { fate, count } }: { column: HostColumn }) {
  if (fate === 'fine' || count === 0) return fate;
  if (fate !== 'changed' || count < 100) return `${formatCount(count)} ${fate}`;
  return (
    <span className="row" role="img" aria-label={`${formatCount(count)} ${fate}`}>
      <FateIcon fate={fate} /> {formatCount(count)}
    </span>
  );
}

interface HostsGridProps {
  ref: RefObject<HTMLDivElement | null>;
  serverId: string;
  table: HostsTable;
  /** The tools that are shown, by their place in the table. */
  rows: number[];
  /** Leaves out each host's basis, to make room for the detail, which says it. */
  isCompact: boolean;
  place: Place | undefined;
  onPlace(place: Place | undefined): void;
}

/** Tools down and hosts across, under a row for the server as a whole. */
export function HostsGrid({
  ref,
  serverId,
  table: { columns, keys, cells, worst },
  rows,
  isCompact,
  place,
  onPlace,
}: HostsGridProps) {
  const key = place?.key;
  const row = useMemo(() => (key === undefined ? -1 : rows.findIndex((tool) => keys[tool] === key)), [rows, keys, key]);

  function name(index: number) {
    if (index === TOTAL_ROW) return { children: 'The whole server' };
    const children = truncate(keys[rows[index] ?? 0] ?? '', 300);
    return { className: 'mono ellipsis', title: children, children };
  }

  function cell(index: number, at: number) {
    const column = columns[at] as HostColumn;
    if (index === TOTAL_ROW)
      return { className: toneOf(column.fate), title: column.verdict, children: <Tally column={column} /> };
    const fate = FATES[Number(cells[at]?.[rows[index] ?? 0])] ?? 'fine';
    const children = (
      <>
        <FateIcon fate={fate} />
        {fate !== 'fine' && fate}
      </>
    );
    return { className: toneOf(fate), 'aria-label': fate, children };
  }

  return (
    <Matrix
      ref={ref}
      label="Tools by host"
      className={`hosts-grid ${isCompact ? 'compact' : ''}`}
      rowCount={rows.length}
      columnCount={columns.length}
      headHeight={HEAD_HEIGHT[isCompact ? 'compact' : 'whole']}
      corner={(rows.length < keys.length ? `${formatCount(rows.length)} of ` : '') + plural(keys.length, 'tool')}
      heading={(at) => <Heading serverId={serverId} column={columns[at] as HostColumn} />}
      name={name}
      cell={cell}
      row={key === undefined || row >= 0 ? row : undefined}
      column={columns.findIndex(({ host }) => host === place?.host)}
      onMove={(toRow, toColumn) =>
        onPlace({ host: columns[toColumn]?.host ?? place?.host ?? worst.host, key: keys[rows[toRow] ?? -1] })
      }
      onEnter={() => onPlace({ host: worst.host })}
      onEscape={() => onPlace(undefined)}
    />
  );
}
