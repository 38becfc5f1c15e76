import { create } from 'zustand';
import { type ItemRef, itemId, type ListedRef } from '#shared/items.ts';
import { skillLabel } from '#shared/skills.ts';
import type { HostState } from '#shared/state.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';

export interface SkillRef {
  serverId: string;
  key: string;
  /** By default, its SKILL.md. */
  file?: string;
}

export type Page =
  | ({ type: 'skill'; title: string } & SkillRef)
  | { type: 'item'; item: ItemRef; title: string }
  | { type: 'server' | 'composer' | 'sign-in' | 'report' | 'hosts'; serverId: string }
  | { type: 'form'; serverId?: string }
  | { type: 'file'; file: string }
  | { type: 'install'; manifest: string }
  | { type: 'evals'; file?: string }
  | {
      type: 'add' | 'approvals' | 'settings' | 'gallery' | 'inputs' | 'accounts' | 'models' | 'model-request' | 'saved';
    };

export interface Tab {
  id: string;
  page: Page;
  /** Replaced by the next thing that is looked at, until it is used. */
  isPreview: boolean;
}

interface Tabs {
  tabs: Tab[];
  activeId?: string;
}

export const useTabs = create<Tabs>(() => ({ tabs: [] }));

export const serverIdOf = (page: Page | undefined) =>
  page?.type === 'item' ? page.item.serverId : page && 'serverId' in page ? page.serverId : undefined;

export const pageId = (page: Page) =>
  page.type === 'item'
    ? itemId(page.item)
    : page.type === 'skill'
      ? itemId({ ...page, kind: 'skills' })
      : `${page.type}/${page.type === 'file' ? page.file : (serverIdOf(page) ?? '')}`;

export const activeTab = ({ tabs, activeId }: Tabs = useTabs.getState()) => tabs.find(({ id }) => id === activeId);

export function openPage(page: Page, { isPreview = false } = {}): void {
  const id = pageId(page);
  useTabs.setState(({ tabs }) => {
    if (tabs.some((tab) => tab.id === id))
      return { activeId: id, tabs: tabs.map((tab) => (tab.id === id ? { ...tab, page } : tab)) };
    const tab = { id, page, isPreview };
    const replaced = isPreview ? tabs.findIndex((other) => other.isPreview) : -1;
    return { activeId: id, tabs: replaced < 0 ? [...tabs, tab] : tabs.with(replaced, tab) };
  });
  if (!isPreview) keepTab(id);
}

export const openSkill = ({ serverId, key, file }: SkillRef, options?: { isPreview: boolean }) =>
  openPage({ type: 'skill', serverId, key, file, title: skillLabel(key) }, options);

export function openListed({ serverId, kind, key }: ListedRef, title: string, options?: { isPreview: boolean }): void {
  if (kind === 'skills') openSkill({ serverId, key }, options);
  else openPage({ type: 'item', item: { serverId, kind, key }, title }, options);
}

export function keepTab(id: string): void {
  const { tabs } = useTabs.getState();
  if (!tabs.some((tab) => tab.id === id && tab.isPreview)) return;
  useTabs.setState({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, isPreview: false } : tab)) });
}

export function closeTabs(isClosed: (tab: Tab) => boolean): void {
  useTabs.setState(({ tabs, activeId }) => {
    const left = tabs.filter((tab) => !isClosed(tab));
    const at = tabs.findIndex(({ id }) => id === activeId);
    const next = left.find((tab) => tabs.indexOf(tab) >= at) ?? left.at(-1);
    return { tabs: left, activeId: next?.id };
  });
}

/** The server that commands act on, and the row of the tree's cursor. Both follow the tabs. */
export const useSelection = create<{ serverId?: string; rowId?: string }>(() => ({}));

useTabs.subscribe((tabs, before) => {
  const tab = activeTab(tabs);
  const serverId = serverIdOf(tab?.page);
  if (!tab || !serverId || tabs.activeId === before.activeId) return;
  useSelection.setState({ serverId, rowId: 'title' in tab.page ? tab.id : serverId });
});

export function cycleTabs(step: 1 | -1): void {
  useTabs.setState(({ tabs, activeId }) => ({
    activeId: tabs.at((tabs.findIndex(({ id }) => id === activeId) + step) % tabs.length)?.id,
  }));
}

function showRevealed({ serverId, withOutput }: NonNullable<HostState['reveal']>, showOutput: () => void): void {
  const current = activeTab()?.page;
  if (current?.type === 'add') closeTabs(({ page }) => page === current);
  if (withOutput) showOutput();
  const now = activeTab()?.page;
  const isShown = now?.type === 'file' ? withOutput : now?.type !== 'form' && serverIdOf(now) === serverId;
  if (!isShown) openPage({ type: 'server', serverId }, { isPreview: true });
  // The control that led here may be gone, and the tree is where the work goes on.
  requestAnimationFrame(
    () => document.activeElement === document.body && document.getElementById('server-tree')?.focus(),
  );
}

/** Each folder has its own tabs. */
export async function restoreTabs(showOutput: () => void): Promise<void> {
  let key: string | undefined;
  const load = async () => {
    const wanted = `tabs:${useHost.getState().workspace?.path ?? ''}`;
    key = undefined;
    useTabs.setState(JSON.parse((await request('ui.load', { key: wanted })) ?? '{"tabs":[]}'), true);
    key = wanted;
  };
  let loading = load();
  const reveal = (wanted: HostState['reveal']) => wanted && loading.then(() => showRevealed(wanted, showOutput));
  useTabs.subscribe((tabs) => key && act('ui.save', { key, value: JSON.stringify(tabs) }));
  useHost.subscribe((state, before) => {
    if (state.workspace?.path !== before.workspace?.path) loading = load();
    if (state.reveal?.at !== before.reveal?.at) void reveal(state.reveal);
  });
  await (reveal(useHost.getState().reveal) || loading);
}
