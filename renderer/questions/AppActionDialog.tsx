import { truncate } from '#shared/format.ts';
import { Button } from '../ui/Button.tsx';
import { CodeBox } from '../ui/CodeBox.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import type { QuestionProps } from './props.ts';

export function AppActionDialog({ question: { serverName, action, detail }, answer }: QuestionProps<'app'>) {
  const footer = (
    <>
      <Button data-autofocus onClick={() => answer(null)}>
        Deny
      </Button>
      <Button look="primary" onClick={() => answer({ verdict: 'send' })}>
        {action === 'link' ? 'Open in Browser' : 'Save…'}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`An App of ${serverName} wants to ${action === 'link' ? 'open a link' : 'save a file'}`}
      footer={footer}
      onDismiss={() => answer(null)}
    >
      <CodeBox>{truncate(detail, 2000)}</CodeBox>
    </Dialog>
  );
}
