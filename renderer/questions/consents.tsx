import { useState } from 'react';
import type { LaunchPreview } from '#shared/config/definition.ts';
import { quoted, truncate } from '#shared/format.ts';
import { DestinationPicker } from '../config/DestinationPicker.tsx';
import { LaunchFacts } from '../config/LaunchFacts.tsx';
import { ConsentDialog } from '../ui/overlays.tsx';
import { CodeBox } from '../ui/page.tsx';
import { BinaryBlock, TextBlock } from '../viewers/blocks.tsx';
import type { QuestionProps } from './question.ts';

function consequenceOf({ transport, notes = {} }: LaunchPreview): string {
  if (notes['The saved call sets'])
    return 'A saved call wants to run this command with variables of its own, which can change what it does.';
  if (notes['Runs on']) return 'This command will run elsewhere, with your access to that place.';
  const runsHere = 'This command will run on your machine, with your permissions.';
  if (transport === 'stdio')
    return notes.Sandbox ? 'This command will run on your machine, within the limits below.' : runsHere;
  if (notes['Headers from'])
    return 'The command under "Headers from" will run on your machine, with your permissions. What it prints is sent to this address.';
  return notes['First runs']
    ? `${runsHere} The workbench will then connect to its address.`
    : 'The workbench will connect to this address.';
}

export function TrustDialog({ question, answer }: QuestionProps<'trust'>) {
  const { serverName, source, launch, changed, isUnconfined } = question;
  const [destination, setDestination] = useState(question.destination);
  return (
    <ConsentDialog
      title={`Trust ${quoted(serverName)}?`}
      consent="Trust and start"
      choices={destination && <DestinationPicker value={destination} onChange={setDestination} />}
      onConsent={() => answer({ trusted: true, destination })}
      onDismiss={() => answer(null)}
    >
      <p>
        {changed && <strong>Its definition has changed since you trusted it. </strong>}
        {isUnconfined ? (
          <strong>
            It asks for a sandbox, and Windows has none. It will run unconfined, with all your permissions.
          </strong>
        ) : (
          consequenceOf(launch)
        )}
      </p>
      <LaunchFacts source={source} launch={launch} />
    </ConsentDialog>
  );
}

export function AppActionDialog({ question: { serverName, action, detail }, answer }: QuestionProps<'app'>) {
  return (
    <ConsentDialog
      title={`An App of ${quoted(serverName)} wants to ${action === 'link' ? 'open a link' : 'save a file'}`}
      consent={action === 'link' ? 'Open in Browser' : 'Save…'}
      onConsent={() => answer({ verdict: 'send' })}
      onDismiss={() => answer(null)}
    >
      <CodeBox>{truncate(detail, 2000)}</CodeBox>
    </ConsentDialog>
  );
}

export function ProjectDialog({ question: { serverName, folder }, answer }: QuestionProps<'project'>) {
  return (
    <ConsentDialog
      title={`Let this project use ${quoted(serverName)}?`}
      consent="Allow for This Project"
      onConsent={() => answer({ verdict: 'send' })}
      onDismiss={() => answer(null)}
    >
      <p>
        A saved call names this server, which is yours and not the project's. If you allow that, the project's saved
        calls can use it here, and under <code>mcp-workbench test</code>, which confirms no call.
      </p>
      <CodeBox>{folder}</CodeBox>
    </ConsentDialog>
  );
}

export function ReviewDialog({ question: { serverName, toolName, parts }, answer }: QuestionProps<'review'>) {
  return (
    <ConsentDialog
      title={`Give the model the result of ${truncate(toolName, 200)}?`}
      refusal="Withhold"
      consent="Give to the Model"
      onConsent={() => answer({ verdict: 'send' })}
      onDismiss={() => answer(null)}
    >
      <p>
        {quoted(serverName)} marks this tool as reaching the open world, so its result may hold text written to mislead
        a model.
      </p>
      {[...parts.entries()].map(([key, part]) =>
        part.type === 'text' ? (
          <TextBlock key={key} title="Text" text={part.text} rawFirst />
        ) : (
          <BinaryBlock key={key} title="File" detail={part.mediaType} mimeType={part.mediaType} base64={part.data} />
        ),
      )}
    </ConsentDialog>
  );
}
