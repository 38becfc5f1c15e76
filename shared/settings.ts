export const THEMES = ['system', 'light', 'dark'] as const;

export interface Settings {
  theme: (typeof THEMES)[number];
  /** How long a request may go without an answer or progress. 0 waits for ever. */
  requestTimeoutSeconds: number;
  trafficLimitMiB: number;
}

export const DEFAULT_SETTINGS: Settings = { theme: 'system', requestTimeoutSeconds: 60, trafficLimitMiB: 1024 };

const isAtLeast = (minimum: number) => (value: unknown) => typeof value === 'number' && value >= minimum;

/** For each setting, what it takes in words, and the test for that. */
export const SETTING_RULES: Record<keyof Settings, [expected: string, accepts: (value: unknown) => boolean]> = {
  theme: [THEMES.join(', '), (value) => THEMES.some((theme) => theme === value)],
  requestTimeoutSeconds: ['a number from 0', isAtLeast(0)],
  trafficLimitMiB: ['a number from 1', isAtLeast(1)],
};
