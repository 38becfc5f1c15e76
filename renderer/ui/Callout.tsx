import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { type Failure, failureOf, type Issue, type Problem, SIDE_LABELS } from '#shared/failure.ts';
import { Button } from './Button.tsx';
import { Clamped } from './Clamped.tsx';
import { LinkedText } from './LinkedText.tsx';
import { CodeBox } from './page.tsx';

export const LEVEL_ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info };

interface CalloutProps {
  level: Problem['level'];
  children: ReactNode;
  actions?: ReactNode;
}

export function Callout({ level, children, actions }: CalloutProps) {
  const Icon = LEVEL_ICONS[level];
  return (
    <div className={`callout ${level}`} role={level === 'error' ? 'alert' : 'note'}>
      <Icon />
      <div className="stack grow">
        {children}
        {actions && <div className="row wrap">{actions}</div>}
      </div>
    </div>
  );
}

/** A callout of one paragraph. */
export function Note({ children, ...callout }: CalloutProps) {
  return (
    <Callout {...callout}>
      <p>{children}</p>
    </Callout>
  );
}

export const WarningNotes = ({ warnings }: { warnings: string[] }) =>
  warnings.map((warning) => (
    <Note key={warning} level="warning">
      {warning}
    </Note>
  ));

export function IssueList({ issues }: { issues: Issue[] }) {
  return (
    <ul>
      {issues.map(({ pointer, message }) => (
        <li key={pointer + message}>
          {pointer ? <code>{pointer}</code> : 'The value'} {message}
        </li>
      ))}
    </ul>
  );
}

export const Output = ({ lines }: { lines: string[] }) => (
  <Clamped height={220}>
    <CodeBox>
      <LinkedText text={lines.join('\n')} />
    </CodeBox>
  </Clamped>
);

export function FailureCard({ failure, issues, actions }: { failure: Failure; issues?: Issue[]; actions?: ReactNode }) {
  const { side, message, hint, buildErrors, stderr = [], inFlight = [] } = failure;
  return (
    <Callout level="error" actions={actions}>
      <p>
        <strong className="error">{SIDE_LABELS[side]}:</strong> <LinkedText text={message} />
      </p>
      {issues && issues.length > 0 && <IssueList issues={issues} />}
      {buildErrors && <Output lines={buildErrors} />}
      {inFlight.length > 0 && (
        <p>
          <span className="soft">In flight:</span> <code>{inFlight.join(', ')}</code>
        </p>
      )}
      {stderr.length > 0 && (
        <>
          <p className="soft">Last lines of stderr:</p>
          <Output lines={stderr} />
        </>
      )}
      {hint && <p className="soft">{hint}</p>}
    </Callout>
  );
}

/** Keeps a fault in one view from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failure?: Failure }> {
  override state: { failure?: Failure } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: failureOf(error) };
  }

  override render() {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    const retry = <Button onClick={() => this.setState({ failure: undefined })}>Try Again</Button>;
    return (
      <div className="padded">
        <FailureCard
          failure={{ ...failure, message: `This view could not be drawn. ${failure.message}` }}
          actions={retry}
        />
      </div>
    );
  }
}
