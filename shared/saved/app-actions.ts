// What a step of a saved call does in its tool's App, and how the App is shown.

import * as z from 'zod/mini';
import { DISPLAY_MODES, FRAME_SIDE, VIEWPORTS } from '../apps/viewports.ts';
import { stringifyJson } from '../json.ts';
import { about, filled, object } from './fields.ts';

/** Each verb, with the other fields that it takes. It needs those that end in "!". */
export const VERBS = {
  click: ['role', 'nth'],
  hover: ['role', 'nth'],
  check: ['role', 'nth'],
  uncheck: ['role', 'nth'],
  fill: ['with!', 'role', 'nth'],
  select: ['option!', 'role', 'nth'],
  press: [],
  called: ['arguments'],
  said: [],
  see: [],
  gone: [],
  picture: ['tolerance'],
} as const;
export type Verb = keyof typeof VERBS;

export const appAction = z.strictObject({
  click: about(filled, 'The accessible name of a control, or the whole text of anything else.'),
  hover: about(filled, 'As for click.'),
  check: about(filled, 'The name of a checkbox, switch or radio button.'),
  uncheck: about(filled, 'The name of a checkbox or switch.'),
  fill: about(filled, 'The name of a field.'),
  with: about(z.string(), 'The text for fill.'),
  select: about(filled, 'The name of a list.'),
  option: about(z.string(), 'The label or value for select.'),
  role: about(z.string().check(z.regex(/^[a-z]+$/, 'must be an ARIA role, such as button')), "The control's role."),
  nth: about(z.int().check(z.minimum(1, 'counts from 1')), 'Which of several that have the name, from 1.'),
  press: about(filled, 'A key, such as Enter or Control+A, in whatever has the focus.'),
  called: about(filled, 'Waits for the App to call this tool, and lets it.'),
  arguments: about(object, 'Those that the call must have. It may have more.'),
  said: about(filled, 'Waits for the App to send this text to the chat.'),
  see: about(filled, 'Waits until this text is shown.'),
  gone: about(filled, 'Waits until this text is not shown.'),
  picture: about(
    z.string().check(z.regex(/^[\p{L}\p{N}_][\p{L}\p{N}_ .-]*$/u, 'must be a plain name for a file')),
    'Compares with NAME.png beside this file.',
  ),
  tolerance: about(
    z.number().check(z.minimum(0), z.maximum(1)),
    'The share of pixels that may differ. The default is 0.',
  ),
});
export type AppAction = z.infer<typeof appAction>;

const side = z.int().check(z.minimum(FRAME_SIDE.least), z.maximum(FRAME_SIDE.most));
const SIZE_NAMES = { phone: VIEWPORTS.Phone, tablet: VIEWPORTS.Tablet, desktop: VIEWPORTS.Desktop };
const SIZE = /^(phone|tablet|desktop|([4-9]\d|[1-9]\d\d|[1-7]\d{3})x([4-9]\d|[1-9]\d\d|[1-7]\d{3}))$/i;

export function isLocale(text: string): boolean {
  try {
    return Intl.getCanonicalLocales(text).length === 1;
  } catch {
    return false;
  }
}

/** The fields of a step that concern its App. With any of them, the App is loaded. */
export const appFields = {
  app: about(z.array(appAction), "What to do in the tool's App. With none, it must only load without a fault."),
  result: about(object, 'Given to the App in place of calling the tool.'),
  streaming: about(z.boolean(), 'The arguments are still being written, and the tool is not called.'),
  theme: about(z.enum(['light', 'dark']), 'The default is light.'),
  size: about(
    z.union([
      z.string().check(z.regex(SIZE, 'must be phone, tablet, desktop, or such as 800x600')),
      z.strictObject({ width: z.optional(side), height: z.optional(side) }),
    ]),
    'phone, tablet, desktop, WIDTHxHEIGHT, or a width and a height.',
  ),
  locale: about(z.string().check(z.refine(isLocale, 'must be a language tag, such as de-DE')), 'Such as de-DE.'),
  mode: about(z.enum(DISPLAY_MODES), 'The display mode. The default is inline.'),
};
export type AppFields = z.infer<z.ZodMiniObject<typeof appFields>>;

export const appFieldsOf = (step: AppFields) =>
  (Object.keys(appFields) as (keyof AppFields)[]).filter((field) => step[field] !== undefined);

export function frameOf(size: AppFields['size'] = {}): { width?: number; height?: number; isPhone?: boolean } {
  if (typeof size !== 'string') return size;
  const [width, height] = size.toLowerCase().split('x').map(Number);
  return SIZE_NAMES[size.toLowerCase() as keyof typeof SIZE_NAMES] ?? { width, height };
}

export const verbsOf = (action: AppAction) => (Object.keys(VERBS) as Verb[]).filter((verb) => verb in action);

export function flawOfAction(action: AppAction): string | undefined {
  const [verb, another] = verbsOf(action);
  if (!verb || another) return `needs exactly one of ${Object.keys(VERBS).join(', ')}`;
  const fields: readonly string[] = VERBS[verb];
  const missing = fields.find((field) => field.endsWith('!') && !(field.slice(0, -1) in action));
  const stray = Object.keys(action).find((key) => key !== verb && !fields.includes(key) && !fields.includes(`${key}!`));
  if (missing) return `needs "${missing.slice(0, -1)}"`;
  return stray && `has "${stray}", which does not go with "${verb}"`;
}

/** As in: fill "Filter" with "open". */
export function describeAction(action: AppAction): string {
  const [verb = 'see'] = verbsOf(action);
  const value = action.with ?? action.option;
  const nth = action.nth === undefined ? '' : ` (number ${action.nth})`;
  const given = action.arguments
    ? ` with ${stringifyJson(action.arguments)}`
    : value === undefined
      ? ''
      : ` with "${value}"`;
  return `${verb} ${action.role ? `${action.role} ` : ''}"${action[verb]}"${nth}${given}`;
}

/** As in: dark, phone, de-DE. */
export function describeLook({ theme, size, locale, mode }: AppFields): string {
  const sides = typeof size === 'object' ? `${size.width ?? 'any'} × ${size.height ?? 'any'}` : size;
  return [theme, sides, locale, mode].filter(Boolean).join(', ');
}
