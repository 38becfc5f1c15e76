import type { Failure } from '../failure.ts';
import type { AppSource } from './app.ts';

/** What `screenshot` gives its page. JSON is text. */
export interface ScreenshotJob {
  source: AppSource;
  tool: string;
  input: string;
  result: string;
  theme: 'light' | 'dark';
  width: number;
  height?: number;
  patienceMs: number;
}

export interface ScreenshotOutcome {
  height: number;
  /** False for an App that was still busy when the time was up. */
  hasSettled: boolean;
  errors: string[];
  violations: string[];
  warnings: string[];
  failure?: Failure;
}
