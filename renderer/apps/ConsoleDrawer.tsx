import { CopyButton } from '../ui/Button.tsx';
import type { DrawerProps } from './drawer-props.ts';

const TONES = { debug: 'soft', info: '', warning: 'warning', error: 'error' };
const KINDS = {
  exception: 'Error',
  'failed-load': 'Load',
  console: 'console',
  log: 'log',
  violation: 'CSP',
  host: 'host',
};

export function ConsoleDrawer({ lines }: DrawerProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div className="app-drawer app-console" role="log" aria-label="The App's console" tabIndex={0}>
      {lines.length === 0 && (
        <p className="soft">The App's console, its errors and what its policy blocks appear here.</p>
      )}
      {[...lines.entries()].map(([key, { level, kind, text }]) => {
        const entry = kind === 'violation' && /_meta\.ui\.csp: (.*)$/.exec(text)?.[1];
        return (
          <div key={key} className="row">
            <span className="soft">{KINDS[kind]}</span>
            <pre className={`grow ${TONES[level]}`}>{text}</pre>
            {entry && <CopyButton label="Copy the entry" text={() => entry} />}
          </div>
        );
      })}
    </div>
  );
}

export function ConsoleBadge({ lines }: DrawerProps) {
  const troubles = lines.filter(({ level }) => level === 'error' || level === 'warning');
  const tone = troubles.some(({ level }) => level === 'error') ? 'error' : 'warning';
  return troubles.length > 0 && <span className={`badge ${tone}`}>{troubles.length}</span>;
}
