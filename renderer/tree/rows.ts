import { create } from 'zustand';
import { CATALOG_KINDS, type CatalogKind } from '#shared/mcp.ts';
import { pathIn, skillLabel } from '#shared/skills.ts';
import type { ListState, ServerView } from '#shared/state.ts';
import { type ItemLists, type ListedItem, listId, matcherFor, removedId } from '../host/lists.ts';
import { type UriFolder, uriTree } from './uri-tree.ts';

interface TreeState {
  filter: string;
  /** What the user opened or folded, by row id. */
  toggled: Record<string, boolean>;
}

export const useTree = create<TreeState>(() => ({ filter: '', toggled: {} }));

export const setRowOpen = (id: string, isOpen: boolean) =>
  useTree.setState(({ toggled }) => ({ toggled: { ...toggled, [id]: isOpen } }));

export type TreeRow = { server: ServerView } & (
  | { type: 'server'; isOpen: boolean }
  | { type: 'group'; kind: CatalogKind; list: ListState; shown: number; isOpen: boolean }
  | { type: 'folder'; kind: CatalogKind; folder: UriFolder<ListedItem>; depth: number; isOpen: boolean }
  | { type: 'item'; kind: CatalogKind; item: ListedItem; depth?: number; errors?: string; isOpen?: boolean }
  | { type: 'file'; skill: ListedItem; uri: string; path: string; depth: 1; errors?: string; isOpen?: never }
);

export const levelOf = (row: TreeRow) => (row.type === 'server' ? 1 : row.type === 'group' ? 2 : 3 + (row.depth ?? 0));

const treesByList = new WeakMap<ListedItem[], UriFolder<ListedItem>>();

export function rowId(row: TreeRow): string {
  if (row.type === 'server') return row.server.id;
  if (row.type === 'file') return `${listId(row.server.id, 'skills')}/${row.skill.key} ${row.uri}`;
  if (row.type === 'folder') return `${row.server.id}/folder/${row.folder.path}`;
  return row.type === 'group' ? listId(row.server.id, row.kind) : `${listId(row.server.id, row.kind)}/${row.item.key}`;
}

/** Servers open by themselves once they have run, and groups always, until the user says otherwise. */
export const isServerOpen = (server: ServerView, toggled: Record<string, boolean>) =>
  toggled[server.id] ?? server.details !== undefined;

function addResourceRows(
  rows: TreeRow[],
  server: ServerView,
  resources: ListedItem[],
  toggled: Record<string, boolean>,
): void {
  const kind = 'resources';
  const add = ({ folders, items }: UriFolder<ListedItem>, depth: number) => {
    for (const folder of folders) {
      const row: TreeRow = { type: 'folder', server, kind, folder, depth, isOpen: true };
      row.isOpen = toggled[rowId(row)] ?? true;
      rows.push(row);
      if (row.isOpen) add(folder, depth + 1);
    }
    for (const item of items) rows.push({ type: 'item', server, kind, item, depth });
  };
  const tree = treesByList.get(resources) ?? uriTree(resources);
  treesByList.set(resources, tree);
  add(tree, 0);
}

/** Each skill, with its files if it is unfolded, or those that the filter finds. */
function skillRows(
  server: ServerView,
  skills: ListedItem[],
  toggled: Record<string, boolean>,
  matches?: (haystack: string) => boolean,
): TreeRow[] {
  const opened = new Map(server.skills.map((notes) => [notes.key, notes]));
  return skills.flatMap((skill): TreeRow[] => {
    const { found = [], faults = [] } = opened.get(skill.key) ?? {};
    const row: TreeRow = { type: 'item', server, kind: 'skills', item: skill };
    const isByFile = matches !== undefined && !matches(skill.haystack);
    row.isOpen = isByFile || (toggled[rowId(row)] ?? false);
    if (!row.isOpen) return [row];
    const files = [...new Set([skill.key, ...(skill.files ?? []), ...found])]
      .filter((uri) => !isByFile || matches(uri.toLowerCase()))
      .map((uri): TreeRow => {
        const errors = faults.find((fault) => fault.uri === uri)?.message;
        return { type: 'file', server, skill, uri, path: pathIn(skill.key, uri), depth: 1, errors };
      });
    return files.length > 0 ? [row, ...files] : [];
  });
}

/** A resource that is subscribed to has a row even if it is not listed, as has a skill that was opened by its URI. */
function withUnlisted(listed: ListedItem[], kind: CatalogKind, { subscribed, skills }: ServerView): ListedItem[] {
  const used = kind === 'resources' ? subscribed : kind === 'skills' ? skills.map(({ key }) => key) : [];
  const unlisted = used.filter((uri) => !listed.some(({ key }) => key === uri));
  if (unlisted.length === 0) return listed;
  return [
    ...listed,
    ...unlisted.map((key) => ({ key, name: kind === 'skills' ? skillLabel(key) : key, haystack: key.toLowerCase() })),
  ];
}

/** The visible rows of the tree. A filter shows every match, whatever is folded. */
export function treeRows(
  servers: ServerView[],
  lists: ItemLists,
  toggled: Record<string, boolean>,
  filter: string,
): TreeRow[] {
  const isFiltering = filter.trim() !== '';
  const matches = matcherFor(filter);
  const rows: TreeRow[] = [];
  for (const server of servers) {
    const start = rows.length;
    const isOpen = isFiltering || isServerOpen(server, toggled);
    rows.push({ type: 'server', server, isOpen });
    for (const kind of isOpen ? CATALOG_KINDS : []) {
      const [state, listed = []] = [server.lists[kind], lists[listId(server.id, kind)]];
      const all = withUnlisted(listed, kind, server);
      const list = state && { ...state, count: state.count + all.length - listed.length };
      const isFound = ({ haystack, files }: ListedItem) =>
        matches(haystack) || files?.some((uri) => matches(uri.toLowerCase()));
      const items = isFiltering ? all.filter(isFound) : all;
      const removed = (!isFiltering && lists[removedId(server.id, kind)]) || [];
      const isIdle = kind !== 'tools' && list?.count === 0 && !list.failure && removed.length === 0;
      if (!list || isIdle || (isFiltering && items.length === 0)) continue;
      const isGroupOpen = isFiltering || (toggled[listId(server.id, kind)] ?? true);
      rows.push({
        type: 'group',
        server,
        kind,
        list,
        shown: isFiltering ? items.length : list.count,
        isOpen: isGroupOpen,
      });
      if (isGroupOpen && kind === 'resources' && !isFiltering) addResourceRows(rows, server, all, toggled);
      else if (isGroupOpen && kind === 'skills')
        for (const row of skillRows(server, items, toggled, isFiltering ? matches : undefined)) rows.push(row);
      else if (isGroupOpen) for (const item of items) rows.push({ type: 'item', server, kind, item });
      if (isGroupOpen) for (const item of removed) rows.push({ type: 'item', server, kind, item });
    }
    if (isFiltering && rows.length === start + 1 && !matches(server.name.toLowerCase())) rows.pop();
  }
  return rows;
}
