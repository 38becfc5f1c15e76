import { create } from 'zustand';
import { Cancelled, type Failure, Fault, failureOf, type Issue } from '#shared/failure.ts';
import { type ItemRef, itemId } from '#shared/items.ts';
import type { Run } from '#shared/run.ts';
import { type Draft, draftFromText } from '../form/draft.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { maximise } from './room.ts';
import { activeTab, keepTab, openPage, useTabs } from './tabs.ts';

/** What the window holds for one tool, resource or prompt. */
export interface ItemState {
  draft?: Draft;
  /** The run that the result pane shows. */
  runId?: number;
  /** The form's last run. One that a save started is compared with the form's run before, whatever ran in between. */
  sent?: { runId: number; beforeId?: number };
  /** The arguments of a run that was opened, for a form that has no draft. */
  seed?: string;
  /** When a real host was last asked to call it. */
  realCallAt?: number;
  isStarting?: boolean;
  wasTried?: boolean;
  /** Why the last attempt sent nothing. */
  held?: { issues: Issue[] } | { failure: Failure } | { note: string };
}

export const useItems = create<Record<string, ItemState | undefined>>(() => ({}));

export const itemState = (item: ItemRef): ItemState => useItems.getState()[itemId(item)] ?? {};

export function activeItem(): ItemRef | undefined {
  const page = activeTab()?.page;
  return page?.type === 'item' ? page.item : undefined;
}

export function shownRunId(): number | undefined {
  const item = activeItem();
  return item && itemState(item).runId;
}

export function updateItem(item: ItemRef, change: ItemState): void {
  useItems.setState({ [itemId(item)]: { ...itemState(item), ...change } });
}

// An item shows its newest run, whoever started it, except an App, which would replace itself.
useHost.subscribe(({ runs }, before) => {
  if (runs === before.runs) return;
  for (const run of Object.values(runs)) if (!before.runs[run.id] && !run.isByApp) updateItem(run, { runId: run.id });
});

export function editDraft(item: ItemRef, draft: Draft): void {
  updateItem(item, { draft, held: undefined });
  keepTab(itemId(item));
  act('items.saveDraft', { ...item, draft: draft.text });
}

/** What is set for Apps, and also goes with a call. */
export const callContext: { locale?: string } = {};

/** Sends the draft as it is at this moment. With a `text`, those arguments are sent, and the form keeps its own. */
export async function runItem(item: ItemRef, { force = false, isAutomatic = false, text = '' } = {}): Promise<void> {
  const { draft, isStarting, sent } = itemState(item);
  if (!draft || isStarting) return;
  updateItem(item, { isStarting: true, wasTried: true, held: undefined });
  if (item.kind !== 'resources') keepTab(itemId(item));
  try {
    const outcome = await request('runs.start', {
      ...item,
      ...callContext,
      arguments: text || draft.text,
      force,
      isAutomatic,
    });
    if ('issues' in outcome) {
      // They are shown at the form.
      maximise(false);
      return updateItem(item, { isStarting: false, held: outcome });
    }
    // The confirmation dialog may have changed them.
    if (!text && outcome.arguments !== draft.text) editDraft(item, draftFromText(outcome.arguments));
    const beforeId = isAutomatic ? sent?.runId : undefined;
    updateItem(item, { isStarting: false, sent: { runId: outcome.runId, beforeId } });
  } catch (error) {
    const failure = failureOf(error);
    const note = error instanceof Cancelled ? 'Denied. Nothing was sent.' : isAutomatic && failure.message;
    updateItem(item, { isStarting: false, held: note ? { note } : { failure } });
  }
}

export async function restartAndRun(item: ItemRef): Promise<void> {
  if ((await request('servers.restart', { serverId: item.serverId })).started) await runItem(item);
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
  const run = await request('runs.get', { id, isExact: true });
  if (!run) throw new Fault('workbench', 'That run is no longer stored.');
  updateItem(run, { seed: run.arguments });
  openRun(run);
}
