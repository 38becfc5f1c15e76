import { create } from 'zustand';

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
