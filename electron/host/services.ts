import type { ClientFeature } from '#shared/client-options.ts';
import type { SchemaVerdict } from '#shared/failure.ts';
import type { CatalogKind } from '#shared/mcp.ts';
import type { Answer, Question, QuestionKind } from '#shared/questions.ts';
import type { Run } from '#shared/run.ts';
import type { StatePatch } from '#shared/state.ts';
import type { TrafficEntry } from '#shared/traffic.ts';

export type Environment = Record<string, string | undefined>;

/** The one way to a person. It rejects with `Cancelled` when they refuse. */
export type Ask = <Kind extends QuestionKind>(
  question: Question<Kind> & { kind: Kind },
  signal?: AbortSignal,
) => Promise<Answer<Kind>>;

export interface TrafficSink {
  nextId(): number;
  write(entry: TrafficEntry): void;
  /** A promise while the sink is behind. Readers wait for it, which slows the sender. */
  backlog(): Promise<void> | undefined;
}

export interface ListCache {
  get(serverId: string, kind: CatalogKind): Promise<string | undefined>;
  /** Undefined forgets the list. */
  put(serverId: string, kind: CatalogKind, list: { text: string; count: number } | undefined): void;
  /** The size of each list that is kept for a server. */
  counts(serverId: string): Partial<Record<CatalogKind, number>>;
}

export interface RunStore {
  nextRunId(): number;
  saveRun(run: Run, response?: string): void;
  run(id: number): Promise<Run | undefined>;
  runResponse(id: number): Promise<string | undefined>;
}

export interface ValueStore {
  value(key: string): Promise<string | undefined>;
  putValue(key: string, value: string): Promise<void>;
}

/** How to start Electron on this app. */
export interface ElectronCommand {
  program: string;
  args: string[];
  /** Why it may have ended by that signal. */
  explain?(signal: string | null): Error | undefined;
}

/** What the window and the command line each give to the host. */
export interface HostServices {
  dataFolder: string;
  ask: Ask;
  /** A person is there and stays: their answers are kept, and files are watched for them. */
  isAttended: boolean;
  /** Its connections serve many commands, so changes of the lists are listened for. */
  isLasting?: boolean;
  /** What this caller cannot offer any server. */
  withheld?: ClientFeature[];
  /** Without one, nothing is recorded. */
  traffic?: TrafficSink;
  /** With one, lists load on connecting, follow changes and are kept. Without, they load when asked for. */
  listCache?: ListCache;
  /** Without one, a run is neither shown nor kept. */
  runStore?: RunStore;
  openBrowser(url: string): Promise<void>;
  publish(patch: StatePatch): void;
  /** Both arguments are JSON text. */
  checkSchema(schema: string, value: string): Promise<SchemaVerdict>;
  /** Waits until `process.env` is fit to start a command with. */
  prepareEnvironment?(command: string | undefined): Promise<void>;
  /** Only an App needs it. */
  electron?(): Promise<ElectronCommand>;
  /** Which proxy the system has for an address, as a PAC file would answer. */
  systemProxy?(url: string): Promise<string>;
  /** Opens a debugger on a Node server, or with no address closes it. */
  showDebugger?(server: { id: string; name: string }, address: string | undefined): void;
}
