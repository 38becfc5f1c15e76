import { LaunchFacts } from '../pages/LaunchFacts.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import type { QuestionProps } from './props.ts';

export function TrustDialog({ question: { serverName, source, launch, changed }, answer }: QuestionProps<'trust'>) {
  const footer = (
    <>
      <Button data-autofocus onClick={() => answer(null)}>
        Deny
      </Button>
      <Button look="primary" onClick={() => answer({ trusted: true })}>
        Trust and start
      </Button>
    </>
  );
  return (
    <Dialog title={`Trust ${serverName}?`} footer={footer} onDismiss={() => answer(null)}>
      <p>
        {changed && <strong>Its definition has changed since you trusted it. </strong>}
        {launch.transport === 'stdio'
          ? 'This command will run on your machine, with your permissions.'
          : 'The workbench will connect to this address.'}
      </p>
      <LaunchFacts source={source} launch={launch} />
    </Dialog>
  );
}
