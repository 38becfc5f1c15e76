import { Ban, CircleCheck, CircleX, EyeOff, Hourglass, LoaderCircle } from 'lucide-react';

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

export function RunStatus({ status }: { status: keyof typeof LOOKS }) {
  const [Icon, tone] = LOOKS[status];
  return (
    <span className={`run-status ${tone}`}>
      <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />
      {status}
    </span>
  );
}
