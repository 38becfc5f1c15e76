import { TrendingDown, TrendingUp } from 'lucide-react';
import { describeRate } from '#shared/evals/statistics.ts';
import type { EvalColumn, EvalTable } from '#shared/evals/window.ts';
import { plural } from '#shared/format.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { Matrix, TOTAL_ROW } from '../ui/Matrix.tsx';
import { intervalText, lookOf } from './parts.tsx';

const HEAD_HEIGHT = 44;
const TRENDS = { better: TrendingUp, worse: TrendingDown };
const STATES = { running: 'running', cancelled: 'cancelled', error: 'run error', finished: '' };

function Heading({ column }: { column?: EvalColumn }) {
  if (!column) return <strong>No run yet</strong>;
  const { model, as, status, staleBy, failure } = column;
  const state = failure ? STATES.error : STATES[status];
  const notes = [state, staleBy && 'stale', as && `as ${HOST_LABELS[as]}`].filter(Boolean).join(', ');
  return (
    <>
      <strong className="ellipsis" title={model.name}>
        {model.name}
      </strong>{' '}
      <span className={`ellipsis ${failure ? 'error' : ''}`}>{notes}</span>
    </>
  );
}

interface EvalGridProps {
  table: EvalTable;
  row: number;
  column: number;
  onMove(row: number, column: number): void;
}

/** Cases down and models across, under a row for all the cases together. */
export function EvalGrid({ table: { cases, columns }, ...place }: EvalGridProps) {
  function name(row: number) {
    const children = cases[row]?.prompt ?? 'All cases';
    return { className: 'ellipsis', title: children, children };
  }

  function cell(row: number, at: number) {
    const column = columns[at];
    const result = row === TOTAL_ROW ? column?.total : column?.cells[cases[row]?.key ?? ''];
    if (!result || (result.trials === 0 && result.status !== 'invalid'))
      return { className: 'soft', 'aria-label': 'not tried', children: '–' };
    const { status, trend, passed, trials } = result;
    const isStale = column?.staleBy !== undefined;
    const { Icon, tone } = lookOf(result, isStale);
    const Trend = trend && TRENDS[trend];
    const [count, interval] = trials > 0 ? [`${passed}/${trials}`, intervalText(result)] : [];
    const said = (rate?: string) =>
      [isStale && 'stale', status, rate, trend && `${trend} than before`].filter(Boolean).join(', ');
    const children = (
      <>
        <Icon />
        {count ?? status} <span className="soft">{interval}</span>
        {Trend && <Trend />}
      </>
    );
    return {
      className: tone,
      'aria-label': said(count && `${count} ${interval}`),
      title: said(describeRate(result)),
      children,
    };
  }

  return (
    <Matrix
      {...place}
      label="Cases by model"
      className="eval-grid"
      rowCount={cases.length}
      columnCount={Math.max(1, columns.length)}
      headHeight={HEAD_HEIGHT}
      corner={plural(cases.length, 'case')}
      heading={(at) => <Heading column={columns[at]} />}
      name={name}
      cell={cell}
    />
  );
}
