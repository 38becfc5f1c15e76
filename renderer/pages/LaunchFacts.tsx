import type { LaunchPreview, Source } from '#shared/config/definition.ts';
import { Facts } from '../ui/Facts.tsx';

/** Control and direction characters could hide part of a command, so they are spelled out. */
const Code = ({ text }: { text: string }) => (
  <code>{text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)}</code>
);

function lines(values: Record<string, string | null> | undefined, separator: string) {
  const entries = Object.entries(values ?? {});
  return (
    entries.length > 0 &&
    entries.map(([name, value]) => (
      <div key={name}>
        <Code text={value === null ? `${name} (removed)` : name + separator + value} />
      </div>
    ))
  );
}

/** What a server runs or connects to, and where that is written. */
export function LaunchFacts({ source, launch }: { source: Source; launch: LaunchPreview }) {
  const { transport, target, cwd, env, envFile, headers } = launch;
  return (
    <Facts>
      {{
        [transport === 'stdio' ? 'Command' : 'Address']: <Code text={target} />,
        Folder: cwd && <Code text={cwd} />,
        'Variables file': envFile && <Code text={envFile} />,
        Environment: lines(env, '='),
        Headers: lines(headers, ': '),
        Source: (
          <>
            {source.label} {source.path && <code className="soft">{source.path}</code>}
          </>
        ),
      }}
    </Facts>
  );
}
