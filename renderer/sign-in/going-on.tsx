import { useState } from 'react';
import { quoted } from '#shared/format.ts';
import { describeFlaw, FLAWS, type Flaw } from '#shared/sign-in.ts';
import { request } from '../host/request.ts';
import { act, showFailure, useHost, useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { confirmFirst } from '../ui/overlays.tsx';
import { Section } from '../ui/page.tsx';

const askAboutFlaws = (serverId: string, flaws: Flaw[]) =>
  confirmFirst({
    title: `Sign in to ${quoted(useHost.getState().servers[serverId]?.name ?? '')} all the same?`,
    detail: flaws.map((flaw) => (
      <Callout key={flaw.kind} level="warning">
        <p>{describeFlaw(flaw)}</p>
        <p className="soft">{FLAWS[flaw.kind].risk}</p>
      </Callout>
    )),
    text: 'Your answer is kept for this server only. You can withdraw it under Debug Sign-in.',
    action: 'Accept and Sign In',
    onConfirm: () => act('signIn.acceptFlaws', { serverId, shown: flaws.map(describeFlaw) }),
  });

/** The way on from where a sign-in stopped: to accept the provider's flaws, or to do without its registration. */
export function GoOnButton({ serverId }: { serverId: string }) {
  const { flaws, canEnterClient } = useHost((state) => state.signIns[serverId]) ?? {};
  const enterClient = () => act('signIn.begin', { serverId, isStepwise: false, isClientWanted: true });
  if (canEnterClient) return <Button onClick={enterClient}>Enter a Client…</Button>;
  return flaws && <Button onClick={() => askAboutFlaws(serverId, flaws)}>Go On Anyway…</Button>;
}

export function AcceptedFlaws({ serverId }: { serverId: string }) {
  const [withdrawals, setWithdrawals] = useState(0);
  const state = useHost(({ servers }) => servers[serverId]?.signIn);
  const { latest: flaws = [] } = useRequest('signIn.acceptedFlaws', { serverId }, `${state} ${withdrawals}`);
  if (flaws.length === 0) return null;
  const withdraw = () =>
    request('signIn.withdrawFlaws', { serverId }).then(() => setWithdrawals(withdrawals + 1), showFailure);
  return (
    <Section title="Accepted for this server">
      {flaws.map((flaw) => (
        <p key={JSON.stringify(flaw)}>{describeFlaw(flaw)}</p>
      ))}
      <div className="row">
        <Button title="The next sign-in then stops at these again" onClick={withdraw}>
          Withdraw
        </Button>
      </div>
    </Section>
  );
}
