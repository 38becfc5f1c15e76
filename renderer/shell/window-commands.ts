import { flushSync } from 'react-dom';
import type { CommandId } from '#shared/commands.ts';
import { CHAT_COMMANDS } from '../chat/commands.ts';
import { openKnownFile, saveFile } from '../config/files.ts';
import { EVAL_COMMANDS } from '../evals/commands.ts';
import { openGallery } from '../gallery/GalleryPage.tsx';
import { request } from '../host/request.ts';
import { act, listedServers, stateLabel, useHost } from '../host/state.ts';
import { showToolAsSeen } from '../item/RequestPane.tsx';
import { SAVED_COMMANDS, saveCall } from '../saved/commands.ts';
import { sendComposed } from '../traffic/ComposerPage.tsx';
import { useTree } from '../tree/rows.ts';
import { confirmFirst } from '../ui/overlays.tsx';
import { askText, type Commands, commandOn, openPalette, type WindowCommand } from '../window/commands.tsx';
import { focusPart } from '../window/focus.ts';
import { activeItem, restartAndRun, runItem, shownRunId } from '../window/items.ts';
import { showPanel, useLayout } from '../window/layout.tsx';
import { maximise, useRoom } from '../window/room.ts';
import { activeTab, closeTabs, cycleTabs, openPage } from '../window/tabs.ts';
import type { SERVER_COMMANDS } from './server-commands.ts';

const host = useHost.getState;

function activeFile(): string | undefined {
  const page = activeTab()?.page;
  return page?.type === 'file' ? page.file : undefined;
}

function listServers(): void {
  const choices = listedServers().map((server) => ({
    title: server.name,
    detail: `${stateLabel(server)}, from ${server.source.label}`,
    run: () => openPage({ type: 'server', serverId: server.id }),
  }));
  openPalette('Pick a server', choices);
}

function switchProfile(): void {
  const { name: active, all } = host().profile;
  const choices = all.map((name) => ({
    title: name,
    detail: name === active ? 'in use' : undefined,
    run: () => act('profiles.use', { name, isNew: false }),
  }));
  openPalette('Pick a profile', [...choices, { title: 'New Profile…', run: newProfile }]);
}

const newProfile = () =>
  askText(
    'Name the new profile',
    (name) => `Create ${name}`,
    (name) => act('profiles.use', { name, isNew: true }),
  );

/** The commands for folders, files, profiles and the set of servers. */
const CONFIG_COMMANDS = {
  addServerByForm: { run: () => openPage({ type: 'form' }) },
  browseGallery: { run: openGallery },
  installManifest: {
    run: () =>
      request('files.pickManifest', {}).then(
        (manifest) => manifest !== undefined && openPage({ type: 'install', manifest }),
      ),
  },
  openFolder: { run: () => act('workspace.pick', { kind: 'folder' }) },
  openWorkspaceFile: { run: () => act('workspace.pick', { kind: 'file' }) },
  openRecent: {
    run: () =>
      openPalette(
        'Pick a recent folder',
        host().recentWorkspaces.map((path) => ({ title: path, run: () => act('workspace.open', { path }) })),
      ),
  },
  closeFolder: { applies: () => host().workspace !== null, run: () => act('workspace.close', {}) },
  openUserFile: { run: () => openKnownFile('user') },
  openFolderFile: { run: () => openKnownFile('folder') },
  openRemoteFile: {
    run: () =>
      askText(
        'Name an ssh host, as user@host',
        (target) => `Review VS Code's servers on ${target}`,
        (target) => act('servers.importRemote', { target }),
      ),
  },
  saveFile: commandOn(
    () => activeFile() ?? shownRunId(),
    (shown) => (typeof shown === 'string' ? saveFile(shown) : saveCall(shown)),
  ),
  openSettings: { run: () => openPage({ type: 'settings' }) },
  openSettingsFile: { run: () => openKnownFile('settings') },
  switchProfile: { run: switchProfile },
  newProfile: { run: newProfile },
  exportProfile: { run: () => act('profiles.export', {}) },
  importProfile: { run: () => act('profiles.import', {}) },
  listServers: { run: listServers },
  showInstalled: {
    run() {
      useTree.setState({ filter: '', toggled: Object.fromEntries(host().serverOrder.map((id) => [id, false])) });
      document.getElementById('server-tree')?.focus();
    },
  },
  manageAccounts: { run: () => openPage({ type: 'accounts' }) },
  manageInputs: { run: () => openPage({ type: 'inputs' }) },
  resetCachedLists: { run: () => act('servers.resetCachedLists', {}) },
  resetTrust: { run: () => act('servers.resetTrust', {}) },
} satisfies Commands<WindowCommand>;

function runUnderWay(): number | undefined {
  const id = shownRunId();
  return id !== undefined && useHost.getState().runs[id]?.status === 'running' ? id : undefined;
}

function runActive() {
  const page = activeTab()?.page;
  if (page?.type === 'item') return runItem(page.item);
  return page?.type === 'composer' && sendComposed(page.serverId);
}

const theme = (value: string): WindowCommand => ({ run: () => act('settings.set', { key: 'theme', value }) });

function clearing(what: 'traffic' | 'history', text: string): WindowCommand {
  const onConfirm = () => act(what === 'traffic' ? 'traffic.clear' : 'runs.clear', {});
  return { run: () => confirmFirst({ title: `Clear the ${what}?`, text, action: 'Clear', onConfirm }) };
}

export const WINDOW_COMMANDS: Record<Exclude<CommandId, keyof typeof SERVER_COMMANDS>, WindowCommand> = {
  ...CONFIG_COMMANDS,
  ...CHAT_COMMANDS,
  ...SAVED_COMMANDS,
  ...EVAL_COMMANDS,
  addServer: { run: () => openPage({ type: 'add' }) },
  tryDemo: { run: () => act('servers.addDemo', {}) },
  closeTab: commandOn(activeTab, (active) => closeTabs((tab) => tab === active)),
  closeOtherTabs: commandOn(activeTab, (active) => closeTabs((tab) => tab !== active)),

  showPalette: { run: () => openPalette() },
  focusFilter: {
    run() {
      flushSync(() => maximise(false));
      document.querySelector<HTMLInputElement>('#tree-filter')?.select();
    },
  },
  showTraffic: { run: () => showPanel('Traffic') },
  showProblems: { run: () => showPanel('Problems') },
  showHistory: { run: () => showPanel('History') },
  togglePanel: { run: () => useLayout.setState(({ isPanelOpen }) => ({ isPanelOpen: !isPanelOpen })) },
  toggleMaximised: commandOn(activeItem, () => maximise(!useRoom.getState().isMaximised)),
  nextTab: commandOn(activeTab, () => cycleTabs(1)),
  previousTab: commandOn(activeTab, () => cycleTabs(-1)),
  focusNextPart: { run: () => focusPart(1) },
  focusPreviousPart: { run: () => focusPart(-1) },
  useSystemTheme: theme('system'),
  useLightTheme: theme('light'),
  useDarkTheme: theme('dark'),

  run: { applies: () => ['item', 'composer'].includes(activeTab()?.page.type ?? ''), run: runActive },
  restartAndRun: commandOn(activeItem, restartAndRun),
  cancelRun: commandOn(runUnderWay, (id) => act('runs.cancel', { id })),
  showSeenBy: { applies: () => activeItem()?.kind === 'tools', run: showToolAsSeen },
  manageApprovals: { run: () => openPage({ type: 'approvals' }) },
  resetApprovals: { run: () => request('approvals.revoke', {}).then(() => openPage({ type: 'approvals' })) },
  clearTraffic: clearing(
    'traffic',
    'Every stored line of every server is deleted, and with them the timelines of runs.',
  ),
  clearHistory: clearing(
    'history',
    'Every finished run is deleted with its answer, and so are the conversations of trials. Drafts stay.',
  ),
};
