import { COMMAND_IDS, COMMANDS, type CommandId } from '#shared/commands.ts';
import type { ServerView } from '#shared/state.ts';
import { showFailure, useHost } from '../host/state.ts';
import { useTree } from '../tree/store.ts';
import { showMenu } from '../ui/menu.tsx';
import { type Choice, openPalette } from './palette-store.ts';
import { SERVER_COMMANDS, type ServerCommand } from './server-commands.ts';
import { shortcutOf } from './shortcuts.ts';
import { WINDOW_COMMANDS, type WindowCommand } from './window-commands.ts';

type MenuPlace = Parameters<typeof showMenu>[2];

const serverCommand = (id: CommandId) => (SERVER_COMMANDS as Partial<Record<CommandId, ServerCommand>>)[id];
const windowCommand = (id: CommandId) => (WINDOW_COMMANDS as Partial<Record<CommandId, WindowCommand>>)[id];

export const applicableTo = (id: CommandId, server: ServerView) => serverCommand(id)?.applies?.(server) ?? true;

function serversFor(command: ServerCommand): ServerView[] {
  const { servers, serverOrder } = useHost.getState();
  return serverOrder.flatMap((id) => servers[id] ?? []).filter((server) => command.applies?.(server) ?? true);
}

export function attempt(action: () => unknown): void {
  Promise.try(action).catch(showFailure);
}

/** A command for a server acts on the one given, or the selected one. Failing that, it asks which. */
export function runCommand(id: CommandId, serverId = useTree.getState().serverId): void {
  const [forWindow, forServer] = [windowCommand(id), serverCommand(id)];
  if (forWindow && (forWindow.applies?.() ?? true)) attempt(forWindow.run);
  if (!forServer) return;
  const candidates = serversFor(forServer);
  const server = candidates.find((candidate) => candidate.id === serverId);
  if (server) attempt(() => forServer.run(server));
  else
    openPalette(
      `${COMMANDS[id].title}: which server?`,
      candidates.map((candidate) => ({ title: candidate.name, run: () => forServer.run(candidate) })),
    );
}

/** Every command that can run now. One for a server appears for each server that it applies to. */
export function commandChoices(ids = COMMAND_IDS): Choice[] {
  return ids.flatMap((id): Choice[] => {
    const { title } = COMMANDS[id];
    const [forWindow, forServer] = [windowCommand(id), serverCommand(id)];
    if (forServer)
      return serversFor(forServer).map((server) => ({ title, detail: server.name, run: () => forServer.run(server) }));
    return forWindow && id !== 'showPalette' && (forWindow.applies?.() ?? true)
      ? [{ title, shortcut: shortcutOf(id), run: forWindow.run }]
      : [];
  });
}

export function showCommandMenu(label: string, ids: CommandId[], place: MenuPlace): void {
  showMenu(
    label,
    commandChoices(ids).map(({ title, run }) => ({ title, run: () => attempt(run) })),
    place,
  );
}

export function showServerMenu(serverId: string, place: MenuPlace): void {
  const server = useHost.getState().servers[serverId];
  const ids = (Object.keys(SERVER_COMMANDS) as CommandId[]).filter((id) => server && applicableTo(id, server));
  showMenu(
    server?.name ?? 'Server',
    ids.map((id) => ({
      title: COMMANDS[id].title,
      group: COMMANDS[id].menu?.[1],
      run: () => runCommand(id, serverId),
    })),
    place,
  );
}
