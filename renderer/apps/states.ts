// Between what the stage shows and the fields of a step.

import { parse as parseUnfinished } from 'jsonc-parser';
import type { Feed } from '#shared/apps/feed.ts';
import { type DisplayMode, VIEWPORTS } from '#shared/apps/viewports.ts';
import { asObject } from '#shared/json.ts';
import { frameOf } from '#shared/saved/app-actions.ts';
import type { KeptState, ShownApp } from '#shared/saved/flow.ts';
import { usePreview } from './preview-store.ts';

const PLAYERS_LOCALE = 'en-US';

/** Only what the person chose. But the names and texts of a recording are in the language that they saw. */
export function lookOf(mode: DisplayMode, isRecorded = false): ShownApp {
  const { theme, width, height, locale } = usePreview.getState();
  const named = Object.entries(VIEWPORTS).find(([, size]) => size.width === width && size.height === height)?.[0];
  const seen = isRecorded && navigator.language !== PLAYERS_LOCALE ? navigator.language : undefined;
  const sides = { width: width && Math.round(width), height: height && Math.round(height) };
  return {
    theme,
    size: (width ?? height) === undefined ? undefined : (named?.toLowerCase() ?? sides),
    locale: locale || seen,
    mode: mode === 'inline' ? undefined : mode,
  };
}

/** Undefined for a call that was cancelled, or has no answer yet, which a step cannot stand for. */
export function stagedOf({ partial, input, result }: Feed): ShownApp['staged'] {
  if (input === undefined && partial) return { arguments: JSON.stringify(asObject(parseUnfinished(partial))) };
  return result === undefined ? undefined : { arguments: input ?? '{}', result };
}

export function feedOfState({ staged }: KeptState): Feed | undefined {
  const { arguments: input, result } = staged ?? {};
  return staged && (result === undefined ? { partial: input } : { input, result });
}

export function chosenIn({ theme, size, locale }: KeptState) {
  const { width, height, isPhone } = frameOf(size);
  return { theme, locale, width, height, isPhone };
}
