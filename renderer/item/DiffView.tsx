import { truncate } from '#shared/format.ts';
import type { Run } from '#shared/run.ts';
import { useRequest } from '../host/useRequest.ts';
import { FailureCard } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { LINE_HEIGHT } from '../viewers/TextView.tsx';

const TONES: Record<string, string> = { '+': 'ok diff-line', '-': 'error diff-line', '@': 'soft' };

/** What changed since the run before. */
export function DiffView({ run }: { run: Run }) {
  const {
    value: difference,
    failure,
    isLoaded,
  } = useRequest('runs.compare', run.status === 'running' ? null : { id: run.id });
  if (failure) return <FailureCard failure={failure} />;
  if (!isLoaded) return null;
  if (!difference) return <Empty>This needs two answers in a row. Run it again, and what changed appears here.</Empty>;
  if ('tooLarge' in difference) return <Empty>These answers are too large, or too different, to compare.</Empty>;
  const { lines } = difference;
  if (lines.length === 0) return <Empty>The content is the same as in the answer before.</Empty>;
  return (
    <VirtualList className="code-rows" tabIndex={0} count={lines.length} rowHeight={LINE_HEIGHT}>
      {(index) => (
        <div key={index} className={TONES[lines[index]?.[0] ?? '']}>
          {truncate(lines[index] ?? '', 2000)}
        </div>
      )}
    </VirtualList>
  );
}
