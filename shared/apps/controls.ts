// How a control or a text of an App is known, to the player and to the recorder alike.

const TICKED = ['checkbox', 'switch', 'radio', 'menuitemcheckbox', 'menuitemradio'] as const;
const TYPED = ['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider'] as const;
const CLICKED = ['button', 'link', 'tab', 'menuitem', 'option', 'treeitem', ...TICKED, ...TYPED] as const;

/** The roles among which each verb looks for its name. */
export const ROLES = {
  click: CLICKED,
  hover: CLICKED,
  check: TICKED,
  uncheck: TICKED,
  fill: TYPED,
  select: ['combobox', 'listbox'] as const,
};
export type ControlVerb = keyof typeof ROLES;
export const needsControl = (verb: string): verb is ControlVerb => verb in ROLES;

const spaced = (text: string) =>
  text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/\s+/g, '\\s+');

/** Letter case, and an icon or colon at either end, do not count. */
export const wholeName = (name: string) => new RegExp(`^[^\\p{L}\\p{N}]*${spaced(name)}[^\\p{L}\\p{N}]*$`, 'iu');

/** "3 orders" is not found in "13 orders". */
export const partOfText = (text: string) =>
  new RegExp(`${/^\s*\d/.test(text) ? '(?<!\\d)' : ''}${spaced(text)}${/\d\s*$/.test(text) ? '(?!\\d)' : ''}`, 'i');
