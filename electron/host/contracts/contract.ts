import { parseLosslessJsonc } from '#shared/config/jsonc.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { asObject, isObject, type Json, type JsonObject, tryParseJson, withSortedKeys } from '#shared/json.ts';
import { LIST_KINDS, LISTS, RPC_ERRORS } from '#shared/mcp.ts';
import { RpcError } from '../protocol/reply.ts';
import type { Server } from '../servers/server.ts';
import { readTextFile } from '../storage/text-file.ts';

const VERSION = 1;

const sortedBy = (identity: string, items: Json[]) =>
  items.map(asObject).sort((a, b) => (String(a[identity]) < String(b[identity]) ? -1 : 1));

/** All that a server promises, in an order that does not depend on the server's own. */
export async function contractOf(server: Server): Promise<JsonObject> {
  const { info, capabilities, instructions } = await server.start();
  const contract: JsonObject = {
    version: VERSION,
    name: info.name,
    instructions,
    capabilities: withSortedKeys(capabilities),
  };
  for (const kind of LIST_KINDS) {
    const { field, identity } = LISTS[kind];
    const isOptional = (error: unknown) =>
      kind === 'templates' && error instanceof RpcError && error.code === RPC_ERRORS.methodNotFound;
    const items = await server.listed(kind).catch((error) => (isOptional(error) ? [] : Promise.reject(error)));
    // A resource's size and date are its content, and no part of what is promised.
    const promised = sortedBy(identity, items).map((item) =>
      kind === 'resources' ? { ...item, size: undefined, annotations: undefined } : item,
    );
    contract[field] = withSortedKeys(promised);
  }
  if (server.offers('skills')) {
    const skills = sortedBy('uri', await server.listed('skills')).map((skill) =>
      Array.isArray(skill.resources) ? { ...skill, resources: sortedBy('uri', skill.resources) } : skill,
    );
    contract.skills = withSortedKeys(skills);
  }
  return contract;
}

export function readContract(file: string): JsonObject {
  const text = readTextFile(file);
  try {
    if (text === undefined) throw new Error('There is no such file.');
    // It is seldom given comments, and without them is read ten times as fast.
    const contract = tryParseJson(text) ?? parseLosslessJsonc(text);
    if (isObject(contract) && Number(contract.version) > VERSION)
      throw new Error('It was written by a newer version of MCP Workbench.');
    if (!isObject(contract) || contract.version !== VERSION || !Array.isArray(contract.tools))
      throw new Error('It is not what "mcp-workbench snapshot" prints.');
    return contract;
  } catch (error) {
    throw new Fault('configuration', `${file}: ${messageOf(error)}`);
  }
}
