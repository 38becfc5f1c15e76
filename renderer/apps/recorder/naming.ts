// Names an element so that the player finds that one. It follows the order of electron/host/player/controls.ts.

import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { type ControlVerb, ROLES, wholeName } from '#shared/apps/controls.ts';
import type { AppAction } from '#shared/saved/app-actions.ts';

const LONGEST_NAME = 200;
export const FIELD =
  'textarea, select, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file]), [contenteditable]:not([contenteditable=false])';

export const tidy = (text: string | null) =>
  (text ?? '')
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();

/** In the player's order, in which an element's own children come before those of its shadow root. */
export function* elementsIn(parent: ParentNode = document.body): Generator<Element> {
  for (const child of [...parent.children, ...((parent as Element).shadowRoot?.children ?? [])]) {
    if (child.matches('script, style, noscript')) continue;
    yield child;
    yield* elementsIn(child);
  }
}

export const isVisible = (element: Element) => element.checkVisibility({ visibilityProperty: true });

/** With what is in its shadow root. */
export function textIn(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches('script, style, noscript')) return '';
  return [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(textIn).join('');
}

/** ARIA gives some inputs no role, and the player gives each one. */
export function roleOf(element: Element): string {
  const usual = element.matches('input:not([type=hidden])')
    ? element.matches('[type=file]')
      ? 'button'
      : 'textbox'
    : '';
  return getRole(element) ?? usual;
}

export const hasRoleFor = (verb: ControlVerb, element: Element) =>
  (ROLES[verb] as readonly string[]).includes(roleOf(element));

function isHidden(element: Element | undefined): boolean {
  const host = (element?.getRootNode() as ShadowRoot | undefined)?.host;
  return element !== undefined && (element.closest('[aria-hidden=true]') !== null || isHidden(host));
}

export const isControl = (verb: ControlVerb, element: Element) =>
  hasRoleFor(verb, element) && isVisible(element.closest('select') ?? element) && !isHidden(element);

const nameOf = (element: Element) =>
  tidy(computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })) ||
  tidy(element.matches('input, textarea') ? element.getAttribute('placeholder') : '');

const labelsOf = (element: Element) =>
  element.matches('[aria-label], [aria-labelledby]')
    ? [nameOf(element)]
    : [...((element as HTMLInputElement).labels ?? [])].map((label) => tidy(textIn(label)));

/** Undefined if the player would find nothing by any name, or something else. */
export function actionOn(verb: ControlVerb, element: Element): AppAction | undefined {
  const name =
    (isControl(verb, element) ? nameOf(element) : labelsOf(element)[0]) ||
    (verb === 'click' && !element.matches(FIELD) ? tidy(textIn(element)) : '');
  // An icon or a colon is kept only where it tells two apart.
  const bare = name.replace(/^[^\p{L}\p{N}]+\s|(\s[^\p{L}\p{N}]+|:)$|\p{Co}/gu, '').trim();
  const byBare = bare === name ? undefined : actionByName(verb, element, bare);
  return byBare && !byBare.nth && !byBare.role ? byBare : actionByName(verb, element, name);
}

function actionByName(verb: ControlVerb, element: Element, name: string): AppAction | undefined {
  if (name === '' || name.length > LONGEST_NAME) return undefined;
  const all = [...elementsIn()];
  const controls = all.filter((other) => isControl(verb, other));
  const pattern = wholeName(name);
  const hasText = (other: Element) => pattern.test(textIn(other));
  const ways = [
    () => controls.filter((other) => nameOf(other) === name),
    () => controls.filter((other) => pattern.test(nameOf(other))),
    () => all.filter((other) => labelsOf(other).some((label) => pattern.test(label)) && isVisible(other)),
    () => all.filter((other) => hasText(other) && ![...elementsIn(other)].some(hasText) && isVisible(other)),
  ];
  const found =
    ways
      .values()
      .map((way) => way())
      .find(({ length }) => length > 0) ?? [];
  const index = found.findIndex(
    (other) => other === element || (verb === 'click' && element.contains(other) && !controls.includes(other)),
  );
  if (index < 0) return undefined;
  if (found.length === 1) return { [verb]: name };
  const role = roleOf(element);
  const isOnlyOfRole = controls.includes(element) && found.filter((other) => roleOf(other) === role).length === 1;
  return { [verb]: name, ...(isOnlyOfRole ? { role } : { nth: index + 1 }) };
}
