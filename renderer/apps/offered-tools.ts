// The tools that Apps themselves offer to their host.

import type { Tool } from '@modelcontextprotocol/client';
import type { AppBridge } from '@modelcontextprotocol/ext-apps/app-bridge';
import { create } from 'zustand';
import { messageOf } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';

const MOST_PAGES = 20;

export interface OfferedTools {
  tools: Tool[];
  /** Why they could not be listed. */
  problem?: string;
  /** Returns a response, with its `result` or its `error`. */
  call(name: string, values: JsonObject, signal: AbortSignal): Promise<JsonObject>;
}

/** By the id of their App. */
export const useOfferedTools = create<Record<string, OfferedTools | undefined>>(() => ({}));

export async function listOfferedTools(id: string, bridge: AppBridge): Promise<void> {
  const offered: OfferedTools = {
    tools: [],
    call: (name, values, signal) =>
      bridge.callTool({ name, arguments: values }, { signal }).then(
        (result) => ({ result: asObject(result) }),
        (error) => ({ error: { code: error.code, message: messageOf(error) } }),
      ),
  };
  try {
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MOST_PAGES); page++) {
      const { tools, nextCursor } = await bridge.listTools(cursor ? { cursor } : {});
      offered.tools.push(...(tools as Tool[]));
      cursor = nextCursor;
    }
  } catch (error) {
    offered.problem = messageOf(error);
  }
  if (bridge.transport) useOfferedTools.setState({ [id]: offered });
}

export const forgetOfferedTools = (id: string) => useOfferedTools.setState(({ [id]: _, ...others }) => others, true);
