import { Bell, Check, Ellipsis, EyeOff, X } from 'lucide-react';
import { formatDuration, plural, truncate } from '#shared/format.ts';
import type { SavedEdit, StepSummary } from '#shared/saved/flow.ts';
import { SECTIONS } from '#shared/saved/format.ts';
import { allSteps, type Mismatch, type SavedOutcome, type StepOutcome, warningsOfStep } from '#shared/saved/outcome.ts';
import { act } from '../host/state.ts';
import { Button, IconButton, LinkButton } from '../ui/Button.tsx';
import { Callout, Output, WarningNotes } from '../ui/Callout.tsx';
import { Clamped } from '../ui/Clamped.tsx';
import { KIND_ICONS, RunStatus } from '../ui/icons.tsx';
import { confirmFirst, showMenu, showOverlay } from '../ui/overlays.tsx';
import { Facts } from '../ui/page.tsx';
import { attempt } from '../window/commands.tsx';
import { openRunById } from '../window/items.ts';
import { ExpectDialog } from './dialogs.tsx';
import { DifferingPicture } from './Pictures.tsx';

const MOVES = { setup: 'Mark as Set-up', steps: 'Mark as a Step of the Test', cleanup: 'Mark as Clean-up' };

interface VerdictProps {
  status: SavedOutcome['status'] | StepOutcome['status'] | 'malformed';
  warnings?: string[];
  isStale: boolean;
  hasServerFailed: boolean;
}

/** What was true of other code has no colour. */
export function Verdict({ isStale, ...verdict }: VerdictProps) {
  if (!isStale || !/passed|updated|failed/.test(verdict.status)) return <RunStatus {...verdict} />;
  return <span className="soft cell-fixed">{verdict.status}, stale</span>;
}

const differing = ({ length }: Mismatch[]) => `The answer differs from its snapshot in ${plural(length, 'place')}.`;

/** Leads a page of several steps, where the one that failed may be far down. */
export function FirstFailure({ outcome }: { outcome: SavedOutcome }) {
  const steps = allSteps(outcome).map(({ step }) => step);
  const number = steps.findIndex(({ status }) => status === 'failed') + 1;
  const { failures = [], mismatches = [] } = steps[number - 1] ?? {};
  if (number < 2) return null;
  const cause = failures[0] ?? (mismatches.length > 0 ? differing(mismatches) : 'A picture of its App differs.');
  const show = () => document.querySelector(`.step[aria-label="Step ${number}"]`)?.scrollIntoView();
  return (
    <p className="error plain-text">
      <LinkButton onClick={show}>Step {number}</LinkButton> failed. {truncate(cause, 300)}
    </p>
  );
}

function menuOf(file: string, number: number, { section, index, key, fields, isSubscription }: StepSummary) {
  const at = { section, index };
  const edit = (edit: SavedEdit) => () => act('saved.edit', { file, edit });
  const remove = {
    title: `Remove step ${number + 1}?`,
    text: `${truncate(key, 200)} is removed from the file, with what it expects.`,
    action: 'Remove',
    onConfirm: edit({ type: 'remove', at }),
  };
  const expect = () => showOverlay(ExpectDialog, { file, at, step: number });
  return [
    ...(section === 'cleanup' || isSubscription
      ? []
      : [{ title: 'Expect a Notification, Progress or Log Line…', group: 1, run: expect }]),
    ...SECTIONS.filter((to) => to !== section).map((to) => ({
      title: MOVES[to] + (fields ? ', without Its Snapshot' : ''),
      group: 2,
      run: edit({ type: 'move', at, to }),
    })),
    { title: 'Remove Step…', group: 3, run: () => confirmFirst(remove) },
  ];
}

interface StepCardProps extends Pick<VerdictProps, 'isStale' | 'hasServerFailed'> {
  file: string;
  /** Its place among all of the file's steps. */
  number: number;
  step: StepSummary;
  outcome?: StepOutcome;
}

export function StepCard({ file, number, step, outcome, ...doubts }: StepCardProps) {
  const { section, index, kind, key, id, isSubscription, expects, ignored, fields } = step;
  const {
    runId,
    durationMs,
    failures = [],
    mismatches = [],
    untested = [],
    pictures = [],
    stderr = [],
  } = outcome ?? {};
  const Icon = isSubscription ? Bell : KIND_ICONS[kind];
  const sends = step.sends.map(({ words, path }) => (
    <div key={path.join()} className="row">
      <span className="plain-text">{words}</span>
      <IconButton
        label={`Do not expect ${words}`}
        icon={X}
        movesFocus
        onClick={() => act('saved.edit', { file, edit: { type: 'unexpect', at: { section, index }, path } })}
      />
    </div>
  ));
  const actions = [...(step.app?.actions ?? []).entries()].map(([action, words]) => {
    const hasFailed = failures.some((failure) => failure.startsWith(`App action ${action + 1},`));
    return (
      <li key={action}>
        <div className="row">
          <code className={`grow ${hasFailed ? 'error' : ''}`}>{truncate(words, 300)}</code>
          {hasFailed && <span className="error">failed</span>}
          <IconButton
            label={`Remove ${words}`}
            icon={X}
            movesFocus
            onClick={() => act('saved.edit', { file, edit: { type: 'remove action', at: { section, index }, action } })}
          />
        </div>
      </li>
    );
  });
  const ignore = (pointer: string, isIgnored: boolean) => () =>
    act('saved.ignore', { file, step: index, pointer, isIgnored });
  const leaveOut = (pointer: string) =>
    pointer !== '' && (
      <Button look="quiet" icon={EyeOff} movesFocus aria-label={`Leave out ${pointer}`} onClick={ignore(pointer, true)}>
        Leave Out
      </Button>
    );
  const leftOut = ignored.map((pointer) => (
    <div key={pointer} className="row">
      <code className="plain-text">{pointer}</code>{' '}
      <IconButton label={`Compare ${pointer} again`} icon={X} movesFocus onClick={ignore(pointer, false)} />
    </div>
  ));
  return (
    <section className="stack step" aria-label={`Step ${number + 1}`} data-focus-scope>
      <header className="row">
        <Icon className="soft" />
        <h2 className="mono ellipsis" title={truncate(key, 300)}>
          {truncate(isSubscription ? `Subscribe to ${key}` : key, 300)}
        </h2>
        <span className="soft ellipsis grow">{id && id !== key && `as ${id}`}</span>
        {durationMs !== undefined && <span className="soft cell-fixed">{formatDuration(durationMs)}</span>}
        {outcome && <Verdict status={outcome.status} warnings={warningsOfStep(outcome)} {...doubts} />}
        {runId !== undefined && (
          <Button look="quiet" onClick={() => attempt(() => openRunById(runId))}>
            Show Run
          </Button>
        )}
        <IconButton
          label={`Change step ${number + 1}`}
          icon={Ellipsis}
          onClick={({ currentTarget }) => showMenu('This step', menuOf(file, number, step), currentTarget)}
        />
      </header>
      {failures.length > (outcome?.outdated?.length ?? 0) && (
        <Callout level="error">
          {failures.map((failure) => (
            <Clamped key={failure} height={114}>
              <p>{failure}</p>
            </Clamped>
          ))}
          {stderr.length > 0 && <Output lines={stderr} />}
        </Callout>
      )}
      {mismatches.length > 0 && <p className="error">{differing(mismatches)}</p>}
      {mismatches.map(({ pointer, expected, actual }) => (
        <div key={pointer} className="mismatch">
          <div className="row">
            <code className="ellipsis grow">{pointer || 'The whole result'}</code>
            {leaveOut(pointer)}
          </div>
          {expected !== undefined && (
            <Clamped height={90}>
              <pre className="error diff-line">- {expected}</pre>
            </Clamped>
          )}
          {actual !== undefined && (
            <Clamped height={90}>
              <pre className="ok diff-line">+ {actual}</pre>
            </Clamped>
          )}
        </div>
      ))}
      <WarningNotes warnings={warningsOfStep(outcome)} />
      {mismatches.length + untested.length > 0 && !doubts.isStale && (
        <div className="row">
          <Button icon={Check} movesFocus onClick={() => act('saved.accept', { file, step: index })}>
            Accept the New Snapshot
          </Button>
        </div>
      )}
      {pictures.map((picture) => (
        <DifferingPicture key={picture.file} file={file} picture={picture} isStale={doubts.isStale} />
      ))}
      {(!isSubscription || sends.length > 0) && (
        <Facts>
          {{
            Arguments: step.arguments !== '{}' && <code>{truncate(step.arguments, 1000)}</code>,
            Answers: step.answers.length > 0 && <code>{truncate(step.answers.join(', '), 1000)}</code>,
            Expects: [...expects, ...(fields ? ['it matches its snapshot'] : [])].join('; '),
            'Must send': sends.length > 0 && sends,
            'App shown': step.app?.look,
            'In the App': actions.length > 0 && (
              <ol className="step-actions" aria-label="App actions">
                {actions}
              </ol>
            ),
          }}
        </Facts>
      )}
      {ignored.length > 0 && (
        <details>
          <summary className="soft ellipsis">
            Left out: {[...new Set(ignored.map((pointer) => pointer.split('/').at(-1)))].join(', ')}
          </summary>
          {leftOut}
        </details>
      )}
      {fields && (
        <details>
          <summary className="soft">Snapshot, {plural(fields.length, 'field')} shown</summary>
          {fields.map(({ pointer, value }) => (
            <div key={pointer} className="row">
              <code className="soft ellipsis">{pointer}</code>
              <code className="ellipsis grow">{value}</code>
              {leaveOut(pointer)}
            </div>
          ))}
        </details>
      )}
    </section>
  );
}
