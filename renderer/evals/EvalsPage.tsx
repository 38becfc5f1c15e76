import './evals.css';
import { FileJson, LoaderCircle, Play, Plus, Square, Target } from 'lucide-react';
import { useEffect } from 'react';
import { describePlan } from '#shared/evals/run.ts';
import type { EvalWork, ListedEval } from '#shared/evals/window.ts';
import { formatCount, plural } from '#shared/format.ts';
import { openFile } from '../config/files.ts';
import { act, useHost, useModelChoices, useRequest, useToolsRevision } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { Select } from '../ui/inputs.tsx';
import { TOTAL_ROW } from '../ui/Matrix.tsx';
import { Empty } from '../ui/page.tsx';
import { CommandButton } from '../window/commands.tsx';
import { Split } from '../window/layout.tsx';
import { editCase, runEvals, runnable, showEvals, usePlaces } from './commands.ts';
import { Detail } from './Detail.tsx';
import { EvalGrid } from './EvalGrid.tsx';

const TITLE = <h1>Evals</h1>;

function NoEvals() {
  const hasFolder = useHost(({ workspace }) => workspace !== null);
  const hasServer = useHost(({ serverOrder }) => serverOrder.length > 0);
  const actions = !hasFolder ? (
    <CommandButton command="openFolder" label="Open Folder…" />
  ) : !hasServer ? (
    <CommandButton command="addServer" label="Add a Server" />
  ) : (
    <>
      <CommandButton command="focusChat" label="Open the Chat" />
      <Button onClick={() => editCase({})}>Write a Case…</Button>
    </>
  );
  return (
    <Empty icon={Target} actions={actions}>
      An eval measures whether models choose the right tools.{' '}
      {hasFolder ? 'Ask something' : 'Open a folder to keep it in, ask something'} in the chat, and save that turn as a
      case.
    </Empty>
  );
}

/** `other` is the name of the file that runs, if the page shows another. */
function Work({ work, other }: { work: EvalWork; other?: string }) {
  if (work.state === 'failed') return null;
  const subject = work.fileCount > 1 ? `${plural(work.fileCount, 'eval')}. ` : other && `${other}: `;
  const [problem, ...more] = work.state === 'planned' ? work.plan.problems : [];
  return (
    <div className="stack eval-work" role="group" aria-label="Run">
      <div className="row">
        {work.state === 'preparing' && <LoaderCircle className="spin soft" />}
        <p className={work.state === 'running' ? 'cell-fixed' : 'grow'} role="status">
          {subject}
          {work.state === 'preparing' && 'Asking the server for its tools…'}
          {work.state === 'planned' && `${describePlan(work.plan)}.`}
          {work.state === 'running' && `${formatCount(work.done)} of ${plural(work.plan.trials, 'trial')}`}
        </p>
        {work.state === 'running' && (
          <progress className="grow" aria-label="Trials" value={work.done} max={work.plan.trials} />
        )}
        {work.state === 'planned' && (
          <Button look="primary" icon={Play} autoFocus movesFocus onClick={start}>
            Start Trials
          </Button>
        )}
        <Button icon={work.state === 'running' ? Square : undefined} onClick={cancel}>
          Cancel
        </Button>
      </div>
      {work.state === 'running' && work.retry && (
        <p className="warning">
          {work.retry.reason} It is asked again at {new Date(work.retry.at).toLocaleTimeString()}.
        </p>
      )}
      {problem && (
        <p className="warning">
          Not tried{more.length > 0 && `, like ${more.length} more`}: {problem.failure.message}
        </p>
      )}
    </div>
  );
}

/** The buttons of a run go away when they are pressed. */
const focusGrid = () => document.querySelector<HTMLElement>('.eval-grid')?.focus();

function start() {
  act('evals.start', {});
  focusGrid();
}

function cancel() {
  act('evals.cancel', {});
  focusGrid();
}

function Results({ listed }: { listed: ListedEval }) {
  const { file } = listed;
  const revision = useHost(({ evals }) => evals.revision);
  const { value: table, failure } = useRequest('evals.table', { file }, `${revision} ${useToolsRevision()}`);
  const place = usePlaces((places) => places[file]);
  if (failure) return <FailureCard failure={failure} />;
  if (!table) return null;
  const ids = table.columns.map(({ model, as }) => `${model.id} ${as}`);
  const row = Math.min(place?.row ?? TOTAL_ROW, table.cases.length - 1);
  const column = Math.max(0, ids.indexOf(place?.column ?? ''));
  const move = (row: number, to: number) => usePlaces.setState({ [file]: { row, column: ids[to] ?? ids[column] } });
  return (
    <Split name="eval results" share={58} minSize={220}>
      <div className="pane">
        <EvalGrid table={table} row={row} column={column} onMove={move} />
      </div>
      <Detail key={`${row} ${ids[column]}`} listed={listed} table={table} row={row} column={table.columns[column]} />
    </Split>
  );
}

export default function EvalsPage({ file: wanted }: { file?: string }) {
  const { files, work } = useHost((state) => state.evals);
  const hasModel = useModelChoices().length > 0;
  const listed = files.find(({ file }) => file === wanted) ?? files[0];
  useEffect(() => act('evals.scan', {}), []);
  if (!listed)
    return (
      <div className="pane">
        <div className="bar eval-bar">{TITLE}</div>
        <NoEvals />
      </div>
    );
  const { file, server, problem } = listed;
  const isBusy = work !== undefined && work.state !== 'failed';
  const edit = () => openFile(file, { line: problem?.line });
  const options = files.map(({ file, name, problem }) => ({
    value: file,
    label: problem ? `${name} (malformed)` : name,
  }));
  return (
    <div className="pane">
      <div className="bar eval-bar">
        {TITLE}
        <Select aria-label="Eval" title={file} options={options} value={file} onChange={showEvals} />
        <span className="soft ellipsis grow">{server !== undefined && `on ${server}`}</span>
        <IconButton label="Open the file" icon={FileJson} onClick={edit} />
        <Button look="quiet" icon={Plus} disabled={!!problem} onClick={() => editCase({ file })}>
          Add Case…
        </Button>
        {hasModel && runnable().length > 1 && (
          <Button disabled={isBusy} onClick={() => runEvals(runnable())}>
            Run All…
          </Button>
        )}
        {hasModel ? (
          <Button look="primary" icon={Play} disabled={isBusy || !!problem} onClick={() => runEvals([listed])}>
            Run…
          </Button>
        ) : (
          <CommandButton look="primary" command="manageModels" label="Add a Model" />
        )}
      </div>
      {work && <Work work={work} other={files.find((other) => other !== listed && other.file === work.file)?.name} />}
      {work?.state === 'failed' && (work.file === file || work.fileCount > 1) && (
        <div className="eval-work">
          <FailureCard failure={work.failure} actions={<Button onClick={cancel}>Dismiss</Button>} />
        </div>
      )}
      {problem ? (
        <div className="padded">
          <Note level="error" actions={<Button onClick={edit}>Go to Line {problem.line}</Button>}>
            {file}:{problem.line}: {problem.message}
          </Note>
        </div>
      ) : (
        <Results key={file} listed={listed} />
      )}
    </div>
  );
}
