import type { CommandId } from '#shared/commands.ts';
import { openPalette } from '../commands/palette-store.ts';
import type { WindowCommand } from '../commands/window-commands.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { showSnippets } from '../item/SnippetDialog.tsx';
import { activeItem, shownRunId } from '../item/store.ts';
import { filterOf, showTraffic, useTrafficView } from '../traffic/store.ts';
import { saveCall, showSavedCalls } from './store.ts';

const hasRun = () => shownRunId() !== undefined;

function callsOfThisServer() {
  const { savedCalls, servers } = useHost.getState();
  const name = servers[activeItem()?.serverId ?? '']?.name;
  return savedCalls.filter(({ server }) => server !== undefined && server === name);
}

/** Saving, copying and sharing what was run. */
export const SAVED_COMMANDS = {
  saveCall: { applies: hasRun, run: () => saveCall(shownRunId() ?? 0) },
  addStep: {
    applies: () => hasRun() && callsOfThisServer().length > 0,
    run: () =>
      openPalette(
        'Add this run as the last step of which saved call?',
        callsOfThisServer().map(({ name, file }) => ({ title: name, run: () => saveCall(shownRunId() ?? 0, file) })),
      ),
  },
  copyCallAs: {
    applies: () => activeItem() !== undefined,
    run() {
      const item = activeItem();
      if (item) showSnippets(item);
    },
  },
  showSavedCalls: { run: () => showSavedCalls() },
  runSavedCalls: {
    applies: () => useHost.getState().savedCalls.length > 0,
    run() {
      showSavedCalls();
      act('saved.run', {});
    },
  },
  exportRun: { applies: hasRun, run: () => request('traffic.export', { filter: { runId: shownRunId() } }) },
  exportTraffic: { run: () => request('traffic.export', { filter: filterOf(useTrafficView.getState()) }) },
  importTraffic: { run: () => request('traffic.import', {}).then((filter) => filter && showTraffic(filter)) },
} satisfies Partial<Record<CommandId, WindowCommand>>;
