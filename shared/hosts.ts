// Other hosts, and what their models get of a server.

import type { DisplayMode } from './apps/viewports.ts';
import type { Json, JsonObject } from './json.ts';

export const HOST_LABELS = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  'gemini-cli': 'Gemini CLI',
  opencode: 'OpenCode',
  claude: 'Claude',
  chatgpt: 'ChatGPT',
  vscode: 'VS Code',
  cursor: 'Cursor',
} as const;
export type HostName = keyof typeof HOST_LABELS;
export const HOST_NAMES = Object.keys(HOST_LABELS) as HostName[];

/** These have a program that runs without a window or an account. */
export const RUNNABLE_HOSTS = ['claude-code', 'codex', 'gemini-cli', 'opencode'] as const;
export type RunnableHost = (typeof RUNNABLE_HOSTS)[number];
export const isRunnable = (host: HostName): host is RunnableHost => RUNNABLE_HOSTS.some((name) => name === host);

export const DIRECTORY_NAMES = ['claude-directory', 'chatgpt-directory'] as const;
export type DirectoryName = (typeof DIRECTORY_NAMES)[number];

/** How something is known: from running that host, from its documents, or from running it on this very server. */
export interface Basis {
  how: 'measured' | 'documented' | 'observed';
  version?: string;
  /** As 2027-01-02. */
  date: string;
}

export const describeBasis = ({ how, version, date }: Basis) =>
  `${how === 'observed' ? 'run for real' : how}${version ? ` on version ${version}` : ''}, ${date}`;

/** What a host lets an App do. */
export interface AppRules {
  displayModes: DisplayMode[];
  /** In pixels. */
  inlineWidth?: number;
  tallestInline?: number;
  lacks: ('downloadFile' | 'sampling' | 'viewState' | 'message' | 'updateModelContext' | 'toolInfo' | 'appTools')[];
  /** Whether it has `window.openai`, and reads `text/html+skybridge` and the `openai/*` keys. */
  hasOpenAi?: boolean;
  /** The lists of `_meta.ui.csp` that it does not honour. */
  ignores?: ('frameDomains' | 'baseUriDomains')[];
  /** Of `_meta.ui.permissions`, those that it gives besides writing to the clipboard. */
  grants?: string[];
  /** What its policy refuses, though the workbench's own allows it. */
  blocks?: ('eval' | 'wasm' | 'blob-worker' | 'blob-image')[];
  basis: Basis;
}

/** One thing that a host does to what a server sent. */
export interface HostNote {
  /** The same in every host that does it, such as "first-page-only". */
  code: string;
  /** "routine" is what it does to every server without harm, such as adding its prefix. It is no finding. */
  effect: 'lost' | 'changed' | 'routine';
  /** A clause in lower case with no full stop, to follow a colon: "it reads only the first page". */
  reason: string;
  /** A sentence for the server's author. */
  fix?: string;
  /** Into the tool or the result. */
  pointer?: string;
  basis: Basis;
}

/** Names one of the server's tools, even where two share a name. */
interface OfTool {
  /** The server's name for it. */
  from: string;
  /** Its place among all the tools that the server lists. */
  index: number;
}

export interface SeenTool extends OfTool {
  name: string;
  description?: string;
  inputSchema?: Json;
  notes: HostNote[];
}

/** One that is kept from the model on purpose, as an App's own is, has the effect "routine". */
export type LostTool = OfTool & HostNote;

/** Each listed tool is in `tools` or in `lost`. */
export interface SeenTools {
  host: HostName;
  basis: Basis;
  tools: SeenTool[];
  lost: LostTool[];
  instructions?: string;
  /** Of the server as a whole. */
  notes: HostNote[];
}

export interface SeenResult {
  host: HostName;
  basis: Basis;
  /** In the shapes of MCP's content blocks, whatever the model's API calls them. */
  content: JsonObject[];
  /** Whether the model is told that the call failed. */
  isError: boolean;
  notes: HostNote[];
}

/** What a host's own program did with a server. */
export interface RealRun {
  tools: SeenTools;
  result?: SeenResult;
  /** The call, in History. */
  runId?: number;
  /** Where it did otherwise than our facts say, in sentences. */
  surprises: string[];
}
