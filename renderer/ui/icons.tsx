import {
  Ban,
  BookOpen,
  Braces,
  CircleCheck,
  CircleX,
  EyeOff,
  FileText,
  Hourglass,
  KeyRound,
  LoaderCircle,
  type LucideIcon,
  MessageSquareText,
  TriangleAlert,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Input } from '#shared/contract.ts';
import { plural } from '#shared/format.ts';
import type { CatalogKind } from '#shared/mcp.ts';
import { isStale, type Run, warningsOf } from '#shared/run.ts';
import type { ServerView } from '#shared/state.ts';
import { useHost, useRequest } from '../host/state.ts';

export const KIND_ICONS: Record<CatalogKind, LucideIcon> = {
  tools: Wrench,
  resources: FileText,
  templates: Braces,
  prompts: MessageSquareText,
  skills: BookOpen,
};

export function StatusDot({ server }: { server: ServerView }) {
  const { state } = server.status;
  if (server.signIn === 'needed') return <KeyRound className="warning" />;
  if (state === 'starting' || state === 'stopping') return <LoaderCircle className="spin soft" />;
  return <span className={`status-dot ${state}`} />;
}

/** The icon that a server offers for itself or for an item. */
export function OfferedIcon({ of, fallback }: { of: Input<'icons.get'>; fallback?: ReactNode }) {
  const { value } = useRequest('icons.get', of);
  return value ? <img className="offered-icon" src={value} alt="" /> : fallback;
}

const LOOKS = {
  running: [LoaderCircle, 'soft'],
  ok: [CircleCheck, 'ok'],
  error: [CircleX, 'error'],
  cancelled: [Ban, 'soft'],
  interrupted: [Ban, 'warning'],
  writing: [LoaderCircle, 'soft'],
  waiting: [Hourglass, 'soft'],
  denied: [Ban, 'warning'],
  withheld: [EyeOff, 'warning'],
  passed: [CircleCheck, 'ok'],
  updated: [CircleCheck, 'info'],
  failed: [CircleX, 'error'],
  malformed: [CircleX, 'error'],
  skipped: [Ban, 'soft'],
} as const;

interface RunStatusProps {
  status: keyof typeof LOOKS;
  /** A success is only history once its server has failed. */
  hasServerFailed?: boolean;
  warnings?: string[];
}

/** Green means that it works, and that nothing was wrong or left unchecked on the way. */
export function RunStatus({ status, hasServerFailed, warnings = [] }: RunStatusProps) {
  const isDoubtful = warnings.length > 0 && LOOKS[status][1] === 'ok';
  const [Icon, tone] = isDoubtful ? [TriangleAlert, 'warning'] : LOOKS[status];
  if (hasServerFailed && LOOKS[status][1] === 'ok')
    return (
      <span className="soft" title="Its server has stopped, failed or restarted since. Run it again.">
        {status === 'ok' ? 'was ok' : `${status} earlier`}
      </span>
    );
  return (
    <span className={`run-status ${tone}`} title={warnings.join('\n') || undefined}>
      <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />
      {isDoubtful ? `${status}, ${plural(warnings.length, 'warning')}` : status}
    </span>
  );
}

/** A run's status as it stands now. */
export function RunVerdict({ run, isOutdated }: { run: Run; isOutdated?: boolean }) {
  const isOld = useHost(({ servers }) => isStale(run, servers[run.serverId], performance.timeOrigin));
  return <RunStatus status={run.status} warnings={warningsOf(run)} hasServerFailed={isOld || isOutdated} />;
}
