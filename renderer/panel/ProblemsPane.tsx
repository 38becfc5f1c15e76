import { useMemo } from 'react';
import type { Problem } from '#shared/failure.ts';
import { formatCount } from '#shared/format.ts';
import { LIST_KINDS, LISTS } from '#shared/mcp.ts';
import type { ServerView } from '#shared/state.ts';
import { openFile } from '../config/files.ts';
import { type ItemLists, listId, useItemLists } from '../host/lists.ts';
import { useHost } from '../host/state.ts';
import { openPage, type Page } from '../tabs/store.ts';
import { LEVEL_ICONS } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Cell, Table } from './Table.tsx';

export interface PlacedProblem extends Problem {
  place: string;
  open(): void;
}

const LEVELS = ['error', 'warning', 'info'];

/** What is wrong with a server besides a failed start: its traffic and its lists. */
export function connectionProblems({ problems, lists }: ServerView): Problem[] {
  return [
    ...problems.map(({ count, ...problem }) => ({
      ...problem,
      message: problem.message + (count > 1 ? ` (${formatCount(count)} times)` : ''),
    })),
    ...LIST_KINDS.flatMap((kind) => lists[kind]?.failure ?? []).map(
      ({ message }): Problem => ({ code: 'list-failed', level: 'warning', message }),
    ),
  ];
}

function serverProblems(server: ServerView, lists: ItemLists): PlacedProblem[] {
  const { id: serverId, name: place, status } = server;
  const failure: Problem[] =
    status.state === 'error' ? [{ code: 'server-failed', level: 'error', message: status.failure.message }] : [];
  const ofItems = LIST_KINDS.flatMap((kind) =>
    ((server.lists[kind] && lists[listId(serverId, kind)]) ?? [])
      .filter((item) => item.problems)
      .map(({ key, name, problems }): PlacedProblem => {
        const page: Page = { type: 'item', item: { serverId, kind, key }, title: name };
        return {
          code: 'invalid-item',
          level: 'error',
          message: `The ${LISTS[kind].noun} ${name}: ${problems?.join('; ')}`,
          place,
          open: () => openPage(page),
        };
      }),
  );
  const page: Page = { type: 'server', serverId };
  return [
    ...[...failure, ...connectionProblems(server)].map((problem) => ({
      ...problem,
      place,
      open: () => openPage(page),
    })),
    ...ofItems,
  ];
}

export function useProblems(): PlacedProblem[] {
  const servers = useHost((state) => state.servers);
  const inFiles = useHost((state) => state.configProblems);
  const lists = useItemLists(({ details }) => details !== undefined);
  return useMemo(() => {
    const all: PlacedProblem[] = [
      ...inFiles.map((problem) => ({
        ...problem,
        place: [problem.file?.split(/[\\/]/).slice(-3).join('/'), problem.line, problem.column]
          .filter(Boolean)
          .join(':'),
        open: () => problem.file && openFile(problem.file, { line: problem.line }),
      })),
      ...Object.values(servers).flatMap((server) => serverProblems(server, lists)),
    ];
    return all.sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  }, [servers, inFiles, lists]);
}

export function ProblemsPane({ problems }: { problems: PlacedProblem[] }) {
  return (
    <>
      <div className="bar" />
      <div className="pane panel-body">
        {problems.length === 0 ? (
          <Empty>No problems. Faults in configuration files, lists and traffic appear here.</Empty>
        ) : (
          <Table
            label="All problems"
            page={{ total: problems.length, offset: 0, rows: problems }}
            onSelect={({ open }) => open()}
          >
            {({ level, message, code, place }) => {
              const Icon = LEVEL_ICONS[level];
              return (
                <>
                  <Cell className={`cell-icon ${level}`}>
                    <Icon aria-hidden={false} aria-label={level} role="img" />
                  </Cell>
                  <Cell className="cell-source" title={place}>
                    {place}
                  </Cell>
                  <Cell className="grow cell-prose" title={message}>
                    {message}
                  </Cell>
                  <Cell className="soft cell-fixed">{code}</Cell>
                </>
              );
            }}
          </Table>
        )}
      </div>
    </>
  );
}
