import { type ReactNode, useId, useState } from 'react';
import { type Failure, failureOf } from '#shared/failure.ts';
import { Button } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { Form } from '../ui/inputs.tsx';
import { type Closable, Dialog } from '../ui/overlays.tsx';

interface FormDialogProps extends Closable {
  title: string;
  children: ReactNode;
  action?: string;
  isReady?: boolean;
  onSave(): Promise<unknown>;
}

/** Stays open, with what was typed, if saving fails. */
export function FormDialog({ title, children, action = 'Save', isReady = true, onSave, onClose }: FormDialogProps) {
  const id = useId();
  const [state, setState] = useState<Failure | 'saving'>();
  function save() {
    setState('saving');
    onSave().then(onClose, (error) => setState(failureOf(error)));
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={id} disabled={!isReady || state === 'saving'}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} footer={footer} onDismiss={onClose}>
      {typeof state === 'object' && (
        <Note level="error">
          {state.message} {state.hint}
        </Note>
      )}
      <Form id={id} className="stack" data-autofocus-within onSubmit={save}>
        {children}
      </Form>
    </Dialog>
  );
}

export const toggled = <Item,>(items: Item[], item: Item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
