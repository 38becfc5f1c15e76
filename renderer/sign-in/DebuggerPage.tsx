import './sign-in.css';
import { Footprints, LogIn, Play, Square, StepForward } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type SignInStep, STEPS } from '#shared/sign-in.ts';
import { accountOf, act, useHost } from '../host/state.ts';
import { Button, FoldButton } from '../ui/Button.tsx';
import { FailureCard, Note, WarningNotes } from '../ui/Callout.tsx';
import { RunStatus } from '../ui/icons.tsx';
import { Empty, PageFrame, Section } from '../ui/page.tsx';
import { AccountCard } from './AccountCard.tsx';
import { ExchangeView, FaultyFields } from './ExchangeView.tsx';
import { AcceptedFlaws, GoOnButton } from './going-on.tsx';
import { BrowserWait } from './SignInAlert.tsx';

interface StepProps {
  step: SignInStep;
  isCurrent: boolean;
  /** What can be done about its failure. */
  actions?: ReactNode;
  /** The step whose answer caused that failure, which may be an earlier one. */
  blamed?: SignInStep;
}

function StepView({ step, isCurrent, actions, blamed }: StepProps) {
  const { name, status, summary, warnings, exchanges, faultyFields = [], failure } = step;
  const [toggled, setToggled] = useState<boolean>();
  const isOpen = toggled ?? (failure !== undefined || isCurrent);
  const { title, expects } = STEPS[name];
  return (
    <li className="block" aria-label={`${title}, ${status}`}>
      <div className="block-head row">
        <FoldButton isOpen={isOpen} onClick={() => setToggled(!isOpen)}>
          <span className="block-title">{title}</span>
          <span className="soft ellipsis">{summary}</span>
        </FoldButton>
        {warnings.length > 0 && <span className="badge warning">warning</span>}
        <RunStatus status={status} />
      </div>
      {isOpen && (
        <div className="stack block-body">
          {failure && <FailureCard failure={failure} actions={actions} />}
          {failure && blamed && <FaultyFields step={blamed} />}
          <WarningNotes warnings={warnings} />
          <p className="soft">
            <strong>Expected:</strong> {expects}
          </p>
          {[...exchanges.entries()].map(([key, exchange]) => (
            <ExchangeView
              key={key}
              exchange={exchange}
              faultyFields={key === exchanges.length - 1 ? faultyFields : []}
            />
          ))}
        </div>
      )}
    </li>
  );
}

export default function DebuggerPage({ serverId }: { serverId: string }) {
  const server = useHost((state) => state.servers[serverId]);
  const { steps = [], pausedBefore, flaws, canEnterClient } = useHost((state) => state.signIns[serverId]) ?? {};
  const account = useHost((state) => accountOf(state.accounts, serverId));
  if (!server?.signIn) return <Empty>This server is no longer configured, or does not sign in with OAuth.</Empty>;
  const { status } = server;
  const isUnderWay = server.signIn === 'under way';
  const send = (isStepwise: boolean) => () =>
    act(isUnderWay ? 'signIn.advance' : 'signIn.begin', { serverId, isStepwise });
  const resourceStep = steps.findLast(({ name }) => name === 'resource');
  const isWaiting = isUnderWay && !pausedBefore;
  const actions = (
    <>
      {isUnderWay && (
        <Button icon={Square} onClick={() => act('signIn.cancel', { serverId })}>
          Cancel
        </Button>
      )}
      <Button
        icon={isUnderWay ? StepForward : Footprints}
        aria-disabled={isWaiting}
        onClick={isWaiting ? undefined : send(true)}
      >
        {isUnderWay ? 'Next Step' : 'Step Through'}
      </Button>
      <Button
        look="primary"
        icon={isUnderWay ? Play : LogIn}
        aria-disabled={isWaiting}
        onClick={isWaiting ? undefined : send(false)}
      >
        {isUnderWay ? 'Run to the End' : 'Sign In'}
      </Button>
    </>
  );
  return (
    <PageFrame title={`Sign-in to ${server.name}`} actions={actions}>
      {status.state === 'error' && !steps.at(-1)?.failure && server.signIn !== 'needed' && (
        <FailureCard failure={status.failure} />
      )}
      {server.signIn === 'needed' && steps.length > 0 && (
        <Note level="warning">You are not signed in. Press Sign In to go on in your browser.</Note>
      )}
      <BrowserWait serverId={serverId} />
      {steps.length === 0 && !isUnderWay && (
        <p className="soft">
          Sign in, and each step appears here with its requests, from the server's 401 to the first request that it
          accepts.
        </p>
      )}
      <ol className="stack steps" aria-label="Steps">
        {[...steps.entries()].map(([index, step]) => (
          <StepView
            key={`${index} ${step.name}`}
            step={step}
            blamed={step.faultyFields?.length ? step : index === steps.length - 1 ? resourceStep : undefined}
            isCurrent={pausedBefore !== undefined && index === steps.length - 1}
            actions={(flaws || canEnterClient) && index === steps.length - 1 && <GoOnButton serverId={serverId} />}
          />
        ))}
      </ol>
      {pausedBefore && (
        <p role="status">
          <strong>Next: {STEPS[pausedBefore].title}.</strong>{' '}
          <span className="soft">{STEPS[pausedBefore].expects}</span>
        </p>
      )}
      <AcceptedFlaws serverId={serverId} />
      {account && (
        <Section title="Account">
          <AccountCard account={account} />
        </Section>
      )}
    </PageFrame>
  );
}
