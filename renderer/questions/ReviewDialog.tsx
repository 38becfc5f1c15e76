import { truncate } from '#shared/format.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { BinaryBlock, TextBlock } from '../viewers/blocks.tsx';
import type { QuestionProps } from './props.ts';

export function ReviewDialog({ question: { serverName, toolName, parts }, answer }: QuestionProps<'review'>) {
  const footer = (
    <>
      <Button data-autofocus onClick={() => answer(null)}>
        Withhold
      </Button>
      <Button look="primary" onClick={() => answer({ verdict: 'send' })}>
        Give to the Model
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Give the model the result of ${truncate(toolName, 200)}?`}
      footer={footer}
      onDismiss={() => answer(null)}
    >
      <p>
        {serverName} marks this tool as reaching the open world, so its result may hold text written to mislead a model.
      </p>
      {[...parts.entries()].map(([key, part]) =>
        part.type === 'text' ? (
          <TextBlock key={key} title="Text" text={part.text} rawFirst />
        ) : (
          <BinaryBlock key={key} title="File" detail={part.mediaType} mimeType={part.mediaType} base64={part.data} />
        ),
      )}
    </Dialog>
  );
}
