import { useMemo } from 'react';
import { asArray, asObject, asString, isObject, tryParseJson } from '#shared/json.ts';
import { Button } from '../ui/Button.tsx';
import { JsonBlock, TextBlock } from '../viewers/blocks.tsx';
import { ContentBlock } from '../viewers/ContentBlock.tsx';
import type { QuestionProps } from './props.ts';
import { useKept } from './useKept.ts';

const MESSAGES_SHOWN = 20;

/** The user answers in the model's place. */
export function SamplingForm({ question, answer }: QuestionProps<'sampling'>) {
  const params = useMemo(() => asObject(tryParseJson(question.request)), [question.request]);
  const [reply, setReply] = useKept(question, 'reply', () => '');
  const [toolName, setToolName] = useKept(question, 'toolName', () => '');
  const tools = asArray(params.tools).flatMap((tool) => asString(asObject(tool).name) ?? []);
  const said = asArray(params.messages)
    .map(asObject)
    .flatMap(({ role, content }) => [content].flat().map((block) => ({ role: asString(role), block })))
    .map((part, key) => ({ ...part, key }));
  const hints = asArray(asObject(params.modelPreferences).hints).flatMap((hint) => asString(asObject(hint).name) ?? []);
  const wishes = [
    typeof params.maxTokens === 'number' && `at most ${params.maxTokens} tokens`,
    hints.length > 0 && `prefers ${hints.join(', ')}`,
  ];
  const isReady = toolName === '' || isObject(tryParseJson(reply));
  return (
    <>
      <div className="stack sampling-request">
        {typeof params.systemPrompt === 'string' && <TextBlock title="system" text={params.systemPrompt} />}
        {said.slice(-MESSAGES_SHOWN).map(({ role, block, key }) => (
          <ContentBlock key={key} block={block} role={role} serverId="" />
        ))}
        <JsonBlock
          title="Whole request"
          detail={wishes.filter(Boolean).join(', ')}
          name="request"
          value={params}
          startsFolded
        />
      </div>
      <textarea
        className="input mono"
        aria-label="Reply"
        placeholder={toolName ? "The tool's arguments, as a JSON object" : 'Write what a model would reply'}
        value={reply}
        onChange={({ target }) => setReply(target.value)}
      />
      <div className="row wrap">
        {tools.length > 0 && (
          <select
            className="input"
            aria-label="Kind of reply"
            value={toolName}
            onChange={({ target }) => setToolName(target.value)}
          >
            <option value="">Text</option>
            {tools.map((name) => (
              <option key={name} value={name}>
                A call of {name}
              </option>
            ))}
          </select>
        )}
        <span className="grow" />
        <Button onClick={() => answer(null)}>Decline</Button>
        <Button look="primary" disabled={!isReady} onClick={() => answer({ reply, toolName: toolName || undefined })}>
          Send Reply
        </Button>
      </div>
    </>
  );
}
