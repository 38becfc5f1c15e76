import { Fault, messageOf } from '#shared/failure.ts';
import { asObject, asString, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LEGACY_VERSIONS, MODERN_VERSION, RPC_ERRORS } from '#shared/mcp.ts';
import { type Handshake, modernEnvelope, SERVER_INFO_KEY } from './identity.ts';
import { resultOf } from './reply.ts';
import type { PendingRun, Rpc } from './rpc.ts';
import { idKey } from './transcript.ts';

/** An open connection, and what the server said of itself. */
export interface Session {
  rpc: Rpc;
  protocolVersion: string;
  info: JsonObject;
  capabilities: JsonObject;
  instructions?: string;
  /** The result of the handshake, as it came. */
  opening: JsonObject;
  wasProbeIgnored?: boolean;
}

/** What the workbench offers the server. */
export interface Offer {
  handshake: Handshake;
  /**
   * Answers a request from the server. The signal says that the server has withdrawn it.
   * The runs are those that it may belong to, oldest first.
   */
  handle(method: string, params: JsonObject, signal: AbortSignal, runs: PendingRun[]): Promise<JsonObject>;
}

const asRpcError = (error: { code?: unknown }) => ({
  code: Number.isSafeInteger(error.code) ? Number(error.code) : RPC_ERRORS.internal,
  message: messageOf(error),
});

/** Only before 2026-07-28 does a server send requests. One that it withdraws gets no answer. */
function answerRequests(rpc: Rpc, offer: Offer): void {
  const underWay = new Map<string, AbortController>();
  rpc.onWithdrawn = (id) => underWay.get(idKey(id))?.abort();
  rpc.onRequest = async ({ id, method, params }, runs) => {
    const withdrawal = new AbortController();
    const signal = AbortSignal.any([withdrawal.signal, rpc.endSignal]);
    underWay.set(idKey(id), withdrawal);
    const answering =
      method === 'ping' ? Promise.resolve({}) : offer.handle(String(method), asObject(params), signal, runs);
    const answer = await answering.then(
      (result) => ({ result }),
      (error) => ({ error: asRpcError(error) }),
    );
    if (underWay.get(idKey(id)) === withdrawal) underWay.delete(idKey(id));
    const message = { jsonrpc: '2.0', id, ...answer };
    if (!signal.aborted) await rpc.send({ text: stringifyJson(message), message }).catch(() => {});
  };
}

const sessionOf = (rpc: Rpc, protocolVersion: string, info: unknown, opening: JsonObject): Session => ({
  rpc,
  protocolVersion,
  info: asObject(info),
  opening,
  capabilities: asObject(opening.capabilities),
  instructions: asString(opening.instructions),
});

export function openModernSession(rpc: Rpc, discovered: JsonObject, offer: Offer): Session {
  rpc.channel.setProtocolVersion?.(MODERN_VERSION);
  rpc.envelope = modernEnvelope(offer.handshake);
  return sessionOf(rpc, MODERN_VERSION, asObject(discovered._meta)[SERVER_INFO_KEY], discovered);
}

/** Only the version decides whether we can go on, so a flaw elsewhere does not stop the handshake. */
export async function openLegacySession(rpc: Rpc, pinned: string | undefined, offer: Offer): Promise<Session> {
  const { clientInfo, capabilities, protocolVersion: usual } = offer.handshake;
  const versions: readonly string[] = pinned ? [pinned] : [usual, ...LEGACY_VERSIONS];
  answerRequests(rpc, offer);
  const params = { protocolVersion: pinned ?? usual, capabilities, clientInfo };
  const result = resultOf('initialize', await rpc.request('initialize', params, { isHandshake: true }));
  const version = versions.find((known) => known === result.protocolVersion);
  if (!version) {
    const wanted = pinned ? `the connection is pinned to ${pinned}` : 'the workbench does not know that one';
    const chosen = stringifyJson(result.protocolVersion ?? null);
    throw new Fault('protocol', `The server chose protocol ${chosen}, but ${wanted}.`);
  }
  rpc.channel.setProtocolVersion?.(version);
  const message = { jsonrpc: '2.0', method: 'notifications/initialized' };
  await rpc.send({ text: stringifyJson(message), message });
  return sessionOf(rpc, version, result.serverInfo, result);
}
