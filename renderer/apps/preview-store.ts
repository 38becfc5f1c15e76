import { create } from 'zustand';
import type { Surroundings } from './host-context.ts';

interface Preview extends Partial<Omit<Surroundings, 'displayMode'>> {
  isOff?: boolean;
  drawer?: string;
}

/** The preview tools' settings. They hold from one run, and one App, to the next. */
export const usePreview = create<Preview>(() => ({}));
