import { create } from 'zustand';

export interface Choice {
  title: string;
  detail?: string;
  shortcut?: string;
  run(): unknown;
}

/** Without choices, the palette offers every command, server and item. */
export const usePalette = create<{ prompt?: string; choices?: Choice[] } | null>(() => null);

export const openPalette = (prompt?: string, choices?: Choice[]) => usePalette.setState({ prompt, choices }, true);
export const closePalette = () => usePalette.setState(null, true);
