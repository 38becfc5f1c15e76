export const MENUS = ['File', 'View', 'Server', 'Run', 'Chat'] as const;

export interface CommandFacts {
  title: string;
  /** Where it is in the menu bar. Commands of one group stand together. */
  menu?: [menu: (typeof MENUS)[number], group: number];
  /** As Electron spells accelerators. The first is the one shown. */
  keys?: string[];
}

/** The one list behind the palette, the menus and the shortcuts. */
const commands = {
  addServer: { title: 'Add Server…', menu: ['File', 1], keys: ['CmdOrCtrl+N'] },
  addServerByForm: { title: 'Add Server with a Form…', menu: ['File', 1] },
  browseGallery: { title: 'Browse MCP Servers', menu: ['File', 1] },
  installManifest: { title: 'Install Server from Manifest…', menu: ['File', 1] },
  tryDemo: { title: 'Try the Demo', menu: ['File', 1] },
  openFolder: { title: 'Open Folder…', menu: ['File', 2], keys: ['CmdOrCtrl+O'] },
  openWorkspaceFile: { title: 'Open Workspace File…', menu: ['File', 2] },
  openRecent: { title: 'Open Recent…', menu: ['File', 2], keys: ['CmdOrCtrl+R'] },
  closeFolder: { title: 'Close Folder', menu: ['File', 2] },
  openUserFile: { title: 'Open User Configuration', menu: ['File', 3] },
  openFolderFile: { title: 'Open Workspace Folder MCP Configuration', menu: ['File', 3] },
  openRemoteFile: { title: 'Open Remote User Configuration…', menu: ['File', 3] },
  saveFile: { title: 'Save', menu: ['File', 3], keys: ['CmdOrCtrl+S'] },
  importTraffic: { title: 'Open Exported Traffic…', menu: ['File', 3] },
  exportTraffic: { title: 'Export Traffic…', menu: ['File', 3] },
  openSettings: { title: 'Settings', menu: ['File', 4], keys: ['CmdOrCtrl+,'] },
  openSettingsFile: { title: 'Open Settings as JSON', menu: ['File', 4] },
  switchProfile: { title: 'Switch Profile…', menu: ['File', 4] },
  newProfile: { title: 'New Profile…', menu: ['File', 4] },
  exportProfile: { title: 'Export Profile…', menu: ['File', 4] },
  importProfile: { title: 'Import Profile…', menu: ['File', 4] },
  closeTab: { title: 'Close Tab', menu: ['File', 5], keys: ['CmdOrCtrl+W'] },
  closeOtherTabs: { title: 'Close Other Tabs', menu: ['File', 5] },

  showPalette: {
    title: 'Command Palette…',
    menu: ['View', 1],
    keys: ['CmdOrCtrl+K', 'CmdOrCtrl+Shift+P', 'CmdOrCtrl+P'],
  },
  focusFilter: { title: 'Filter Servers and Tools', menu: ['View', 1], keys: ['CmdOrCtrl+Shift+F'] },
  showTraffic: { title: 'Show Traffic', menu: ['View', 2], keys: ['CmdOrCtrl+Shift+Y'] },
  showProblems: { title: 'Show Problems', menu: ['View', 2], keys: ['CmdOrCtrl+Shift+M'] },
  showHistory: { title: 'Show History', menu: ['View', 2], keys: ['CmdOrCtrl+Shift+H'] },
  togglePanel: { title: 'Toggle Bottom Panel', menu: ['View', 2], keys: ['CmdOrCtrl+J'] },
  toggleMaximised: { title: 'Maximise or Restore the Result', menu: ['View', 2], keys: ['CmdOrCtrl+Shift+J'] },
  nextTab: { title: 'Next Tab', menu: ['View', 3], keys: ['Ctrl+Tab', 'Ctrl+PageDown'] },
  previousTab: { title: 'Previous Tab', menu: ['View', 3], keys: ['Ctrl+Shift+Tab', 'Ctrl+PageUp'] },
  focusNextPart: { title: 'Focus Next Part', menu: ['View', 3], keys: ['F6'] },
  focusPreviousPart: { title: 'Focus Previous Part', menu: ['View', 3], keys: ['Shift+F6'] },
  useSystemTheme: { title: 'Theme: System', menu: ['View', 4] },
  useLightTheme: { title: 'Theme: Light', menu: ['View', 4] },
  useDarkTheme: { title: 'Theme: Dark', menu: ['View', 4] },

  startServer: { title: 'Start Server', menu: ['Server', 1] },
  stopServer: { title: 'Stop Server', menu: ['Server', 1] },
  restartServer: { title: 'Restart Server', menu: ['Server', 1], keys: ['CmdOrCtrl+Shift+R'] },
  debugServer: { title: 'Debug Server', menu: ['Server', 1] },
  signIn: { title: 'Sign In', menu: ['Server', 1] },
  signOut: { title: 'Sign Out', menu: ['Server', 1] },
  debugSignIn: { title: 'Debug Sign-in', menu: ['Server', 1] },
  showServer: { title: 'Show Server Details', menu: ['Server', 2] },
  showReport: { title: 'Show Checks, Costs and Latency', menu: ['Server', 2] },
  showHosts: { title: 'Show Hosts: What Each Gets', menu: ['Server', 2] },
  connectAs: { title: 'Connect as a Host…', menu: ['Server', 2] },
  runInRealHost: { title: 'Run in the Real Host…', menu: ['Server', 2] },
  showOutput: { title: 'Show Output', menu: ['Server', 2] },
  showSampling: { title: 'Show Sampling Requests', menu: ['Server', 2] },
  reloadLists: { title: 'Reload Lists', menu: ['Server', 2] },
  openSkill: { title: 'Open Skill by URI…', menu: ['Server', 2] },
  composeMessage: { title: 'Compose JSON-RPC Message', menu: ['Server', 2] },
  editServer: { title: 'Edit Server…', menu: ['Server', 3] },
  showConfiguration: { title: 'Show Configuration', menu: ['Server', 3] },
  copyServerAs: { title: 'Copy for Another Host…', menu: ['Server', 3] },
  copyTapped: { title: 'Watch It in Another Host (Tap)…', menu: ['Server', 3] },
  copyInstallLink: { title: 'Copy Install Link', menu: ['Server', 3] },
  copyToUser: { title: 'Copy to User File…', menu: ['Server', 3] },
  enableServer: { title: 'Enable Server', menu: ['Server', 4] },
  enableInWorkspace: { title: 'Enable Server in Workspace', menu: ['Server', 4] },
  disableServer: { title: 'Disable Server', menu: ['Server', 4] },
  disableInWorkspace: { title: 'Disable Server in Workspace', menu: ['Server', 4] },
  removeServer: { title: 'Uninstall Server…', menu: ['Server', 4] },
  listServers: { title: 'List Servers…', menu: ['Server', 5] },
  showInstalled: { title: 'Show Installed Servers', menu: ['Server', 5] },
  manageAccounts: { title: 'Manage Accounts', menu: ['Server', 5] },
  manageInputs: { title: 'Manage Saved Inputs', menu: ['Server', 5] },
  resetCachedLists: { title: 'Reset Cached Tools', menu: ['Server', 5] },
  resetTrust: { title: 'Reset Trust', menu: ['Server', 5] },

  run: { title: 'Run', menu: ['Run', 1], keys: ['CmdOrCtrl+Enter'] },
  restartAndRun: { title: 'Restart Server and Run', menu: ['Run', 1], keys: ['CmdOrCtrl+Shift+Enter'] },
  cancelRun: { title: 'Cancel Run', menu: ['Run', 1], keys: ['CmdOrCtrl+.'] },
  showSeenBy: { title: 'Show as Seen by a Host', menu: ['Run', 1] },
  saveCall: { title: 'Save Call as a Test', menu: ['Run', 2] },
  addStep: { title: 'Add as a Step of a Saved Call…', menu: ['Run', 2] },
  saveFlow: { title: 'Save Runs as a Flow…', menu: ['Run', 2] },
  copyCallAs: { title: 'Copy Call as Code…', menu: ['Run', 2] },
  exportRun: { title: 'Export Run…', menu: ['Run', 2] },
  showSavedCalls: { title: 'Show Saved Calls', menu: ['Run', 2] },
  runSavedCalls: { title: 'Run All Saved Calls', menu: ['Run', 2], keys: ['CmdOrCtrl+Shift+T'] },
  showEvals: { title: 'Show Evals', menu: ['Run', 2] },
  runEval: { title: 'Run an Eval…', menu: ['Run', 2] },
  manageApprovals: { title: 'Manage Tool Approvals', menu: ['Run', 3] },
  resetApprovals: { title: 'Reset Tool Confirmations', menu: ['Run', 3] },
  clearTraffic: { title: 'Clear Traffic…', menu: ['Run', 4] },
  clearHistory: { title: 'Clear History…', menu: ['Run', 4] },

  focusChat: { title: 'Focus Chat', menu: ['Chat', 1], keys: ['CmdOrCtrl+L'] },
  toggleChat: { title: 'Toggle Chat', menu: ['Chat', 1], keys: ['CmdOrCtrl+Shift+L'] },
  newConversation: { title: 'New Conversation', menu: ['Chat', 2] },
  showConversations: { title: 'Open Conversation…', menu: ['Chat', 2] },
  deleteConversation: { title: 'Delete Conversation…', menu: ['Chat', 2] },
  saveEvalCase: { title: 'Save Turn as an Eval Case…', menu: ['Chat', 2] },
  pickTools: { title: 'Pick Tools for the Model…', menu: ['Chat', 3] },
  showModelRequest: { title: 'What the Model Sees', menu: ['Chat', 3] },
  chooseModel: { title: 'Choose Model…', menu: ['Chat', 4] },
  manageModels: { title: 'Manage Models', menu: ['Chat', 4] },
} satisfies Record<string, CommandFacts>;

export type CommandId = keyof typeof commands;
export const COMMANDS: Record<CommandId, CommandFacts> = commands;
export const COMMAND_IDS = Object.keys(commands) as CommandId[];

/** On a layout without Latin letters, a letter's place on the keyboard stands for it. */
export function commandForKeys(
  { key: typed, code }: { key: string; code: string },
  held: Record<'Cmd' | 'Ctrl' | 'Shift' | 'Alt', boolean>,
  isMac: boolean,
): CommandId | undefined {
  const key = /^[ -~]+$/.test(typed) ? typed : code.replace(/^Key/, '');
  const matches = (accelerator: string) => {
    const parts = accelerator.replace('CmdOrCtrl', isMac ? 'Cmd' : 'Ctrl').split('+');
    return (
      parts.at(-1)?.toLowerCase() === key.toLowerCase() &&
      Object.entries(held).every(([name, isHeld]) => parts.includes(name) === isHeld)
    );
  };
  return held.Cmd || held.Ctrl || /^F\d/.test(key)
    ? COMMAND_IDS.find((id) => COMMANDS[id].keys?.some(matches))
    : undefined;
}
