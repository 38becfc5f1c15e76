import { COMMANDS, type CommandId, commandForKeys } from '#shared/commands.ts';

const isMac = navigator.platform.startsWith('Mac');
const MAC_SIGNS: Record<string, string> = { CmdOrCtrl: '⌘', Ctrl: '⌃', Shift: '⇧', Enter: '↩' };

/** A command's shortcut as this system writes it. */
export function shortcutOf(id: CommandId): string | undefined {
  const keys = COMMANDS[id].keys?.[0];
  return isMac
    ? keys
        ?.split('+')
        .map((key) => MAC_SIGNS[key] ?? key)
        .join('')
    : keys?.replace('CmdOrCtrl', 'Ctrl');
}

/** Listens before anything else does, so that a shortcut works inside the editor too. */
export function listenForShortcuts(run: (id: CommandId) => void): void {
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
    else if (!document.querySelector('dialog[open]')) run(id);
  };
  window.addEventListener('keydown', onKeyDown, { capture: true });
}
