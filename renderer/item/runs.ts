import type { Run } from '#shared/run.ts';
import { useHost } from '../host/state.ts';
import { useRequest } from '../host/useRequest.ts';
import { openPage, useTabs } from '../tabs/store.ts';
import { updateItem, useItems } from './store.ts';

/** Recent runs are in the host's state. Older ones come from the store. */
export function useRun(id: number | undefined): Run | undefined {
  const live = useHost((state) => (id === undefined ? undefined : state.runs[id]));
  return useRequest('runs.get', live || id === undefined ? null : { id }).value ?? live;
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
