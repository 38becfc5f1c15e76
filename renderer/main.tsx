import './ui/theme.css';
import './ui/kit.css';
import { createRoot } from 'react-dom/client';
import { restoreChatText } from './chat/store.ts';
import { runCommand } from './commands/registry.ts';
import { listenForShortcuts } from './commands/shortcuts.ts';
import { mirrorHost } from './host/state.ts';
import { App } from './shell/App.tsx';
import { restoreLayout } from './shell/layout.ts';
import { restoreTabs } from './tabs/store.ts';

await Promise.all([mirrorHost(runCommand), restoreLayout(), restoreChatText()]);
await restoreTabs();
listenForShortcuts(runCommand);
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
