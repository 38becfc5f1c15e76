import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { ItemRef } from '#shared/items.ts';
import { asObject, parseJson } from '#shared/json.ts';
import { CATALOG_KINDS, type CatalogKind } from '#shared/mcp.ts';
import type { HostState, ItemSummary, ServerView } from '#shared/state.ts';
import { request } from './request.ts';
import { useHost } from './state.ts';

export interface ListedItem extends ItemSummary {
  /** What a filter is matched against. */
  haystack: string;
}

export type ItemLists = Record<string, ListedItem[] | undefined>;

const useLists = create<ItemLists>(() => ({}));
const requestedRevisions = new Map<string, number>();

export const listId = (serverId: string, kind: CatalogKind) => `${serverId}/${kind}`;

/** What the server listed before its last restart, and no longer does. */
export const removedId = (serverId: string, kind: CatalogKind) => `${listId(serverId, kind)}/removed`;

async function fetchList(serverId: string, kind: CatalogKind, revision: number): Promise<void> {
  const id = listId(serverId, kind);
  if (revision === 0 || requestedRevisions.get(id) === revision) return;
  requestedRevisions.set(id, revision);
  // It fails only when the server has just been removed.
  const items: ItemSummary[] = JSON.parse(await request('items.list', { serverId, kind }).catch(() => '[]'));
  const listed = items.map((item) =>
    Object.assign(item, { haystack: `${item.key} ${item.name} ${item.title ?? ''}`.toLowerCase() }),
  );
  const { present = [], removed } = Object.groupBy(listed, ({ change }) => (change === 'removed' ? change : 'present'));
  // Drawing gets a task of its own.
  await scheduler.yield();
  if (requestedRevisions.get(id) === revision)
    useLists.setState({ [id]: present, [removedId(serverId, kind)]: removed });
}

/** The items of the servers that are wanted, fetched when their lists change. */
export function useItemLists(isWanted: (server: ServerView) => boolean): ItemLists {
  useEffect(() => {
    const fetchWanted = ({ servers }: HostState, before?: HostState) => {
      if (servers === before?.servers) return;
      for (const server of Object.values(servers).filter(isWanted))
        for (const kind of CATALOG_KINDS) void fetchList(server.id, kind, server.lists[kind]?.revision ?? 0);
    };
    fetchWanted(useHost.getState());
    // Asked before the page is drawn again, the host works on the list meanwhile.
    return useHost.subscribe(fetchWanted);
  });
  return useLists();
}

export function useSummary({ serverId, kind, key }: ItemRef): ListedItem | undefined {
  const lists = useItemLists(({ id }) => id === serverId);
  const [present, removed] = [lists[listId(serverId, kind)], lists[removedId(serverId, kind)]];
  return useMemo(
    () => present?.find((item) => item.key === key) ?? removed?.find((item) => item.key === key),
    [present, removed, key],
  );
}

/** A test for text in lower case: does it hold every word of the query? */
export function matcherFor(query: string): (haystack: string) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (haystack) => words.every((word) => haystack.includes(word));
}

export const fetchDefinition = async (item: ItemRef) =>
  asObject(parseJson((await request('items.get', item)).definition ?? '{}'));
