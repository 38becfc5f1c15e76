// What can be known of a saved call, and done with it, without asking the user.

import { stringifyJson } from '#shared/json.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps, type Outdated, type Rename, type SavedOutcome } from '#shared/saved/outcome.ts';
import type { Runs } from '../runs/runs.ts';
import type { Server } from '../servers/server.ts';
import { targetOf } from './files.ts';
import { describeOutdated, outdatedArguments, outdatedItem } from './outdated.ts';

/** By the rule that the open call's re-run has. An input might be asked for. */
export async function mayRunUnasked(call: SavedCall, server: Server, runs: Runs): Promise<boolean> {
  const calledBy = ({ tool, result, streaming, app = [] }: SavedStep) => [
    result || streaming ? undefined : tool,
    ...app.map(({ called }) => called),
  ];
  const tools = new Set(allSteps(call).flatMap(({ step }) => calledBy(step).flatMap((tool) => tool ?? [])));
  const confirming = [...tools].map((tool) => runs.confirm(server, tool, '{}', { by: 'saved call, on save' }));
  const verdicts = await Promise.allSettled(confirming);
  return verdicts.every(({ status }) => status === 'fulfilled') && !stringifyJson(call).includes('${input:');
}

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
