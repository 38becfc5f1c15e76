import { parseTree } from 'jsonc-parser';
import { Fragment, useMemo } from 'react';
import { plural } from '#shared/format.ts';
import { compactJson } from '#shared/json.ts';
import { Literal } from '../ui/page.tsx';

const ARGUMENTS_SHOWN = 8;
const CHARACTERS_SHOWN = 200;

function Beginning({ text }: { text: string }) {
  const left = text.length - CHARACTERS_SHOWN;
  return (
    <>
      <Literal text={text.slice(0, CHARACTERS_SHOWN)} />
      {left > 0 && <span className="warning"> … and {plural(left, 'more character')}</span>}
    </>
  );
}

/** Reads the text that will be sent, and not its value, in which a key that is there twice would show once. */
export function ArgumentsInBrief({ text }: { text: string }) {
  const members = useMemo(() => parseTree(text)?.children ?? [], [text]);
  const left = members.length - ARGUMENTS_SHOWN;
  if (members.length === 0) return <p className="soft">No arguments.</p>;
  return (
    <>
      <dl className="facts">
        {members.slice(0, ARGUMENTS_SHOWN).map(({ offset, length, children: [key, value] = [] }) => (
          <Fragment key={offset}>
            <dt>
              <Beginning text={key?.value} />
            </dt>
            <dd>
              <Beginning text={compactJson(text.slice(value?.offset, offset + length))} />
            </dd>
          </Fragment>
        ))}
      </dl>
      {left > 0 && <p className="warning">… and {plural(left, 'more argument')}</p>}
    </>
  );
}
