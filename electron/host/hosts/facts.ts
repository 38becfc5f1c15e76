import type { Transport } from '#shared/config/definition.ts';
import type { Issue } from '#shared/failure.ts';
import type { AppRules, Basis } from '#shared/hosts.ts';
import type { Json, JsonObject } from '#shared/json.ts';
import type { Handshake } from '../protocol/identity.ts';

/** What a server offers on one connection. */
export interface Listing {
  /** Its name in the configuration, of which most hosts make their prefix. */
  serverName: string;
  /** Its answer to the handshake. */
  opening: JsonObject;
  info: JsonObject;
  instructions?: string;
  /** Its tools as they came, page by page. */
  pages: Json[][];
  /** What the first and the last page said besides. */
  frames: JsonObject[];
  /** Whether it spoke 2026-07-28. */
  isModern: boolean;
  transport: Transport;
  /** From starting its process to the end of the handshake. */
  startMs?: number;
  /** Whether it wrote to stdout what is not a message: on lines of their own, while a list was asked for, or with no line break. */
  strayOutput?: ('line' | 'while listing' | 'glued')[];
}

/** A call and its answer. */
export interface Exchange {
  serverName: string;
  tool: JsonObject;
  /** The whole response, with its `result` or its `error`. */
  response: JsonObject;
  durationMs?: number;
  isModern: boolean;
  /** How its `structuredContent` breaks the tool's `outputSchema`. The caller checks that, as it takes a validator. */
  outputIssues?: Issue[];
}

/** How a model looks up the tools that its host holds back. */
export interface ToolSearch {
  name: string;
  /** The argument that says how many to find, and its default. */
  limit: [name: string, usual: number];
  /** Whether the model knows their names from the start, and may ask for them with "select:". */
  showsNames?: boolean;
  /** What it gets of the instructions until it has found a tool, where that is not all. */
  preview?(instructions: string): string;
}

export interface HostFacts {
  /** Of its handshake, and of each fact that gives no other. */
  basis: Basis;
  handshake: Handshake;
  transports: Transport[];
  /** Without them, it shows no Apps. */
  apps?: AppRules;
  /** What it gives up on a call after, where it does. */
  callTimeoutMs?: number;
  /** Where its model must look a tool up, and so pays for none in each request. */
  defersTools?: ToolSearch;
}
