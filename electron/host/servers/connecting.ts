import { asArray, type JsonObject, stringifyJson } from '#shared/json.ts';
import type { ServerDetails } from '#shared/state.ts';
import type { Launch } from '../launch/launcher.ts';
import { connect } from '../protocol/connect.ts';
import { Rpc } from '../protocol/rpc.ts';
import type { Session } from '../protocol/session.ts';
import { EVENTS } from '../traffic/recorder.ts';
import type { Server, ServerParts } from './server.ts';
import { isCompiled } from './toolchains.ts';

/** A first build fetches and compiles every dependency, and Go says nothing meanwhile. */
const BUILD_PATIENCE_MS = 900_000;

export interface Connection extends Session {
  launch: Launch;
  details: ServerDetails;
  /** From starting its process to the end of the handshake. */
  startMs?: number;
}

/** Is given each connection as it opens, so that Stop can end it. */
export interface Opened {
  rpc?: Rpc;
}

function detailsOf(
  { protocolVersion, rpc, info, capabilities, instructions }: Session,
  eraRemembered: boolean,
): ServerDetails {
  return {
    connectedAt: Date.now(),
    protocolVersion,
    transport: rpc.channel.transport,
    pid: rpc.channel.pid,
    eraRemembered,
    info: stringifyJson({ ...info, icons: undefined }),
    capabilities: stringifyJson(capabilities),
    instructions,
    hasIcon: asArray(info.icons).length > 0,
  };
}

/** Opens a session with a server that may run. */
export async function connectTo(
  server: Server,
  { preferences, configuration }: ServerParts,
  launch: Launch,
  opened: Opened,
  signal: AbortSignal,
): Promise<Connection> {
  const { recorder, dev, entry, protocol } = server;
  const { fingerprint, definition } = launch;
  const { era } = preferences.of(entry.id);
  // A server that waits for a debugger is silent, and must not be taken to ignore the probe.
  const knownEra = era?.fingerprint === fingerprint ? era.value : dev.isDebugging ? 'modern' : undefined;
  function notification(method: string, { uri }: JsonObject): void {
    if (method === 'notifications/resources/updated' && typeof uri === 'string') server.watches.heard(uri);
    const changed = /^notifications\/(tools|resources|prompts)\/list_changed$/.exec(method)?.[1];
    if (changed && server.running) server.reloadLists(changed);
  }
  const mayBuild = isCompiled(definition) && (configuration.givenTimeoutMs ?? definition.startupTimeout) === undefined;
  function timeoutMs(): number {
    const isStarting = !server.running;
    const usual = dev.isDebugging ? 0 : configuration.timeoutMs(definition, isStarting);
    return isStarting && mayBuild && usual > 0 ? Math.max(usual, BUILD_PATIENCE_MS) : usual;
  }
  if (definition.transport !== 'stdio') recorder.event(`Connecting to ${launch.preview.target}`);
  else recorder.record({ kind: 'event', method: EVENTS.start, body: `Starting ${launch.preview.target}` });
  let openedAt = 0;
  const session = await connect({
    transport: definition.transport,
    protocol,
    knownEra,
    signal,
    rememberEra: (value) => preferences.change(entry.id, { era: value && { value, fingerprint } }),
    announce: (text) => recorder.event(text),
    offer: {
      handshake: server.handshake,
      handle: (method, params, withdrawn, runs) => server.requests.answer(method, params, runs, withdrawn),
    },
    async openRpc(transport) {
      opened.rpc = new Rpc(await launch.channelFor(transport), recorder, {
        timeoutMs,
        problem: server.log.report,
        notification,
      });
      openedAt = performance.now();
      return opened.rpc;
    },
  });
  // A server that ignores the probe was waited for, which is not its own time.
  const isTimed = definition.transport === 'stdio' && !dev.isDebugging && !session.wasProbeIgnored;
  const startMs = isTimed ? performance.now() - openedAt : undefined;
  return { ...session, launch, startMs, details: detailsOf(session, protocol === 'auto' && knownEra === 'legacy') };
}
