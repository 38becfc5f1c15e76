import type { ReactNode } from 'react';
import { Group, type Layout, type LayoutChangedMeta, Panel, Separator } from 'react-resizable-panels';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { useLayout } from './layout.ts';

interface SplitProps {
  /** Says what the divider resizes. Its position is remembered under this name. */
  name: string;
  orientation?: 'horizontal' | 'vertical';
  /** The first part's share, in percent. */
  share: number;
  minSize?: number;
  children: [first: ReactNode, second: ReactNode];
}

/** Two parts with a divider. Without a second part, the first has all the room. */
export function Split({
  name,
  orientation = 'horizontal',
  share,
  minSize = 180,
  children: [first, second],
}: SplitProps) {
  const id = name.replaceAll(' ', '-');
  const saved = useLayout.getState().splits[name]?.[`${id}-first`] ?? share;
  const remember = (layout: Layout, { isUserInteraction }: LayoutChangedMeta) => {
    if (isUserInteraction) useLayout.setState(({ splits }) => ({ splits: { ...splits, [name]: layout } }));
  };
  return (
    <Group className="grow" orientation={orientation} onLayoutChanged={remember} style={{ minHeight: 0 }}>
      <Panel id={`${id}-first`} minSize={minSize} defaultSize={second ? `${saved}%` : undefined}>
        <ErrorBoundary>{first}</ErrorBoundary>
      </Panel>
      {second && (
        <>
          <Separator className="splitter" aria-label={`Resize ${name}`} />
          <Panel id={`${id}-second`} minSize={minSize} defaultSize={`${100 - saved}%`}>
            <ErrorBoundary>{second}</ErrorBoundary>
          </Panel>
        </>
      )}
    </Group>
  );
}
