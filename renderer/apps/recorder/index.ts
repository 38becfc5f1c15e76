// Runs in an App's frame, in a world of its own: it shares the App's elements, and none of its scripts.

import type { Gesture, Watched } from '#shared/apps/recording.ts';
import { commandForKeys } from '#shared/commands.ts';
import type { AppAction } from '#shared/saved/app-actions.ts';
import { actionOn, elementsIn, FIELD, hasRoleFor, isControl, isVisible, textIn, tidy } from './naming.ts';

const DRAG_PIXELS = 8;
const MOST_TEXTS = 3000;
const TEXTS_TOLD = 40;
/** For how long after a click on plain text a change is taken for its effect. */
const EFFECT_MS = 500;
/** The window asks several times a second for as long as it records. */
const STOPPED_AFTER_MS = 2000;
const PASSWORD = 'input:is([type=password], [autocomplete$=-password])';

const gestures: Gesture[] = [];
const fields: Element[] = [];
/** A password stays one when the App reveals it. */
const passwords = new WeakSet<Element>();
let textsBefore = new Set<string>();
/** Where the player's keys will go. */
let hasFocus = false;
let isSaveWanted = false;
let askedAt = 0;
let pressed: { x: number; y: number; element: Element; finish(): void } | undefined;
/** The field that the person is using, as it was named before they changed it. */
let editing: { field: Element; action?: AppAction } | undefined;

function shownTexts(): Set<string> {
  const texts = new Set<string>();
  for (const element of [document.body, ...elementsIn()]) {
    if (element.matches(PASSWORD)) passwords.add(element);
    const own = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
    if (texts.size >= MOST_TEXTS || own.length === 0 || element.closest(FIELD) || !isVisible(element)) continue;
    const isLine = [...element.children].every((child) => child.matches('a, b, code, em, i, span, strong, time'));
    for (const node of isLine ? [element] : own) texts.add(tidy(textIn(node)));
  }
  return texts;
}

const fieldNumber = (field: Element) => (fields.includes(field) ? fields.indexOf(field) : fields.push(field) - 1);

function note(at: number, element: Element, action: AppAction | undefined, more: Partial<Gesture> = {}): void {
  const problem = `This <${element.localName}> has no name that a test can find it by, so its use is not recorded. Give it a label, or an aria-label.`;
  gestures.push({ at, ...(action ? { action } : { problem }), ...more });
  hasFocus ||= action !== undefined;
}

const looksClickable = (element: Element) => getComputedStyle(element).cursor === 'pointer';
const isChecked = (element: Element) => element.matches(':checked, [aria-checked=true]');

/** Names it now, since the App may change it as soon as it hears. What is returned notes the click. */
function clicking(element: Element): () => void {
  const [at, texts, click, wasChecked] = [Date.now(), shownTexts(), actionOn('click', element), isChecked(element)];
  const tick = isControl('check', element) ? actionOn(wasChecked ? 'uncheck' : 'check', element) : undefined;
  const field = element.matches(FIELD) ? fieldNumber(element) : undefined;
  return () => {
    textsBefore = texts;
    // "check" fails unless the box is there afterwards, and ticked at once.
    const isToggled = () => element.isConnected && isChecked(element) !== wasChecked;
    if (tick) setTimeout(() => note(at, element, isToggled() ? tick : click), 30);
    else note(at, element, click, { field });
  };
}

/** Text may be clicked to no end. It counts if the App then changes. */
function ifChanged(element: Element, finish: () => void): () => void {
  let [isReleased, hasChanged] = [false, false];
  const stop = () => observer.disconnect();
  const observer = new MutationObserver(() => {
    stop();
    hasChanged = true;
    if (isReleased) finish();
  });
  for (const root of [document, element.getRootNode()])
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  return () => {
    isReleased = true;
    if (hasChanged) finish();
    setTimeout(stop, EFFECT_MS);
    for (const next of ['pointerdown', 'keydown']) addEventListener(next, stop, { capture: true, once: true });
  };
}

function touch(field: Element): void {
  if (editing?.field === field) return;
  textsBefore = shownTexts();
  editing = { field, action: actionOn(field.matches('select') ? 'select' : 'fill', field) };
}

function listen<Type extends keyof WindowEventMap>(
  type: Type,
  hear: (event: WindowEventMap[Type], target: Element, path: Element[]) => void,
): void {
  const listener = (event: WindowEventMap[Type]) => {
    const path = event.composedPath().filter((node) => node instanceof Element);
    if (event.isTrusted && path[0]) hear(event, path[0], path);
  };
  addEventListener(type, listener, true);
}

listen('pointerdown', ({ button, screenX: x, screenY: y }, target, path) => {
  [pressed, editing] = [undefined, undefined];
  const controlOf = (element: Element) => (element instanceof HTMLLabelElement ? element.control : element);
  const control = path.map(controlOf).find((one) => one && (one.matches(FIELD) || isControl('click', one)));
  // An icon stands for the text beside it, if both look clickable.
  const worded = path.find((one) => tidy(textIn(one)) !== '');
  const element = control?.closest('select') ?? control ?? (worded && looksClickable(worded) ? worded : target);
  if (button !== 0 || element.matches(':disabled, [aria-disabled=true]')) return;
  if (element.matches(FIELD)) touch(element);
  if (element.matches('select, [type=range], [type=color]')) return;
  const isIdle = !control && !looksClickable(target) && !target.matches('canvas');
  pressed = { x, y, element, finish: isIdle ? ifChanged(target, clicking(element)) : clicking(element) };
});

listen('pointerup', ({ screenX, screenY }) => {
  if (!pressed) return;
  const { x, y, element, finish } = pressed;
  const isDrag = Math.hypot(screenX - x, screenY - y) > DRAG_PIXELS;
  const refuse = (what: string) => gestures.push({ at: Date.now(), problem: `${what} cannot be recorded.` });
  pressed = undefined;
  if (element.matches('[type=file]')) refuse('Choosing a file');
  else if (element.matches(FIELD)) finish();
  else if (element.matches('[role=slider]')) refuse('Moving this slider with the pointer, and not the arrow keys,');
  else if (!isDrag || hasRoleFor('click', element)) finish();
  else if (!selectedText()) refuse('Dragging');
});

listen('dragstart', () => gestures.push({ at: Date.now(), problem: 'Dragging cannot be recorded.' }));

listen('keydown', (event, target) => {
  const { key, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
  const isField = target.matches(FIELD);
  if (isField) touch(target);
  if (isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/.test(key)) return;
  const isCommand = ctrlKey || metaKey;
  const modifiers = { Cmd: metaKey, Ctrl: ctrlKey, Shift: shiftKey, Alt: altKey };
  const command = commandForKeys(event, modifiers, navigator.platform.startsWith('Mac'));
  // An App may keep any key to itself, but not the one that saves its recording.
  if (command === 'saveFile' && Date.now() - askedAt < STOPPED_AFTER_MS) {
    event.preventDefault();
    event.stopImmediatePropagation();
    isSaveWanted = true;
  }
  if (command) return;
  // The rest of the keys in a field only change its value.
  const hasOptions = target.matches('[role=combobox], [aria-autocomplete]') && /^Arrow(Up|Down)$/.test(key);
  const isForApp = /^(Tab|Escape)$/.test(key) || hasOptions || (key === 'Enter' && !target.matches('select'));
  if (isField ? !isForApp : isCommand && /^[ac]$/.test(key)) return;
  const activates = key === ' ' ? !target.matches('a') : key === 'Enter' && !hasRoleFor('check', target);
  if (!isField && !isCommand && activates && target.matches('button, a[href], input')) return clicking(target)();
  const held = [isCommand && 'ControlOrMeta', altKey && 'Alt', shiftKey && key.length > 1 && 'Shift'];
  const press = [...held.filter(Boolean), key === ' ' ? 'Space' : key].join('+');
  const at = Date.now();
  textsBefore = shownTexts();
  if (hasFocus) gestures.push({ at, action: { press } });
  else if (key !== 'Tab')
    gestures.push({ at, problem: 'A key needs the focus in the App, so click or type in something first.' });
});

listen('beforeinput', (_, target) => target.matches(FIELD) && touch(target));

// A script can cause a trusted "input", but not in a field that the person has only to come to.
listen('input', (_, target) => {
  if (editing?.field !== target) return;
  const { action } = editing;
  const more = { field: fieldNumber(target), isPassword: passwords.has(target) || target.matches(PASSWORD) };
  const value =
    target instanceof HTMLSelectElement
      ? { option: target.selectedOptions[0]?.label ?? '' }
      : { with: (target as HTMLInputElement).value ?? target.textContent };
  if (target instanceof HTMLSelectElement && target.selectedOptions.length > 1)
    gestures.push({ at: Date.now(), problem: 'Choosing several options cannot be recorded.' });
  else note(Date.now(), target, action && { ...action, ...value }, more);
});

/** Its first line, since the player does not see where lines end. What is selected in a field is no text. */
function selectedText(): string | undefined {
  const text = tidy(
    String(getSelection())
      .trim()
      .split(/[\n\t]/)[0] ?? '',
  );
  return text && tidy(textIn(document.body)).toLowerCase().includes(text.toLowerCase()) ? text : undefined;
}

function watched(): Watched {
  const appeared = [...shownTexts().difference(textsBefore)].slice(0, TEXTS_TOLD);
  const news = { gestures: gestures.splice(0), appeared, selected: selectedText(), isSaveWanted };
  [isSaveWanted, askedAt] = [false, Date.now()];
  return news;
}

Object.assign(globalThis, { watched });
