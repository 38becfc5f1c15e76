import { hasMovableSecret } from '#shared/config/secrets.ts';
import { CATALOG_KINDS } from '#shared/mcp.ts';
import type { ServerView } from '#shared/state.ts';
import type { Launcher } from '../launch/launcher.ts';
import type { Server } from './server.ts';
import { isCompiled, watchedBy } from './toolchains.ts';

/** What the window is told about a server. */
export function viewOf(server: Server, launcher: Launcher): ServerView {
  const { entry, status, protocol, connection, log, client, catalog, dev, secrets } = server;
  const { id, name, source, runOn, startsOnOpen = false } = entry;
  const resolution = launcher.resolve(entry);
  return {
    ...{ id, name, source, runOn, startsOnOpen, protocol, client, problems: log.problems },
    ...secrets.hide({
      status,
      details: connection?.details,
      denials: log.denials,
      skills: server.skillNotes.current,
      launch: server.launch?.preview ?? launcher.preview(entry, resolution),
      lists: Object.fromEntries(CATALOG_KINDS.map((kind) => [kind, catalog[kind].state])),
    }),
    signIn: server.signIn.status,
    fingerprint: connection?.launch.fingerprint,
    isWatched: watchedBy(entry.definition).length > 0,
    isBuilding: status.state === 'starting' && server.launch !== undefined && isCompiled(entry.definition),
    isEnabled: !entry.isDisabled,
    forbidden: launcher.refusal(entry, resolution),
    canDebug: entry.definition.dev?.debug !== undefined,
    hasMovableSecret: hasMovableSecret(entry),
    debugging: server.isUp ? dev.debugging : undefined,
    rebuiltAt: dev.rebuiltAt,
    changedElsewhereAt: dev.changedElsewhereAt,
    subscribed: server.watches.subscribed,
    unread: [...server.watches.unread],
    resourceChanges: Object.fromEntries(server.watches.changes),
  };
}
