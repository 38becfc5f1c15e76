import { Pin, PinOff } from 'lucide-react';
import { create } from 'zustand';
import { truncate } from '#shared/format.ts';
import { itemId } from '#shared/items.ts';
import type { Difference, Run } from '#shared/run.ts';
import { useRequest } from '../host/state.ts';
import { Button, LinkButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { Empty } from '../ui/page.tsx';
import { CodeRows } from '../viewers/TextView.tsx';
import { useItems } from '../window/items.ts';

const TONES: Record<string, string> = { '+': 'ok diff-line', '-': 'error diff-line', '@': 'soft' };

/** The run that others are compared with, whatever their tool or server. */
const usePinned = create<Pick<Run, 'id' | 'key' | 'startedAt'> | null>(() => null);

const drawLine = (line: string | undefined = '', index: number) => (
  <div key={index} className={TONES[line.charAt(0)]}>
    {truncate(line, 2000)}
  </div>
);

const describeHidden = (places: string[]) =>
  `${places.join(', ')} ${places.length > 1 ? 'are' : 'is'} hidden, and cannot be compared.`;

export function DiffLines({ difference, same }: { difference: Difference; same: string }) {
  if ('tooLarge' in difference) return <Empty>These are too large, or too different, to compare.</Empty>;
  const { lines, hiddenAt } = difference;
  const hidden = hiddenAt && describeHidden(hiddenAt);
  if (lines.length === 0) return <Empty>{hidden ? `${hidden} Nothing else differs.` : same}</Empty>;
  return (
    <>
      {hidden && <p className="bar soft">{hidden}</p>}
      <CodeRows count={lines.length}>{(index) => drawLine(lines[index], index)}</CodeRows>
    </>
  );
}

function useComparison(run: Run, pinnedId?: number) {
  const sent = useItems((items) => items[itemId(run)]?.sent);
  const otherId = pinnedId ?? (sent?.runId === run.id ? sent.beforeId : undefined);
  return useRequest('runs.compare', run.status === 'running' ? null : { id: run.id, otherId });
}

/** What changed since the pinned run, or else the run before. */
export function DiffView({ run }: { run: Run }) {
  const pinned = usePinned();
  const other = pinned?.id === run.id ? null : pinned;
  const { value, failure, isLoaded } = useComparison(run, other?.id);
  const { id, key, startedAt } = run;
  return (
    <>
      <div className="bar">
        <span className="soft ellipsis grow">
          {other
            ? `Since the pinned run of ${truncate(other.key, 80)}, ${new Date(other.startedAt).toLocaleString()}`
            : pinned
              ? 'This run is pinned. Open any other to compare the two.'
              : 'Since the run before'}
        </span>
        {pinned ? (
          <Button look="quiet" icon={PinOff} onClick={() => usePinned.setState(null, true)}>
            Unpin
          </Button>
        ) : (
          <Button look="quiet" icon={Pin} onClick={() => usePinned.setState({ id, key, startedAt }, true)}>
            Pin to Compare
          </Button>
        )}
      </div>
      {failure && <FailureCard failure={failure} />}
      {value && (
        <DiffLines
          difference={value}
          same={`The content is the same as in the ${other ? 'pinned answer' : 'answer before'}.`}
        />
      )}
      {isLoaded && !value && !failure && (
        <Empty>This needs two answers in a row. Run it again, and what changed appears here.</Empty>
      )}
    </>
  );
}

/** With the answer of a run that nobody started. It has the first lines, and the Diff view has all. */
export function RerunDiff({ run, most, onShowAll }: { run: Run; most: number; onShowAll(): void }) {
  const { value } = useComparison(run);
  const { lines, hiddenAt } = value && 'lines' in value ? value : {};
  const same = hiddenAt ? 'Apart from what is hidden, the answer is the same.' : 'The answer is the same.';
  return (
    <section className="rerun" aria-label="Change since the last run">
      <p className="soft">
        Run again because the source changed. {lines?.length === 0 ? same : hiddenAt && describeHidden(hiddenAt)}{' '}
        {lines && lines.length > most && <LinkButton onClick={onShowAll}>Show the Whole Diff</LinkButton>}
      </p>
      {lines && lines.length > 0 && most > 0 && <pre>{lines.slice(0, most).map(drawLine)}</pre>}
    </section>
  );
}
