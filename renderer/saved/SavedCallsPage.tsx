import './saved.css';
import { FlaskConical, Pencil, Play, Replace, SlidersHorizontal, Square, Trash2 } from 'lucide-react';
import { Fragment, useEffect } from 'react';
import { plural, quoted } from '#shared/format.ts';
import { allSteps, type SavedFile, warningsOfStep } from '#shared/saved/outcome.ts';
import type { HostState } from '#shared/state.ts';
import { openFile } from '../config/files.ts';
import { act, failureOfServer, useHost, useRequest } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout, FailureCard, Note } from '../ui/Callout.tsx';
import { confirmFirst, showOverlay } from '../ui/overlays.tsx';
import { Empty, Facts, PageFrame } from '../ui/page.tsx';
import { Cell, Table } from '../ui/Table.tsx';
import { shortcutOf } from '../window/commands.tsx';
import { Split } from '../window/layout.tsx';
import { useSelectedCall } from './commands.ts';
import { ServerDialog } from './dialogs.tsx';
import { FirstFailure, StepCard, Verdict } from './StepCard.tsx';

const HEADINGS = { setup: 'Set-up', steps: 'Test', cleanup: 'Clean-up' };
const CHANGED = { source: "The server's source", definition: "The server's definition", file: 'This file' };

function Renames({ saved: { file, renames = [] } }: { saved: SavedFile }) {
  if (renames.length === 0) return null;
  const update = renames.some(({ outdated }) => outdated.meant !== undefined) && (
    <Button icon={Replace} movesFocus onClick={() => act('saved.rename', { file })}>
      Update All Files
    </Button>
  );
  return (
    <Callout level="error" actions={update}>
      {renames.map(({ cause }) => (
        <p key={cause}>{cause}</p>
      ))}
    </Callout>
  );
}

const serverOf = (servers: HostState['servers'], { server }: SavedFile) =>
  Object.values(servers).find(({ name }) => name === server);

function SavedCall({ saved, isBusy }: { saved: SavedFile; isBusy: boolean }) {
  const { file, name, server, problem, outcome, staleBy } = saved;
  const { value: summary } = useRequest('saved.summary', problem ? null : { file }, saved);
  const { steps = [], env = {}, shareServer } = summary ?? {};
  const hasSections = steps.some(({ section }) => section !== 'steps');
  const variables = Object.entries(env).map(([name, value]) => (value === null ? `no ${name}` : `${name}=${value}`));
  const known = useHost((state) => serverOf(state.servers, saved));
  const folder = useHost(({ workspace }) => (workspace?.folders.length === 1 ? workspace.folders[0]?.path : undefined));
  const hasServerFailed = known?.status.state === 'error';
  const failure = outcome?.failure ?? (outcome?.status === 'passed' ? failureOfServer(known) : undefined);
  const remove = () =>
    confirmFirst({
      title: `Delete ${quoted(name)}?`,
      text: `${file} is deleted.`,
      action: 'Delete',
      onConfirm: () => act('saved.delete', { file }),
    });
  const actions = (
    <>
      <Button icon={Play} disabled={isBusy || !!problem} onClick={() => act('saved.run', { files: [file] })}>
        Run
      </Button>
      <Button
        icon={SlidersHorizontal}
        disabled={!summary}
        onClick={() => summary && showOverlay(ServerDialog, { file, summary })}
      >
        Environment…
      </Button>
      <IconButton label="Edit" icon={Pencil} onClick={() => openFile(file, { line: problem?.line })} />
      <IconButton label="Delete" icon={Trash2} onClick={remove} />
    </>
  );
  return (
    <PageFrame title={name} actions={actions}>
      <p className="soft plain-text" title={file}>
        {server !== undefined && `On ${server} · `}
        {folder && file.startsWith(folder) ? file.slice(folder.length + 1) : file}
      </p>
      {problem && (
        <Note level="error">
          Line {problem.line}: {problem.message}
        </Note>
      )}
      <Renames saved={saved} />
      {failure && !problem && <FailureCard failure={failure} />}
      {outcome && !failure && !staleBy && <FirstFailure outcome={outcome} />}
      {staleBy && !problem && <Note level="info">{CHANGED[staleBy]} has changed since this ran. Run it again.</Note>}
      {outcome?.note && <Note level="info">{outcome.note}</Note>}
      {(variables.length > 0 || shareServer) && (
        <Facts>
          {{
            Environment: variables.length > 0 && <code>{variables.join(' ')}</code>,
            Process: shareServer && 'That of the saved call before',
          }}
        </Facts>
      )}
      {steps.map((step, number) => (
        <Fragment key={step.section + step.index}>
          {hasSections && step.index === 0 && <p className="soft step-section">{HEADINGS[step.section]}</p>}
          <StepCard
            file={file}
            number={number}
            step={step}
            outcome={outcome?.[step.section]?.[step.index]}
            isStale={staleBy !== undefined}
            hasServerFailed={hasServerFailed}
          />
        </Fragment>
      ))}
      {known && known.source.kind !== 'folder' && (
        <Note level="info">
          {quoted(known.name)} is not defined in this folder, so CI will not find it. Define it in .mcp.json, or give
          its command: <code>mcp-workbench test -- COMMAND</code>.
        </Note>
      )}
    </PageFrame>
  );
}

export default function SavedCallsPage() {
  const calls = useHost((state) => state.savedCalls);
  const servers = useHost((state) => state.servers);
  const chosen = useSelectedCall((selected) => selected.file);
  const selected = calls.find(({ file }) => file === chosen) ?? calls[0];
  useEffect(() => act('saved.scan', {}), []);
  if (!selected) {
    return (
      <Empty icon={FlaskConical}>
        Open a folder, run a tool, and press <kbd>{shortcutOf('saveFile')}</kbd>. The call becomes a test in that
        folder. For a flow of several, tick them in History.
      </Empty>
    );
  }
  const count = (...statuses: string[]) =>
    calls.filter(({ outcome, staleBy }) => statuses.includes(staleBy ? 'stale' : (outcome?.status ?? ''))).length;
  const stale = count('stale') > 0 ? `, ${count('stale')} stale` : '';
  const [isBusy, passed, failed] = [count('running') > 0, count('passed', 'updated'), count('failed')];
  return (
    <Split name="saved calls" share={32} minSize={200}>
      <div className="pane">
        <div className="bar">
          <span className="soft ellipsis grow" role="status">
            {passed + failed > 0 ? `${passed} passed, ${failed} failed` : plural(calls.length, 'saved call')}
            {stale}
          </span>
          <Button
            look={isBusy ? undefined : 'primary'}
            icon={isBusy ? Square : Play}
            onClick={() => act(isBusy ? 'saved.cancel' : 'saved.run', {})}
          >
            {isBusy ? 'Stop' : 'Run All'}
          </Button>
        </div>
        <Table
          label="Saved calls"
          page={{ total: calls.length, offset: 0, rows: calls }}
          selectsOnMove
          isSelected={(call) => call === selected}
          onSelect={({ file }) => useSelectedCall.setState({ file })}
        >
          {(call) => {
            const status = call.problem ? 'malformed' : call.outcome?.status;
            const hasServerFailed = serverOf(servers, call)?.status.state === 'error';
            return (
              <>
                <Cell className="grow" title={call.name}>
                  {call.name}
                </Cell>
                <Cell className="cell-prose">
                  {status && (
                    <Verdict
                      status={status}
                      isStale={call.staleBy !== undefined}
                      warnings={allSteps(call.outcome ?? {}).flatMap(({ step }) => warningsOfStep(step))}
                      hasServerFailed={hasServerFailed}
                    />
                  )}
                </Cell>
              </>
            );
          }}
        </Table>
      </div>
      <div className="pane">
        <SavedCall key={selected.file} saved={selected} isBusy={isBusy} />
      </div>
    </Split>
  );
}
