import './pages.css';
import type { ReactNode } from 'react';

export function PageFrame({
  title,
  actions,
  children,
}: {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="scroll page-scroll">
      <div className="page stack">
        <header className="row wrap">
          <h1 className="row grow">{title}</h1>
          {actions}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="stack page-section">
      <h2>{title}</h2>
      {children}
    </div>
  );
}
