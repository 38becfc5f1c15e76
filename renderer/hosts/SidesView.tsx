import './hosts.css';
import { useMemo, useState } from 'react';
import { plural } from '#shared/format.ts';
import type { Sides } from '#shared/host-views.ts';
import { LinkButton } from '../ui/Button.tsx';

const AROUND_A_CHANGE = 4;
/** Of a long change, so that what follows it is not far away. */
const SHOWN_AT_FIRST = 12;

type Stretch = { at: number; same: string[] } | { at: number; sent: string[]; got: string[] };

function stretchesOf(lines: string[]): Stretch[] {
  const stretches: Stretch[] = [];
  lines.forEach((line, at) => {
    const isSame = line[0] === ' ';
    let last = stretches.at(-1);
    if (!last || 'same' in last !== isSame) {
      last = isSame ? { at, same: [] } : { at, sent: [], got: [] };
      stretches.push(last);
    }
    ('same' in last ? last.same : line[0] === '-' ? last.sent : last.got).push(line.slice(1));
  });
  return stretches;
}

/** Marks the part of a line that differs from its counterpart, where the two are alike enough for that to help. */
function Line({ text, other = '' }: { text: string; other?: string }) {
  const shorter = Math.min(text.length, other.length);
  let [start, end] = [0, 0];
  while (start < shorter && text[start] === other[start]) start++;
  while (end < shorter - start && text.at(-1 - end) === other.at(-1 - end)) end++;
  const shared = text.slice(0, start).trim().length + end;
  if (shared * 2 < Math.min(text.trim().length, other.trim().length) || shared === 0) return <div>{text}</div>;
  return (
    <div>
      {text.slice(0, start)}
      <mark>{text.slice(start, text.length - end)}</mark>
      {text.slice(text.length - end)}
    </div>
  );
}

function Changed({ lines, others, isSent }: { lines: string[]; others: string[]; isSent?: boolean }) {
  const Tag = isSent ? 'del' : 'ins';
  const [isOpen, setOpen] = useState(false);
  const shown = isOpen || lines.length <= 2 * SHOWN_AT_FIRST ? lines : lines.slice(0, SHOWN_AT_FIRST);
  if (lines.length === 0) return <div className="sides-gap" />;
  return (
    <Tag>
      {[...shown.entries()].map(([index, text]) => (
        <Line key={index} text={text} other={others[index]} />
      ))}
      {shown !== lines && (
        <p className="sides-note">
          <LinkButton onClick={() => setOpen(true)}>Show {plural(lines.length - shown.length, 'more line')}</LinkButton>
        </p>
      )}
    </Tag>
  );
}

function Both({ lines }: { lines: string[] }) {
  const text = `${lines.join('\n')}\n`;
  return (
    <>
      <div>{text}</div>
      <div className="sides-gap">{text}</div>
    </>
  );
}

function Same({ lines, mayFold }: { lines: string[]; mayFold: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const folded = lines.length - 2 * AROUND_A_CHANGE;
  if (isOpen || !mayFold || folded < 2 * AROUND_A_CHANGE) return <Both lines={lines} />;
  return (
    <>
      <Both lines={lines.slice(0, AROUND_A_CHANGE)} />
      <p className="sides-note">
        <LinkButton onClick={() => setOpen(true)}>Show {plural(folded, 'line')} that are the same</LinkButton>
      </p>
      <Both lines={lines.slice(-AROUND_A_CHANGE)} />
    </>
  );
}

interface SidesViewProps {
  sides: Sides;
  label: string;
  heads?: [string, string];
}

/** Two texts, by default the server's beside the model's. Without the room for two columns, one is above the other. */
export function SidesView({ sides: { lines, isCut }, label, heads }: SidesViewProps) {
  const stretches = useMemo(() => stretchesOf(lines), [lines]);
  const getsNothing = lines.every((line) => line[0] === '-');
  const [sent, got] = heads ?? ['The server sent', `The model gets${getsNothing ? ' nothing' : ''}`];
  return (
    <div className="sides-frame" role="group" aria-label={label}>
      <div className="sides-head">
        <span>
          <span className="error">−</span> {sent}
        </span>
        <span>
          <span className="ok">+</span> {got}
        </span>
      </div>
      <div className="sides">
        {stretches.map((stretch) =>
          'same' in stretch ? (
            <Same key={stretch.at} lines={stretch.same} mayFold={stretches.length > 1} />
          ) : (
            <div key={stretch.at} className="sides-change">
              <Changed lines={stretch.sent} others={stretch.got} isSent />
              <Changed lines={stretch.got} others={stretch.sent} />
            </div>
          ),
        )}
        {isCut && <p className="sides-note soft">Only the beginning of each is compared.</p>}
      </div>
    </div>
  );
}
