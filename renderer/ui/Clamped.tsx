import { type CSSProperties, type ReactNode, useRef, useState } from 'react';
import { LinkButton } from './Button.tsx';
import { useExtent } from './hooks.ts';

/** Cutting off less than this would save no room. */
const SPARE_HEIGHT = 40;

/** Shows the beginning of what is tall, and the rest on request, so that it needs no scrollbar of its own. */
export function Clamped({ height, children }: { height: number; children: ReactNode }) {
  const content = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  const isTall = useExtent(content, 'offsetHeight') > height + SPARE_HEIGHT;
  return (
    <div className="clamped">
      <div className={isTall && !isOpen ? 'cut' : undefined} style={{ '--height': `${height}px` } as CSSProperties}>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: what the keyboard reaches must be seen */}
        <div ref={content} onFocus={({ target }) => target.matches(':focus-visible') && setOpen(true)}>
          {children}
        </div>
      </div>
      {isTall && (
        <LinkButton aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show Less' : 'Show More'}
        </LinkButton>
      )}
    </div>
  );
}
