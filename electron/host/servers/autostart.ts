import { LIST_KINDS } from '#shared/mcp.ts';
import type { Host } from '../host.ts';
import type { Server } from './server.ts';

function isWanted({ configuration, preferences, launcher }: Host, { entry, catalog }: Server): boolean {
  if (entry.definition.dev || entry.startsOnOpen) return true;
  if (['demo', 'target', 'tap'].includes(entry.source.kind)) return false;
  if (LIST_KINDS.every((kind) => !catalog[kind].state)) return true;
  return (
    configuration.settings.autostart === 'newAndOutdated' &&
    preferences.of(entry.id).listedFor !== launcher.asker(entry).fingerprint
  );
}

/** The servers to start on opening. Nobody asked for them just now, so only those that need no question do. */
export async function serversToAutostart(host: Host): Promise<Server[]> {
  const { configuration, launcher, trust } = host;
  if (configuration.settings.autostart === 'never') return [];
  const chosen: Server[] = [];
  const everTrusted = trust.serverIds();
  for (const server of host.servers.all.filter(({ entry }) => everTrusted.has(entry.id))) {
    const { entry, status } = server;
    if (status.state !== 'stopped' || entry.isDisabled || !isWanted(host, server)) continue;
    if (!launcher.isTrusted(entry) || launcher.refusal(entry)) continue;
    const known = await launcher.knownAnswers(entry);
    if (launcher.resolve(entry).inputs.every(({ id }) => id in known)) chosen.push(server);
  }
  return chosen;
}
