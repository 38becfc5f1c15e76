import type { ComponentProps, MouseEvent } from 'react';
import { create } from 'zustand';
import { COMMAND_IDS, COMMANDS, type CommandId, commandForKeys } from '#shared/commands.ts';
import type { ServerView } from '#shared/state.ts';
import { listedServers, showFailure, useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { type MenuPlace, showMenu } from '../ui/overlays.tsx';
import { useSelection } from './tabs.ts';

export interface Choice {
  title: string;
  detail?: string;
  shortcut?: string;
  run(): unknown;
}

export interface PaletteContent {
  prompt?: string;
  /** Without choices, the palette offers every command, server and item. A function makes one from what is typed. */
  choices?: Choice[] | ((typed: string) => Choice);
}

export const usePalette = create<PaletteContent | null>(() => null);

export const openPalette = (prompt?: string, choices?: Choice[]) => usePalette.setState({ prompt, choices }, true);
export const closePalette = () => usePalette.setState(null, true);

export function askText(prompt: string, describe: (typed: string) => string, run: (typed: string) => void): void {
  usePalette.setState({ prompt, choices: (typed) => ({ title: describe(typed), run: () => run(typed) }) }, true);
}

export interface WindowCommand {
  run(): unknown;
  applies?(): boolean;
}

/** A command that applies while there is something for it to act on, such as an open tab. */
export const commandOn = <Subject,>(find: () => Subject | undefined, run: (subject: Subject) => unknown) => ({
  applies: () => find() !== undefined,
  run() {
    const subject = find();
    return subject !== undefined && run(subject);
  },
});

export interface ServerCommand {
  run(server: ServerView): unknown;
  applies?(server: ServerView): boolean;
}

export type Commands<Command> = Partial<Record<CommandId, Command>>;

const windowCommands: Commands<WindowCommand> = {};
const serverCommands: Commands<ServerCommand> = {};

/** The shell says what each command does, so a feature needs only its id. */
export function registerCommands(forWindow: Commands<WindowCommand>, forServer: Commands<ServerCommand>): void {
  Object.assign(windowCommands, forWindow);
  Object.assign(serverCommands, forServer);
}

export const applicableTo = (id: CommandId, server: ServerView) => serverCommands[id]?.applies?.(server) ?? true;

const serversFor = (command: ServerCommand) => listedServers().filter((server) => command.applies?.(server) ?? true);

export function attempt(action: () => unknown): void {
  Promise.try(action).catch(showFailure);
}

/** A command for a server acts on the one given, or the selected one. Failing that, it asks which. */
export function runCommand(id: CommandId, serverId = useSelection.getState().serverId): void {
  const [forWindow, forServer] = [windowCommands[id], serverCommands[id]];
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
    const [forWindow, forServer] = [windowCommands[id], serverCommands[id]];
    if (forServer)
      return serversFor(forServer).map((server) => ({ title, detail: server.name, run: () => forServer.run(server) }));
    return forWindow && id !== 'showPalette' && (forWindow.applies?.() ?? true)
      ? [{ title, shortcut: shortcutOf(id), run: forWindow.run }]
      : [];
  });
}

type CommandButtonProps = ComponentProps<typeof Button> & { command: CommandId; serverId?: string; label: string };

export function CommandButton({ command, serverId, label, ...props }: CommandButtonProps) {
  return (
    <Button {...props} onClick={() => runCommand(command, serverId)}>
      {label}
    </Button>
  );
}

/** The click handler of a button that opens a menu of these commands. */
export const commandMenu = (label: string, ids: CommandId[]) => (event: MouseEvent) => {
  const items = commandChoices(ids).map(({ title, run }) => ({ title, run: () => attempt(run) }));
  showMenu(label, items, event.currentTarget);
};

export function showServerMenu(serverId: string, place: MenuPlace): void {
  const server = useHost.getState().servers[serverId];
  const ids = (Object.keys(serverCommands) as CommandId[]).filter((id) => server && applicableTo(id, server));
  const items = ids.map((id) => {
    const { title, menu } = COMMANDS[id];
    return { title, group: menu?.[1], run: () => runCommand(id, serverId) };
  });
  showMenu(server?.name ?? 'Server', items, place);
}

const isMac = navigator.platform.startsWith('Mac');
const MAC_SIGNS: Record<string, string> = { CmdOrCtrl: '⌘', Ctrl: '⌃', Shift: '⇧', Enter: '↩' };

/** A command's shortcut as this system writes it. */
export function shortcutOf(id: CommandId): string | undefined {
  const keys = COMMANDS[id].keys?.[0];
  const signs = keys?.split('+').map((key) => MAC_SIGNS[key] ?? key);
  return isMac ? signs?.join('') : keys?.replace('CmdOrCtrl', 'Ctrl');
}

/** Listens before anything else does, so that a shortcut works inside the editor too. */
export function listenForShortcuts(): void {
  const onKeyDown = (event: KeyboardEvent) => {
    const id = commandForKeys(
      { key: event.key ?? '', code: event.code ?? '' },
      { Cmd: event.metaKey, Ctrl: event.ctrlKey, Shift: event.shiftKey, Alt: event.altKey },
      isMac,
    );
    if (!id) return;
    event.preventDefault();
    event.stopPropagation();
    const form = id === 'run' && document.activeElement?.closest<HTMLFormElement>('form[data-runs]');
    if (form) form.requestSubmit();
    else if (!document.querySelector('dialog[open]')) runCommand(id);
  };
  window.addEventListener('keydown', onKeyDown, { capture: true });
}

/** Drawn by the style sheet, since it is no part of its button's name. */
export const ShortcutHint = ({ of }: { of: CommandId }) => <kbd data-keys={shortcutOf(of)} />;
