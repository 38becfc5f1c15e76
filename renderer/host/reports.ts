import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { type Report, withCount } from '#shared/checks.ts';
import { type Failure, failureOf, type Problem } from '#shared/failure.ts';
import { CATALOG_KINDS } from '#shared/mcp.ts';
import type { ServerView } from '#shared/state.ts';
import { request } from './request.ts';
import { useHost } from './state.ts';

/** Checks give way to a server's first calls, and to a burst of changes. */
const SETTLE_MS = 400;

const LONG_LIST = 500;

type Checked = Record<string, { report?: Report; failure?: Failure } | undefined>;

const useChecked = create<Checked>(() => ({}));
const asked = new Map<string, { revision: string; timer: number }>();

function check({ id: serverId, lists, problems, details, skills }: ServerView, configRevision: number): void {
  if (!details || CATALOG_KINDS.some((kind) => lists[kind]?.loading)) return;
  const revision = JSON.stringify([lists, problems, skills, details.connectedAt, configRevision]);
  if (asked.get(serverId)?.revision === revision) return;
  clearTimeout(asked.get(serverId)?.timer);
  const timer = window.setTimeout(async () => {
    const outcome = await request('checks.report', { serverId }).then(
      (report) => ({ report }),
      (error) => ({ failure: failureOf(error) }),
    );
    if (asked.get(serverId)?.revision === revision) useChecked.setState({ [serverId]: outcome });
  }, SETTLE_MS);
  asked.set(serverId, { revision, timer });
}

/** What the checks found in each server that has run. */
export function useReports(): Checked {
  const servers = useHost((state) => state.servers);
  const configRevision = useHost((state) => state.configRevision);
  useEffect(() => {
    for (const server of Object.values(servers)) check(server, configRevision);
  }, [servers, configRevision]);
  return useChecked();
}

/** Whether work on a server's lists may begin. Long ones are drawn first. */
export function useListsSettled(serverId: string): boolean {
  const waitsFor = useHost((state) => {
    const lists = Object.values(state.servers[serverId]?.lists ?? {}).flatMap((list) => list ?? []);
    if (lists.some(({ loading, cached }) => loading && cached)) return 'loading';
    return lists.flatMap(({ count, revision }) => (count > LONG_LIST ? revision : [])).join();
  });
  const [waitedFor, setWaitedFor] = useState('');
  useEffect(() => {
    if (waitsFor === 'loading') return;
    const timer = setTimeout(setWaitedFor, SETTLE_MS, waitsFor);
    return () => clearTimeout(timer);
  }, [waitsFor]);
  return waitsFor === '' || waitsFor === waitedFor;
}

/** What is wrong with a server besides a failed start: its traffic and its lists. */
export function connectionProblems({ problems, lists }: ServerView): Problem[] {
  return [
    ...problems.map(withCount),
    ...CATALOG_KINDS.flatMap((kind) => lists[kind]?.failure ?? []).map(
      ({ message }): Problem => ({ code: 'list-failed', level: 'warning', message }),
    ),
  ];
}
