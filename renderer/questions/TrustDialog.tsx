import { useState } from 'react';
import type { LaunchPreview } from '#shared/config/definition.ts';
import { DestinationPicker } from '../config/DestinationPicker.tsx';
import { LaunchFacts } from '../server/LaunchFacts.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import type { QuestionProps } from './props.ts';

function consequenceOf({ transport, notes = {} }: LaunchPreview): string {
  if (notes['Runs on']) return 'This command will run elsewhere, with your access to that place.';
  const runsHere = 'This command will run on your machine, with your permissions.';
  if (transport === 'stdio')
    return notes.Sandbox ? 'This command will run on your machine, within the limits below.' : runsHere;
  return notes['First runs']
    ? `${runsHere} The workbench will then connect to its address.`
    : 'The workbench will connect to this address.';
}

export function TrustDialog({ question, answer }: QuestionProps<'trust'>) {
  const { serverName, source, launch, changed } = question;
  const [destination, setDestination] = useState(question.destination);
  const footer = (
    <>
      {destination && <DestinationPicker value={destination} onChange={setDestination} />}
      <span className="grow" />
      <Button data-autofocus onClick={() => answer(null)}>
        Deny
      </Button>
      <Button look="primary" onClick={() => answer({ trusted: true, destination })}>
        Trust and start
      </Button>
    </>
  );
  return (
    <Dialog title={`Trust ${serverName}?`} footer={footer} onDismiss={() => answer(null)}>
      <p>
        {changed && <strong>Its definition has changed since you trusted it. </strong>}
        {consequenceOf(launch)}
      </p>
      <LaunchFacts source={source} launch={launch} />
    </Dialog>
  );
}
