import {
  AppWindow,
  ChevronRight,
  Ellipsis,
  LoaderCircle,
  LogIn,
  Play,
  RotateCw,
  Square,
  TriangleAlert,
} from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import type { CommandId } from '#shared/commands.ts';
import { formatCount } from '#shared/format.ts';
import { LISTS } from '#shared/mcp.ts';
import { skillLabel } from '#shared/skills.ts';
import type { ServerView } from '#shared/state.ts';
import { canStart, isDown, stateLabel, wantsSignIn } from '../host/state.ts';
import { labelOf } from '../hosts/ConnectAs.tsx';
import { IconButton } from '../ui/Button.tsx';
import { KIND_ICONS, OfferedIcon, StatusDot } from '../ui/icons.tsx';
import { runCommand, showServerMenu } from '../window/commands.tsx';
import { rowId, setRowOpen, type TreeRow } from './rows.ts';

type RowOf<Type> = { row: Extract<TreeRow, { type: Type }> };

const CHANGE_TONES = { added: 'ok', changed: 'warning', removed: 'error' };

const stopping = (action: (event: MouseEvent) => void) => (event: MouseEvent) => {
  event.stopPropagation();
  action(event);
};

/** Text that takes the room left in a row, and goes away where only a letter or two would fit. */
function Aside({ className = 'soft', children }: { className?: string; children: ReactNode }) {
  return (
    <span className={`aside grow ${className}`}>
      <span className="ellipsis">{children}</span>
    </span>
  );
}

function Twisty({ row }: { row: TreeRow }) {
  const toggle = stopping(() => setRowOpen(rowId(row), !row.isOpen));
  return <ChevronRight className={`twisty ${row.isOpen ? 'open' : ''}`} onClick={toggle} />;
}

/** A state that its dot does not tell is written beside the name. */
const spellsState = ({ status, isEnabled, forbidden, signIn = 'possible' }: ServerView) =>
  status.state === 'error' || !isEnabled || forbidden !== undefined || signIn !== 'possible';

const countOf = ({ shown, list }: RowOf<'group'>['row']) =>
  shown === list.count ? formatCount(shown) : `${formatCount(shown)} of ${formatCount(list.count)}`;

const noteOf = ({ kind, item }: RowOf<'item'>['row']) =>
  kind === 'skills'
    ? skillLabel(item.key) !== item.name && skillLabel(item.key)
    : kind === 'resources'
      ? item.key !== item.name && item.key
      : item.title !== item.name && item.title;

const subscriptionOf = ({ kind, item: { key }, server }: RowOf<'item'>['row']) =>
  kind === 'resources' && server.subscribed.includes(key) && (server.unread.includes(key) ? 'updated' : 'subscribed');

function ServerRow({ row }: RowOf<'server'>) {
  const { id, name, status, source, details, signIn, client } = row.server;
  const [isUp, mayStart] = [!isDown(row.server), canStart(row.server)];
  const command = (command: CommandId) => ({ tabIndex: -1, onClick: stopping(() => runCommand(command, id)) });
  return (
    <>
      <Twisty row={row} />
      <StatusDot server={row.server} />
      {details?.hasIcon && <OfferedIcon of={{ serverId: id }} />}
      <span className={`ellipsis server-name ${mayStart ? '' : 'soft'}`}>{name}</span>{' '}
      <Aside className={`row-note ${status.state === 'error' && signIn !== 'needed' ? 'error' : 'soft'}`}>
        {client.as && <span className="info">as {labelOf(client.as)} · </span>}
        {spellsState(row.server) ? `${stateLabel(row.server)} · ${source.label}` : source.label}
      </Aside>
      <span className="row-actions">
        {wantsSignIn(row.server) && <IconButton label={`Sign in to ${name}`} icon={LogIn} {...command('signIn')} />}
        {isUp && <IconButton label={`Restart ${name}`} icon={RotateCw} {...command('restartServer')} />}
        {isUp && <IconButton label={`Stop ${name}`} icon={Square} {...command('stopServer')} />}
        {!isUp && mayStart && <IconButton label={`Start ${name}`} icon={Play} {...command('startServer')} />}
        <IconButton
          label={`More for ${name}`}
          icon={Ellipsis}
          tabIndex={-1}
          onClick={stopping((event) => showServerMenu(id, event.currentTarget))}
        />
      </span>
    </>
  );
}

function GroupRow({ row }: RowOf<'group'>) {
  const { list, kind } = row;
  return (
    <>
      <Twisty row={row} />
      <span>{LISTS[kind].label}</span> {list.revision > 0 && <span className="soft row-note">{countOf(row)}</span>}
      {list.loading && <LoaderCircle className="spin soft" />}{' '}
      {list.cached && list.revision > 0 && !list.loading && <span className="badge soft">cached</span>}{' '}
      {list.failure && <span className="ellipsis row-note error">{list.failure.message}</span>}
    </>
  );
}

function FolderRow({ row }: RowOf<'folder'>) {
  return (
    <>
      <Twisty row={row} />
      <span className="ellipsis mono">{row.folder.label}</span>{' '}
      <span className="soft row-note">{formatCount(row.folder.count)}</span>
    </>
  );
}

function ItemRow({ row }: RowOf<'item'>) {
  const { server, kind, item, errors } = row;
  const Icon = KIND_ICONS[kind];
  const icon = <Icon className="soft" />;
  const subscription = subscriptionOf(row);
  const tone = item.change && server.status.state === 'running' ? CHANGE_TONES[item.change] : 'soft';
  return (
    <>
      {row.isOpen !== undefined ? (
        <Twisty row={row} />
      ) : item.hasIcon && kind !== 'skills' ? (
        <OfferedIcon of={{ serverId: server.id, item: { kind, key: item.key } }} fallback={icon} />
      ) : (
        icon
      )}
      <span className={`ellipsis mono ${item.change === 'removed' ? 'soft' : ''}`}>{item.name}</span>{' '}
      {item.hasApp && <AppWindow className="info" />}
      {item.isAppOnly && <span className="badge soft">App only</span>}{' '}
      {item.change && <span className={`badge ${tone}`}>{item.change}</span>}{' '}
      {subscription && <span className={`badge ${subscription === 'updated' ? 'info' : 'soft'}`}>{subscription}</span>}{' '}
      {errors && <TriangleAlert className="warning" />}
      <Aside className="soft row-note">{noteOf(row)}</Aside>
    </>
  );
}

/** The name comes first, since a row is narrow. */
const nameAndFolder = ({ path }: RowOf<'file'>['row']) => [
  path.slice(path.lastIndexOf('/') + 1),
  path.slice(0, path.lastIndexOf('/') + 1),
];

function FileRow({ row }: RowOf<'file'>) {
  const [name, folder] = nameAndFolder(row);
  return (
    <>
      <KIND_ICONS.resources className="soft" />
      <span className="ellipsis mono">{name}</span> {row.errors && <TriangleAlert className="error" />}
      <Aside className="soft row-note">{folder}</Aside>
    </>
  );
}

export function RowContent({ row }: { row: TreeRow }) {
  if (row.type === 'file') return <FileRow row={row} />;
  if (row.type === 'server') return <ServerRow row={row} />;
  if (row.type === 'folder') return <FolderRow row={row} />;
  return row.type === 'group' ? <GroupRow row={row} /> : <ItemRow row={row} />;
}

function partsOf(row: TreeRow) {
  if (row.type === 'item') {
    const { name, isAppOnly, change, hasApp } = row.item;
    const shown = [name, isAppOnly && 'App only', change, subscriptionOf(row), noteOf(row)];
    return [...shown, hasApp && 'has an App', row.errors && 'has problems'];
  }
  if (row.type === 'file') return [...nameAndFolder(row), row.errors && 'failed'];
  if (row.type === 'folder') return [`${row.folder.label} ${formatCount(row.folder.count)}`];
  if (row.type === 'group') {
    const { revision, cached, loading, failure } = row.list;
    const { label } = LISTS[row.kind];
    return [revision > 0 ? `${label} ${countOf(row)}` : label, cached && !loading && 'cached', failure?.message];
  }
  const notes = [stateLabel(row.server), row.server.source.label];
  const { name, client } = row.server;
  return [name, client.as && `as ${labelOf(client.as)}`, ...(spellsState(row.server) ? notes : notes.reverse())];
}

/** What the row shows, in the same order, so that it can be named by voice. */
export const rowLabel = (row: TreeRow) => partsOf(row).filter(Boolean).join(', ');

export function rowTooltip(row: TreeRow): string | undefined {
  if (row.type === 'server') return row.server.launch.target;
  if (row.type === 'group') return row.list.failure?.message;
  if (row.type === 'folder') return row.folder.path;
  if (row.type === 'file') return row.errors ?? row.uri;
  const { description, hasApp, isAppOnly } = row.item;
  const lines = [description, hasApp && 'It has an App.', isAppOnly && 'Only an App may call it.'];
  return row.errors ?? (lines.filter(Boolean).join('\n') || undefined);
}
