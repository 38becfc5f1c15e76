import type { Failure } from './failure.ts';
import type { HostName } from './hosts.ts';
import type { ItemRef } from './items.ts';

/** The chat's own requests are recorded in the traffic under this id. */
export const CHAT_TRAFFIC_ID = 'chat';

/** Content in the form in which a model is given it. */
export type Part = { type: 'text'; text: string } | { type: 'file'; mediaType: string; data: string };

/** What never travels to the window. */
interface Unshown {
  parts?: Part[];
  /** What the provider wants back with it, such as a signature. */
  providerOptions?: object;
}

export interface Attachment extends Unshown {
  /** A later attachment with the same key replaces it. */
  key: string;
  label: string;
  tokens: number;
  /** It holds a file of which a model is told only the type and size. */
  isPartial?: boolean;
}

export interface ChatCall extends Unshown {
  id: string;
  /** The name by which the model knows the tool. */
  name: string;
  arguments: string;
  status: 'writing' | 'waiting' | 'running' | 'ok' | 'error' | 'denied' | 'withheld' | 'skipped' | 'cancelled';
  tool?: ItemRef;
  serverName?: string;
  /** The server's part of `name`. */
  serverPart?: string;
  /** What was sent, when the user changed the arguments. */
  editedArguments?: string;
  runId?: number;
  appUri?: string;
  failure?: Failure;
}

export interface Thought extends Unshown {
  text: string;
  /** How much of the answer came before it. */
  after?: { characters: number; calls: number };
}

export interface ChatMessage extends Pick<Unshown, 'providerOptions'> {
  /** Its place in the conversation. */
  id: number;
  role: 'user' | 'assistant';
  /** The model, or the slash command. Without it, the user wrote the message. */
  author?: string;
  text: string;
  reasoning?: Thought[];
  /** Of all that the model had been given, for one whose reasoning holds only after the very same. */
  promptHash?: string;
  attachments?: Attachment[];
  calls?: ChatCall[];
  status?: 'streaming' | 'stopped' | 'failed';
  failure?: Failure;
  /** Why the turn ended here, when the model had more to do. */
  note?: string;
  /** Which files the model was not given, and why. */
  leftOut?: string;
  usage?: { input?: number; output?: number };
  /** The line of traffic that holds the request to the model. */
  requestId?: number;
}

export interface ConversationSummary {
  id: string;
  title: string;
  updatedAt: number;
}

export interface ChatState {
  conversationId: string;
  isBusy: boolean;
  /** They go with the next message. */
  attachments: Attachment[];
  modelId?: string;
  /** By server. One that the user has not touched is ticked unless it is stopped. */
  picks: Record<string, { isOn: boolean; except: string[] }>;
}

export interface PickerTool {
  key: string;
  modelName: string;
  description?: string;
  tokens: number;
  isOn: boolean;
  /** Why no model is given it. */
  keptBack?: string;
}

export interface PickerServer {
  serverId: string;
  name: string;
  isOn: boolean;
  /** The host as which its tools are offered. */
  as?: HostName;
  instructionTokens: number;
  tools: PickerTool[];
}

/** How many tools are ticked, and what they and their servers' instructions cost. */
export function totalsOf(servers: PickerServer[]): { tools: number; tokens: number } {
  const totals = { tools: 0, tokens: 0 };
  for (const { tools, instructionTokens } of servers) {
    const ticked = tools.filter(({ isOn }) => isOn);
    totals.tools += ticked.length;
    if (ticked.length > 0) totals.tokens += ticked.reduce((sum, { tokens }) => sum + tokens, instructionTokens);
  }
  return totals;
}

export const slashCommand = (serverName: string, promptName: string) =>
  `/mcp.${serverName}.${promptName}`.replace(/\s+/g, '_');
