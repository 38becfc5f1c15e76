import { CloudOff } from 'lucide-react';
import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { truncate } from '#shared/format.ts';
import { useHost, useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { SearchBox } from '../ui/inputs.tsx';
import { Empty, PageFrame } from '../ui/page.tsx';
import { CommandButton } from '../window/commands.tsx';
import { openPage } from '../window/tabs.ts';

const TYPING_PAUSE_MS = 250;

/** A tab that comes back after a launch waits to be asked, so that starting the app contacts nobody. */
const useGallery = create<{ isWanted: boolean; search: string; cursors: string[] }>(() => ({
  isWanted: false,
  search: '',
  cursors: [],
}));

export function openGallery(): void {
  useGallery.setState({ isWanted: true });
  openPage({ type: 'gallery' });
}

function Results() {
  const { search, cursors } = useGallery();
  const address = useHost((state) => state.settings.galleryUrl);
  const [tries, setTries] = useState(0);
  const { value: page, failure } = useRequest(
    'gallery.search',
    { search, cursor: cursors.at(-1) },
    `${address} ${tries}`,
  );
  if (failure) {
    const actions = (
      <>
        <Button onClick={() => setTries(tries + 1)}>Try Again</Button>
        <CommandButton command="openSettings" label="Change the Address" />
      </>
    );
    return (
      <Empty icon={CloudOff} actions={actions}>
        The gallery is out of reach. Everything else works without it. {failure.message}
      </Empty>
    );
  }
  if (!page) return <Empty>Loading…</Empty>;
  const { entries, nextCursor, isStale } = page;
  return (
    <>
      {isStale && <p className="soft">The gallery is out of reach. This is what it listed earlier.</p>}
      {entries.length === 0 && <Empty>Nothing matches. The registry searches names only.</Empty>}
      <ul className="page-list">
        {entries.map(({ name, title, description, version, deprecation, manifest }) => (
          <li key={`${name} ${version}`} className="row gallery-entry">
            <div className="grow">
              <p className="row">
                <strong className="ellipsis">{title ?? name}</strong>
                <code className="soft ellipsis">{[title && name, version].filter(Boolean).join(' ')}</code>
                {deprecation !== undefined && <span className="badge warning">deprecated</span>}
              </p>
              <p className="soft">{truncate([description, deprecation].filter(Boolean).join(' '), 400)}</p>
            </div>
            <Button aria-label={`Install ${name}`} onClick={() => openPage({ type: 'install', manifest })}>
              Install…
            </Button>
          </li>
        ))}
      </ul>
      <div className="row">
        <Button disabled={cursors.length === 0} onClick={() => useGallery.setState({ cursors: cursors.slice(0, -1) })}>
          Previous
        </Button>
        <span className="soft">Page {cursors.length + 1}</span>
        <Button
          disabled={!nextCursor}
          onClick={() => nextCursor && useGallery.setState({ cursors: [...cursors, nextCursor] })}
        >
          Next
        </Button>
      </div>
    </>
  );
}

export function GalleryPage() {
  const { isWanted, search } = useGallery();
  const address = useHost((state) => state.settings.galleryUrl);
  const [typed, setTyped] = useState(search);
  useEffect(() => {
    if (typed.trim() === search) return;
    const timer = setTimeout(
      () => useGallery.setState({ isWanted: true, search: typed.trim(), cursors: [] }),
      TYPING_PAUSE_MS,
    );
    return () => clearTimeout(timer);
  }, [typed, search]);
  return (
    <PageFrame
      title="Gallery"
      actions={<SearchBox label="Search by name" className="gallery-search" value={typed} onChange={setTyped} />}
    >
      <p className="soft">
        Servers listed at {address}. Anyone may publish there, so read what one runs before you trust it.
      </p>
      {isWanted ? (
        <Results />
      ) : (
        <Empty actions={<Button onClick={openGallery}>Load the Gallery</Button>}>
          The gallery is contacted only when you ask.
        </Empty>
      )}
    </PageFrame>
  );
}
