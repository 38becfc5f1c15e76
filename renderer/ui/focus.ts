const INPUTS = 'input, textarea, select';

/**
 * For a button that adds inputs, or goes away when pressed. The focus goes to the first new input,
 * or stays in the part of the page that the button was in.
 */
export function keepFocusNear(button: HTMLElement): void {
  const scopes: HTMLElement[] = [];
  for (
    let scope = button.closest<HTMLElement>('[data-focus-scope]');
    scope;
    scope = scope.parentElement?.closest('[data-focus-scope]') ?? null
  ) {
    scopes.push(scope);
  }
  const before = new Set(scopes[0]?.querySelectorAll(INPUTS));
  // React applies the click's changes in a microtask queued before this one runs.
  queueMicrotask(() => {
    const scope = scopes.find(({ isConnected }) => isConnected);
    const inputs = [...(scope?.querySelectorAll<HTMLElement>(INPUTS) ?? [])];
    const added = scope === scopes[0] ? inputs.find((input) => !before.has(input)) : undefined;
    const isLost = !button.isConnected || button.matches(':disabled');
    (added ?? (isLost ? (inputs[0] ?? scope?.querySelector<HTMLElement>('button:enabled')) : undefined))?.focus();
  });
}
