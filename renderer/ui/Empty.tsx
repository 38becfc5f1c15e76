import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** An empty place says what to do next. */
export function Empty({
  icon: Icon,
  children,
  actions,
}: {
  icon?: LucideIcon;
  children: ReactNode;
  actions?: ReactNode;
}) {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <p>{children}</p>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
