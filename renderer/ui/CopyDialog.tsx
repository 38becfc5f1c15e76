import type { ReactNode } from 'react';
import { showFailure } from '../host/state.ts';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';

interface CopyDialogProps {
  title: string;
  text: string | undefined;
  children: ReactNode;
  onClose(): void;
}

export function CopyDialog({ title, text, children, onClose }: CopyDialogProps) {
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        look="primary"
        disabled={text === undefined}
        onClick={() => navigator.clipboard.writeText(text ?? '').then(onClose, showFailure)}
      >
        Copy
      </Button>
    </>
  );
  return (
    <Dialog title={title} footer={footer} onDismiss={onClose}>
      {children}
    </Dialog>
  );
}
