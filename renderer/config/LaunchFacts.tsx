import type { LaunchPreview, Source } from '#shared/config/definition.ts';
import { Facts, Literal, spelledOut } from '../ui/page.tsx';

function lines(values: Record<string, string | null> | undefined, separator: string) {
  const entries = Object.entries(values ?? {});
  return (
    entries.length > 0 &&
    entries.map(([name, value]) => (
      <div key={name}>
        <Literal text={value === null ? `${name} (removed)` : name + separator + value} />
      </div>
    ))
  );
}

/** What a server runs or connects to, and where that is written. */
export function LaunchFacts({ source, launch }: { source: Source; launch: LaunchPreview }) {
  const { transport, target, cwd, env, envFile, headers, notes = {} } = launch;
  return (
    <Facts>
      {{
        [transport === 'stdio' ? 'Command' : 'Address']: <Literal text={target} />,
        Folder: cwd && <Literal text={cwd} />,
        'Variables file': envFile && <Literal text={envFile} />,
        Environment: lines(env, '='),
        Headers: lines(headers, ': '),
        ...Object.fromEntries(
          Object.entries(notes).map(([label, note]) => [
            label,
            note.split('\n').map((line) => <div key={line}>{spelledOut(line)}</div>),
          ]),
        ),
        Source: (
          <>
            {source.label} {source.path && <code className="soft">{source.path}</code>}
          </>
        ),
      }}
    </Facts>
  );
}
