import { create } from 'zustand';
import { useLayout } from './layout.tsx';
import { useTabs } from './tabs.ts';

/** Each App is a process. */
const STAGES_KEPT = 4;

interface Room {
  /** The open page's result covers the rest of the window. */
  isMaximised: boolean;
  /** The tabs that have an App, and stay alive while another is shown. The one shown last comes first. */
  stages: string[];
}

export const useRoom = create<Room>(() => ({ isMaximised: false, stages: [] }));

export const maximise = (isMaximised: boolean) => useRoom.setState({ isMaximised });

const otherStages = (id: string) =>
  useRoom.getState().stages.filter((other) => other !== id && useTabs.getState().tabs.some((tab) => tab.id === other));

export const enterStage = (id: string) => useRoom.setState({ stages: [id, ...otherStages(id)].slice(0, STAGES_KEPT) });

export const leaveStage = (id: string) => useRoom.setState({ stages: otherStages(id) });

// Whatever else is asked for must be seen.
useLayout.subscribe(() => maximise(false));
useTabs.subscribe(({ activeId }, before) => activeId === before.activeId || maximise(false));
