import { pathToFileURL } from 'node:url';
import type { JsonObject } from '#shared/json.ts';
import { RPC_ERRORS } from '#shared/mcp.ts';
import type { Workspace } from '#shared/state.ts';
import type { ServerEntry } from '../config/entry.ts';

/** Answers what a server asks of its host, as a legacy request or in an `input_required` round. */
export function answerServerRequest(method: string, { owner }: ServerEntry, workspace: Workspace | null): JsonObject {
  if (method !== 'roots/list') {
    throw Object.assign(new Error(`The workbench does not offer ${method}.`), { code: RPC_ERRORS.methodNotFound });
  }
  const folders = owner ? [owner] : (workspace?.folders ?? []);
  return { roots: folders.map(({ name, path }) => ({ name, uri: pathToFileURL(path).href })) };
}
