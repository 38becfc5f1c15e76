import type { Transport } from '#shared/config/definition.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { asArray, asObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LEGACY_VERSIONS, MODERN_VERSION, type ProtocolChoice, RPC_ERRORS } from '#shared/mcp.ts';
import { isGatewayStatus, SessionExpired, SpeaksLegacySse } from '../transports/channel.ts';
import { settlesWithin, unlessAborted } from '../waiting.ts';
import { modernEnvelope } from './identity.ts';
import { type Rpc, StreamEnded, TimedOut } from './rpc.ts';
import { type Offer, openLegacySession, openModernSession, type Session } from './session.ts';

/** How long a stdio server may be silent about the probe before `initialize` is tried as well. */
const PROBE_PATIENCE_MS = 1500;
/** A server that reads both at once may answer `initialize` first. */
const OUT_OF_ORDER_MS = 300;

/** What an earlier start taught us about a server for which detection is costly. */
export type Era = 'legacy' | 'modern';

export interface ConnectOptions {
  transport: Transport;
  protocol: ProtocolChoice;
  knownEra?: Era;
  rememberEra(era: Era | undefined): void;
  openRpc(transport: Transport): Promise<Rpc>;
  offer: Offer;
  /** Tells the user of a second attempt. */
  announce(text: string): void;
  signal: AbortSignal;
}

type FirstRequest = 'probe-briefly' | 'probe' | 'initialize';

/** A modern server answered the probe after we had given up on it and sent `initialize`. */
class LateProbe extends Error {}

/** Tries the ways to reach a server one after another. A connection is closed before the next one opens. */
export async function connect(given: ConnectOptions): Promise<Session> {
  const staysLegacy = given.protocol === 'auto' && !given.offer.handshake.asksForModern;
  const options: ConnectOptions = staysLegacy ? { ...given, protocol: 'legacy' } : given;
  const { transport, protocol } = options;
  if (transport === 'stdio' && protocol === 'auto') return detectOverStdio(options);
  const probes = protocol === MODERN_VERSION || (protocol === 'auto' && transport === 'http');
  try {
    return await connectOver(transport, probes ? 'probe' : 'initialize', options);
  } catch (error) {
    if (error instanceof SessionExpired)
      throw new Fault('protocol', `The server forgot the session that it had just opened. ${error.message}`, {
        hint: 'Behind a load balancer, each session must stay with one instance. Or run the server without sessions.',
      });
    if (transport !== 'http' || protocol === MODERN_VERSION || !suggestsSse(error)) throw error;
    return fallBackToSse(error, options);
  }
}

async function detectOverStdio(options: ConnectOptions): Promise<Session> {
  const { knownEra, rememberEra, announce } = options;
  const attempt = (firstRequest: FirstRequest) => connectOver('stdio', firstRequest, options);
  if (knownEra === 'legacy') {
    try {
      return await attempt('initialize');
    } catch (error) {
      if (failureOf(error).side !== 'protocol' || error instanceof TimedOut) throw error;
      announce('The server no longer takes the legacy handshake. Starting it again to detect its protocol.');
      rememberEra(undefined);
    }
  }
  try {
    return await attempt(knownEra === 'modern' ? 'probe' : 'probe-briefly');
  } catch (error) {
    if (error instanceof LateProbe) {
      announce(`The server answered the probe late. Starting it again for protocol ${MODERN_VERSION}.`);
      rememberEra('modern');
      return attempt('probe');
    }
    if (error instanceof TimedOut) rememberEra(undefined);
    // Only a process that ran has a stderr, even an empty one.
    if (!failureOf(error).stderr) throw error;
    announce(`${failureOf(error).message} It may not take the probe, so it starts again with the legacy handshake.`);
    const session = await attempt('initialize');
    rememberEra('legacy');
    return session;
  }
}

async function fallBackToSse(first: Fault, options: ConnectOptions): Promise<Session> {
  options.announce('Streamable HTTP was refused. Trying the older HTTP+SSE transport.');
  try {
    return await connectOver('sse', 'initialize', options);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Fault(error.failure.side, `Streamable HTTP: ${first.message}\nHTTP+SSE: ${error.message}`, {
      hint: error.failure.hint ?? 'Check that the address is the MCP endpoint. It often ends in /mcp or /sse.',
    });
  }
}

async function connectOver(
  transport: Transport,
  firstRequest: FirstRequest,
  options: ConnectOptions,
): Promise<Session> {
  const { signal, openRpc } = options;
  signal.throwIfAborted();
  const rpc = await openRpc(transport);
  try {
    await unlessAborted(rpc.start(), signal);
    return await unlessAborted(handshake(rpc, firstRequest, options), signal);
  } catch (error) {
    await rpc.close();
    throw error;
  }
}

async function handshake(rpc: Rpc, firstRequest: FirstRequest, options: ConnectOptions): Promise<Session> {
  const { protocol, offer, rememberEra } = options;
  const probing: Promise<JsonObject | undefined> =
    firstRequest === 'initialize' ? Promise.resolve(undefined) : probe(rpc, modernEnvelope(offer.handshake));
  const answeredInTime = firstRequest !== 'probe-briefly' || settlesWithin(probing, PROBE_PATIENCE_MS);
  probing.catch(() => {});
  const pinned = protocol === 'auto' || protocol === 'legacy' ? undefined : protocol;
  if (await answeredInTime) {
    const discovered = await probing;
    if (discovered) return openModernSession(rpc, discovered, offer);
    if (pinned !== MODERN_VERSION) return openLegacySession(rpc, pinned, offer);
    throw new Fault('protocol', `The server does not speak ${MODERN_VERSION}, to which the connection is pinned.`);
  }
  // Silence may be a server that ignores the probe, or one that is still starting. Its first answer tells.
  const initializing = openLegacySession(rpc, undefined, offer);
  await Promise.race([probing, initializing.catch(() => {})]);
  const ignoresProbe = !(await settlesWithin(probing, OUT_OF_ORDER_MS));
  if (!ignoresProbe && (await probing)) throw new LateProbe();
  rpc.abandonHandshake('server/discover');
  const session = await initializing;
  if (ignoresProbe) rememberEra('legacy');
  return { ...session, wasProbeIgnored: ignoresProbe };
}

function suggestsSse(error: unknown): error is Fault {
  const { side, httpStatus = 0 } = failureOf(error);
  return error instanceof SpeaksLegacySse || (side === 'protocol' && httpStatus >= 400 && httpStatus < 500);
}

/** Asks a server whether it speaks 2026-07-28. Returns its description if so, and undefined for a legacy server. */
async function probe(rpc: Rpc, envelope: JsonObject, mayRetry = true): Promise<JsonObject | undefined> {
  let answer: JsonObject;
  try {
    answer = (await rpc.request('server/discover', { _meta: envelope }, { isHandshake: true })).message;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const { side, httpStatus } = error.failure;
    // The Java SDK answers a method that it does not know with 500.
    const wasRefused = side === 'protocol' && httpStatus !== undefined && !isGatewayStatus(httpStatus);
    if (wasRefused || error instanceof StreamEnded) return undefined;
    throw error;
  }
  const result = asObject(answer.result);
  const error = asObject(answer.error);
  const isRefusal = error.code === RPC_ERRORS.unsupportedVersion;
  const offered = asArray(isRefusal ? asObject(error.data).supported : result.supportedVersions);
  if (!isRefusal && offered.includes(MODERN_VERSION)) return result;
  // Behind a load balancer, the instance that refused may not be the one that answers next.
  if (mayRetry && offered.includes(MODERN_VERSION)) return probe(rpc, envelope, false);
  if (offered.length === 0 || LEGACY_VERSIONS.some((version) => offered.includes(version))) return undefined;
  throw new Fault('protocol', `The server speaks only ${stringifyJson(offered)}, and the workbench none of those.`);
}
