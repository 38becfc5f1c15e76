import { useEffect } from 'react';
import type { ItemRef } from '#shared/items.ts';
import type { Run } from '#shared/run.ts';
import { act, useHost } from '../host/state.ts';
import { FailureCard } from '../ui/Callout.tsx';
import { useStable } from '../ui/hooks.ts';
import { itemState, runItem } from './store.ts';

/** Runs the open item again when its server comes up with changed source. The host decides whether it may. */
export function useRerun(item: ItemRef): void {
  const rerun = useStable((serverId: string | undefined) => {
    if (serverId === item.serverId && itemState(item).runId !== undefined) void runItem(item, { isAutomatic: true });
  });
  useEffect(
    () => useHost.subscribe(({ rebuilt }, before) => rebuilt?.at !== before.rebuilt?.at && rerun(rebuilt?.serverId)),
    [rerun],
  );
}

/** For a tool that is not read-only. */
export function RerunSwitch({ item }: { item: ItemRef }) {
  const server = useHost((state) => state.servers[item.serverId]);
  const mark = useHost((state) =>
    state.approvals.find(
      ({ isAutomatic, tool, fingerprint }) => isAutomatic && tool === item.key && fingerprint === server?.fingerprint,
    ),
  );
  if (!server?.isWatched || server.fingerprint === undefined) return null;
  return (
    <label className="row soft">
      <input
        type="checkbox"
        checked={mark !== undefined}
        onChange={() => (mark ? act('approvals.revoke', { id: mark.id }) : act('items.markAutomatic', item))}
      />
      Run without asking whenever the source changes
    </label>
  );
}

/** Above an answer that the source no longer gives, because a save broke its server. */
export function FailedRestart({ serverId, run }: { serverId: string; run: Run | undefined }) {
  const server = useHost((state) => state.servers[serverId]);
  const isExplained = run?.failure?.side === 'process';
  if (!server?.isWatched || server.status.state !== 'error' || isExplained) return null;
  return (
    <div className="item-held">
      <FailureCard failure={server.status.failure} />
    </div>
  );
}
