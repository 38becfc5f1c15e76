import { useMemo, useState } from 'react';
import { type Feed, feedOf } from '#shared/apps/feed.ts';
import type { DisplayMode } from '#shared/apps/viewports.ts';
import type { ChatCall } from '#shared/chat.ts';
import type { Run } from '#shared/run.ts';
import { AppFrame } from '../apps/AppFrame.tsx';
import { useExactRun, useResponse } from '../host/runs.ts';
import { fillChatBox } from './store.ts';

function feedBeforeRun({ status, arguments: partial, failure }: ChatCall): Feed {
  if (status === 'denied' || status === 'cancelled') return { cancelled: `The user ${status} the call.` };
  return failure ? { cancelled: failure.message } : { partial };
}

/** The App of a call in the chat. It is shown while the model is still writing the arguments. */
export default function ChatApp({ call, run: copy, uri }: { call: ChatCall; run: Run | undefined; uri: string }) {
  const run = useExactRun(copy);
  const [mode, setMode] = useState<DisplayMode>('inline');
  const response = useResponse(run);
  const feed = useMemo(() => (run ? feedOf(run, response) : feedBeforeRun(call)), [call, run, response]);
  const source = { serverId: call.tool?.serverId ?? '', uri, runId: call.runId };
  return (
    <AppFrame
      source={source}
      toolKey={call.tool?.key}
      feed={feed}
      mode={mode}
      onMode={setMode}
      onMessage={fillChatBox}
    />
  );
}
