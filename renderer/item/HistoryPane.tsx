import { FlaskConical, Square, SquareCheck, Trash2, X } from 'lucide-react';
import { useEffect } from 'react';
import { create } from 'zustand';
import { plural } from '#shared/format.ts';
import { describeDuration, type Run } from '#shared/run.ts';
import { useHost, useRequest } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { RunVerdict } from '../ui/icons.tsx';
import { Empty } from '../ui/page.tsx';
import { Cell, Table, TimeCell, usePaging } from '../ui/Table.tsx';
import { runCommand } from '../window/commands.tsx';
import { openRun } from '../window/items.ts';

/** The runs that are to be saved as one flow. */
export const useTickedRuns = create<{ ids: number[] }>(() => ({ ids: [] }));

const isAnswered = ({ size, status }: Run) => size !== undefined || status === 'ok';

function tick(runs: Run[], isRange: boolean): void {
  const { ids } = useTickedRuns.getState();
  const given = runs.filter(isAnswered).map(({ id }) => id);
  const kept = isRange ? ids : ids.filter((id) => !given.includes(id));
  useTickedRuns.setState({ ids: [...kept, ...given.filter((id) => !ids.includes(id))] });
}

export function HistoryPane() {
  const { ids } = useTickedRuns();
  const { revision, evictedRuns } = useHost((state) => state.store);
  const paging = usePaging();
  const { latest: page } = useRequest('runs.page', paging.window, revision);
  const isEmpty = page?.total === 0;
  useEffect(() => {
    if (isEmpty) useTickedRuns.setState({ ids: [] });
  }, [isEmpty]);
  return (
    <>
      <div className="bar panel-tools">
        <span className="soft" role="status">
          {ids.length > 0 ? `${ids.length} selected` : page && plural(page.total, 'run')}
        </span>
        {ids.length > 0 && (
          <IconButton label="Select none" icon={X} onClick={() => useTickedRuns.setState({ ids: [] })} />
        )}
        <Button
          look={ids.length > 0 ? 'primary' : 'quiet'}
          icon={FlaskConical}
          disabled={ids.length === 0}
          title="Tick runs with a click or Space, and save them as one test"
          onClick={() => runCommand('saveFlow')}
        >
          Save as a Flow…
        </Button>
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
          <Table
            label="All runs"
            page={page}
            paging={paging}
            onSelect={openRun}
            isSelected={({ id }) => ids.includes(id)}
            onTick={tick}
          >
            {(run) => (
              <>
                <Cell
                  className="soft cell-tick"
                  data-tick
                  aria-label="Select"
                  title={isAnswered(run) ? undefined : 'It has no answer to save'}
                >
                  {isAnswered(run) && (ids.includes(run.id) ? <SquareCheck className="info" /> : <Square />)}
                </Cell>
                <TimeCell time={run.startedAt} />
                <Cell className="soft cell-server">{run.serverName}</Cell>
                <Cell className="cell-place">
                  <RunVerdict run={run} />
                </Cell>
                <Cell className="cell-method">{run.key}</Cell>
                <Cell className="soft grow">{run.arguments}</Cell>
                <Cell className="soft cell-number">{describeDuration(run)}</Cell>
              </>
            )}
          </Table>
        )}
      </div>
    </>
  );
}
