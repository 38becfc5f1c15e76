import { createElement as element } from 'react';
import { mountView, useCallTool, useSendFollowUpMessage, useToolInfo, useViewState } from 'skybridge/web';

function Shelf() {
  const { output } = useToolInfo();
  const { callTool, data } = useCallTool('count_books');
  const [state, setState] = useViewState({ stars: 0 });
  const say = useSendFollowUpMessage();
  return element(
    'main',
    null,
    element('h1', null, `${output?.book} by way of ${window.openai ? 'both bridges' : 'the standard'}`),
    element('p', null, `${state?.stars} stars, ${data?.structuredContent.count} books`),
    element('button', { type: 'button', onClick: () => callTool() }, 'Count'),
    element('button', { type: 'button', onClick: () => setState({ stars: 5 }) }, 'Rate'),
    element('button', { type: 'button', onClick: () => say('Tell me more') }, 'Ask'),
  );
}

mountView(element(Shelf));
