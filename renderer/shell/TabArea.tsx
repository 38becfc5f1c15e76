import {
  ClipboardCheck,
  Columns3,
  Cpu,
  Download,
  Eye,
  FileJson,
  FlaskConical,
  KeyRound,
  LogIn,
  type LucideIcon,
  Pencil,
  Plus,
  SendHorizontal,
  Server,
  Settings,
  ShieldCheck,
  Store,
  Target,
  UserRound,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { ModelRequestPage } from '../chat/ModelRequestPage.tsx';
import { AddServerPage } from '../config/AddServerPage.tsx';
import { useFiles } from '../config/files.ts';
import { SavedInputsPage } from '../config/SavedInputs.tsx';
import { SettingsPage } from '../config/SettingsPage.tsx';
import { GalleryPage } from '../gallery/GalleryPage.tsx';
import { useHost } from '../host/state.ts';
import { ItemPage } from '../item/ItemPage.tsx';
import { ServerPage } from '../server/ServerPage.tsx';
import { ComposerPage } from '../traffic/ComposerPage.tsx';
import { ErrorBoundary } from '../ui/Callout.tsx';
import { KIND_ICONS } from '../ui/icons.tsx';
import { SpeakerContext } from '../ui/LinkedText.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { moveAmongTabs } from '../ui/ViewTabs.tsx';
import { useRoom } from '../window/room.ts';
import { activeTab, closeTabs, keepTab, type Page, serverIdOf, type Tab, useTabs } from '../window/tabs.ts';

const FilePage = lazyComponent(() => import('../config/FilePage.tsx'));
const ServerFormPage = lazyComponent(() => import('../config/ServerFormPage.tsx'));
const ApprovalsPage = lazyComponent(() => import('../questions/ApprovalsPage.tsx'));
const InstallPage = lazyComponent(() => import('../gallery/InstallPage.tsx'));
const AccountsPage = lazyComponent(() => import('../sign-in/AccountsPage.tsx'));
const DebuggerPage = lazyComponent(() => import('../sign-in/DebuggerPage.tsx'));
const ReportPage = lazyComponent(() => import('../report/ReportPage.tsx'));
const HostsPage = lazyComponent(() => import('../hosts/HostsPage.tsx'));
const SavedCallsPage = lazyComponent(() => import('../saved/SavedCallsPage.tsx'));
const SkillPage = lazyComponent(() => import('../skills/SkillPage.tsx'));
const EvalsPage = lazyComponent(() => import('../evals/EvalsPage.tsx'));
const ModelsPage = lazyComponent(() => import('../chat/ModelsPage.tsx'));

function describePage(
  page: Page,
  serverName = 'Removed server',
): [icon: LucideIcon, title: string, content: ReactNode] {
  switch (page.type) {
    case 'item':
      return [KIND_ICONS[page.item.kind], page.title, <ItemPage key="item" item={page.item} />];
    case 'skill':
      return [KIND_ICONS.skills, page.title, <SkillPage key="skill" skill={page} />];
    case 'server':
      return [Server, serverName, <ServerPage key="server" serverId={page.serverId} />];
    case 'composer':
      return [SendHorizontal, `Message to ${serverName}`, <ComposerPage key="composer" serverId={page.serverId} />];
    case 'report':
      return [ClipboardCheck, `Report on ${serverName}`, <ReportPage key="report" serverId={page.serverId} />];
    case 'hosts':
      return [Columns3, `Hosts of ${serverName}`, <HostsPage key="hosts" serverId={page.serverId} />];
    case 'saved':
      return [FlaskConical, 'Saved Calls', <SavedCallsPage key="saved" />];
    case 'evals':
      return [Target, 'Evals', <EvalsPage key="evals" file={page.file} />];
    case 'add':
      return [Plus, 'Add Server', <AddServerPage key="add" />];
    case 'form':
      return [
        Pencil,
        page.serverId ? `Edit ${serverName}` : 'New Server',
        <ServerFormPage key="form" serverId={page.serverId} />,
      ];
    case 'file':
      return [FileJson, page.file.split(/[\\/]/).at(-1) ?? '', <FilePage key="file" file={page.file} />];
    case 'gallery':
      return [Store, 'Gallery', <GalleryPage key="gallery" />];
    case 'install':
      return [Download, 'Install', <InstallPage key={page.manifest} manifest={page.manifest} />];
    case 'inputs':
      return [KeyRound, 'Saved Inputs', <SavedInputsPage key="inputs" />];
    case 'sign-in':
      return [LogIn, `Sign-in to ${serverName}`, <DebuggerPage key="sign-in" serverId={page.serverId} />];
    case 'accounts':
      return [UserRound, 'Accounts', <AccountsPage key="accounts" />];
    case 'models':
      return [Cpu, 'Models', <ModelsPage key="models" />];
    case 'model-request':
      return [Eye, 'What the Model Sees', <ModelRequestPage key="model-request" />];
    case 'approvals':
      return [ShieldCheck, 'Approvals', <ApprovalsPage key="approvals" />];
    case 'settings':
      return [Settings, 'Settings', <SettingsPage key="settings" />];
  }
}

const bringIntoView = (tab: Element | null) => void tab?.scrollIntoView({ inline: 'nearest' });

function TabButton({ tab, isActive }: { tab: Tab; isActive: boolean }) {
  const serverName = useHost((state) => state.servers[serverIdOf(tab.page) ?? '']?.name);
  const [Icon, title] = describePage(tab.page, serverName);
  const hasTwin = useTabs(({ tabs }) =>
    tabs.some(({ page }) => 'title' in page && page.title === title && serverIdOf(page) !== serverIdOf(tab.page)),
  );
  const edited = useFiles((files) => (tab.page.type === 'file' ? files[tab.page.file] : undefined));
  const close = () => closeTabs(({ id }) => id === tab.id);
  return (
    <div
      role="tab"
      ref={isActive ? bringIntoView : undefined}
      className={`tab ${tab.isPreview ? 'preview' : ''}`}
      aria-selected={isActive}
      tabIndex={isActive ? 0 : -1}
      title={'title' in tab.page ? `${title} on ${serverName ?? 'a removed server'}` : undefined}
      onClick={() => useTabs.setState({ activeId: tab.id })}
      onDoubleClick={() => keepTab(tab.id)}
      onAuxClick={(event) => event.button === 1 && close()}
      onKeyDown={(event) => event.key === 'Delete' && close()}
    >
      <Icon />
      <span className="ellipsis">{title}</span>
      {hasTwin && <span className="ellipsis soft">· {serverName}</span>}
      {edited && edited.text !== edited.base && <span title="Unsaved">●</span>}
      {/* A tab may hold no button. The keyboard closes it with Delete or the Close Tab command. */}
      <X
        className="tab-close"
        onClick={(event) => {
          event.stopPropagation();
          close();
        }}
      />
    </div>
  );
}

export function TabArea() {
  const state = useTabs();
  const stages = useRoom((room) => room.stages);
  const active = activeTab(state);
  const serverId = serverIdOf(active?.page);
  const isStale = useHost(({ servers }) => serverId !== undefined && servers[serverId]?.status.state !== 'running');
  if (!active)
    return (
      <div className="pane tab-page">
        <AddServerPage />
      </div>
    );
  return (
    <div className={`pane tab-page ${isStale ? 'stale' : ''}`}>
      <div role="tablist" aria-label="Open tabs" className="tab-strip" onKeyDown={moveAmongTabs}>
        {state.tabs.map((tab) => (
          <TabButton key={tab.id} tab={tab} isActive={tab === active} />
        ))}
      </div>
      {/* In the order of the tabs, since a frame that is moved loads again. */}
      {state.tabs
        .filter((tab) => tab === active || stages.includes(tab.id))
        .map(({ id, page }) => (
          <div key={id} className="pane" hidden={id !== active.id}>
            <SpeakerContext value={serverIdOf(page)}>
              <ErrorBoundary>{describePage(page)[2]}</ErrorBoundary>
            </SpeakerContext>
          </div>
        ))}
    </div>
  );
}
