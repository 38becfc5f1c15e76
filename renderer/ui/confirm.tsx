import { create } from 'zustand';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';

interface Confirmation {
  title: string;
  text: string;
  action: string;
  onConfirm(): void;
}

const useConfirmation = create<Confirmation | null>(() => null);

/** Asks before something that cannot be undone. */
export const confirmFirst = (confirmation: Confirmation) => useConfirmation.setState(confirmation, true);

export function ConfirmationDialog() {
  const confirmation = useConfirmation();
  if (!confirmation) return null;
  const close = () => useConfirmation.setState(null, true);
  const confirm = () => {
    close();
    confirmation.onConfirm();
  };
  const footer = (
    <>
      <Button data-autofocus onClick={close}>
        Cancel
      </Button>
      <Button look="primary" onClick={confirm}>
        {confirmation.action}
      </Button>
    </>
  );
  return (
    <Dialog title={confirmation.title} footer={footer} onDismiss={close}>
      <p>{confirmation.text}</p>
    </Dialog>
  );
}
