import { hasMovableSecret } from '#shared/config/secrets.ts';
import { asArray, stringifyJson } from '#shared/json.ts';
import { LIST_KINDS } from '#shared/mcp.ts';
import type { ServerDetails, ServerView } from '#shared/state.ts';
import type { Session } from '../protocol/session.ts';
import type { Server } from './server.ts';

/** What the window is told about a server. */
export function viewOf(server: Server): ServerView {
  const { entry, status, protocol, details, problems, denials, client, catalog } = server;
  const { id, name, source, runOn, startsOnOpen = false } = entry;
  const { launcher } = server.context;
  const resolution = launcher.resolve(entry);
  return {
    ...{ id, name, source, runOn, startsOnOpen, protocol, status, details, problems, denials, client },
    launch: server.launched ?? launcher.preview(entry, resolution),
    signIn: server.signIn.status,
    fingerprint: server.connection?.launch.fingerprint,
    isWatched: entry.definition.dev?.watch !== undefined,
    isEnabled: !entry.isDisabled,
    forbidden: launcher.refusal(entry, resolution),
    canDebug: entry.definition.dev?.debug !== undefined,
    hasMovableSecret: hasMovableSecret(entry),
    debugging: server.isUp ? server.dev.debugging : undefined,
    lists: Object.fromEntries(LIST_KINDS.map((kind) => [kind, catalog[kind].state])),
  };
}

export function detailsOf(session: Session, eraRemembered: boolean): ServerDetails {
  const { protocolVersion, wire, info, capabilities, instructions } = session;
  return {
    connectedAt: Date.now(),
    protocolVersion,
    transport: wire.channel.transport,
    pid: wire.channel.pid,
    eraRemembered,
    info: stringifyJson({ ...info, icons: undefined }),
    capabilities: stringifyJson(capabilities),
    instructions,
    hasIcon: asArray(info.icons).length > 0,
  };
}
