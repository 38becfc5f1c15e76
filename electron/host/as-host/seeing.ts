// What other hosts would make of one of our servers. Nothing here runs a host.

import { setImmediate } from 'node:timers/promises';
import { stampOf } from '#shared/host-views.ts';
import type { HostName, SeenTools } from '#shared/hosts.ts';
import { asObject, isObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { oncePerObject } from '#shared/memo.ts';
import type { Exchange, Listing } from '../hosts/facts.ts';
import { seeingTools, seeResult } from '../hosts/rewrites.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';
import { breathing } from '../waiting.ts';

const listings = new WeakMap<Server, { stamp: string; listing: Listing }>();
const seenIn = oncePerObject((_: Listing): Partial<Record<HostName, Promise<SeenTools>>> => ({}));

/** From its current connection, or its last one. It starts nothing, and is the same object while nothing changes. */
export async function listingOf(server: Server): Promise<Listing> {
  if (server.running) await server.listed('tools');
  const { entry, connection, catalog } = server;
  const { opening = {}, info = {}, instructions, rpc, startMs, details } = connection ?? {};
  const [pages, strayOutput] = [await catalog.tools.pages(), [...(rpc?.strayOutput ?? [])]];
  const stamp = [stampOf(details, catalog.tools.state), entry.name, strayOutput, pages.length].join();
  const known = listings.get(server);
  if (known?.stamp === stamp) return known.listing;
  const listing: Listing = {
    ...{ serverName: entry.name, opening, info, instructions, startMs, pages, strayOutput },
    frames: catalog.tools.frames,
    isModern: rpc?.envelope !== undefined,
    transport: rpc?.channel.transport ?? entry.definition.transport,
  };
  listings.set(server, { stamp, listing });
  return listing;
}

async function workOut(listing: Listing, host: HostName): Promise<SeenTools> {
  await setImmediate();
  const breathe = breathing();
  for (const seeing = seeingTools(host, listing); ; ) {
    const step = seeing.next();
    if (step.done) return step.value;
    await breathe();
  }
}

/** The checks, the views and the chat all ask, so it is worked out once. */
export function toolsIn(listing: Listing, host: HostName): Promise<SeenTools> {
  const seen = seenIn(listing);
  seen[host] ??= workOut(listing, host);
  return seen[host];
}

export const toolsSeenBy = async (host: HostName, server: Server) => toolsIn(await listingOf(server), host);

export async function outputIssuesOf({ outputSchema }: JsonObject, response: JsonObject, services: HostServices) {
  const { structuredContent } = asObject(response.result);
  if (!isObject(outputSchema) || structuredContent === undefined) return undefined;
  return (await services.checkSchema(stringifyJson(outputSchema), stringifyJson(structuredContent))).issues;
}

/** `response` is the whole message that answered a call of the tool with that key. */
export async function exchangeOf(
  { entry, connection, catalog, services }: Server,
  key: string,
  response: JsonObject,
  durationMs?: number,
): Promise<Exchange> {
  const tool = asObject(await catalog.tools.find(key));
  const isModern = connection?.rpc.envelope !== undefined;
  const outputIssues = await outputIssuesOf(tool, response, services);
  return { serverName: entry.name, tool, response, durationMs, isModern, outputIssues };
}

export const resultSeenBy = async (host: HostName, ...call: Parameters<typeof exchangeOf>) =>
  seeResult(host, await exchangeOf(...call));
