import type { AppRules, HostName } from '../hosts.ts';
import { asObject, asString, type JsonObject } from '../json.ts';
import type { ConsoleLine } from './console.ts';
import { outputTemplateOf } from './openai.ts';

export const APP_SCHEME = 'mcp-app';
export const APP_MIME_TYPE = 'text/html;profile=mcp-app';
export const VIEW_STATE_BYTES = 2 ** 16;

/** What an App may ask that the host thread answers. */
export const APP_METHODS = [
  'tools/call',
  'resources/read',
  'resources/list',
  'resources/templates/list',
  'prompts/list',
  'sampling/createMessage',
  'ui/open-link',
  'ui/download-file',
  'ui/message',
  'ui/update-model-context',
  'ui/set-view-state',
] as const;
export type AppMethod = (typeof APP_METHODS)[number];

export function standardAppUriOf(tool: JsonObject): string | undefined {
  const meta = asObject(tool._meta);
  return asString(asObject(meta.ui).resourceUri ?? meta['ui/resourceUri']);
}

export const appUriOf = (tool: JsonObject) => standardAppUriOf(tool) ?? outputTemplateOf(tool);

export interface AppSource {
  serverId: string;
  uri: string;
  /** The run that it shows. Its messages are in that run's timeline, and its view state is kept under it. */
  runId?: number;
  /** It starts with no storage and no view state, as in a test. */
  isFresh?: boolean;
  /** The host whose rules this frame is held to, whichever one the server is connected as. */
  as?: HostName;
}

/** An App's HTML, ready to be framed. JSON is text. */
export interface OpenedApp {
  id: string;
  url: string;
  /** The resource's `_meta.ui`, with only those `csp` entries that were accepted. */
  meta: string;
  /** What was wrong with the rest. */
  problems: string[];
  viewState?: string;
  /** Whether its page has `window.openai`. */
  hasOpenAi: boolean;
  /** What it has attached to the chat, while that is still there. */
  modelContext?: string;
  /** The host whose rules it is held to: the one asked for, or else the one that its server is connected as. */
  as?: AppRules & { host: HostName };
}

/** What the main process sees of an App's frame. */
export type FrameEvent =
  { type: 'console'; line: ConsoleLine } | { type: 'left' | 'crashed' | 'hung' | 'responsive' | 'flooded' };
