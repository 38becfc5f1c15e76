import { ArrowLeft, ChevronLeft, ChevronRight, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { EvalCase } from '#shared/evals/format.ts';
import { describeConfusion, type Trial } from '#shared/evals/run.ts';
import { describeRate } from '#shared/evals/statistics.ts';
import type { EvalColumn, EvalTable, ListedEval, RunDetail, StaleBy } from '#shared/evals/window.ts';
import { formatCount, formatDuration, plural, truncate } from '#shared/format.ts';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { MessageView } from '../chat/Transcript.tsx';
import { act, useHost, useModelChoices, useRequest } from '../host/state.ts';
import { SidesView } from '../hosts/SidesView.tsx';
import { IconButton } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { RunStatus } from '../ui/icons.tsx';
import { confirmFirst } from '../ui/overlays.tsx';
import { Facts, Section } from '../ui/page.tsx';
import { CommandButton } from '../window/commands.tsx';
import { editCase } from './commands.ts';
import { lookOf, titleOf, useServerNamed } from './parts.tsx';

const CONFUSIONS_SHOWN = 10;

const STALE: Record<StaleBy, string> = {
  file: 'The file has changed since this ran. Run it again.',
  tools: 'The server lists other tools than it did in this run. Run it again.',
  definition: "The server's definition has changed since this ran. Run it again.",
  source: "The server's source has changed since this ran. Run it again.",
  unknown: 'The server may have changed since this ran. Start it to see whether its tools are the same.',
};

const when = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const tokensText = ({ input, output }: Trial['tokens']) => `${formatCount(input)} in, ${formatCount(output)} out`;
const TrialStatus = ({ trial, isStale }: { trial: Trial; isStale: boolean }) => (
  <RunStatus status={trial.passed ? 'passed' : 'failed'} hasServerFailed={isStale} />
);

function expectations({ history = [], calls, forbid = [], answerContains = [] }: EvalCase) {
  const expected = calls?.map((call) => truncate(`${call.tool} ${stringifyJson(call.arguments) ?? ''}`, 400));
  return {
    After: history.length > 0 && plural(history.length, 'message'),
    Calls: expected && (expected.length > 0 ? <code>{expected.join('\n')}</code> : 'No tool'),
    Forbids: forbid.length > 0 && <code>{forbid.join(', ')}</code>,
    Answer: [answerContains]
      .flat()
      .map((text) => `“${truncate(text, 200)}”`)
      .join(', '),
  };
}

function Comparison({ before, isWhole }: { before: NonNullable<RunDetail['before']>; isWhole: boolean }) {
  const { startedAt, difference, changes, unshown } = before;
  const share = ({ passed, trials }: { passed: number; trials: number }) => passed / trials;
  const change = difference ? share(difference.after) - share(difference.before) : 0;
  const trend = change > 0 ? 'Better' : 'Worse';
  return (
    <Section title="Since the run before">
      {difference ? (
        <p>
          <strong>
            {change === 0
              ? 'The same rate.'
              : difference.couldBeChance
                ? 'The difference could be chance.'
                : `${trend}, by more than chance.`}
          </strong>{' '}
          {change !== 0 && difference.couldBeChance && 'More trials would tell.'}
        </p>
      ) : (
        <p className="soft">{isWhole ? 'It tried none of these cases.' : 'It did not try this case.'}</p>
      )}
      <Facts>
        {{
          Then: difference && describeRate(difference.before),
          Now: difference && describeRate(difference.after),
          'It ran': when(startedAt),
        }}
      </Facts>
      {changes.length === 0 && <p className="soft">No description has changed.</p>}
      {changes.map(({ subject, sides }) => (
        <div key={subject} className="stack eval-change">
          <code>{subject}</code>
          <SidesView sides={sides} label={`Change of ${subject}`} heads={['Then', 'Now']} />
        </div>
      ))}
      {unshown > 0 && <p className="soft">{formatCount(unshown)} more have changed.</p>}
    </Section>
  );
}

interface TrialViewProps {
  trials: Trial[];
  index: number;
  isStale: boolean;
  onMove(index: number | undefined): void;
}

function TrialView({ trials, index, isStale, onMove }: TrialViewProps) {
  const trial = trials[index] as Trial;
  const { value: messages, isLoaded } = useRequest('evals.trial', { id: trial.id });
  const step = (by: number) => onMove((index + by + trials.length) % trials.length);
  return (
    <section
      className="pane"
      aria-label="Trial"
      onKeyDown={(event) => event.key === 'Escape' && !event.defaultPrevented && onMove(undefined)}
    >
      <div className="bar">
        <IconButton label="Back to the case" icon={ArrowLeft} autoFocus onClick={() => onMove(undefined)} />
        <h2 className="bar-title ellipsis grow">
          Trial {index + 1} of {trials.length}
        </h2>
        <TrialStatus trial={trial} isStale={isStale} />
        <IconButton label="Previous trial" icon={ChevronLeft} onClick={() => step(-1)} />
        <IconButton label="Next trial" icon={ChevronRight} onClick={() => step(1)} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div key={trial.id} className="scroll stack eval-detail" tabIndex={0}>
        {!trial.passed && <Note level="warning">{trial.reasons.join('\n')}</Note>}
        {messages?.map((message) => (
          <MessageView key={message.id} message={message} />
        ))}
        {isLoaded && !messages && (
          <>
            <p className="soft">Its conversation is not stored: the command line ran it, or it was cleared since.</p>
            <pre>{trial.calls.map((call) => `${call.tool} ${call.arguments}`).join('\n')}</pre>
          </>
        )}
        <p className="soft message-foot">
          {tokensText(trial.tokens)} · {formatDuration(trial.durationMs)}
        </p>
      </div>
    </section>
  );
}

interface DetailProps {
  listed: ListedEval;
  table: EvalTable;
  row: number;
  column?: EvalColumn;
}

/** One cell of the table: what is expected, what came of it, and what has changed. */
export function Detail({ listed: { file, server }, table, row, column }: DetailProps) {
  const key = table.cases[row]?.key;
  const place = key === undefined ? undefined : { index: row, key };
  const { value: text } = useRequest('evals.case', place ? { file, place } : null);
  const { value: detail } = useRequest('evals.detail', column ? { file, runId: column.id, key } : null, table);
  const [opened, setOpened] = useState<{ id?: string; isOpen: boolean }>({ isOpen: false });
  const serverId = useServerNamed(server)?.id;
  const isBusy = useHost(({ evals }) => evals.work !== undefined && evals.work.state !== 'failed');
  const hasModel = useModelChoices().length > 0;
  const { staleBy, failure } = column ?? {};
  const isStale = staleBy !== undefined;
  const { result, before } = detail ?? {};
  const trials = result?.outcomes ?? [];
  const index = trials.findIndex(({ id }) => id === opened.id);
  if (opened.isOpen && index >= 0) {
    const move = (to?: number) => setOpened({ id: trials[to ?? index]?.id, isOpen: to !== undefined });
    return <TrialView trials={trials} index={index} isStale={isStale} onMove={move} />;
  }

  const remove = (place: { index: number; key: string }) =>
    confirmFirst({
      title: 'Remove this case?',
      text: table.cases.length > 1 ? `It is taken out of ${file}.` : `It is the last one, so ${file} is deleted.`,
      action: 'Remove',
      onConfirm: () => act('evals.remove', { file, place }),
    });
  const expected = text === undefined ? undefined : (parseJson(text) as EvalCase);
  const passedCases = table.cases.filter((each) => column?.cells[each.key]?.status === 'passed').length;
  const look = result && lookOf(result, isStale);
  return (
    <section className="pane" aria-label="Case">
      <div className="bar">
        <h2 className="bar-title ellipsis grow">
          {place ? `Case ${row + 1}` : 'All cases'}
          {column && <span className="soft"> · {titleOf(column)}</span>}
        </h2>
        {place && (
          <>
            <IconButton label="Edit case" icon={Pencil} onClick={() => text && editCase({ file, place, text })} />
            <IconButton label="Remove case" icon={Trash2} onClick={() => remove(place)} />
          </>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="scroll stack eval-detail" tabIndex={0}>
        {failure && (
          <FailureCard
            failure={{ ...failure, hint: `${failure.hint ?? ''} This ended the run, and failed no case.`.trim() }}
          />
        )}
        {staleBy && (
          <Note
            level="info"
            actions={
              staleBy === 'unknown' &&
              serverId && <CommandButton command="startServer" serverId={serverId} label="Start the Server" />
            }
          >
            {STALE[staleBy]}
          </Note>
        )}
        {expected && <p className="plain-text">{truncate(expected.prompt, 2000)}</p>}
        {result && look && result.trials > 0 && (
          <p className={`run-status ${look.tone}`}>
            <look.Icon /> {describeRate(result)}
          </p>
        )}
        {result?.problem && <Note level="warning">{result.problem}</Note>}
        <Facts>
          {{
            ...(expected && expectations(expected)),
            Passed: !place && result && `${formatCount(passedCases)} of ${plural(table.cases.length, 'case')}`,
            Needs: detail && `${Math.round(100 * detail.passRate)}% of ${place ? 'its' : "each case's"} trials`,
            Tokens: result && result.trials > 0 && tokensText(result.tokens),
            Ran: detail && when(detail.startedAt),
          }}
        </Facts>
        {detail?.warning && <Note level="warning">{detail.warning}</Note>}
        {!isBusy && !(key === undefined ? column : column?.cells[key]) && (
          <p className="soft">
            {hasModel
              ? 'Not tried yet. Choose Run to see how often a model gets it right.'
              : 'Not tried yet. Add a model, on this machine or elsewhere, to run it.'}
          </p>
        )}
        {result && result.confusions.length > 0 && (
          <Section title="Chosen wrongly">
            {result.confusions.slice(0, CONFUSIONS_SHOWN).map((confusion) => (
              <p key={describeConfusion(confusion)}>
                <span className="soft">{formatCount(confusion.count)} ×</span> {describeConfusion(confusion)}
              </p>
            ))}
          </Section>
        )}
        {trials.length > 0 && (
          <Section title="Trials">
            <div>
              {trials.map((trial, at) => (
                <button
                  key={trial.id}
                  type="button"
                  className="row eval-trial"
                  // biome-ignore lint/a11y/noAutofocus: the focus comes back from the trial's conversation
                  autoFocus={trial.id === opened.id}
                  title={trial.reasons.join('\n')}
                  onClick={() => setOpened({ id: trial.id, isOpen: true })}
                >
                  <span className="soft">{at + 1}</span> <TrialStatus trial={trial} isStale={isStale} />{' '}
                  <code className="ellipsis">{trial.calls.map(({ tool }) => tool).join(', ') || 'no tool'}</code>
                </button>
              ))}
            </div>
          </Section>
        )}
        {before && <Comparison before={before} isWhole={!place} />}
      </div>
    </section>
  );
}
