import { useRef } from 'react';
import { Fault } from '#shared/failure.ts';
import type { Run } from '#shared/run.ts';
import { request } from '../host/request.ts';
import { useHost } from '../host/state.ts';
import { useRequest } from '../host/useRequest.ts';
import { openPage, useTabs } from '../tabs/store.ts';
import { updateItem, useItems } from './store.ts';

/** Recent runs are in the host's state. Older ones come from the store. */
export function useRun(id: number | undefined): Run | undefined {
  const live = useHost((state) => (id === undefined ? undefined : state.runs[id]));
  const stored = useRequest('runs.get', live || id === undefined ? null : { id });
  // Newer runs push it out of the state, and it must not vanish until the store has answered.
  const lastLive = useRef(live);
  lastLive.current = live ?? (lastLive.current?.id === id && !stored.isLoaded ? lastLive.current : undefined);
  return stored.value ?? lastLive.current;
}

/** The whole answer of a run, once it has one. */
export function useResponse(run: Run | undefined): string | undefined {
  const { value } = useRequest(
    'runs.response',
    run?.size !== undefined && run.response === undefined ? { id: run.id } : null,
  );
  return run?.response ?? value;
}

/** The run in the result pane, if an item is open. */
export function useShownRunId(): number | undefined {
  const activeId = useTabs((tabs) => tabs.activeId);
  return useItems((items) => items[activeId ?? '']?.runId);
}

export function openRun({ id, serverId, kind, key }: Run): void {
  const item = { serverId, kind, key };
  updateItem(item, { runId: id, held: undefined });
  openPage({ type: 'item', item, title: key }, { isPreview: true });
}

export async function openRunById(id: number): Promise<void> {
  const run = await request('runs.get', { id });
  if (!run) throw new Fault('workbench', 'That run is no longer stored.');
  updateItem(run, { seed: run.arguments });
  openRun(run);
}
