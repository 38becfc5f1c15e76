import { create } from 'zustand';
import { activeTab, serverIdOf, useTabs } from '../tabs/store.ts';

interface TreeState {
  filter: string;
  /** What the user opened or folded, by row id. */
  toggled: Record<string, boolean>;
  cursorId?: string;
  /** The server that commands act on: the last one touched in the tree or the tabs. */
  serverId?: string;
}

export const useTree = create<TreeState>(() => ({ filter: '', toggled: {} }));

export const setRowOpen = (id: string, isOpen: boolean) =>
  useTree.setState(({ toggled }) => ({ toggled: { ...toggled, [id]: isOpen } }));

useTabs.subscribe((tabs, before) => {
  const tab = activeTab(tabs);
  const serverId = serverIdOf(tab?.page);
  if (!tab || !serverId || tabs.activeId === before.activeId) return;
  useTree.setState({ serverId, cursorId: tab.page.type === 'item' ? tab.id : serverId });
});
