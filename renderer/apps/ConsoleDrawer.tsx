import './console.css';
import { Accessibility, Ban, ChevronRight } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode, useState } from 'react';
import { type ConsoleLine, type ConsoleLog, EMPTY_LOG, type LoggedValue } from '#shared/apps/console.ts';
import { formatCount } from '#shared/format.ts';
import { act, useRequest } from '../host/state.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Checkbox } from '../ui/inputs.tsx';
import type { DrawerProps } from './preview-store.ts';

const KINDS: Partial<Record<ConsoleLine['kind'], string>> = {
  'failed-load': 'Load',
  violation: 'Policy',
  accessibility: 'Axe',
  log: 'Log',
  host: 'Host',
  note: 'Note',
};

/** The arrow keys go from one of these to the next, so that Tab passes the whole console in one step. */
function Fold({ label, children }: { label: ReactNode; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <span className="console-fold">
      <button
        type="button"
        tabIndex={-1}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        onKeyDown={({ key }) => /^Arrow(Left|Right)$/.test(key) && setOpen(key === 'ArrowRight')}
      >
        <ChevronRight className={`twisty ${isOpen ? 'open' : ''}`} />
        {label}
      </button>
      {isOpen && <span className="console-inside">{children}</span>}
    </span>
  );
}

function Properties({ handle }: { handle: string }) {
  const { value: properties = [] } = useRequest('apps.properties', { handle });
  return [...properties.entries()].map(([key, property]) => (
    <span key={key}>
      <Value {...property} />
    </span>
  ));
}

function Value({ name, text, type = '', handle }: LoggedValue) {
  const label = (
    <>
      {name !== undefined && <span className="console-name">{name}: </span>}
      <span className={`console-${type}`}>{text}</span>
    </>
  );
  return handle ? (
    <Fold label={label}>
      <Properties handle={handle} />
    </Fold>
  ) : (
    label
  );
}

const Line = memo(({ line }: { line: ConsoleLog['lines'][number] }) => {
  const { level, kind, text, values = [{ text }], place, stack, times } = line;
  const entry = kind === 'violation' && /_meta\.ui\.csp: (.*)$/.exec(text)?.[1];
  const frames = stack?.join('\n');
  return (
    <div className={`row console-line is-${level}`}>
      {times > 1 && <span className="badge">{formatCount(times)}×</span>}
      {KINDS[kind] && <span className="badge">{KINDS[kind]}</span>}
      <pre className="grow">
        {[...values.entries()].map(([key, value]) => (
          <Value key={key} {...value} />
        ))}
        {frames && (
          <span className="console-stack">{kind === 'exception' ? frames : <Fold label="Stack">{frames}</Fold>}</span>
        )}
      </pre>
      {place && (
        <code className="soft ellipsis" title={place}>
          {place.replace(/^.*node_modules\/.*\//, '')}
        </code>
      )}
      {entry && <CopyButton label="Copy the entry" text={() => entry} />}
    </div>
  );
});

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const folds = [...event.currentTarget.querySelectorAll<HTMLElement>('[aria-expanded]')];
  const at = folds.indexOf(event.target as HTMLElement);
  const next = { ArrowDown: folds[at + 1], ArrowUp: at < 0 ? folds.at(-1) : folds[at - 1] }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function ConsoleDrawer({ log, setLog, frameId }: DrawerProps) {
  const [filter, setFilter] = useState('');
  const [hasDebug, setHasDebug] = useState(true);
  const { lines, dropped } = log;
  const shown = lines.filter(
    ({ level, text, place }) =>
      (hasDebug || level !== 'debug') && `${text} ${place ?? ''}`.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <div className="app-drawer app-console">
      <div className="row">
        <Button look="quiet" icon={Ban} onClick={() => setLog(EMPTY_LOG)}>
          Clear
        </Button>
        <input
          className="input grow"
          aria-label="Find in the console"
          placeholder="Find"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <Checkbox label="Debug" checked={hasDebug} onChange={setHasDebug} />
        <Button
          look="quiet"
          icon={Accessibility}
          disabled={!frameId}
          onClick={() => frameId && act('apps.checkAccessibility', { id: frameId })}
        >
          Check Accessibility
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="console-lines" role="log" aria-label="The App's console" tabIndex={0} onKeyDown={moveFocus}>
        <div>
          {dropped > 0 && <p className="soft">{formatCount(dropped)} earlier lines are no longer kept.</p>}
          {shown.length === 0 && (
            <p className="soft">
              {lines.length > 0
                ? 'No line matches.'
                : "The App's console, its errors and what its policy blocks appear here."}
            </p>
          )}
          {shown.map((line) => (
            <Line key={line.key} line={line} />
          ))}
        </div>
      </div>
    </div>
  );
}

export function ConsoleBadge({ log: { errors, warnings } }: DrawerProps) {
  const count = (level: string, times: number) =>
    times > 0 && (
      <span className={`badge console-count ${level}`}>
        {formatCount(times)} {times === 1 ? level : `${level}s`}
      </span>
    );
  return (
    <>
      {count('error', errors)}
      {count('warning', warnings)}
    </>
  );
}
