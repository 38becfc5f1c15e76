import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useEffect, useState } from 'react';
import { showFailure } from '../host/state.ts';
import { keepFocusNear } from './focus.ts';

const COPIED_SHOWN_MS = 1500;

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

export function CopyButton({ text, label = 'Copy' }: { text: () => string; label?: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(setCopied, COPIED_SHOWN_MS, false) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = () => navigator.clipboard.writeText(text()).then(() => setCopied(true), showFailure);
  return <IconButton label={label} icon={isCopied ? Check : Copy} onClick={copy} />;
}
