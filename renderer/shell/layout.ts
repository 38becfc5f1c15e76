import type { Layout } from 'react-resizable-panels';
import { create } from 'zustand';
import { request } from '../host/request.ts';
import { act } from '../host/state.ts';

export const PANEL_VIEWS = ['Traffic', 'Problems', 'History'] as const;
export type PanelView = (typeof PANEL_VIEWS)[number];

interface WindowLayout {
  splits: Record<string, Layout>;
  panel: PanelView;
  isPanelOpen: boolean;
  isChatOpen: boolean;
}

export const useLayout = create<WindowLayout>(() => ({
  splits: {},
  panel: 'Traffic',
  isPanelOpen: true,
  isChatOpen: innerWidth >= 1200,
}));

export const showPanel = (panel: PanelView) => useLayout.setState({ panel, isPanelOpen: true });

export async function restoreLayout(): Promise<void> {
  useLayout.setState(JSON.parse((await request('ui.load', { key: 'layout' })) ?? '{}'));
  useLayout.subscribe((layout) => act('ui.save', { key: 'layout', value: JSON.stringify(layout) }));
}
