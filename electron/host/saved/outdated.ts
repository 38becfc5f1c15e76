// The names in a step that its server no longer has.

import { argumentSchema } from '#shared/items.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { LISTS, type ListKind } from '#shared/mcp.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps, type Outdated, type Rename, type SavedOutcome } from '#shared/saved/outcome.ts';
import { describeUnknown, unknownArguments } from '#shared/schema/unknown-arguments.ts';
import type { Server } from '../servers/server.ts';
import { targetOf } from './files.ts';

export const outdatedArguments = (kind: ListKind, item: JsonObject, values: JsonObject): Outdated[] =>
  unknownArguments(argumentSchema(kind, item), values).map((unknown) => ({ of: 'argument', ...unknown }));

/**
 * The new name is a like one, or else that of the only item which has all of the step's arguments.
 * If the restart that took the old name away is known, it is one that came with that restart.
 */
export async function outdatedItem(
  server: Server & { original?: Server },
  kind: ListKind,
  name: string,
  values: JsonObject,
): Promise<Outdated> {
  const listed = (await server.listed(kind)).map(asObject);
  const changes = await (server.original ?? server).catalog[kind].summariesWithChanges();
  const has = (key: unknown, change: string) => changes.some((item) => item.key === key && item.change === change);
  const isKnown = has(name, 'removed');
  const items = isKnown ? listed.filter((item) => has(item.name, 'added')) : listed;
  const namesOf = (some: JsonObject[]) => some.flatMap((item) => asString(item.name) ?? []);
  const given = Object.keys(values);
  const hasAll = (item: JsonObject) =>
    (given.length > 0 || isKnown) &&
    given.every((key) => key in asObject(asObject(argumentSchema(kind, item)).properties));
  const fitting = namesOf(items.filter(hasAll));
  const meant =
    nearestName(name, fitting) ?? nearestName(name, namesOf(items)) ?? (fitting.length === 1 ? fitting[0] : undefined);
  return { of: kind === 'tools' ? 'tool' : 'prompt', name, meant };
}

export const describeOutdated = (outdated: Outdated, kind: ListKind, key: string) =>
  outdated.of === 'argument'
    ? describeUnknown(outdated, key)
    : `The server lists no ${LISTS[kind].noun} named "${key}".${didYouMean(outdated.meant)}`;

function renamesIn(found: { step: SavedStep; outdated: Outdated[] }[]): Rename[] {
  const renames = found.flatMap(({ step, outdated }) => {
    const { kind, key } = targetOf(step);
    return outdated.map((one) => ({ kind, key, outdated: one, cause: describeOutdated(one, kind, key) }));
  });
  return [...new Map(renames.map((rename) => [rename.cause, rename])).values()];
}

export const renamesBy = (call: SavedCall, outcome: SavedOutcome) =>
  renamesIn(
    allSteps(call).map(({ step, section, index }) => ({ step, outdated: outcome[section]?.[index]?.outdated ?? [] })),
  );

/** From the lists alone, for a file that is not run. */
export async function renamesOn(call: SavedCall, server: Server): Promise<Rename[]> {
  const checking = allSteps(call).map(async ({ step }) => {
    const [{ kind, key }, values] = [targetOf(step), step.arguments ?? {}];
    if (kind === 'resources') return { step, outdated: [] };
    const item = await server.catalog[kind].findCurrent(key);
    if (!item) return { step, outdated: [await outdatedItem(server, kind, key, values)] };
    return { step, outdated: step.expect?.error ? [] : outdatedArguments(kind, item, values) };
  });
  return renamesIn(await Promise.all(checking));
}
