import './page.css';
import type { LucideIcon } from 'lucide-react';
import { Fragment, type PropsWithChildren, type ReactNode } from 'react';

export function PageFrame({ title, actions, children }: PropsWithChildren<{ title: ReactNode; actions?: ReactNode }>) {
  return (
    <div className="scroll page-scroll">
      <div className="page stack">
        <header className="row wrap">
          <h1 className="row grow">
            {typeof title === 'string' ? (
              <span className="ellipsis" title={title}>
                {title}
              </span>
            ) : (
              title
            )}
          </h1>
          {actions && <div className="row wrap">{actions}</div>}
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

/** An empty place says what to do next. */
export function Empty({
  icon: Icon,
  actions,
  children,
}: PropsWithChildren<{ icon?: LucideIcon; actions?: ReactNode }>) {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <p>{children}</p>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** Labelled values. Those that are empty are left out. */
export function Facts({ children: facts }: { children: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export const CodeBox = ({ children }: PropsWithChildren) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it may be all that the keyboard has to scroll its pane by
  <pre className="code-box" tabIndex={0}>
    {children}
  </pre>
);

/** Control and direction characters could hide part of what the user consents to, so they are spelled out. */
export const spelledOut = (text: string) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

export const Literal = ({ text }: { text: string }) => <code>{spelledOut(text)}</code>;
