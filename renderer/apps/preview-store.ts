import { create } from 'zustand';
import type { AppSource } from '#shared/apps/app.ts';
import type { ConsoleLog } from '#shared/apps/console.ts';
import type { Feed } from '#shared/apps/feed.ts';
import type { DisplayMode, Surroundings } from '#shared/apps/viewports.ts';
import type { HostName } from '#shared/hosts.ts';
import { type ItemRef, itemId } from '#shared/items.ts';
import type { Run } from '#shared/run.ts';
import { callContext } from '../window/items.ts';

interface Preview extends Partial<Omit<Surroundings, 'displayMode'>> {
  isOff?: boolean;
  drawer?: string;
  /** Without it, the viewport is zoomed to fit. */
  zoom?: number;
  /** What stands side by side. */
  pair?: 'themes' | 'hosts';
  hosts: HostName[];
}

/** The preview tools' settings. They hold from one run, and one App, to the next. */
export const usePreview = create<Preview>(() => ({ hosts: ['claude', 'chatgpt'] }));
usePreview.subscribe(({ locale }) => Object.assign(callContext, { locale }));

/** What is set up for one tool's App. It outlasts the App's loads, the tool's runs and its tab. */
interface SetUp {
  mode?: DisplayMode;
  /** Shown in place of this run's call, and of the runs that a save sets off after it. */
  staged?: { feed: Feed; runId: number };
  /** What is typed in Replay. */
  edits?: { input?: string; result?: string };
}

const useSetUps = create<Record<string, SetUp | undefined>>(() => ({}));

export function useSetUp(item: ItemRef): [SetUp, (change: SetUp) => void] {
  const id = itemId(item);
  const setUp = useSetUps((all) => all[id]) ?? {};
  return [setUp, (change) => useSetUps.setState((all) => ({ [id]: { ...all[id], ...change } }))];
}

/** What a drawer or its badge has of the App on the stage. */
export interface DrawerProps {
  run: Run;
  source: AppSource;
  /** What the tool was sent, and what it returned. */
  real: Feed;
  /** What the App is told: the real call, or one that is staged. */
  feed: Feed;
  /** Undefined while no App is framed. */
  frameId: string | undefined;
  isReady: boolean;
  mode: DisplayMode;
  setMode(mode: DisplayMode): void;
  log: ConsoleLog;
  setLog(log: ConsoleLog): void;
  reload(): void;
  /** Loads the App anew with this, or with the real call. */
  stage(feed: Feed | undefined): void;
  /** Tells the App that is loaded more. */
  continueWith(feed: Feed): void;
}
