import { Component, type ReactNode } from 'react';
import { type Failure, failureOf } from '#shared/failure.ts';
import { Button } from './Button.tsx';
import { FailureCard } from './Callout.tsx';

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
