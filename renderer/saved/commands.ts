import { create } from 'zustand';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { useTickedRuns } from '../item/HistoryPane.tsx';
import { filterOf, showTraffic, useTrafficView } from '../traffic/store.ts';
import { lazyComponent } from '../ui/lazy.tsx';
import { showOverlay } from '../ui/overlays.tsx';
import { type Commands, commandOn, openPalette, type WindowCommand } from '../window/commands.tsx';
import { activeItem, shownRunId } from '../window/items.ts';
import { openPage } from '../window/tabs.ts';

export const useSelectedCall = create<{ file?: string }>(() => ({}));

const SnippetDialog = lazyComponent(() => import('../item/SnippetDialog.tsx'));
const SaveDialog = lazyComponent(() => import('./SaveDialog.tsx'));

// Only the folders that have saved calls are watched. Any other got its first while the user was elsewhere.
window.addEventListener('focus', () => act('saved.scan', {}));

function showSavedCalls(file = useSelectedCall.getState().file): void {
  useSelectedCall.setState({ file });
  openPage({ type: 'saved' });
}

/** With what was recorded in their Apps, which `saved` then lets go of. */
async function wanting(runIds: number[]) {
  const { shownAppOf, discard } = await import('../apps/recordings.ts');
  const runs = (await Promise.all(runIds.map((id) => request('runs.get', { id, isExact: true })))).flatMap(
    (run) => run ?? [],
  );
  const shown = await Promise.all(runs.map(async (run) => [run.id, await shownAppOf(run)] as const));
  const apps = Object.fromEntries(shown.flatMap(([id, app]) => (app ? [[id, app]] : [])));
  return { wanted: { runIds, apps }, saved: () => runs.forEach(discard) };
}

export async function saveCall(runId: number): Promise<void> {
  const { wanted, saved } = await wanting([runId]);
  showSavedCalls(await request('saved.create', wanted));
  saved();
}

/** As a new file, or as the next steps of one. A step that leaves nothing to decide is added at once. */
async function saveFlow(runIds: number[], into?: string): Promise<void> {
  const { wanted, saved } = await wanting(runIds);
  const plan = await request('saved.plan', { ...wanted, into });
  async function onSave(chosen: { name?: string; declined?: string[] }) {
    showSavedCalls(await request('saved.create', { ...wanted, into, ...chosen }));
    saved();
    if (!into) useTickedRuns.setState({ ids: [] });
  }
  if (into && plan.links.length + plan.offers.length + plan.warnings.length === 0) await onSave({});
  else showOverlay(SaveDialog, { plan, onSave });
}

function callsOfThisServer() {
  const { savedCalls, servers } = useHost.getState();
  const name = servers[activeItem()?.serverId ?? '']?.name;
  return savedCalls.filter(({ server }) => server !== undefined && server === name);
}

/** Saving, copying and sharing what was run. */
export const SAVED_COMMANDS = {
  saveCall: commandOn(shownRunId, saveCall),
  addStep: commandOn(
    () => (callsOfThisServer().length > 0 ? shownRunId() : undefined),
    (runId) =>
      openPalette(
        'Add this run as the last step of which saved call?',
        callsOfThisServer().map(({ name, file }) => ({ title: name, run: () => saveFlow([runId], file) })),
      ),
  ),
  saveFlow: {
    applies: () => useTickedRuns.getState().ids.length > 0,
    run: () => saveFlow(useTickedRuns.getState().ids),
  },
  copyCallAs: commandOn(activeItem, (item) => showOverlay(SnippetDialog, { item })),
  showSavedCalls: { run: () => showSavedCalls() },
  runSavedCalls: {
    applies: () => useHost.getState().savedCalls.length > 0,
    run() {
      showSavedCalls();
      act('saved.run', {});
    },
  },
  exportRun: commandOn(shownRunId, (runId) => request('traffic.export', { filter: { runId } })),
  exportTraffic: { run: () => request('traffic.export', { filter: filterOf(useTrafficView.getState()) }) },
  importTraffic: { run: () => request('traffic.import', {}).then((filter) => filter && showTraffic(filter)) },
} satisfies Commands<WindowCommand>;
