import type { CommandId } from '#shared/commands.ts';
import { shortcutOf } from './shortcuts.ts';

/** Drawn by the style sheet, since it is no part of its button's name. */
export const ShortcutHint = ({ of }: { of: CommandId }) => <kbd data-keys={shortcutOf(of)} />;
