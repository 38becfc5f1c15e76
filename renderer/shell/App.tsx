import './shell.css';
import { ChatDialogs } from '../chat/ChatDialogs.tsx';
import { ChatPane } from '../chat/ChatPane.tsx';
import { Palette } from '../commands/Palette.tsx';
import { CopyAsDialog } from '../config/CopyAsDialog.tsx';
import { useHost } from '../host/state.ts';
import { SnippetDialog } from '../item/SnippetDialog.tsx';
import { BottomPanel } from '../panel/BottomPanel.tsx';
import { QuestionDialog } from '../questions/QuestionDialog.tsx';
import { TabArea } from '../tabs/TabArea.tsx';
import { Sidebar } from '../tree/Sidebar.tsx';
import { ConfirmationDialog } from '../ui/confirm.tsx';
import { MenuHost } from '../ui/menu.tsx';
import { useLayout } from './layout.ts';
import { Notices } from './Notices.tsx';
import { Split } from './Split.tsx';
import { StatusBar } from './StatusBar.tsx';

export function App() {
  const isPanelOpen = useLayout((layout) => layout.isPanelOpen);
  const isChatOpen = useLayout((layout) => layout.isChatOpen);
  // The first screen is left calm until there is something to report.
  const hasNews = useHost(
    (state) => state.serverOrder.length + state.configProblems.length + Object.keys(state.importedServers).length > 0,
  );
  return (
    <div className="pane">
      <Notices />
      <main className="pane">
        <Split name="sidebar" share={18} minSize={200}>
          <Sidebar />
          <Split name="chat" share={72} minSize={270}>
            <div className="pane" id="work-area">
              <Split name="bottom panel" orientation="vertical" share={68} minSize={110}>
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
      <MenuHost />
      <CopyAsDialog />
      <SnippetDialog />
      <ChatDialogs />
      <ConfirmationDialog />
      <QuestionDialog />
    </div>
  );
}
