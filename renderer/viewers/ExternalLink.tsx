import type { ReactNode } from 'react';
import { isOpenable } from '#shared/links.ts';
import { act } from '../host/state.ts';

/** An address that may not be opened is shown as plain text. */
export function ExternalLink({ url, children = url }: { url: string; children?: ReactNode }) {
  if (!isOpenable(url)) return <span title={url}>{children}</span>;
  return (
    <a
      className="link"
      href={url}
      title={url}
      onClick={(event) => {
        event.preventDefault();
        act('desktop.openLink', { url });
      }}
    >
      {children}
    </a>
  );
}
