import { SquareTerminal } from 'lucide-react';
import { useState } from 'react';
import { request } from '../host/request.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/useAttempt.ts';

/** Fills a prompt's argument with what a command prints. */
export function CommandOutput({ name, onOutput }: { name: string; onOutput(text: string): void }) {
  const [commandLine, setCommandLine] = useState<string>();
  const { attempt, failure, isBusy } = useAttempt();
  if (commandLine === undefined) {
    return (
      <div className="row from-command">
        <Button look="quiet" icon={SquareTerminal} movesFocus onClick={() => setCommandLine('')}>
          From a command…
        </Button>
      </div>
    );
  }
  const run = () => attempt(async () => onOutput(await request('items.commandOutput', { commandLine })));
  return (
    <>
      <div className="row">
        <input
          className="input mono grow"
          aria-label={`Command for ${name}`}
          placeholder="git diff"
          value={commandLine}
          onChange={({ target }) => setCommandLine(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            void run();
          }}
        />
        <Button disabled={commandLine.trim() === ''} aria-busy={isBusy} onClick={run}>
          {isBusy ? 'Running…' : 'Use Output'}
        </Button>
      </div>
      {failure && <FailureCard failure={failure} />}
    </>
  );
}
