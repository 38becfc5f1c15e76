import { useEffect } from 'react';
import type { ItemRef } from '#shared/items.ts';
import { act, useHost } from '../host/state.ts';
import { useStable } from '../ui/hooks.ts';
import { Checkbox } from '../ui/inputs.tsx';
import { itemState, runItem } from '../window/items.ts';

/** Runs the open item again when its server comes up with changed source. The host decides whether it may. */
export function useRerun(item: ItemRef, isShown: boolean): void {
  const { serverId } = item;
  const rerun = useStable(() => {
    const { runId, held } = itemState(item);
    return isShown && (runId !== undefined || (held && 'failure' in held)) && runItem(item, { isAutomatic: true });
  });
  useEffect(
    () =>
      useHost.subscribe(({ servers }, before) => {
        if ((servers[serverId]?.rebuiltAt ?? 0) > (before.servers[serverId]?.rebuiltAt ?? 0)) void rerun();
      }),
    [serverId, rerun],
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
    <Checkbox
      className="soft"
      label="Run without asking whenever the source changes"
      checked={mark !== undefined}
      onChange={() => (mark ? act('approvals.revoke', { id: mark.id }) : act('items.markAutomatic', item))}
    />
  );
}
