import { quoted } from '#shared/format.ts';
import { folderOf, skillUriIn } from '#shared/skills.ts';
import type { ServerView } from '#shared/state.ts';
import { openFile } from '../config/files.ts';
import { request } from '../host/request.ts';
import { accountOf, act, canStart, isDown, showFailure, useHost } from '../host/state.ts';
import { HOST_COMMANDS } from '../hosts/commands.ts';
import { showTraffic } from '../traffic/store.ts';
import { lazyComponent } from '../ui/lazy.tsx';
import { confirmFirst, showOverlay } from '../ui/overlays.tsx';
import { askText, type Commands, type ServerCommand } from '../window/commands.tsx';
import { activeTab, closeTabs, openPage, openSkill, serverIdOf } from '../window/tabs.ts';

const CopyAsDialog = lazyComponent(() => import('../config/CopyAsDialog.tsx'));

const isInFile = ({ source }: ServerView) => source.path !== undefined;
const isShareable = ({ source }: ServerView) => source.kind !== 'demo';

const accountIdOf = ({ id }: ServerView) => accountOf(useHost.getState().accounts, id)?.id;

const switching = (enabled: boolean, inWorkspace: boolean): ServerCommand => ({
  applies: ({ isEnabled, source }) =>
    isEnabled !== enabled &&
    !['target', 'demo', 'tap'].includes(source.kind) &&
    (!inWorkspace || useHost.getState().workspace !== null),
  run: ({ id }) => act('servers.setEnabled', { serverId: id, enabled, inWorkspace }),
});

function remove({ id: serverId, name, source }: ServerView): void {
  confirmFirst({
    title: `Uninstall ${quoted(name)}?`,
    text: source.path
      ? `Its entry is deleted from ${source.path}. Its history stays.`
      : 'It is stopped and taken off the list. Its history stays.',
    action: 'Uninstall',
    onConfirm: () =>
      request('servers.remove', { serverId }).then(
        () => closeTabs(({ page }) => serverIdOf(page) === serverId),
        showFailure,
      ),
  });
}

/** The commands that act on one server, in the order of its menu. */
export const SERVER_COMMANDS = {
  startServer: {
    applies: (server) => isDown(server) && canStart(server),
    run: ({ id }) => act('servers.start', { serverId: id }),
  },
  stopServer: { applies: (server) => !isDown(server), run: ({ id }) => act('servers.stop', { serverId: id }) },
  debugServer: {
    applies: (server) => server.canDebug && canStart(server),
    run: ({ id }) => act('servers.debug', { serverId: id }),
  },
  restartServer: { applies: canStart, run: ({ id }) => act('servers.restart', { serverId: id }) },
  signIn: {
    applies: (server) => server.signIn !== undefined && server.signIn !== 'under way' && canStart(server),
    run({ id: serverId }) {
      // That is where the wait for the browser can be seen, and cancelled.
      const { page } = activeTab() ?? {};
      if (page?.type !== 'file' && page?.type !== 'sign-in')
        openPage({ type: 'server', serverId }, { isPreview: true });
      act('signIn.begin', { serverId, isStepwise: false });
    },
  },
  signOut: {
    applies: (server) => accountIdOf(server) !== undefined,
    run: (server) => act('accounts.signOut', { id: accountIdOf(server) ?? '' }),
  },
  debugSignIn: {
    applies: ({ signIn }) => signIn !== undefined,
    run: ({ id }) => openPage({ type: 'sign-in', serverId: id }),
  },
  showServer: { run: ({ id }) => openPage({ type: 'server', serverId: id }) },
  showReport: { run: ({ id }) => openPage({ type: 'report', serverId: id }) },
  ...HOST_COMMANDS,
  showOutput: { run: ({ id }) => showTraffic({ serverId: id, chips: ['Output'] }) },
  showSampling: { run: ({ id }) => showTraffic({ serverId: id, search: 'sampling/createMessage' }) },
  reloadLists: { run: ({ id }) => act('servers.reloadLists', { serverId: id }) },
  openSkill: {
    applies: ({ lists }) => lists.skills !== undefined,
    run: ({ id }) =>
      askText(
        'The URI of a skill, as in skill://NAME/SKILL.md',
        (uri) => `Open ${uri}`,
        (uri) => openSkill({ serverId: id, key: skillUriIn(folderOf(uri.replace(/\/$/, ''))) }),
      ),
  },
  composeMessage: { run: ({ id }) => openPage({ type: 'composer', serverId: id }) },
  editServer: {
    applies: (server) => isInFile(server) && !server.source.isReadOnly,
    run: ({ id }) => openPage({ type: 'form', serverId: id }),
  },
  showConfiguration: { applies: isInFile, run: ({ id, source }) => openFile(source.path ?? '', { serverId: id }) },
  copyServerAs: { applies: isShareable, run: (server) => showOverlay(CopyAsDialog, { server, startsTapped: false }) },
  copyTapped: { applies: isShareable, run: (server) => showOverlay(CopyAsDialog, { server, startsTapped: true }) },
  copyInstallLink: {
    applies: isShareable,
    run: async ({ id }) =>
      navigator.clipboard.writeText((await request('servers.convert', { serverId: id, format: 'link' })).text),
  },
  copyToUser: {
    applies: (server) => isShareable(server) && server.source.kind !== 'user',
    run: ({ id }) => act('servers.copyToUser', { serverId: id }),
  },
  enableServer: switching(true, false),
  enableInWorkspace: switching(true, true),
  disableServer: switching(false, false),
  disableInWorkspace: switching(false, true),
  removeServer: { applies: ({ source }) => source.kind !== 'provider' && !source.isReadOnly, run: remove },
} satisfies Commands<ServerCommand>;
