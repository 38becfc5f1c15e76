import { CircleCheck, CircleX, Ellipsis, TriangleAlert } from 'lucide-react';
import type { PropsWithChildren } from 'react';
import { intervalOf } from '#shared/evals/statistics.ts';
import type { CellResult, EvalColumn } from '#shared/evals/window.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { type ListedItem, listId, useItemLists } from '../host/lists.ts';
import { useHost } from '../host/state.ts';

export const useServerNamed = (serverName: string | undefined) =>
  useHost(({ servers }) => Object.values(servers).find(({ name }) => name === serverName));

/** As they were last listed. */
export function useToolsOf(serverName: string | undefined): ListedItem[] {
  const serverId = useServerNamed(serverName)?.id ?? '';
  return useItemLists(({ id }) => id === serverId)[listId(serverId, 'tools')] ?? [];
}

export function Field({ label, children }: PropsWithChildren<{ label: string }>) {
  return (
    <div role="group" aria-label={label} data-focus-scope>
      <span className="soft">{label}</span>
      <div className="stack">{children}</div>
    </div>
  );
}

export const titleOf = ({ model, as }: EvalColumn) => (as ? `${model.name} as ${HOST_LABELS[as]}` : model.name);

const LOOKS = {
  passed: [CircleCheck, 'ok'],
  failed: [CircleX, 'error'],
  unfinished: [Ellipsis, 'soft'],
  invalid: [TriangleAlert, 'warning'],
} as const;

/** A stale result keeps its sign, and loses its colour. */
export function lookOf({ status }: CellResult, isStale: boolean) {
  const [Icon, tone] = LOOKS[status];
  return { Icon, tone: isStale ? 'soft' : tone };
}

export const intervalText = (rate: CellResult) =>
  `${intervalOf(rate)
    .map((share) => Math.round(100 * share))
    .join('–')}%`;
