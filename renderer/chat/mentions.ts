import { slashCommand } from '#shared/chat.ts';
import type { ItemRef } from '#shared/items.ts';
import { own } from '#shared/json.ts';
import type { ListKind } from '#shared/mcp.ts';
import type { ServerView } from '#shared/state.ts';
import { type ItemLists, listId } from '../host/lists.ts';

const KINDS_BY_SIGN: Record<string, ListKind[]> = { '/': ['prompts'], '#': ['tools'], '@': ['resources', 'templates'] };

export interface Mention {
  /** As it is typed. */
  word: string;
  detail: string;
  item: ItemRef;
}

export const startsMention = (text: string) => /^[/#@]/.test(text);

/** The items that a word such as `#echo` may stand for, the exact ones first. */
export function mentionsFor(typed: string, servers: ServerView[], lists: ItemLists): Mention[] {
  const sign = typed[0] ?? '';
  const wanted = typed.slice(1).toLowerCase();
  const found: Record<'exact' | 'others', Mention[]> = { exact: [], others: [] };
  for (const server of servers.filter(({ isEnabled }) => isEnabled)) {
    for (const kind of own(KINDS_BY_SIGN, sign) ?? []) {
      for (const { key, description, haystack } of (server.lists[kind] && lists[listId(server.id, kind)]) ?? []) {
        const word = sign === '/' ? slashCommand(server.name, key) : sign + key;
        if (!(sign === '/' ? word.toLowerCase() : haystack).includes(wanted)) continue;
        const detail = [sign !== '/' && server.name, description].filter(Boolean).join(' · ');
        found[word === typed ? 'exact' : 'others'].push({ word, detail, item: { serverId: server.id, kind, key } });
      }
    }
  }
  return [...found.exact, ...found.others];
}
