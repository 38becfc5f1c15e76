import { Ban, CircleCheck, CircleX, LoaderCircle } from 'lucide-react';
import type { Run } from '#shared/run.ts';

const LOOKS = {
  running: [LoaderCircle, 'soft'],
  ok: [CircleCheck, 'ok'],
  error: [CircleX, 'error'],
  cancelled: [Ban, 'soft'],
  interrupted: [Ban, 'warning'],
} as const;

export function RunStatus({ status }: Pick<Run, 'status'>) {
  const [Icon, tone] = LOOKS[status];
  return (
    <span className={`run-status ${tone}`}>
      <Icon className={status === 'running' ? 'spin' : undefined} />
      {status}
    </span>
  );
}
