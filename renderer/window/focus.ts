import { activeTab } from './tabs.ts';

/** The parts of the window in the order of F6, each with where the focus should land, if that is there. */
const PARTS = {
  '.sidebar': '#server-tree',
  '.tab-page': '.form :is(input, textarea, select)',
  '.tab-page > :not([hidden]) [aria-label="Result"]': '[role="tab"][aria-selected="true"]',
  '.bottom-panel': '[role="grid"]',
  '.chat': '#chat-message',
  '.status-bar': 'button',
};
const FOCUSABLE = ':is(button, input, textarea, select, [tabindex]):not(:disabled, [tabindex="-1"])';

/** Moves the focus to the next part of the window that has anything to focus, or with -1 to the one before. */
export function focusPart(step: 1 | -1): void {
  const shown = Object.entries(PARTS).flatMap(([selector, preferred]) => {
    const part = document.querySelector(selector);
    const landing = [preferred, FOCUSABLE]
      .flatMap((wanted) => [...(part?.querySelectorAll<HTMLElement>(wanted) ?? [])])
      .find((element) => element.checkVisibility({ visibilityProperty: true }));
    return part && landing ? { part, landing } : [];
  });
  // The result lies inside its page, and comes after it.
  const at = shown.findLastIndex(({ part }) => part.contains(document.activeElement));
  shown.at(at < 0 ? Math.min(step, 0) : (at + step) % shown.length)?.landing.focus();
}

const FIRST_INPUT = '.tab-page :is(.form, .server-form) :is(input, textarea, select)';

/** Focuses the open page's tab, and its first field as soon as that is drawn. A page that took the focus keeps it. */
export function focusPage(): void {
  requestAnimationFrame(() => {
    const tab = document.querySelector<HTMLElement>('.tab[aria-selected="true"]');
    if (!tab || document.activeElement?.closest('.tab-page > :not(.tab-strip), dialog')) return;
    const toField = () => document.querySelector<HTMLElement>(FIRST_INPUT)?.focus();
    const drawing = new MutationObserver(toField);
    drawing.observe(tab.closest('.tab-page') ?? tab, { childList: true, subtree: true });
    tab.addEventListener('blur', () => drawing.disconnect(), { once: true });
    tab.focus();
    toField();
  });
}

/** If an action opens a page, even the one that is shown, the focus follows. */
export async function followingWithFocus(action: () => unknown): Promise<void> {
  const before = activeTab()?.page;
  await action();
  if (activeTab()?.page !== before) focusPage();
}
