import type { CommandId } from '#shared/commands.ts';
import type { ServerView } from '#shared/state.ts';
import { request } from '../host/request.ts';
import { act, showFailure } from '../host/state.ts';
import { closeTabs, openPage, serverIdOf } from '../tabs/store.ts';
import { showOutput } from '../traffic/store.ts';
import { confirmFirst } from '../ui/confirm.tsx';

export interface ServerCommand {
  run(server: ServerView): unknown;
  applies?(server: ServerView): boolean;
}

const isDown = ({ status }: ServerView) => status.state === 'stopped' || status.state === 'error';

function remove({ id: serverId, name, source }: ServerView): void {
  confirmFirst({
    title: `Remove ${name}?`,
    text: source.path
      ? `Its entry is deleted from ${source.path}. Its history stays.`
      : 'It is stopped and taken off the list. Its history stays.',
    action: 'Remove',
    onConfirm: () =>
      request('servers.remove', { serverId }).then(
        () => closeTabs(({ page }) => serverIdOf(page) === serverId),
        showFailure,
      ),
  });
}

/** The commands that act on one server, in the order of its menu. */
export const SERVER_COMMANDS = {
  startServer: { applies: isDown, run: ({ id }) => act('servers.start', { serverId: id }) },
  stopServer: { applies: (server) => !isDown(server), run: ({ id }) => act('servers.stop', { serverId: id }) },
  restartServer: { run: ({ id }) => act('servers.restart', { serverId: id }) },
  showServer: { run: ({ id }) => openPage({ type: 'server', serverId: id }) },
  showOutput: { run: ({ id }) => showOutput(id) },
  reloadLists: { run: ({ id }) => act('servers.reloadLists', { serverId: id }) },
  composeMessage: { run: ({ id }) => openPage({ type: 'composer', serverId: id }) },
  removeServer: { run: remove },
} satisfies Partial<Record<CommandId, ServerCommand>>;
