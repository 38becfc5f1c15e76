import './shell.css';
import { Folder, KeyRound, MessageSquare, PanelBottom, Settings, SunMoon, UserRound, X } from 'lucide-react';
import { formatCount, plural } from '#shared/format.ts';
import { ChatPane } from '../chat/ChatPane.tsx';
import { act, useHost } from '../host/state.ts';
import { HistoryPane } from '../item/HistoryPane.tsx';
import { QuestionDialog } from '../questions/QuestionDialog.tsx';
import { ProblemsPane, useProblems } from '../report/ProblemsPane.tsx';
import { TrafficPane } from '../traffic/TrafficPane.tsx';
import { Sidebar } from '../tree/Sidebar.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';
import { Overlays } from '../ui/overlays.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { CommandButton, commandMenu, runCommand, shortcutOf } from '../window/commands.tsx';
import { PANEL_VIEWS, Split, showPanel, useIsPanelWanted, useLayout } from '../window/layout.tsx';
import { useRoom } from '../window/room.ts';
import { useTabs } from '../window/tabs.ts';
import { Palette } from './Palette.tsx';
import { TabArea } from './TabArea.tsx';

const showFolderMenu = commandMenu('Folder', [
  'openFolder',
  'openWorkspaceFile',
  'openRecent',
  'closeFolder',
  'openFolderFile',
  'openUserFile',
]);
const showThemeMenu = commandMenu('Theme', ['useSystemTheme', 'useLightTheme', 'useDarkTheme']);

function StatusBar() {
  const workspace = useHost((state) => state.workspace);
  const profile = useHost((state) => state.profile);
  const running = useHost(
    (state) => Object.values(state.servers).filter(({ status }) => status.state === 'running').length,
  );
  return (
    <footer className="status-bar row">
      <Button look="quiet" icon={Folder} title={workspace?.path} onClick={showFolderMenu}>
        {workspace?.name ?? 'No folder'}
      </Button>
      {profile.all.length > 1 && (
        <CommandButton look="quiet" icon={UserRound} title="Profile" command="switchProfile" label={profile.name} />
      )}
      <span className="soft grow">{running > 0 && `${plural(running, 'server')} connected`}</span>
      <Button look="quiet" onClick={() => runCommand('showPalette')}>
        Commands <kbd>{shortcutOf('showPalette')}</kbd>
      </Button>
      <IconButton label="Theme" icon={SunMoon} onClick={showThemeMenu} />
      <IconButton label="Accounts" icon={KeyRound} onClick={() => runCommand('manageAccounts')} />
      <IconButton label="Settings" icon={Settings} onClick={() => runCommand('openSettings')} />
      <IconButton label="Toggle bottom panel" icon={PanelBottom} onClick={() => runCommand('togglePanel')} />
      <CommandButton look="quiet" icon={MessageSquare} aria-label="Toggle chat" command="toggleChat" label="Chat" />
    </footer>
  );
}

/** Failures that belong to no one view. They stay until dismissed. */
function Notices() {
  const notices = useHost((state) => state.notices);
  return Object.entries(notices).map(([key, failure]) => (
    <div key={key} className="notice">
      <FailureCard failure={failure} />
      <IconButton label="Dismiss" icon={X} onClick={() => act('notices.dismiss', { key })} />
    </div>
  ));
}

function BottomPanel() {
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

const LOW_WINDOW = 800;

/** An App gets the room. In a low window, the panel under it is only its tabs until one of them is picked. */
const PANELS = {
  usual: { name: 'bottom panel', share: 68, minSize: 110 },
  low: { name: 'bottom panel under an App', share: 85, minSize: 110 },
  folded: { name: 'folded bottom panel', share: 100, minSize: 36 },
};

export function App() {
  const isPanelOpen = useLayout((layout) => layout.isPanelOpen);
  const isChatOpen = useLayout((layout) => layout.isChatOpen);
  const { isMaximised, stages } = useRoom();
  const isOnStage = useTabs(({ activeId = '' }) => stages.includes(activeId));
  const isFolded = !useIsPanelWanted() && innerHeight < LOW_WINDOW;
  const panel = PANELS[!isOnStage ? 'usual' : isFolded ? 'folded' : 'low'];
  // The first screen is left calm until there is something to report.
  const hasNews = useHost(
    (state) => state.serverOrder.length + state.configProblems.length + Object.keys(state.importedServers).length > 0,
  );
  return (
    <div className="pane">
      <Notices />
      <main className={`pane ${isMaximised ? 'maximised' : ''}`}>
        <Split name="sidebar" share={18} minSize={200}>
          <Sidebar />
          <Split name="chat" share={72} minSize={270}>
            <div className="pane" id="work-area">
              <Split {...panel} orientation="vertical">
                <TabArea />
                {isPanelOpen && hasNews && <BottomPanel />}
              </Split>
            </div>
            {isChatOpen && <ChatPane />}
          </Split>
        </Split>
      </main>
      <StatusBar />
      <Palette />
      <Overlays />
      <QuestionDialog />
    </div>
  );
}
