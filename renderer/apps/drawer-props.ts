import type { AppSource } from '#shared/apps/app.ts';
import type { ConsoleLog } from '#shared/apps/console.ts';
import type { Run } from '#shared/run.ts';
import type { Feed } from './feed.ts';
import type { DisplayMode } from './host-context.ts';

/** What a drawer, its badge or a button of the toolbar has of the App on the stage. */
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
