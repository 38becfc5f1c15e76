import { formatCount } from '#shared/format.ts';
import { PANEL_VIEWS, showPanel, useLayout } from '../shell/layout.ts';
import { TrafficPane } from '../traffic/TrafficPane.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { HistoryPane } from './HistoryPane.tsx';
import { ProblemsPane, useProblems } from './ProblemsPane.tsx';

export function BottomPanel() {
  const view = useLayout((layout) => layout.panel);
  const problems = useProblems();
  const count = problems.filter(({ level }) => level !== 'info').length;
  const tone = problems.some(({ level }) => level === 'error') ? 'error' : 'warning';
  const badges = { Problems: count > 0 && <span className={`badge ${tone}`}>{formatCount(count)}</span> };
  const tabs = (
    <ViewTabs label="Bottom panel" views={PANEL_VIEWS} selected={view} onSelect={showPanel} badges={badges} />
  );
  // The tabs stay mounted, and keep the focus, while the rest of the bar and the body change.
  return (
    <section className="bottom-panel" aria-label={view}>
      <div className="bar">{tabs}</div>
      {view === 'Traffic' && <TrafficPane />}
      {view === 'Problems' && <ProblemsPane problems={problems} />}
      {view === 'History' && <HistoryPane />}
    </section>
  );
}
