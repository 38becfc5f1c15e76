import { Pencil, SendHorizontal, Share, Trash2, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import { CHAT_TRAFFIC_ID } from '#shared/chat.ts';
import { formatBytes, formatCount, formatDuration, plural } from '#shared/format.ts';
import { LIMITS } from '#shared/limits.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import { request } from '../host/request.ts';
import { useHost, useRequest } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { SearchBox, Select } from '../ui/inputs.tsx';
import { SpeakerContext } from '../ui/LinkedText.tsx';
import { Empty } from '../ui/page.tsx';
import { Cell, Table, TimeCell, usePaging } from '../ui/Table.tsx';
import { TextBlock } from '../viewers/blocks.tsx';
import { HiddenNote } from '../viewers/HiddenNote.tsx';
import { attempt, commandMenu, runCommand } from '../window/commands.tsx';
import { openRunById } from '../window/items.ts';
import { Split } from '../window/layout.tsx';
import { openComposer } from './ComposerPage.tsx';
import { CHIPS, type Chip, filterOf, showAllTraffic, useTrafficView } from './store.ts';
import { kindLabel, TrafficCells } from './Timeline.tsx';

/** One line in full, with its request or its response. */
function TrafficDetail({ id }: { id: number }) {
  const [revealedId, setRevealedId] = useState<number>();
  const isExact = revealedId === id;
  const { value: entry, isLoaded } = useRequest('traffic.get', { id, isExact });
  const { value: pair } = useRequest('traffic.get', entry?.pairId === undefined ? null : { id: entry.pairId, isExact });
  const server = useHost((state) => state.servers[entry?.serverId ?? '']);
  const entries = [entry, pair].filter((found) => found !== undefined);
  const resend = async (serverId: string, sentId: number) =>
    openComposer(serverId, (await request('traffic.get', { id: sentId, isExact: true }))?.body ?? '');
  const sent = entries.find(({ direction, kind }) => direction === 'out' && kind !== 'http' && kind !== 'app');
  const runId = entry?.runId;
  const facts = [
    server?.name,
    entry && new Date(entry.time).toLocaleString(),
    entry?.durationMs !== undefined && formatDuration(entry.durationMs),
  ];
  return (
    <div className="pane" role="group" aria-label="Detail">
      <div className="bar">
        <span className="soft ellipsis grow">{facts.filter(Boolean).join(' · ')}</span>
        {runId !== undefined && runId !== SHARED_RUN && (
          <Button look="quiet" onClick={() => attempt(() => openRunById(runId))}>
            Open Run
          </Button>
        )}
        {sent && server && (
          <Button look="quiet" icon={Pencil} onClick={() => attempt(() => resend(server.id, sent.id))}>
            Edit and Resend
          </Button>
        )}
        <IconButton label="Close detail" icon={X} onClick={() => useTrafficView.setState({ selectedId: undefined })} />
      </div>
      {isLoaded && !entry && <Empty>This line is no longer stored.</Empty>}
      <div className="blocks">
        {entries.some(({ canReveal }) => canReveal) && (
          <HiddenNote isRevealed={isExact} onReveal={(isWanted) => setRevealedId(isWanted ? id : undefined)} />
        )}
        {entries.map((shown) => (
          <SpeakerContext key={shown.id} value={shown.serverId}>
            <TextBlock
              title={kindLabel(shown)}
              detail={
                shown.size > LIMITS.drawnBytes ? `only the beginning of ${formatBytes(shown.size)}` : shown.method
              }
              name={shown.kind}
              text={shown.body}
              mimeType={shown.method && shown.kind !== 'http' ? 'application/json' : 'text/plain'}
            />
          </SpeakerContext>
        ))}
      </div>
    </div>
  );
}

function useServerNames(): Record<string, string> {
  const servers = useHost((state) => state.servers);
  const imported = useHost((state) => state.importedServers);
  return useMemo(
    () => ({ ...Object.fromEntries(Object.values(servers).map(({ id, name }) => [id, name])), ...imported }),
    [servers, imported],
  );
}

function Tools({ total }: { total: number }) {
  const { serverId, runId, chips, failedOnly, search } = useTrafficView();
  const names = useServerNames();
  const set = useTrafficView.setState;
  const toggle = (chip: Chip) =>
    set({ chips: chips.includes(chip) ? chips.filter((other) => other !== chip) : [...chips, chip] });
  return (
    <div className="bar panel-tools">
      <span className="soft">{plural(total, 'line')}</span>
      {runId !== undefined && (
        <Button look="quiet" aria-pressed onClick={() => set({ runId: undefined })}>
          One run <X />
        </Button>
      )}
      <div className="row chips" role="group" aria-label="Kinds of traffic">
        {(Object.keys(CHIPS) as Chip[]).map((chip) => (
          <Button key={chip} look="quiet" aria-pressed={chips.includes(chip)} onClick={() => toggle(chip)}>
            {chip}
          </Button>
        ))}
        <Button look="quiet" aria-pressed={failedOnly} onClick={() => set({ failedOnly: !failedOnly })}>
          Errors
        </Button>
      </div>
      {(Object.keys(names).length > 1 || serverId) && (
        <Select
          aria-label="Traffic of"
          options={[
            { value: '', label: 'All servers' },
            ...Object.entries(names).map(([value, label]) => ({ value, label })),
          ]}
          value={serverId ?? ''}
          onChange={(id) => set({ serverId: id || undefined })}
        />
      )}
      <SearchBox
        label="Search traffic"
        placeholder="Search"
        value={search}
        onChange={(text) => set({ search: text })}
      />
      <IconButton
        label="Compose JSON-RPC"
        icon={SendHorizontal}
        onClick={() => runCommand('composeMessage', serverId)}
      />
      <IconButton
        label="Export or open traffic"
        icon={Share}
        onClick={commandMenu('Traffic', ['exportTraffic', 'importTraffic'])}
      />
      <IconButton label="Clear traffic" icon={Trash2} onClick={() => runCommand('clearTraffic')} />
    </div>
  );
}

export function TrafficPane() {
  const view = useTrafficView();
  const { revision, evicted } = useHost((state) => state.store);
  const names = useServerNames();
  const paging = usePaging();
  const filter = filterOf(view);
  const { latest: page } = useRequest('traffic.page', { filter, ...paging.window }, revision);
  const { selectedId } = view;

  const empty = Object.values(filter).some(Boolean) ? (
    <Empty actions={<Button onClick={showAllTraffic}>Show All</Button>}>No line matches.</Empty>
  ) : (
    <Empty>Start a server, and everything that it sends and receives appears here.</Empty>
  );
  return (
    <>
      <Tools total={page?.total ?? 0} />
      <div className="pane panel-body">
        {evicted > 0 && (
          <p className="soft table-note">
            The oldest {formatCount(evicted)} lines were removed to stay within the storage limit.
          </p>
        )}
        <Split name="traffic detail" share={55}>
          <div className="pane">
            {page?.total === 0 && empty}
            {page && page.total > 0 && (
              <Table
                label="All traffic"
                page={page}
                paging={paging}
                selectsOnMove
                isSelected={({ id, pairId }) =>
                  selectedId !== undefined && (id === selectedId || pairId === selectedId)
                }
                onSelect={({ id }) => useTrafficView.setState({ selectedId: id })}
              >
                {(row) => (
                  <>
                    <TimeCell time={row.time} />
                    <Cell className="soft cell-server">
                      {row.serverId === CHAT_TRAFFIC_ID ? 'Chat' : names[row.serverId]}
                    </Cell>
                    <TrafficCells row={row} />
                  </>
                )}
              </Table>
            )}
          </div>
          {selectedId !== undefined && <TrafficDetail id={selectedId} />}
        </Split>
      </div>
    </>
  );
}
