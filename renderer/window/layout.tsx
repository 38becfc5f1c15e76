import type { ReactNode } from 'react';
import { Group, type Layout, type LayoutChangedMeta, Panel, Separator } from 'react-resizable-panels';
import { create } from 'zustand';
import type { HostName } from '#shared/hosts.ts';
import { request } from '../host/request.ts';
import { act } from '../host/state.ts';
import { ErrorBoundary } from '../ui/Callout.tsx';

export const PANEL_VIEWS = ['Traffic', 'Problems', 'History'] as const;
export type PanelView = (typeof PANEL_VIEWS)[number];

interface WindowLayout {
  splits: Record<string, Layout>;
  panel: PanelView;
  isPanelOpen: boolean;
  isChatOpen: boolean;
  /** The other hosts that matter while no folder is open. */
  hosts?: HostName[];
}

export const useLayout = create<WindowLayout>(() => ({
  splits: {},
  panel: 'Traffic',
  isPanelOpen: true,
  isChatOpen: false,
}));

export const showPanel = (panel: PanelView) => useLayout.setState({ panel, isPanelOpen: true });

export async function restoreLayout(): Promise<void> {
  useLayout.setState(JSON.parse((await request('ui.load', { key: 'layout' })) ?? '{}'));
  useLayout.subscribe((layout) => act('ui.save', { key: 'layout', value: JSON.stringify(layout) }));
}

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
