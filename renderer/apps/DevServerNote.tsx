import type { Approval } from '#shared/questions.ts';
import { act } from '../host/state.ts';
import { Button, LinkButton } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';

interface DevServerNoteProps {
  serverId: string;
  /** What the App was kept from loading. */
  wanted: string | undefined;
  allowances: Approval[];
}

/** Offers a development allowance, and says which are in force. */
export function DevServerNote({ serverId, wanted, allowances }: DevServerNoteProps) {
  const isOffered = wanted !== undefined && !allowances.some(({ devOrigin }) => devOrigin === wanted);
  const allow = (
    <Button look="primary" onClick={() => act('apps.allowDevServer', { serverId, origin: String(wanted) })}>
      Allow for Development
    </Button>
  );
  return (
    <>
      {isOffered && (
        <Note level="info" actions={allow}>
          The App points at a dev server, <code>{wanted}</code>. A development allowance lets this server's Apps load
          and read anything there, and hot reload. No other host will allow that.
        </Note>
      )}
      {allowances.map(({ id, devOrigin }) => (
        <p key={id} className="soft app-rules">
          Development allowance for {devOrigin}.{' '}
          <LinkButton onClick={() => act('approvals.revoke', { id })}>Take Back</LinkButton>
        </p>
      ))}
    </>
  );
}
