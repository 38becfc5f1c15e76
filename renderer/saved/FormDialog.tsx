import type { ReactNode } from 'react';
import { Note } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';
import { type Closable, SubmitDialog } from '../ui/overlays.tsx';

interface FormDialogProps extends Closable {
  title: string;
  children: ReactNode;
  action?: string;
  isReady?: boolean;
  onSave(): Promise<unknown>;
}

/** Stays open, with what was typed, if saving fails. */
export function FormDialog({ title, children, action = 'Save', isReady = true, onSave, onClose }: FormDialogProps) {
  const { attempt, failure, isBusy } = useAttempt();
  const save = () => attempt(() => onSave().then(onClose));
  return (
    <SubmitDialog title={title} action={action} isReady={isReady && !isBusy} onSubmit={save} onDismiss={onClose}>
      {failure && (
        <Note level="error">
          {failure.message} {failure.hint}
        </Note>
      )}
      {children}
    </SubmitDialog>
  );
}

export const toggled = <Item,>(items: Item[], item: Item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
