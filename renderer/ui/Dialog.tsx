import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef } from 'react';

/** Open for as long as it is rendered. Focus starts on the element marked `data-autofocus`, or the first input in one marked `data-autofocus-within`. */
export function Modal({ onDismiss, className = '', ...props }: ComponentProps<'dialog'> & { onDismiss(): void }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog
      ?.querySelector<HTMLElement>('[data-autofocus], [data-autofocus-within] :is(input, textarea, select)')
      ?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      onCancel={(event) => {
        event.preventDefault();
        onDismiss();
      }}
      {...props}
    />
  );
}

interface DialogProps {
  title: ReactNode;
  children: ReactNode;
  footer: ReactNode;
  onDismiss(): void;
}

export function Dialog({ title, children, footer, onDismiss }: DialogProps) {
  const titleId = useId();
  return (
    <Modal aria-labelledby={titleId} onDismiss={onDismiss}>
      <h2 id={titleId}>{title}</h2>
      <div className="dialog-body stack">{children}</div>
      <footer className="row wrap">{footer}</footer>
    </Modal>
  );
}
