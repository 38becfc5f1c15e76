import { LogIn } from 'lucide-react';
import { quoted } from '#shared/format.ts';
import type { ServerView } from '#shared/state.ts';
import { accountOf, act, useHost } from '../host/state.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { CommandButton } from '../window/commands.tsx';
import { GoOnButton } from './going-on.tsx';

export function SignInButtons({ serverId }: { serverId: string }) {
  return (
    <>
      <CommandButton look="primary" icon={LogIn} command="signIn" serverId={serverId} label="Sign In" />
      <CommandButton command="debugSignIn" serverId={serverId} label="Debug Sign-in" />
      <GoOnButton serverId={serverId} />
    </>
  );
}

/** Shown for as long as the browser is being waited for. */
export function BrowserWait({ serverId }: { serverId: string }) {
  const { browserUrl: url, canRegisterAnew, steps = [] } = useHost((state) => state.signIns[serverId]) ?? {};
  if (!url) return null;
  const actions = (
    <>
      <Button onClick={() => act('signIn.cancel', { serverId })}>Cancel Sign-in</Button>
      <Button onClick={() => act('desktop.openLink', { url })}>Open Again</Button>
      {canRegisterAnew && <Button onClick={() => act('signIn.registerAnew', { serverId })}>Register Anew</Button>}
      <CopyButton label="Copy the address" text={() => url} />
    </>
  );
  return (
    <Callout level="info" actions={actions}>
      <p>Finish signing in at {new URL(url).host}, in your browser.</p>
      {canRegisterAnew && (
        <p className="soft">If it says that it does not know the client, as after its restart, register anew.</p>
      )}
      {steps
        .slice(-2)
        .flatMap(({ warnings }) => warnings)
        .map((warning) => (
          <p key={warning} className="warning">
            {warning}
          </p>
        ))}
    </Callout>
  );
}

export function SignInAlert({ server: { id: serverId, name, signIn, status } }: { server: ServerView }) {
  const lastFailure = useHost((state) => state.signIns[serverId]?.steps.at(-1)?.failure);
  const failure = status.state === 'error' && status.failure.side === 'sign-in' ? status.failure : undefined;
  const refusal = useHost((state) => accountOf(state.accounts, serverId)?.refusal);
  const actions = <SignInButtons serverId={serverId} />;
  const shown = failure ?? lastFailure;
  if (signIn === 'failed' && shown) return <FailureCard failure={shown} actions={actions} />;
  if (signIn !== 'needed') return <BrowserWait serverId={serverId} />;
  return (
    <Callout level="info" actions={actions}>
      <p>{failure?.message ?? `${quoted(name)} wants you to sign in.`}</p>
      {refusal && <p>{refusal.message}</p>}
      {failure?.hint && <p className="soft">{failure.hint}</p>}
    </Callout>
  );
}
