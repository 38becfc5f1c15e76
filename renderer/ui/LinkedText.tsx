import { createContext, Fragment, type SyntheticEvent, use, useMemo } from 'react';
import { sourcePlacesIn } from '#shared/source-places.ts';
import { act, useRequest } from '../host/state.ts';

/** The id of the server whose text is shown. Its relative paths start in its folder. */
export const SpeakerContext = createContext<string | undefined>(undefined);

/** A server's text, in which each `file:line` that exists on this machine opens the user's editor. */
export function LinkedText({ text, tabIndex = 0 }: { text: string; tabIndex?: number }) {
  const serverId = use(SpeakerContext);
  const places = useMemo(() => sourcePlacesIn(text), [text]);
  const files = places.map(({ file }) => file);
  const { value: found } = useRequest('sources.locate', files.length > 0 ? { serverId, files } : null);
  const links = places.flatMap((place, index) => (found?.[index] ? { ...place, file: found[index] } : []));
  return (
    <>
      {links.map(({ start, end, ...place }, index) => {
        const open = (event: SyntheticEvent) => {
          event.stopPropagation();
          act('sources.open', place);
        };
        return (
          <Fragment key={start}>
            {text.slice(links[index - 1]?.end, start)}
            <span
              role="link"
              className="link source-link"
              title={`Open ${place.file} in your editor`}
              tabIndex={tabIndex}
              onClick={open}
              onKeyDown={(event) => event.key === 'Enter' && open(event)}
            >
              {text.slice(start, end)}
            </span>
          </Fragment>
        );
      })}
      {text.slice(links.at(-1)?.end)}
    </>
  );
}
