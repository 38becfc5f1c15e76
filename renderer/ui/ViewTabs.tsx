import type { KeyboardEvent, ReactNode } from 'react';

/** Moves along a row of tabs with the arrow keys, selecting as it goes. */
export function moveAmongTabs(event: KeyboardEvent<HTMLElement>): void {
  const tabs = [...event.currentTarget.querySelectorAll<HTMLElement>('[role=tab]')];
  const at = tabs.indexOf(event.target as HTMLElement);
  const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (at < 0 || next === undefined) return;
  event.preventDefault();
  tabs.at(next)?.focus();
  tabs.at(next)?.click();
}

interface ViewTabsProps<View extends string> {
  label: string;
  views: readonly View[];
  selected: View;
  onSelect(view: NoInfer<View>): void;
  badges?: Partial<Record<View, ReactNode>>;
}

export function ViewTabs<View extends string>({ label, views, selected, onSelect, badges }: ViewTabsProps<View>) {
  return (
    <div role="tablist" aria-label={label} className="view-tabs" onKeyDown={moveAmongTabs}>
      {views.map((view) => (
        <button
          key={view}
          type="button"
          role="tab"
          aria-selected={view === selected}
          tabIndex={view === selected ? 0 : -1}
          onClick={() => onSelect(view)}
        >
          {view}
          {badges?.[view]}
        </button>
      ))}
    </div>
  );
}
