import { create } from 'zustand';
import type { Surroundings } from './host-context.ts';

export const DRAWERS = ['Console', 'Replay', 'Host'] as const;

interface Preview extends Partial<Omit<Surroundings, 'displayMode'>> {
  isOff?: boolean;
  drawer?: (typeof DRAWERS)[number];
}

/** The preview tools' settings. They hold from one run, and one App, to the next. */
export const usePreview = create<Preview>(() => ({}));
