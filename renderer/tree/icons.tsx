import { Braces, FileText, KeyRound, LoaderCircle, type LucideIcon, MessageSquareText, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Input } from '#shared/contract.ts';
import type { ListKind } from '#shared/mcp.ts';
import type { ServerStatus, ServerView } from '#shared/state.ts';
import { useRequest } from '../host/useRequest.ts';

export const KIND_ICONS: Record<ListKind, LucideIcon> = {
  tools: Wrench,
  resources: FileText,
  templates: Braces,
  prompts: MessageSquareText,
};

const STATE_LABELS: Record<ServerStatus['state'], string> = {
  stopped: 'stopped',
  starting: 'starting',
  running: 'connected',
  stopping: 'stopping',
  error: 'failed',
};

const SIGN_IN_LABELS = {
  possible: undefined,
  needed: 'sign-in needed',
  'under way': 'signing in',
  failed: 'sign-in failed',
};

export const stateLabel = ({ forbidden, isEnabled, status, signIn = 'possible' }: ServerView) =>
  forbidden ? 'forbidden' : isEnabled ? (SIGN_IN_LABELS[signIn] ?? STATE_LABELS[status.state]) : 'disabled';

export const wantsSignIn = ({ signIn }: ServerView) => signIn === 'needed' || signIn === 'failed';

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
