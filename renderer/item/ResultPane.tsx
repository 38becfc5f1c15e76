import { ChevronLeft, ChevronRight, Maximize2, MessageSquareShare, Minimize2, Play, Square, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { Failure, Issue } from '#shared/failure.ts';
import { formatBytes, formatCount, truncate } from '#shared/format.ts';
import { type ItemRef, itemId } from '#shared/items.ts';
import { describeDuration, describeProgress, type Run } from '#shared/run.ts';
import { fillChatBox, inChat } from '../chat/store.ts';
import { draftFromText } from '../form/draft.ts';
import { describeIssues } from '../form/issues.ts';
import { request } from '../host/request.ts';
import { useExactRun, useRun } from '../host/runs.ts';
import { act, failureOfServer, useHost, useRequest } from '../host/state.ts';
import { type FromServer, ServerQuestion, useQuestionOf } from '../questions/ServerQuestion.tsx';
import { BuildNote, RestartButton } from '../server/ServerAlerts.tsx';
import { BrowserWait } from '../sign-in/SignInAlert.tsx';
import { Timeline } from '../traffic/Timeline.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout, FailureCard, Note } from '../ui/Callout.tsx';
import { RunStatus, RunVerdict } from '../ui/icons.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { Empty } from '../ui/page.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { shortcutOf } from '../window/commands.tsx';
import { editDraft, runItem, updateItem, useItems } from '../window/items.ts';
import { maximise, useRoom } from '../window/room.ts';
import { Answer } from './Answer.tsx';
import { DiffView, RerunDiff } from './DiffView.tsx';

const VIEWS = ['App', 'Result', 'Raw', 'Diff', 'Timeline', 'As seen by'] as const;

const LINES_ABOVE_AN_ANSWER = 12;
const ISSUES_LISTED = 5;
const READ_LATE = 'The workbench was busy when the answer came, so the server took this long at most.';

const AppPreview = lazyComponent(() => import('../apps/AppPreview.tsx'));
const ResultSeenBy = lazyComponent(() => import('../hosts/ResultSeenBy.tsx'));

const appUriIn = (run: Run | undefined) =>
  run?.kind === 'resources' && run.key.startsWith('ui://') ? run.key : run?.appUri;

/** A run that its server's end cut short shows that failure itself. */
const unlessShownBy = (run: Run | undefined, failure: Failure | undefined) =>
  run?.failure?.message === failure?.message && String(run?.failure?.stderr) === String(failure?.stderr)
    ? undefined
    : failure;

/** Without the detail, which the Result view has. */
const causeOf = ({ side, message }: Failure): Failure => ({ side, message: truncate(message, 300) });

/** The form has each issue at its field. This says that they stopped the call, whichever view is open. */
function HeldBack({ item, issues }: { item: ItemRef; issues: Issue[] }) {
  const said = describeIssues(issues);
  return (
    <Callout level="warning" actions={<Button onClick={() => runItem(item, { force: true })}>Send anyway</Button>}>
      <p>Nothing was sent, because of the arguments:</p>
      <ul>
        {said.slice(0, ISSUES_LISTED).map((issue) => (
          <li key={issue}>{issue}</li>
        ))}
      </ul>
      {said.length > ISSUES_LISTED && <p className="soft">The form marks the rest.</p>}
    </Callout>
  );
}

function Pager({ item, run: copy }: { item: ItemRef; run: Run }) {
  const run = useExactRun(copy) ?? copy;
  const revision = useHost((state) => state.store.revision);
  const { latest: position } = useRequest('runs.position', { id: run.id }, revision);
  const differs = useItems((items) => items[itemId(item)]?.draft?.text !== run.arguments);
  if (!position) return null;
  const { number, total, olderId, newerId } = position;
  return (
    <span className="row pager">
      {differs && (
        <IconButton
          label="Use these arguments"
          icon={Undo2}
          onClick={() => editDraft(item, draftFromText(run.arguments))}
        />
      )}
      <IconButton
        label="Older"
        icon={ChevronLeft}
        disabled={!olderId}
        onClick={() => updateItem(item, { runId: olderId })}
      />
      <span className="soft" title={new Date(run.startedAt).toLocaleString()}>
        {formatCount(number)} of {formatCount(total)}
      </span>
      <IconButton
        label="Newer"
        icon={ChevronRight}
        disabled={!newerId}
        onClick={() => updateItem(item, { runId: newerId })}
      />
    </span>
  );
}

function UnderWayBar({ run: { id, progress, statusText }, isAsking }: { run: Run; isAsking?: boolean }) {
  const { progress: done, total } = progress ?? {};
  return (
    <div className="row under-way">
      {progress && <progress aria-label="Progress" value={total ? done : undefined} max={total} />}
      <span className="soft ellipsis grow">
        {isAsking
          ? 'Waiting for you…'
          : progress
            ? truncate(describeProgress(progress), 300)
            : (statusText ?? 'Waiting for the server…')}
      </span>
      <Button icon={Square} movesFocus onClick={() => act('runs.cancel', { id })}>
        Cancel
      </Button>
    </div>
  );
}

function UnderWay({ run, question }: { run: Run; question?: FromServer }) {
  return (
    <>
      <UnderWayBar run={run} isAsking={question !== undefined} />
      {question ? (
        <ServerQuestion key={question.id} question={question} />
      ) : (
        run.progress && <Timeline runId={run.id} startedAt={run.startedAt} />
      )}
    </>
  );
}

/** A maximised result covers the form, so it has the item's name and a Run of its own. */
function Maximiser({ item }: { item: ItemRef }) {
  const isMaximised = useRoom((room) => room.isMaximised);
  return (
    <>
      {isMaximised && <span className="mono">{truncate(item.key, 30)}</span>}
      {isMaximised && (
        <Button look="primary" icon={Play} onClick={() => runItem(item)}>
          Run
        </Button>
      )}
      <IconButton
        label={isMaximised ? 'Restore' : 'Maximise'}
        icon={isMaximised ? Minimize2 : Maximize2}
        onClick={() => maximise(!isMaximised)}
      />
    </>
  );
}

/** While its page is not shown, it holds nothing but the App. */
export function ResultPane({ item, isShown }: { item: ItemRef; isShown: boolean }) {
  const runId = useItems((items) => items[itemId(item)]?.runId);
  const held = useItems((items) => items[itemId(item)]?.held);
  const run = useRun(runId);
  const serverFailure = useHost((state) => failureOfServer(state.servers[item.serverId]));
  const failure = held && 'failure' in held ? held.failure : unlessShownBy(run, serverFailure);
  const question = useQuestionOf(runId);
  const [chosenView, setView] = useState<(typeof VIEWS)[number]>('App');
  const appUri = appUriIn(run);
  const view = chosenView === 'App' && !appUri ? 'Result' : chosenView;
  const isAppShown = view === 'App' && !question;
  const views = VIEWS.filter((each) => (each === 'App' ? appUri : each !== 'As seen by' || item.kind === 'tools'));
  const realCallAt = useItems((items) => items[itemId(item)]?.realCallAt);
  const [shownCallAt, setShownCallAt] = useState(realCallAt);
  if (realCallAt !== shownCallAt) {
    setShownCallAt(realCallAt);
    setView('As seen by');
  }

  const news = (
    <>
      {failure && <FailureCard failure={failure} actions={<RestartButton serverId={item.serverId} />} />}
      {held && 'issues' in held && <HeldBack item={item} issues={held.issues} />}
      {held && 'note' in held && <Note level="info">{held.note}</Note>}
      <BrowserWait serverId={item.serverId} />
      <BuildNote serverId={item.serverId} />
    </>
  );
  const isWaiting = run?.status === 'running' && run.size === undefined;
  const isAnswerShown = run && !question && !isWaiting && (view === 'Result' || view === 'Raw');
  const diff = run?.isAutomatic && view !== 'Diff' && (
    <RerunDiff run={run} most={isAnswerShown ? LINES_ABOVE_AN_ANSWER : 0} onShowAll={() => setView('Diff')} />
  );

  function content() {
    if (isAnswerShown) return <Answer key={run.id} run={run} isRaw={view === 'Raw'} news={news} diff={diff} />;
    if (view === 'As seen by' && !question)
      return <ResultSeenBy item={item} run={run} underWay={run && <UnderWay key={run.id} run={run} />} />;
    if (!run && (failure || held)) return null;
    if (!run) {
      return (
        <Empty icon={Play}>
          Press Run, or <kbd>{shortcutOf('run')}</kbd>. The answer appears here.
        </Empty>
      );
    }
    if (question) return <UnderWay key={run.id} run={run} question={question} />;
    if (view === 'Timeline') return <Timeline key={run.id} runId={run.id} startedAt={run.startedAt} />;
    return isWaiting ? <UnderWay key={run.id} run={run} /> : <DiffView key={run.id} run={run} />;
  }

  const head = (
    <>
      <div className="bar wraps">
        <ViewTabs label="Views of the answer" views={views} selected={view} onSelect={setView} />
        <span className="row grow run-facts" role="status">
          {failure && run?.status === 'ok' && <RunStatus status="failed" />}
          {run && <RunVerdict run={run} isOutdated={failure !== undefined} />}
          {run?.durationMs !== undefined && (
            <span className="soft" title={run.wasReadLate ? READ_LATE : undefined}>
              {describeDuration(run)}
            </span>
          )}
          {run?.size !== undefined && <span className="soft">{formatBytes(run.size)}</span>}
          {run?.status === 'ok' && run.statusText && <span className="soft ellipsis">{run.statusText}</span>}
        </span>
        {run?.status === 'ok' && item.kind !== 'tools' && (
          <IconButton
            label={item.kind === 'prompts' ? 'Send to chat' : 'Attach to chat'}
            icon={MessageSquareShare}
            onClick={() => inChat(() => request('chat.takeRun', { id: run.id }))}
          />
        )}
        {run && <Pager item={item} run={run} />}
        <Maximiser item={item} />
      </div>
      {!isAnswerShown && (
        <div className={`item-held ${run ? '' : 'alone'}`}>
          {news}
          {view === 'Diff' && run?.failure && <FailureCard failure={causeOf(run.failure)} />}
          {!run?.failure && diff}
        </div>
      )}
      {isAppShown && isWaiting && <UnderWayBar run={run} />}
    </>
  );

  return (
    <section className="pane" aria-label="Result" data-focus-scope>
      {isShown && head}
      {isShown && !isAppShown && content()}
      {run && appUri && (
        // Kept while another view is open, so that the App keeps its state.
        <div className="pane" hidden={!isAppShown}>
          <AppPreview run={run} uri={appUri} isShown={isShown} onMessage={fillChatBox}>
            <Answer key={run.id} run={run} isRaw={false} />
          </AppPreview>
        </div>
      )}
    </section>
  );
}
