import type { ChatMessage, ChatState } from './chat.ts';
import type { ClientOptions } from './client-options.ts';
import type { ConfigProblem, InputDefinition, LaunchPreview, RunOn, Source, Transport } from './config/definition.ts';
import type { EvalsState } from './evals/window.ts';
import type { Failure, Problem } from './failure.ts';
import type { RealRunView } from './host-views.ts';
import type { CatalogKind, ProtocolChoice } from './mcp.ts';
import type { ModelEndpoint } from './models.ts';
import type { Approval, PendingQuestion } from './questions.ts';
import type { Run } from './run.ts';
import type { SandboxDenial } from './sandbox.ts';
import type { SavedFile } from './saved/outcome.ts';
import { DEFAULT_PROFILE, DEFAULT_SETTINGS, type DiscoveryKey, type Settings } from './settings.ts';
import type { Account, Registration, SignInView } from './sign-in.ts';
import type { SkillNotes } from './skills.ts';

export type ServerStatus =
  { state: 'stopped' | 'starting' | 'running' | 'stopping' } | { state: 'error'; failure: Failure };

/** What a server said of itself when it last connected. */
export interface ServerDetails {
  connectedAt: number;
  protocolVersion: string;
  transport: Transport;
  pid?: number;
  /** Detection was skipped, because an earlier start showed that this server cannot take the probe. */
  eraRemembered: boolean;
  /** JSON text. */
  info: string;
  /** JSON text. */
  capabilities: string;
  instructions?: string;
  hasIcon: boolean;
}

export interface ListState {
  /** Changes whenever the items do. */
  revision: number;
  count: number;
  loading: boolean;
  /** The items come from an earlier connection. */
  cached: boolean;
  failure?: Failure;
}

export interface ItemSummary {
  key: string;
  name: string;
  title?: string;
  description?: string;
  effect?: 'read-only' | 'destructive';
  hasIcon?: boolean;
  hasApp?: boolean;
  /** Only an App may call it. */
  isAppOnly?: boolean;
  /** The URIs in a skill's manifest. */
  files?: string[];
  /** Since the connection before this one. */
  change?: 'added' | 'changed' | 'removed';
}

export interface Debugging {
  type: 'node' | 'debugpy';
  /** host:port, and for Node the path of its WebSocket. */
  address: string;
}

/** An answer that is kept. Its value is in the keychain only. */
export interface SavedInput {
  key: string;
  /** The definition that it was given to. Without one, `key` is a hash of that. */
  fingerprint?: string;
  serverId: string;
  serverName: string;
  input: InputDefinition;
}

export interface ServerView {
  id: string;
  name: string;
  source: Source;
  launch: LaunchPreview;
  protocol: ProtocolChoice;
  client: ClientOptions;
  isEnabled: boolean;
  startsOnOpen: boolean;
  runOn: RunOn;
  /** Why the policy forbids it. */
  forbidden?: string;
  canDebug: boolean;
  isWatched: boolean;
  /** What its approvals are for, once it has connected. */
  fingerprint?: string;
  /** Its file holds a secret, and has inputs to move it into. */
  hasMovableSecret: boolean;
  /** Where a debugger can attach, while it is being debugged. */
  debugging?: Debugging;
  /** What the sandbox has refused since the last start. */
  denials: SandboxDenial[];
  status: ServerStatus;
  /** Absent for a server that cannot use OAuth. */
  signIn?: 'possible' | 'needed' | 'under way' | 'failed';
  details?: ServerDetails;
  lists: Partial<Record<CatalogKind, ListState>>;
  /** Of those that were opened. */
  skills: SkillNotes[];
  /** What went wrong on the current or last connection. */
  problems: (Problem & { count: number })[];
  /** How often it has said that each watched resource changed. */
  resourceChanges: Record<string, number>;
  /** The resources that stay watched. */
  subscribed: string[];
  /** The watched resources that changed since the window last read them. */
  unread: string[];
  /** It is being started by a command that compiles it first. */
  isBuilding?: boolean;
  /** When it last came up again because its source changed. */
  rebuiltAt?: number;
  /** When a command that keeps it, or a tap, last saw its source change. */
  changedElsewhereAt?: number;
}

export interface Workspace {
  /** The folder or workspace file that was opened. */
  path: string;
  name: string;
  folders: { name: string; path: string }[];
}

/** Values that a patch replaces whole. */
interface Values {
  workspace: Workspace | null;
  serverOrder: string[];
  configProblems: ConfigProblem[];
  /** Changes whenever a configuration file does. */
  configRevision: number;
  /** The other hosts whose files exist on this machine. */
  discovered: DiscoveryKey[];
  recentWorkspaces: string[];
  profile: { name: string; all: string[] };
  savedInputs: SavedInput[];
  approvals: Approval[];
  settings: Settings;
  modelEndpoints: ModelEndpoint[];
  accounts: Account[];
  registrations: Registration[];
  chat: ChatState;
  /** `revision` changes whenever stored traffic or runs do. */
  store: { revision: number; evicted: number; evictedRuns: number };
  savedCalls: SavedFile[];
  evals: EvalsState;
  /** The names of the servers in opened exports, by id. */
  importedServers: Record<string, string>;
  /** Asks the window to show a server. */
  reveal: { serverId: string; at: number; withOutput?: boolean } | null;
}

/** Collections that a patch changes entry by entry; null removes one. */
interface Entries {
  servers: ServerView;
  /** Runs under way and the latest finished ones. The rest are in the store. */
  runs: Run;
  questions: PendingQuestion;
  /** Those of the open conversation. */
  messages: ChatMessage;
  /** By server. */
  signIns: SignInView;
  /** By `realRunId`. */
  realRuns: RealRunView;
  /** Troubles of the workbench itself. */
  notices: Failure;
}

export type HostState = Values & { [Key in keyof Entries]: Record<string, Entries[Key]> };
export type StatePatch = Partial<Values> & { [Key in keyof Entries]?: Record<string, Entries[Key] | null> };

const COLLECTIONS: (keyof Entries)[] = ['servers', 'runs', 'questions', 'messages', 'signIns', 'realRuns', 'notices'];

/** Adds a patch to another, or with `isState` to the state itself, in place. */
export function addPatch(target: StatePatch, patch: StatePatch, isState: boolean): void {
  const values = Object.entries(patch).filter(([key]) => !COLLECTIONS.some((collection) => collection === key));
  Object.assign(target, Object.fromEntries(values));
  for (const key of COLLECTIONS) {
    if (!patch[key]) continue;
    const collection: Record<string, unknown> = Object.assign(target[key] ?? {}, patch[key]);
    if (isState) for (const [id, entry] of Object.entries(patch[key])) if (entry === null) delete collection[id];
    Object.assign(target, { [key]: collection });
  }
}

/** A new state, in which only what the patch touches is new. */
export function applyPatch(state: HostState, patch: StatePatch): HostState {
  const next = { ...state };
  for (const key of COLLECTIONS) if (patch[key]) Object.assign(next, { [key]: { ...state[key] } });
  addPatch(next, patch, true);
  return next;
}

export function initialState(): HostState {
  return {
    workspace: null,
    serverOrder: [],
    configProblems: [],
    configRevision: 0,
    discovered: [],
    recentWorkspaces: [],
    profile: { name: DEFAULT_PROFILE, all: [] },
    savedInputs: [],
    approvals: [],
    settings: DEFAULT_SETTINGS,
    modelEndpoints: [],
    accounts: [],
    registrations: [],
    chat: { conversationId: '', isBusy: false, attachments: [], picks: {} },
    store: { revision: 0, evicted: 0, evictedRuns: 0 },
    reveal: null,
    savedCalls: [],
    evals: { files: [], revision: 0 },
    importedServers: {},
    servers: {},
    runs: {},
    questions: {},
    messages: {},
    signIns: {},
    realRuns: {},
    notices: {},
  };
}
