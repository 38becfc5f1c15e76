// Asks another host's own program what it makes of one of our servers.

import { Fault } from '#shared/failure.ts';
import { HOST_LABELS, type RealRun } from '#shared/hosts.ts';
import type { Caller, RunRequest, Runs } from '../runs/runs.ts';
import { brokenArguments } from '../runs/verdict.ts';
import { compareWithFacts } from './compare.ts';
import { locateHost } from './installed.ts';
import { type ObserverParts, type ObserverRequest, observeHost } from './observe.ts';
import type { ScriptedCall } from './script.ts';

export type RealHostParts = ObserverParts & { runs: Runs };

export interface RealCall {
  key: string;
  /** JSON text. */
  arguments: string;
  by: Caller;
}

export type RealRequest = Omit<ObserverRequest, 'calls' | 'isSpare'> & { call?: RealCall };

async function realRun(parts: ObserverParts, request: ObserverRequest): Promise<RealRun> {
  const { tools, results, surprises } = await compareWithFacts(await observeHost(parts, request), parts.services);
  return { tools, result: results[0], surprises };
}

/** The call is checked, confirmed and kept as any other. Only its way to the server differs. */
async function callThrough(parts: RealHostParts, request: RealRequest, call: RealCall): Promise<RealRun> {
  const { host, server, signal } = request;
  await locateHost(host, parts.services);
  const isSpare = !server.isUp;
  let running: Promise<RealRun> | undefined;
  const send: RunRequest['send'] = async (invocation, options) => {
    const started = performance.now();
    const { runId, signal: cancelled = signal } = options;
    const scripted: ScriptedCall = { name: String(invocation.item.name), arguments: invocation.arguments, runId };
    running = realRun(parts, { ...request, calls: [scripted], isSpare, signal: cancelled });
    // An answer is kept in History even if the host fails afterwards.
    await running.catch(() => {});
    const { reply, isModern, durationMs = 0 } = scripted;
    options.onPause?.(performance.now() - started - durationMs);
    if (reply) return { ...reply, isModern };
    const { result } = await running;
    throw new Fault('tool', `${HOST_LABELS[host]} got no answer: ${result?.notes[0]?.reason}.`);
  };
  const started = await parts.runs.start({ ...call, server, kind: 'tools', signal, send, as: { host, isReal: true } });
  if ('issues' in started) throw brokenArguments(started.issues);
  await started.ended;
  return { ...(await (running as Promise<RealRun>)), runId: started.runId };
}

export function runInRealHost(parts: RealHostParts, request: RealRequest): Promise<RealRun> {
  return request.call ? callThrough(parts, request, request.call) : realRun(parts, request);
}
