import {
  type ComponentProps,
  type ComponentType,
  type ReactElement,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
} from 'react';
import { create } from 'zustand';
import { showFailure } from '../host/state.ts';
import { Button } from './Button.tsx';
import { Form } from './inputs.tsx';
import { lazyComponent } from './lazy.tsx';
import type { PopupMenuProps } from './PopupMenu.tsx';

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

interface ConsentDialogProps extends Omit<DialogProps, 'footer'> {
  refusal?: string;
  consent: string;
  /** Why consent cannot be given yet. */
  obstacle?: string;
  /** Controls that stand before the buttons. */
  choices?: ReactNode;
  onConsent(): void;
}

/** A question of yes or no. The harmless answer has the focus. */
export function ConsentDialog({
  refusal = 'Deny',
  consent,
  obstacle,
  choices,
  onConsent,
  ...dialog
}: ConsentDialogProps) {
  const footer = (
    <>
      {choices}
      <span className="grow" />
      <Button data-autofocus onClick={dialog.onDismiss}>
        {refusal}
      </Button>
      <Button look="primary" disabled={obstacle !== undefined} title={obstacle} onClick={onConsent}>
        {consent}
      </Button>
    </>
  );
  return <Dialog {...dialog} footer={footer} />;
}

interface SubmitDialogProps extends Omit<DialogProps, 'footer'> {
  action: string;
  isReady?: boolean;
  /** Other ways to answer. */
  choices?: ReactNode;
  onSubmit(): unknown;
}

/** A form in a dialog. Its first input has the focus, and Enter submits it. */
export function SubmitDialog({ action, isReady = true, choices, onSubmit, children, ...dialog }: SubmitDialogProps) {
  const id = useId();
  const footer = (
    <>
      {choices}
      <span className="grow" />
      <Button onClick={dialog.onDismiss}>Cancel</Button>
      <Button look="primary" type="submit" form={id} disabled={!isReady}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <Form id={id} className="stack" data-autofocus-within onSubmit={onSubmit}>
        {children}
      </Form>
    </Dialog>
  );
}

export function CopyDialog({ text, ...dialog }: Omit<DialogProps, 'footer'> & { text: string | undefined }) {
  const copy = () => navigator.clipboard.writeText(text ?? '').then(dialog.onDismiss, showFailure);
  const footer = (
    <>
      <Button onClick={dialog.onDismiss}>Cancel</Button>
      <Button look="primary" disabled={text === undefined} onClick={copy}>
        Copy
      </Button>
    </>
  );
  return <Dialog {...dialog} footer={footer} />;
}

export interface Closable {
  onClose(): void;
}

const useOverlays = create<ReactElement[]>(() => []);
let lastKey = 0;

export const Overlays = () => useOverlays();

/** Shows a dialog or a menu until it closes itself. It takes the place of an open one of its kind. */
export function showOverlay<Props>(Overlay: ComponentType<Props & Closable>, props: Props): void {
  const close = () => useOverlays.setState((open) => open.filter((other) => other !== overlay), true);
  const overlay = <Overlay key={++lastKey} {...props} onClose={close} />;
  useOverlays.setState((open) => [...open.filter(({ type }) => type !== Overlay), overlay], true);
}

const PopupMenu = lazyComponent(() => import('./PopupMenu.tsx'));

export type MenuPlace = Element | { clientX: number; clientY: number };

/** Opens a menu under an element, or at the pointer. */
export function showMenu(label: string, items: PopupMenuProps['items'], at: MenuPlace): void {
  const { left: x, bottom: y } =
    at instanceof Element ? at.getBoundingClientRect() : { left: at.clientX, bottom: at.clientY };
  showOverlay(PopupMenu, { label, items, x, y });
}

interface Confirmation {
  title: string;
  text: string;
  /** Stands above the text. */
  detail?: ReactNode;
  action: string;
  onConfirm(): void;
}

function ConfirmationDialog({ title, text, detail, action, onConfirm, onClose }: Confirmation & Closable) {
  const confirm = () => {
    onClose();
    onConfirm();
  };
  return (
    <ConsentDialog title={title} refusal="Cancel" consent={action} onConsent={confirm} onDismiss={onClose}>
      {detail}
      <p>{text}</p>
    </ConsentDialog>
  );
}

/** Asks before something that cannot be undone. */
export const confirmFirst = (confirmation: Confirmation) => showOverlay(ConfirmationDialog, confirmation);
