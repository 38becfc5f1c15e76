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

/** Whether a view of the bottom panel has been asked for since the launch. */
export const useIsPanelWanted = create(() => false);

export function showPanel(panel: PanelView): void {
  useIsPanelWanted.setState(true, true);
  useLayout.setState({ panel, isPanelOpen: true });
}

export async function restoreLayout(): Promise<void> {
  useLayout.setState(JSON.parse((await request('ui.load', { key: 'layout' })) ?? '{}'));
  useLayout.subscribe((layout) => act('ui.save', { key: 'layout', value: JSON.stringify(layout) }));
}

interface SplitProps {
  /** Says what the divider resizes. Its position is remembered under this name. */
  name: string;
  orientation?: 'horizontal' | 'vertical';
  /** The first part's share, in percent. */
  share?: number;
  /** Or its width in pixels. */
  width?: number;
  minSize?: number;
  children: [first: ReactNode, second: ReactNode];
}

/** Two parts with a divider. Without a second part, the first has all the room. */
export function Split(props: SplitProps) {
  const {
    name,
    orientation = 'horizontal',
    share,
    width,
    minSize = 180,
    children: [first, second],
  } = props;
  const id = name.replaceAll(' ', '-');
  const dragged = useLayout.getState().splits[name]?.[`${id}-first`];
  const percent = dragged ?? share;
  const remember = (layout: Layout, { isUserInteraction }: LayoutChangedMeta) => {
    if (isUserInteraction) useLayout.setState(({ splits }) => ({ splits: { ...splits, [name]: layout } }));
  };
  return (
    <Group className="grow" orientation={orientation} onLayoutChanged={remember} style={{ minHeight: 0 }}>
      <Panel
        id={`${id}-first`}
        minSize={minSize}
        defaultSize={!second ? undefined : percent === undefined ? width : `${percent}%`}
        groupResizeBehavior={width === undefined ? undefined : 'preserve-pixel-size'}
      >
        <ErrorBoundary>{first}</ErrorBoundary>
      </Panel>
      {second && (
        <>
          <Separator className="splitter" aria-label={`Resize ${name}`} />
          {/* The group keeps a layout for each set of ids, so a new width needs a new id. */}
          <Panel id={`${id}-second${percent === undefined ? width : ''}`} minSize={minSize}>
            <ErrorBoundary>{second}</ErrorBoundary>
          </Panel>
        </>
      )}
    </Group>
  );
}
