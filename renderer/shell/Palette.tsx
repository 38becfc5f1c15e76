import { type KeyboardEvent, useMemo, useState } from 'react';
import { CATALOG_KINDS, LISTS } from '#shared/mcp.ts';
import { type ItemLists, listId, matcherFor, useItemLists } from '../host/lists.ts';
import { useHost } from '../host/state.ts';
import { indexAfterKey } from '../ui/hooks.ts';
import { Modal } from '../ui/overlays.tsx';
import { OptionList } from '../ui/VirtualList.tsx';
import {
  attempt,
  type Choice,
  closePalette,
  commandChoices,
  type PaletteContent,
  usePalette,
} from '../window/commands.tsx';
import { followingWithFocus } from '../window/focus.ts';
import { openListed } from '../window/tabs.ts';

const ROW_HEIGHT = 30;
const ROWS_SHOWN = 12;
const MOST_ITEMS = 500;

/** The first that match in each list, and one that has just this name, however far down it is. */
function itemChoices(lists: ItemLists, typed: string): Choice[] {
  const matches = matcherFor(typed);
  return Object.values(useHost.getState().servers).flatMap(({ id: serverId, name: serverName, lists: known }) => {
    const suffix = ` ${serverName.toLowerCase()}`;
    return CATALOG_KINDS.filter((kind) => known[kind]).flatMap((kind) =>
      (lists[listId(serverId, kind)] ?? [])
        .filter(({ haystack }) => matches(haystack + suffix))
        .filter(({ name }, index) => index < MOST_ITEMS || name.toLowerCase() === typed)
        .map(({ key, name }) => ({
          title: name,
          detail: `${LISTS[kind].noun} of ${serverName}${key === name ? '' : `, ${key}`}`,
          run: () => openListed({ serverId, kind, key }, name),
        })),
    );
  });
}

function OpenPalette({ prompt = 'Type a command, or the name of a tool', choices: given }: PaletteContent) {
  const [query, setQuery] = useState('');
  const [cursor, setCursor] = useState(0);
  const lists = useItemLists(() => !given);
  const choices = useMemo(() => {
    const typed = query.replace(/^>/, '').trim().toLowerCase();
    if (typeof given === 'function') return typed === '' ? [] : [given(query.trim())];
    const matches = matcherFor(typed);
    const commands = (given ?? commandChoices()).filter(({ title, detail = '' }) =>
      matches(`${title} ${detail}`.toLowerCase()),
    );
    const all = given || typed === '' ? commands : [...commands, ...itemChoices(lists, typed)];
    const rank = ({ title }: Choice) =>
      title.toLowerCase() === typed ? 0 : title.toLowerCase().startsWith(typed) ? 1 : 2;
    return all.sort((a, b) => rank(a) - rank(b));
  }, [query, given, lists]);

  function choose(choice: Choice | undefined) {
    if (!choice) return;
    closePalette();
    // Once the dialog has given the focus back, so that the command may move it.
    setTimeout(attempt, 0, () => followingWithFocus(choice.run));
  }
  function onKeyDown(event: KeyboardEvent) {
    const moved =
      event.key === 'Home' || event.key === 'End' ? undefined : indexAfterKey(event.key, cursor, choices.length);
    if (moved !== undefined) setCursor(moved);
    else if (event.key === 'Enter') choose(choices[cursor]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal className="palette" aria-label="Command palette" closedby="any" onDismiss={closePalette}>
      <input
        data-autofocus
        role="combobox"
        aria-label={prompt}
        aria-expanded
        aria-controls="palette-choices"
        aria-activedescendant={choices[cursor] && `palette-choices-${cursor}`}
        placeholder={prompt}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          setCursor(0);
        }}
      />
      <OptionList
        id="palette-choices"
        aria-label="Choices"
        style={{ flex: `0 1 ${Math.min(choices.length, ROWS_SHOWN) * ROW_HEIGHT}px` }}
        options={choices}
        optionClassName="row"
        rowHeight={ROW_HEIGHT}
        cursor={cursor}
        onPick={choose}
      >
        {({ title, detail, shortcut }) => (
          <>
            <span className="ellipsis">{title}</span>
            <span className="soft ellipsis grow">{detail}</span>
            <kbd className="soft">{shortcut}</kbd>
          </>
        )}
      </OptionList>
      {choices.length === 0 && typeof given !== 'function' && <p className="soft">Nothing matches.</p>}
    </Modal>
  );
}

export function Palette() {
  const palette = usePalette();
  return palette && <OpenPalette key={palette.prompt} {...palette} />;
}
