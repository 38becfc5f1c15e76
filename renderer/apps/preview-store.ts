import { create } from 'zustand';
import type { Surroundings } from './host-context.ts';

export const VIEWPORTS = {
  Fit: { width: undefined, height: undefined, isPhone: false },
  Phone: { width: 390, height: 700, isPhone: true },
  Tablet: { width: 820, height: 1000, isPhone: true },
  Desktop: { width: 1280, height: 760, isPhone: false },
};

export const DRAWERS = ['Console', 'Replay', 'Host'] as const;

interface Preview extends Partial<Omit<Surroundings, 'displayMode'>> {
  isOff?: boolean;
  drawer?: (typeof DRAWERS)[number];
}

/** The preview tools' settings. They hold from one run, and one App, to the next. */
export const usePreview = create<Preview>(() => ({}));
