import { useState } from 'react';
import type { ChatCall } from '#shared/chat.ts';
import { formatBytes, truncate } from '#shared/format.ts';
import { compactJson } from '#shared/json.ts';
import { describeDuration, describeProgress, type Run } from '#shared/run.ts';
import { usePreview } from '../apps/preview-store.ts';
import { useResponseParts, useRun } from '../host/runs.ts';
import { useHost } from '../host/state.ts';
import { ServerQuestion, useQuestionOf } from '../questions/ServerQuestion.tsx';
import { BrowserWait } from '../sign-in/SignInAlert.tsx';
import { showTraffic } from '../traffic/store.ts';
import { Button, FoldButton, LinkButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { Clamped } from '../ui/Clamped.tsx';
import { RunStatus, RunVerdict } from '../ui/icons.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { ResultView } from '../viewers/ResultView.tsx';
import { useParsedJson } from '../viewers/useParsedJson.ts';
import { openRun, useShownRunId } from '../window/items.ts';

const SHOWN_BYTES = 300_000;
const ARGUMENTS_LENGTH = 600;

const ChatApp = lazyComponent(() => import('./ChatApp.tsx'));

const NOTES: Partial<Record<ChatCall['status'], string>> = {
  denied: 'You denied this call, and the model is told so.',
  withheld: 'The model is told only that the tool ran.',
  skipped: 'It is not read-only, so it counts as chosen and was not run.',
};

function Result({ run }: { run: Run }) {
  const { size, serverId } = run;
  const isSmall = size !== undefined && size <= SHOWN_BYTES;
  const parsed = useParsedJson(useResponseParts(isSmall ? run : undefined));
  if (size !== undefined && !isSmall)
    return <p className="soft">The result is {formatBytes(size)}. Open the run to see it.</p>;
  return (
    parsed && (
      <Clamped height={240}>
        <div className="stack call-result">
          <ResultView response={parsed.value} serverId={serverId} />
        </div>
      </Clamped>
    )
  );
}

export function CallCard({ call }: { call: ChatCall }) {
  const { name, tool, serverName, status, failure, editedArguments, runId } = call;
  const [isOpen, setOpen] = useState(true);
  // The App of an earlier turn runs only when it is asked for.
  const [isAppWanted, setAppWanted] = useState(
    () => useHost.getState().chat.isBusy || (runId ?? -1) in useHost.getState().runs,
  );
  const appUri = usePreview((preview) => (preview.isOff ? undefined : call.appUri));
  const run = useRun(runId);
  const question = useQuestionOf(runId);
  const isAskedElsewhere = useShownRunId() === runId;
  const title = truncate(tool?.key ?? name, 200);
  const written = truncate(
    compactJson((editedArguments ?? call.arguments).slice(0, 4 * ARGUMENTS_LENGTH)),
    ARGUMENTS_LENGTH,
  );
  return (
    <div className="block call" role="group" aria-label={`Call of ${title}`}>
      <div className="block-head row">
        <FoldButton isOpen={isOpen} title={name} onClick={() => setOpen(!isOpen)}>
          <span className="mono ellipsis">{title}</span>
        </FoldButton>
        {run?.status === status ? <RunVerdict run={run} /> : <RunStatus status={status} />}
      </div>
      {(isOpen || question) && (
        <div className="stack call-body">
          {written !== '{}' && (
            <pre className="soft">
              {editedArguments && <span className="badge info">edited</span>} {written}
            </pre>
          )}
          {NOTES[status] && <p className="soft">{NOTES[status]}</p>}
          {failure && <FailureCard failure={failure} />}
          {question && !isAskedElsewhere && <ServerQuestion key={question.id} question={question} />}
          {run?.statusText && <p className="soft">{run.statusText}</p>}
          {run?.status === 'running' && run.progress && (
            <p className="soft">{truncate(describeProgress(run.progress), 300)}</p>
          )}
          {run?.status === 'running' && <BrowserWait serverId={run.serverId} />}
          {appUri && !isAppWanted && <Button onClick={() => setAppWanted(true)}>Show Its App</Button>}
          {appUri && isAppWanted ? <ChatApp call={call} run={run} uri={appUri} /> : run && <Result run={run} />}
          {run && (
            <div className="row soft message-foot">
              <span className="ellipsis grow">{[serverName, describeDuration(run)].filter(Boolean).join(' · ')}</span>
              <LinkButton onClick={() => openRun(run)}>Open run</LinkButton>
              <LinkButton onClick={() => showTraffic({ runId })}>Its traffic</LinkButton>
            </div>
          )}
        </div>
      )}
    </div>
  );
}
