import type { ReactNode } from 'react';

export function CodeBox({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre className="code-box" tabIndex={0}>
      {children}
    </pre>
  );
}
