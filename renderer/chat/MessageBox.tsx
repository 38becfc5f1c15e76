import { ArrowUp, AtSign, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { slashCommand } from '#shared/chat.ts';
import { Fault } from '#shared/failure.ts';
import type { ListedRef } from '#shared/items.ts';
import { own } from '#shared/json.ts';
import type { CatalogKind } from '#shared/mcp.ts';
import type { ServerView } from '#shared/state.ts';
import { type ItemLists, listId, useItemLists } from '../host/lists.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { IconButton } from '../ui/Button.tsx';
import { indexAfterKey } from '../ui/hooks.ts';
import { Form } from '../ui/inputs.tsx';
import { OptionList } from '../ui/VirtualList.tsx';
import { bringIntoChat } from './ArgumentsDialog.tsx';
import { focusChat, inChat, setChatText, useChat } from './store.ts';

const OPTION_HEIGHT = 42;
const OPTIONS_SHOWN = 6;

const KINDS_BY_SIGN: Record<string, CatalogKind[]> = {
  '/': ['prompts'],
  '#': ['tools'],
  '@': ['skills', 'resources', 'templates'],
};

interface Mention {
  /** As it is typed. */
  word: string;
  detail: string;
  item: ListedRef;
}

const startsMention = (text: string) => /^[/#@]/.test(text);

/** The items that a word such as `#echo` may stand for, the exact ones first. */
function mentionsFor(typed: string, servers: ServerView[], lists: ItemLists): Mention[] {
  const sign = typed[0] ?? '';
  const wanted = typed.slice(1).toLowerCase();
  const found: Record<'exact' | 'others', Mention[]> = { exact: [], others: [] };
  for (const server of servers.filter(({ isEnabled }) => isEnabled)) {
    // A SKILL.md may be listed as a resource too.
    const skills = new Set(server.lists.skills && lists[listId(server.id, 'skills')]?.map(({ key }) => key));
    for (const kind of own(KINDS_BY_SIGN, sign) ?? []) {
      for (const { key, description, haystack } of (server.lists[kind] && lists[listId(server.id, kind)]) ?? []) {
        const word = sign === '/' ? slashCommand(server.name, key) : sign + key;
        if (!(sign === '/' ? word.toLowerCase() : haystack).includes(wanted)) continue;
        if (kind === 'resources' && skills.has(key)) continue;
        const detail = [sign !== '/' && server.name, kind === 'skills' && 'skill', description]
          .filter(Boolean)
          .join(' · ');
        found[word === typed ? 'exact' : 'others'].push({ word, detail, item: { serverId: server.id, kind, key } });
      }
    }
  }
  return [...found.exact, ...found.others];
}

/** The word at the start of the box, or a `@` word at its end. */
function mentionIn(text: string): { word: string; rest: string; isBeingTyped: boolean } {
  const [, before, last] = /^(.*\s)(@\S*)$/s.exec(text.slice(-500)) ?? [];
  if (before !== undefined && last) return { word: last, rest: text.slice(0, -last.length), isBeingTyped: true };
  const word = startsMention(text) ? (/^\S+/.exec(text)?.[0] ?? '') : '';
  return { word, rest: text.slice(word.length).trimStart(), isBeingTyped: word === text };
}

const refocusing = (action: () => unknown) => () => {
  action();
  focusChat();
};

export function MessageBox({ children: choices }: { children: ReactNode }) {
  const text = useChat((chat) => chat.text);
  const { isBusy, attachments } = useHost((state) => state.chat);
  const servers = useHost((state) => state.servers);
  const [cursor, setCursor] = useState(0);
  const [dismissedAt, setDismissedAt] = useState<string>();
  const { word, rest, isBeingTyped } = mentionIn(text);
  const lists = useItemLists(() => word !== '');
  const mentions = useMemo(() => mentionsFor(word, Object.values(servers), lists), [word, servers, lists]);
  const isOffering = isBeingTyped && mentions.length > 0 && dismissedAt !== text;
  const isFetching = useChat((chat) => chat.fetching !== undefined);
  const canSend = !isBusy && !isFetching && (text.trim() !== '' || attachments.length > 0);

  const pick = ({ item }: Mention) =>
    inChat(async () => {
      const hasArguments = item.kind === 'tools' && rest.startsWith('{');
      setChatText(hasArguments ? '' : rest);
      await (hasArguments
        ? request('chat.use', { ...item, kind: 'tools', arguments: rest })
        : bringIntoChat(item)
      ).catch((error) => {
        if (useChat.getState().text === (hasArguments ? '' : rest)) setChatText(text);
        throw error;
      });
    });

  function send() {
    if (!canSend) return;
    const named = mentions.filter((mention) => mention.word === word && !word.startsWith('@'));
    if (named.length === 1 && named[0]) return pick(named[0]);
    return inChat(async () => {
      if (named.length > 1) throw new Fault('arguments', `Several servers have ${word}. Type it alone, and pick one.`);
      if (word.startsWith('/mcp.'))
        throw new Fault('arguments', `No server lists a prompt for ${word}.`, {
          hint: 'Start its server, then type / to see the prompts.',
        });
      if (/^#\w/.test(word) && rest.startsWith('{'))
        throw new Fault('arguments', `No server lists the tool ${word.slice(1)}.`);
      await request('chat.send', { text });
      setChatText(useChat.getState().text.replace(text, ''));
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    const moved =
      isOffering && /^(Arrow|Page)/.test(event.key) ? indexAfterKey(event.key, cursor, mentions.length) : undefined;
    const offered = isOffering ? (mentions[cursor] ?? mentions[0]) : undefined;
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    if (moved !== undefined) setCursor(moved);
    else if (event.key === 'Enter') void (offered ? pick(offered) : send());
    else if (event.key === 'Tab' && offered) setChatText(word === text ? `${offered.word} ` : rest + offered.word);
    else if (event.key === 'Escape' && isOffering) setDismissedAt(text);
    else if (event.key === 'ArrowUp' && text === '')
      setChatText(
        Object.values(useHost.getState().messages).findLast(({ role, author }) => role === 'user' && !author)?.text ??
          '',
      );
    else return;
    event.preventDefault();
  }

  const offerResources = () => setChatText(`${text}${/\S$/.test(text) ? ' ' : ''}@`);
  const stop = () => act('chat.stop', {});

  return (
    <Form className="message-box" data-runs onSubmit={send}>
      {isOffering && (
        <OptionList
          id="chat-options"
          aria-label="Suggestions"
          tabIndex={0}
          className="chat-options"
          style={{ height: Math.min(mentions.length, OPTIONS_SHOWN) * OPTION_HEIGHT }}
          options={mentions}
          rowHeight={OPTION_HEIGHT}
          cursor={cursor}
          onPick={pick}
          onMouseDown={(event) => event.preventDefault()}
        >
          {(mention) => (
            <>
              <div className="mono ellipsis">{mention.word}</div>
              <div className="soft ellipsis">{mention.detail}</div>
            </>
          )}
        </OptionList>
      )}
      {isBeingTyped && word.length === 1 && mentions.length === 0 && (
        <p className="chat-options soft">No server lists any yet. Start one that has some.</p>
      )}
      <textarea
        id="chat-message"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={isOffering ? 'chat-options' : undefined}
        aria-activedescendant={isOffering ? `chat-options-${cursor}` : undefined}
        placeholder="Ask, or type / # or @"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setChatText(target.value);
          setCursor(0);
        }}
      />
      <div className="row">
        {choices}
        <IconButton label="Attach a resource" icon={AtSign} onClick={refocusing(offerResources)} />
        {isBusy ? (
          <IconButton key="stop" label="Stop answering" icon={Square} look="primary" onClick={refocusing(stop)} />
        ) : (
          <IconButton
            key="send"
            label="Send"
            icon={ArrowUp}
            look="primary"
            disabled={!canSend}
            onClick={refocusing(send)}
          />
        )}
      </div>
    </Form>
  );
}
