import './tree.css';
import { FlaskConical, Plus, Target } from 'lucide-react';
import { type CSSProperties, type KeyboardEvent, useMemo } from 'react';
import { flushSync } from 'react-dom';
import { useShallow } from 'zustand/shallow';
import { plural } from '#shared/format.ts';
import { useItemLists } from '../host/lists.ts';
import { useReports } from '../host/reports.ts';
import { listedServers, useHost } from '../host/state.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { indexAfterKey } from '../ui/hooks.ts';
import { SearchBox } from '../ui/inputs.tsx';
import { Empty } from '../ui/page.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { runCommand, showServerMenu } from '../window/commands.tsx';
import { focusPage } from '../window/focus.ts';
import { openListed, openPage, openSkill, useSelection } from '../window/tabs.ts';
import { RowContent, rowLabel, rowTooltip } from './RowContent.tsx';
import { isServerOpen, levelOf, rowId, setRowOpen, type TreeRow, treeRows, useTree } from './rows.ts';

const ROW_HEIGHT = 26;
const elementId = (index: number) => `tree-row-${index}`;

function moveCursor(row: TreeRow | undefined): void {
  if (row) useSelection.setState({ rowId: rowId(row), serverId: row.server.id });
}

function activateRow(row: TreeRow, isPreview: boolean): void {
  const serverId = row.server.id;
  if (row.type === 'item') {
    openListed({ serverId, kind: row.kind, key: row.item.key }, row.item.name, { isPreview });
    if (row.isOpen === false) setRowOpen(rowId(row), true);
  } else if (row.type === 'file') {
    openSkill({ serverId, key: row.skill.key, file: row.uri }, { isPreview });
  } else if (row.type === 'server' || (row.type === 'group' && row.list.failure)) {
    openPage({ type: 'server', serverId }, { isPreview });
    setRowOpen(serverId, true);
  } else {
    setRowOpen(rowId(row), !row.isOpen);
  }
  moveCursor(row);
}

function useTreeRows(): TreeRow[] {
  const servers = useHost(useShallow(listedServers));
  const filter = useTree((state) => state.filter);
  const toggled = useTree((state) => state.toggled);
  const lists = useItemLists((server) => filter !== '' || isServerOpen(server, toggled));
  return useMemo(() => treeRows(servers, lists, toggled, filter), [servers, lists, toggled, filter]);
}

function ServerTree({ rows }: { rows: TreeRow[] }) {
  const cursorId = useSelection((selection) => selection.rowId);
  const filter = useTree((state) => state.filter);
  const cursor = useMemo(
    () => rows.findIndex((row) => (row.type !== 'item' || cursorId?.endsWith(row.item.key)) && rowId(row) === cursorId),
    [rows, cursorId],
  );

  const reports = useReports();

  function withErrors(row: TreeRow): TreeRow {
    if (row.type !== 'item') return row;
    const errors = reports[row.server.id]?.report?.findings.filter(
      ({ level, item }) => level === 'error' && item?.key === row.item.key && item.kind === row.kind,
    );
    return errors?.length
      ? { ...row, errors: errors.map(({ place, message }) => `${place}: ${message}`).join('\n') }
      : row;
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[cursor];
    const moved = indexAfterKey(event.key, cursor, rows.length);
    const isOpen = row?.isOpen;
    if (event.ctrlKey || event.metaKey) return;
    if (moved !== undefined) moveCursor(rows[moved]);
    else if (!row) return;
    else if (event.key === 'Enter' || event.key === ' ') activateRow(row, event.key === ' ');
    else if (event.key === 'ArrowRight' && isOpen === false) setRowOpen(rowId(row), true);
    else if (event.key === 'ArrowRight') moveCursor(isOpen ? rows[cursor + 1] : undefined);
    else if (event.key === 'ArrowLeft' && isOpen) setRowOpen(rowId(row), false);
    else if (event.key === 'ArrowLeft')
      moveCursor(rows.slice(0, cursor).findLast((above) => levelOf(above) < levelOf(row)));
    else if (event.key === 'ContextMenu' || (event.key === 'F10' && event.shiftKey)) {
      showServerMenu(row.server.id, document.getElementById(elementId(cursor)) ?? event.currentTarget);
    } else return;
    event.preventDefault();
  }

  return (
    <>
      <VirtualList
        id="server-tree"
        role="tree"
        aria-label="Servers"
        aria-activedescendant={cursor < 0 ? undefined : elementId(cursor)}
        className={`tree ${rows.length === 0 ? 'has-no-rows' : ''}`}
        tabIndex={0}
        count={rows.length}
        rowHeight={ROW_HEIGHT}
        activeIndex={cursor < 0 && filter ? 0 : cursor}
        onKeyDown={onKeyDown}
        onFocus={({ currentTarget }) => cursor < 0 && currentTarget.matches(':focus-visible') && moveCursor(rows[0])}
      >
        {(index) => {
          const row = withErrors(rows[index] as TreeRow);
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys
            // biome-ignore lint/a11y/useFocusableInteractive: the tree holds the focus, and names its active row
            <div
              key={rowId(row)}
              id={elementId(index)}
              role="treeitem"
              className={`tree-row ${row.type}`}
              aria-label={rowLabel(row)}
              aria-level={levelOf(row)}
              style={{ '--depth': 'depth' in row ? row.depth : undefined } as CSSProperties}
              aria-expanded={row.isOpen}
              aria-selected={index === cursor}
              title={rowTooltip(row)}
              onClick={() => activateRow(row, true)}
              onDoubleClick={() => row.type !== 'group' && row.type !== 'folder' && activateRow(row, false)}
              onContextMenu={(event) => showServerMenu(row.server.id, event)}
            >
              <RowContent row={row} />
            </div>
          );
        }}
      </VirtualList>
      {rows.length === 0 && (
        <Empty>{filter ? 'Nothing matches. Try fewer letters.' : 'Servers that you add appear here.'}</Empty>
      )}
    </>
  );
}

function SavedCallsLink() {
  const calls = useHost((state) => state.savedCalls);
  const failed = calls.filter(
    ({ problem, outcome, staleBy, renames }) =>
      problem || renames?.length || (outcome?.status === 'failed' && !staleBy),
  ).length;
  const stale = calls.filter(({ staleBy }) => staleBy).length;
  if (calls.length === 0) return null;
  return (
    <div className="sidebar-foot">
      <Button look="quiet" icon={FlaskConical} onClick={() => runCommand('showSavedCalls')}>
        {plural(calls.length, 'saved call')}
        {failed > 0 && <span className="badge error">{failed} failed</span>}
        {failed === 0 && stale > 0 && <span className="badge">{stale} stale</span>}
      </Button>
    </div>
  );
}

function EvalsLink() {
  const { files, work } = useHost((state) => state.evals);
  const malformed = files.filter(({ problem }) => problem).length;
  if (files.length === 0) return null;
  return (
    <div className="sidebar-foot">
      <Button look="quiet" icon={Target} onClick={() => runCommand('showEvals')}>
        {plural(files.length, 'eval')}
        {malformed > 0 && <span className="badge error">{malformed} malformed</span>}
        {work?.state === 'running' && <span className="badge">running</span>}
      </Button>
    </div>
  );
}

export function Sidebar() {
  const filter = useTree((state) => state.filter);
  const rows = useTreeRows();

  function onKeyDown(event: KeyboardEvent) {
    const first = rows.find(({ type }) => type === 'item') ?? rows[0];
    if (!first || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter') {
      event.preventDefault();
      activateRow(first, false);
      focusPage();
    }
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    // The tree must know its cursor when it gets the focus, or it puts that on its first row.
    flushSync(() => useSelection.setState({ rowId: rowId(first) }));
    document.getElementById('server-tree')?.focus();
  }

  return (
    <nav className="pane sidebar" aria-label="Sidebar">
      <div className="bar">
        <SearchBox
          id="tree-filter"
          label="Filter"
          className="grow"
          value={filter}
          onChange={(text) => useTree.setState({ filter: text })}
          onKeyDown={onKeyDown}
        />
        <IconButton label="Add server" icon={Plus} onClick={() => runCommand('addServer')} />
      </div>
      <ServerTree rows={rows} />
      <SavedCallsLink />
      <EvalsLink />
    </nav>
  );
}
