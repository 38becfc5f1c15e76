// What a person and an App did, and the actions of a test that it comes to.

import { MASK } from '../config/secrets.ts';
import { asObject, type Json } from '../json.ts';
import type { AppAction } from '../saved/app-actions.ts';

/** A click or key of the person's. Times are those of `Date.now`, since three processes take them. */
export interface Gesture {
  at: number;
  action?: AppAction;
  /** In place of an action: why it cannot be played. */
  problem?: string;
  /** The same for each use of one field. */
  field?: number;
  isPassword?: boolean;
}

/** A call or message of the App's, as the host met it. */
export type Deed = { at: number } & ({ said: string } | { called: string; arguments: Json; isReadOnly: boolean });

/** What the recorder in an App's frame has to tell. */
export interface Watched {
  /** Since it was last asked. */
  gestures: Gesture[];
  /** The texts that were not there before the last gesture. */
  appeared: string[];
  selected?: string;
  /** The person has pressed the keys for Save. */
  isSaveWanted?: boolean;
}

export interface Take {
  /** With the checks that the person added. */
  gestures: Gesture[];
  deeds: Deed[];
  /** The keys of the lines that the person took out. */
  removed: string[];
}

export interface Line extends Gesture {
  key: string;
}

/** A later call of a read-only tool is taken to be a timer's. */
const EFFECT_WITHIN_MS = 2000;
const LONGEST_TEXT = 100;
/** What is left of a password as it is deleted would otherwise be cut out of every text. */
const SHORTEST_REMAINS = 3;
const CHANGING =
  /\S*(?:\d{4}-\d\d-\d\d|\d+[/.]\d+[/.]\d+|\d:\d\d|(?=[a-f]*\d)[\da-f]{8})\S*(?:\s[AP]M\b)?|\d+\s?\w+ ago/i;

/** The longest part of a text that has no time, id or secret in it. */
export function steadyText(text: string, secrets: string[] = []): string {
  const parts = [MASK, ...secrets].reduce((all, secret) => all.flatMap((part) => part.split(secret)), [text]);
  const longest = parts
    .flatMap((part) => part.split(CHANGING))
    .reduce((best, part) => (part.trim().length > best.length ? part.trim() : best), '');
  return longest.length > LONGEST_TEXT ? longest.slice(0, LONGEST_TEXT).replace(/\s+\S*$/, '') : longest;
}

const isCheck = ({ action = {} }: Gesture) => 'see' in action || 'picture' in action;
const isTab = ({ action }: Gesture) => /^(Shift\+)?Tab$/.test(action?.press ?? '');
const sets = ({ action = {} }: Gesture) => 'fill' in action || 'select' in action;

/** Each key in a field is a gesture. What the field came to is enough, and so is a name in place of the way there. */
function joined(gestures: Gesture[], deeds: Deed[]): (Gesture & { since: number })[] {
  const kept: (Gesture & { since: number })[] = [];
  for (const gesture of gestures.toSorted((a, b) => a.at - b.at)) {
    let since = gesture.at;
    for (let last = kept.at(-1); last && !isCheck(gesture); last = kept.at(-1)) {
      const { at } = last;
      const isRedone = sets(gesture) && gesture.field !== undefined && last.field === gesture.field;
      const isWayThere =
        isTab(last) &&
        gesture.action &&
        !gesture.action.press &&
        !deeds.some((deed) => deed.at >= at && deed.at < since);
      if (!isRedone && !isWayThere && !(last.problem && last.problem === gesture.problem)) break;
      since = last.since;
      kept.pop();
    }
    kept.push({ ...gesture, since });
  }
  return kept;
}

/** What a password field held whenever it stopped growing. The longest comes first. */
export const passwordsIn = ({ gestures }: Take) =>
  gestures
    .filter(({ isPassword, field, action }, index) => {
      const next = gestures[index + 1];
      return isPassword && !(next?.field === field && next?.action?.with?.startsWith(action?.with ?? ''));
    })
    .flatMap(({ action }) => action?.with || [])
    .filter((password, index, all) => !all[index - 1]?.startsWith(password) || password.length > SHORTEST_REMAINS)
    .sort((a, b) => b.length - a.length);

/** The list that is shown and saved. No password is in it. */
export function linesOf(take: Take): Line[] {
  const passwords = passwordsIn(take);
  const gestures = joined(take.gestures, take.deeds).map(({ action, ...gesture }): Line & { since: number } => {
    const isSecret = action?.with && (gesture.isPassword || passwords.includes(action.with));
    const see = action?.see && { see: steadyText(action.see, passwords) };
    return {
      ...gesture,
      key: `${gesture.at} ${Object.keys(action ?? {})}`,
      action: isSecret ? { ...action, with: MASK } : see || action,
    };
  });
  const inputs = gestures.filter((gesture) => !isCheck(gesture));
  const typed = inputs.flatMap(({ key, action }) =>
    take.removed.includes(key) ? [] : (action?.with ?? action?.option ?? []),
  );
  const effects = new Map<string, Line>();
  for (const deed of take.deeds) {
    const cause = inputs.findLast(({ since }) => since <= deed.at);
    if (cause && (cause.problem || take.removed.includes(cause.key))) continue;
    const at = Math.max(deed.at, cause?.at ?? 0);
    if ('said' in deed) {
      const said = steadyText(deed.said, passwords);
      // It may hold what was typed, and will not be typed again.
      const isInDoubt = inputs.some(
        (input) => input.at <= at && (input.problem || (sets(input) && take.removed.includes(input.key))),
      );
      if (said && deed.at === at && !isInDoubt)
        effects.set(`${cause?.key} said ${said}`, { key: '', at, action: { said } });
      continue;
    }
    // Any other must be named, or the test will not let the App call it.
    if (deed.isReadOnly && (!cause || deed.at < cause.at || deed.at > cause.at + EFFECT_WITHIN_MS)) continue;
    // The rest of the arguments may be ids and times, which differ on the next run.
    const sent = Object.entries(asObject(deed.arguments)).filter(([, value]) => typed.some((text) => text === value));
    const action = { called: deed.called, ...(sent.length > 0 && { arguments: Object.fromEntries(sent) }) };
    effects.set(`${cause?.key} called ${deed.called}`, { key: '', at, action });
  }
  return [...gestures, ...[...effects].map(([key, effect]) => ({ ...effect, key }))]
    .filter(({ key, action }) => !take.removed.includes(key) && action?.see !== '')
    .sort((a, b) => a.at - b.at);
}
