import type { ChatCall, Part } from '#shared/chat.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { asObject, compactJson, isObject, type JsonObject } from '#shared/json.ts';
import { resultParts, textOf, textPart } from '../models/messages.ts';
import type { Runs } from '../runs/runs.ts';
import { brokenArguments } from '../runs/verdict.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { HostServices } from '../services.ts';

const QUOTED_LENGTH = 2000;

export interface CallParts {
  runs: Runs;
  servers: Pick<ServerRegistry, 'all' | 'get' | 'find'>;
  secrets: Secrets;
  services: Pick<HostServices, 'ask' | 'publish' | 'traffic'>;
}

/** Decides on a call where no person is asked. It gives the outcome of one that is not to be run, or throws why not. */
export type StandIn = (call: ChatCall, definition: JsonObject) => Promise<Partial<ChatCall> | undefined>;

export interface CallContext extends CallParts {
  standIn?: StandIn;
  signal: AbortSignal;
  changed(): void;
}

/** What comes from the open world may be written to mislead a model, so the user reads it first. */
async function isShared(
  { secrets, services, signal, changed }: CallContext,
  call: ChatCall,
  parts: Part[],
): Promise<boolean> {
  call.status = 'waiting';
  changed();
  const question = {
    kind: 'review',
    serverName: call.serverName ?? '',
    toolName: call.tool?.key ?? '',
    parts: secrets.hide(parts),
  } as const;
  return services.ask(question, signal).then(
    () => true,
    () => signal.throwIfAborted() ?? false,
  );
}

async function perform(context: CallContext, call: ChatCall, definition: JsonObject): Promise<Partial<ChatCall>> {
  const { runs, servers, signal, standIn } = context;
  const given = await standIn?.(call, definition);
  if (given) return given;
  if (!call.tool) throw new Fault('model', `No tool that is offered has the name "${truncate(call.name, 200)}".`);
  if (call.arguments.includes(MASK))
    throw new Fault('workbench', `The arguments hold ${MASK}, which stands for a secret that no model is given.`);
  const server = servers.get(call.tool.serverId);
  const outcome = await runs.start({
    ...call.tool,
    by: standIn ? 'model in an eval' : 'model',
    server,
    arguments: call.arguments,
    signal,
  });
  if ('issues' in outcome) throw brokenArguments(outcome.issues);
  const sent = compactJson(outcome.arguments);
  Object.assign(call, {
    status: 'running',
    runId: outcome.runId,
    editedArguments: sent === compactJson(call.arguments) ? undefined : sent,
  });
  context.changed();

  const ended = await outcome.ended;
  const [run, reply] = [ended.run, 'reply' in ended ? ended.reply : undefined];
  if (run.status === 'cancelled') return { status: 'cancelled', parts: [textPart('The user cancelled this call.')] };
  const { as } = server.client;
  const seeing = as && reply && (await import('../as-host/seeing.ts'));
  const seen = seeing && (await seeing.resultSeenBy(as, server, call.tool.key, reply.message, run.durationMs));
  const result = seen ? { content: seen.content.map(({ annotations: _, ...block }) => block) } : reply?.message.result;
  const parts = isObject(result) ? resultParts(result) : [textPart(run.failure?.message ?? '')];
  const needsReview = reply && !standIn && asObject(definition.annotations).openWorldHint === true;
  if (needsReview && !(await isShared(context, call, parts)))
    return { status: 'withheld', parts: [textPart('The tool ran, but the user chose not to share its result.')] };
  return { status: run.failure ? 'error' : 'ok', failure: run.failure, parts };
}

function refusal(error: unknown, call: ChatCall, isStopped: boolean, isByModel: boolean): Partial<ChatCall> {
  if (isStopped) return { status: 'cancelled' };
  if (error instanceof Cancelled)
    return { status: 'denied', parts: [textPart('The user denied this call. It was not made.')] };
  const failure = failureOf(error);
  const isMalformed = failure.side === 'arguments';
  const quote = isMalformed ? ` They were: ${truncate(call.arguments, QUOTED_LENGTH)}` : '';
  return {
    status: 'error',
    failure: isMalformed && isByModel ? { ...failure, side: 'model' } : failure,
    parts: [textPart(`The call was not made. ${failure.message}${quote}`)],
  };
}

/** Makes one call as a run, once it is approved, and writes into it what the model is to be told. */
export async function makeCall(
  context: CallContext,
  call: ChatCall,
  definition: JsonObject,
  isByModel: boolean,
): Promise<void> {
  Object.assign(
    call,
    await perform(context, call, definition).catch((error) => refusal(error, call, context.signal.aborted, isByModel)),
  );
  if (call.editedArguments && call.parts) {
    const note = `The user changed the arguments before the call, to: ${call.editedArguments}`;
    call.parts = [textPart(`${note}\n\n${textOf(call.parts)}`), ...call.parts.filter(({ type }) => type === 'file')];
  }
}
