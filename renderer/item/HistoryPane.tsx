import { Trash2 } from 'lucide-react';
import { formatDuration, plural } from '#shared/format.ts';
import { useHost, useRequest } from '../host/state.ts';
import { IconButton } from '../ui/Button.tsx';
import { RunVerdict } from '../ui/icons.tsx';
import { Empty } from '../ui/page.tsx';
import { Cell, Table, TimeCell, usePaging } from '../ui/Table.tsx';
import { runCommand } from '../window/commands.tsx';
import { openRun } from '../window/items.ts';

export function HistoryPane() {
  const { revision, evictedRuns } = useHost((state) => state.store);
  const paging = usePaging();
  const { latest: page } = useRequest('runs.page', paging.window, revision);
  return (
    <>
      <div className="bar panel-tools">
        <span className="soft">{page && plural(page.total, 'run')}</span>
        <IconButton label="Clear history" icon={Trash2} onClick={() => runCommand('clearHistory')} />
      </div>
      <div className="pane panel-body">
        {evictedRuns > 0 && (
          <p className="soft table-note">
            Removed the oldest {plural(evictedRuns, 'run')} to stay within the storage limit.
          </p>
        )}
        {page?.total === 0 && (
          <Empty>Each run is kept here with its arguments and its answer. Pick a tool and run it.</Empty>
        )}
        {page && page.total > 0 && (
          <Table label="All runs" page={page} paging={paging} onSelect={openRun}>
            {(run) => (
              <>
                <TimeCell time={run.startedAt} />
                <Cell className="soft cell-server">{run.serverName}</Cell>
                <Cell className="cell-place">
                  <RunVerdict run={run} />
                </Cell>
                <Cell className="cell-method">{run.key}</Cell>
                <Cell className="soft grow">{run.arguments}</Cell>
                <Cell className="soft cell-number">
                  {run.durationMs !== undefined && formatDuration(run.durationMs)}
                </Cell>
              </>
            )}
          </Table>
        )}
      </div>
    </>
  );
}
