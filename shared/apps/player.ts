// The player is an Electron process that shows one App at a time, unseen, for `test` and `screenshot`.

import type { Failure } from '../failure.ts';
import type { AppSource } from './app.ts';
import type { ConsoleLine } from './console.ts';
import type { Feed } from './feed.ts';
import type { Surroundings } from './viewports.ts';

/** Holds the socket on which the player finds its host, and the token, as JSON. */
export const PLAYER_VARIABLE = 'MCP_WORKBENCH_PLAYER';

/** JSON is text. */
export interface PlayerJob extends Surroundings {
  source: AppSource;
  tool: string;
  feed: Feed;
  patienceMs: number;
}

export interface PlayerReport {
  width: number;
  height: number;
  lines: ConsoleLine[];
  /** What it has sent to the chat. */
  messages: string[];
  /** Why it is not running. */
  failure?: Failure;
}

/** What the player's page offers. */
export interface PlayerPage {
  /** Resolves once the App has initialized, or has failed. */
  show(job: PlayerJob): Promise<void>;
  /** Says whether the App fell quiet in time. */
  settle(quietMs: number, longestMs: number): Promise<boolean>;
  /** Resolves at the App's first fault, or when it is closed. */
  untilFault(): Promise<void>;
  report(): PlayerReport;
  close(): Promise<void>;
}
