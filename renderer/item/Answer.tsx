import { type ReactNode, useMemo, useState } from 'react';
import { formatBytes } from '#shared/format.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { type Run, warningsOf } from '#shared/run.ts';
import { useExactRun, useResponseParts, useWhole } from '../host/runs.ts';
import { act } from '../host/state.ts';
import { Denials, RestartButton } from '../server/ServerAlerts.tsx';
import { Button } from '../ui/Button.tsx';
import { FailureCard, WarningNotes } from '../ui/Callout.tsx';
import { TextBlock } from '../viewers/blocks.tsx';
import { PathContext } from '../viewers/copying.tsx';
import { HiddenNote } from '../viewers/HiddenNote.tsx';
import { ResultView } from '../viewers/ResultView.tsx';
import { useParsedJson } from '../viewers/useParsedJson.ts';

const withinResult = (pointer: string) => pointer.replace(/^\/result(?=\/|$)/, '');

interface AnswerProps {
  run: Run;
  isRaw: boolean;
  /** What has happened since the run. It comes first, and scrolls with the rest. */
  news?: ReactNode;
  /** Stands above the answer, unless that holds the cause of a failure. */
  diff?: ReactNode;
}

export function Answer({ run: copy, isRaw, news, diff }: AnswerProps) {
  const [isRevealed, setRevealed] = useState(false);
  const exact = useExactRun(copy);
  const run = (isRevealed && exact) || copy;
  const [isWholeWanted, setWholeWanted] = useState(false);
  const isHeldBack = !isWholeWanted && (run.size ?? 0) > LIMITS.drawnBytes;
  const parts = useResponseParts(isHeldBack ? undefined : run);
  const response = useWhole(parts);
  const parsed = useParsedJson(parts);
  const beginning = useMemo(() => tryParseJson(run.beginning ?? ''), [run.beginning]);
  const shown = parsed ? parsed.value : beginning;
  const isLoading = (isRaw ? response : parsed) === undefined;
  const note = {
    cancelled: 'You cancelled this run, or stopped its server.',
    interrupted: 'The workbench closed during this run.',
  };
  return (
    <div className="blocks">
      {news}
      {run.failure && (
        <FailureCard
          failure={run.failure}
          issues={run.issues}
          actions={run.size === undefined && <RestartButton serverId={run.serverId} />}
        />
      )}
      {run.as && (
        <p className="soft">
          {run.as.isReal ? 'Called by the real' : 'Sent while connected as'} {HOST_LABELS[run.as.host]}. This is the
          server's own answer.
        </p>
      )}
      <Denials serverId={run.serverId} />
      <WarningNotes warnings={warningsOf(run)} />
      {!run.failure && diff}
      {copy.isMasked && exact && (
        <HiddenNote
          places={copy.hiddenAt}
          isRevealed={isRevealed}
          onReveal={exact.isMasked ? undefined : setRevealed}
        />
      )}
      {(run.status === 'cancelled' || run.status === 'interrupted') && <p className="soft">{note[run.status]}</p>}
      {isHeldBack && (
        <div className="row wrap">
          <span className="soft grow">
            This answer is {formatBytes(run.size ?? 0)}
            {run.beginning && !isRaw && ', so only its beginning is shown'}.
          </span>
          <Button onClick={() => setWholeWanted(true)}>Show All</Button>
          <Button onClick={() => act('runs.save', { id: run.id })}>Save the Response</Button>
        </div>
      )}
      {isLoading && run.size !== undefined && !isHeldBack && (
        <p className="soft loading-note">Loading all {formatBytes(run.size)}…</p>
      )}
      {shown !== undefined && !isRaw && (
        // Copy and Save wait for the whole answer.
        <fieldset className="stack result-parts" disabled={isLoading}>
          <ResultView response={shown} serverId={run.serverId} />
        </fieldset>
      )}
      {response !== undefined && (isRaw || (parsed && shown === undefined)) && (
        <PathContext value={withinResult}>
          <TextBlock title="Response" name="response" text={response} parts={parts} rawFirst />
        </PathContext>
      )}
      {isRaw && <TextBlock title="Arguments" name="arguments" text={run.arguments} rawFirst />}
      {run.failure && diff}
    </div>
  );
}
