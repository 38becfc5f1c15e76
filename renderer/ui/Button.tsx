import { Check, ChevronRight, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import { isOpenable } from '#shared/links.ts';
import { act, showFailure } from '../host/state.ts';

const COPIED_SHOWN_MS = 1500;

const INPUTS = 'input, textarea, select';

/** The nearest first. */
function focusScopesAround(element: Element): Element[] {
  const scope = element.parentElement?.closest('[data-focus-scope]');
  return scope ? [scope, ...focusScopesAround(scope)] : [];
}

/**
 * For a button that adds inputs, or goes away when pressed. The focus goes to the first new input,
 * or stays in the part of the page that the button was in.
 */
function keepFocusNear(button: HTMLElement): void {
  const scopes = focusScopesAround(button);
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

interface ButtonProps extends ComponentProps<'button'> {
  look?: 'primary' | 'quiet';
  icon?: LucideIcon;
  /** It adds inputs or goes away, so the focus needs a new place. */
  movesFocus?: boolean;
}

export function Button({ look, icon: Icon, children, className = '', movesFocus, onClick, ...props }: ButtonProps) {
  const press: typeof onClick = (event) => {
    onClick?.(event);
    if (movesFocus) keepFocusNear(event.currentTarget);
  };
  return (
    <button type="button" className={`button ${look ?? ''} ${className}`} onClick={press} {...props}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button look="quiet" className="icon" aria-label={label} title={label} {...props} />;
}

export const LinkButton = (props: ComponentProps<'button'>) => <button type="button" className="link" {...props} />;

/** The head of a block, which folds and unfolds it. */
export function FoldButton({ isOpen, children, ...props }: ComponentProps<'button'> & { isOpen: boolean }) {
  return (
    <button type="button" className="row grow" aria-expanded={isOpen} {...props}>
      <ChevronRight className={`twisty ${isOpen ? 'open' : ''}`} />
      {children}
    </button>
  );
}

interface CopyButtonProps extends Pick<ButtonProps, 'icon' | 'title'> {
  text(): string;
  label?: string;
}

export function CopyButton({ text, label = 'Copy', icon = Copy, title = label }: CopyButtonProps) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(setCopied, COPIED_SHOWN_MS, false) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = () => navigator.clipboard.writeText(text()).then(() => setCopied(true), showFailure);
  return <IconButton label={label} title={title} icon={isCopied ? Check : icon} onClick={copy} />;
}

/** An address that may not be opened is shown as plain text. */
export function ExternalLink({ url, children = url }: { url: string; children?: ReactNode }) {
  if (!isOpenable(url)) return <span title={url}>{children}</span>;
  return (
    <a
      className="link"
      href={url}
      title={url}
      onClick={(event) => {
        event.preventDefault();
        act('desktop.openLink', { url });
      }}
    >
      {children}
    </a>
  );
}
