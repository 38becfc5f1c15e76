import { useHost } from '../host/state.ts';
import { useRequest } from '../host/useRequest.ts';
import { Cell, Table } from '../panel/Table.tsx';
import { usePaging } from '../panel/usePaging.ts';
import { Empty } from '../ui/Empty.tsx';
import { showMessage } from './store.ts';
import { TrafficCells } from './TrafficCells.tsx';

/** The traffic of one run: its request, progress, logs, stderr and answer. */
export function Timeline({ runId, startedAt }: { runId: number; startedAt: number }) {
  const revision = useHost((state) => state.store.revision);
  const paging = usePaging();
  const { latest: page } = useRequest('traffic.page', { filter: { runId }, ...paging.window }, revision);
  if (!page) return null;
  if (page.total === 0) return <Empty>The traffic of this run is no longer stored.</Empty>;
  return (
    <Table label="Timeline" page={page} paging={paging} onSelect={({ id }) => showMessage(id)}>
      {(row) => (
        <>
          <Cell className="soft cell-number">{(Math.max(0, row.time - startedAt) / 1000).toFixed(3)} s</Cell>
          <TrafficCells row={row} />
        </>
      )}
    </Table>
  );
}
