import type { ReactNode } from 'react';

/** Text that takes the room left in a row, and goes away where only a letter or two would fit. */
export function Aside({ className = 'soft', children }: { className?: string; children: ReactNode }) {
  return (
    <span className={`aside grow ${className}`}>
      <span className="ellipsis">{children}</span>
    </span>
  );
}
