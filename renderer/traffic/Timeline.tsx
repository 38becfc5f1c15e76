import { AppWindow, ArrowLeft, ArrowRight, Globe, Info, SquareTerminal, TriangleAlert } from 'lucide-react';
import { formatBytes, formatDuration } from '#shared/format.ts';
import type { TrafficRow } from '#shared/traffic.ts';
import { useHost, useRequest } from '../host/state.ts';
import { LinkedText, SpeakerContext } from '../ui/LinkedText.tsx';
import { Empty } from '../ui/page.tsx';
import { Cell, Table, usePaging } from '../ui/Table.tsx';
import { showMessage } from './store.ts';

const KIND_ICONS = { stderr: SquareTerminal, junk: TriangleAlert, http: Globe, app: AppWindow, event: Info };

export function kindLabel({ kind, direction }: TrafficRow): string {
  if (kind === 'junk') return direction === 'in' ? 'not a message' : 'raw text';
  return kind === 'event' ? 'workbench' : kind;
}

/** The part of a line that the traffic pane and a run's timeline share. */
export function TrafficCells({ row }: { row: TrafficRow }) {
  const { kind, direction, method, summary, failed, durationMs, size } = row;
  const isMessage = kind === 'request' || kind === 'response' || kind === 'notification';
  const Icon = isMessage ? (direction === 'out' ? ArrowRight : ArrowLeft) : KIND_ICONS[kind];
  const tone = failed ? 'error' : isMessage && direction === 'out' ? 'info' : kind === 'response' ? 'ok' : 'soft';
  return (
    <>
      <Cell className={`cell-icon ${tone}`}>
        <Icon aria-hidden={false} role="img" aria-label={`${kindLabel(row)}${direction === 'out' ? ' sent' : ''}`} />
      </Cell>
      {isMessage || kind === 'http' || kind === 'app' ? (
        <>
          <Cell className={`cell-method ${failed ? 'error' : isMessage ? '' : 'soft'}`}>
            {kind === 'app' && (direction === 'out' ? '→ ' : '← ')}
            {method?.replace(/^(ui\/)?notifications\//, '') ?? kind}
          </Cell>
          <Cell className="grow soft">{summary}</Cell>
          <Cell className="soft cell-number">{durationMs !== undefined && formatDuration(durationMs)}</Cell>
          <Cell className="soft cell-number cell-size">{isMessage && formatBytes(size)}</Cell>
        </>
      ) : (
        <>
          <Cell className={`cell-fixed ${tone}`}>{kindLabel(row)}</Cell>
          <Cell className={`grow cell-output ${kind === 'event' ? 'soft' : ''}`}>
            <SpeakerContext value={row.serverId}>
              {/* The keyboard reaches the links in the line's detail. */}
              <LinkedText text={summary} tabIndex={-1} />
            </SpeakerContext>
          </Cell>
        </>
      )}
    </>
  );
}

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
