import { SquareTerminal } from 'lucide-react';
import { createContext, use, useState } from 'react';
import { truncate } from '#shared/format.ts';
import type { ItemRef } from '#shared/items.ts';
import type { JsonObject } from '#shared/json.ts';
import { request } from '../host/request.ts';
import { useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';

const SHOWN = 12;

/** The prompt or template whose server completes the fields, and the values so far. */
export const CompletionContext = createContext<{ item: ItemRef; values: JsonObject } | undefined>(undefined);

/** What the server suggests for one field, given the others. */
export function Suggestions({ name, value, onPick }: { name: string; value: string; onPick(value: string): void }) {
  const context = use(CompletionContext);
  const others = Object.fromEntries(
    Object.entries(context?.values ?? {}).filter(([key, other]) => key !== name && typeof other === 'string'),
  );
  const { latest = [], failure } = useRequest(
    'items.complete',
    context ? { ...context.item, name, value, others: others as Record<string, string> } : null,
  );
  const offered = latest.filter((suggestion) => suggestion !== value);
  if (failure) return <p className="soft field-note">No suggestions. {failure.message}</p>;
  return (
    offered.length > 0 && (
      <div className="row wrap field-tools" role="group" aria-label="Suggestions">
        {offered.slice(0, SHOWN).map((suggestion) => (
          <Button key={suggestion} movesFocus onClick={() => onPick(suggestion)}>
            {truncate(suggestion, 60)}
          </Button>
        ))}
        {offered.length > SHOWN && <span className="soft">Type to narrow {offered.length - SHOWN} more.</span>}
      </div>
    )
  );
}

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
