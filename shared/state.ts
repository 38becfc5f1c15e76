import type { ConfigProblem, LaunchPreview, Source, Transport } from './config/definition.ts';
import type { Failure, Problem } from './failure.ts';
import type { ListKind, ProtocolChoice } from './mcp.ts';
import type { Approval, PendingQuestion } from './questions.ts';
import type { Run } from './run.ts';
import type { Settings } from './settings.ts';

export type ServerStatus =
  { state: 'stopped' | 'starting' | 'running' | 'stopping' } | { state: 'error'; failure: Failure };

/** What a server said of itself when it last connected. */
export interface ServerDetails {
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
  problems?: string[];
}

export interface ServerView {
  id: string;
  name: string;
  source: Source;
  launch: LaunchPreview;
  protocol: ProtocolChoice;
  status: ServerStatus;
  details?: ServerDetails;
  lists: Partial<Record<ListKind, ListState>>;
  /** What went wrong on the current or last connection. */
  problems: (Problem & { count: number })[];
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
  approvals: Approval[];
  settings: Settings;
  /** `revision` changes whenever stored traffic or runs do. */
  store: { revision: number; evicted: number };
  /** Asks the window to show a server. */
  reveal: { serverId: string; at: number } | null;
}

/** Collections that a patch changes entry by entry; null removes one. */
interface Entries {
  servers: ServerView;
  /** Runs under way and the latest finished ones. The rest are in the store. */
  runs: Run;
  questions: PendingQuestion;
  /** Troubles of the workbench itself. */
  notices: Failure;
}

export type HostState = Values & { [Key in keyof Entries]: Record<string, Entries[Key]> };
export type StatePatch = Partial<Values> & { [Key in keyof Entries]?: Record<string, Entries[Key] | null> };

const COLLECTIONS = ['servers', 'runs', 'questions', 'notices'] as const satisfies (keyof Entries)[];

/** Joins two patches into one with the effect of both. */
export function mergePatches<Base extends StatePatch>(earlier: Base, later: StatePatch): Base {
  const merged = { ...earlier, ...later };
  for (const key of COLLECTIONS) {
    if (later[key]) Object.assign(merged, { [key]: { ...earlier[key], ...later[key] } });
  }
  return merged;
}

export function applyPatch(state: HostState, patch: StatePatch): HostState {
  const next = mergePatches(state, patch);
  for (const key of COLLECTIONS) {
    for (const [id, entry] of Object.entries(patch[key] ?? {})) if (entry === null) delete next[key][id];
  }
  return next;
}

export function initialState(settings: Settings): HostState {
  return {
    workspace: null,
    serverOrder: [],
    configProblems: [],
    approvals: [],
    settings,
    store: { revision: 0, evicted: 0 },
    reveal: null,
    servers: {},
    runs: {},
    questions: {},
    notices: {},
  };
}
