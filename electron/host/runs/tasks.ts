import { setTimeout as sleep } from 'node:timers/promises';
import { Cancelled, Fault, failureOf, messageOf } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import { asObject, asString, isObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { resultOf } from '../protocol/reply.ts';
import { type Reply, type RequestOptions, TimedOut } from '../protocol/rpc.ts';
import { idKey } from '../protocol/transcript.ts';
import type { Server } from '../servers/server.ts';
import { settlesWithin, unlessAborted } from '../waiting.ts';

const POLL_MS = { usual: 1000, shortest: 50, longest: 30_000 };
/** Each pause is twice the last, which comes to half a minute. */
const RETRY = { times: 7, firstPauseMs: 250 };
/** A command must not end before the server has heard. */
const CANCELLING_MS = 1000;

/** The task that a server answered with instead of a result, in either era. */
function taskIn({ message }: Reply): JsonObject | undefined {
  const result = asObject(message.result);
  const task = result.resultType === 'task' ? result : result.content === undefined ? result.task : undefined;
  return isObject(task) && typeof task.taskId === 'string' ? task : undefined;
}

/** A 2026-07-28 task carries its outcome, which is handed on as the call's own response would be. */
function outcomeOf({ status, statusMessage, result, error }: JsonObject): Reply {
  if (status === 'cancelled')
    throw new Fault('tool', `The server cancelled the task. ${asString(statusMessage) ?? ''}`.trim());
  const message =
    status === 'failed'
      ? { error: error ?? { message: statusMessage } }
      : { result: { resultType: 'complete', ...asObject(result) } };
  return { message, text: stringifyJson(message) };
}

function mayPass(error: unknown): boolean {
  const { side, httpStatus = 0 } = failureOf(error);
  return side === 'network' || httpStatus === 429 || httpStatus >= 500;
}

/** Asking about a task changes nothing, so it is done again while the server is only briefly away. */
async function askAbout(server: Server, method: string, params: JsonObject, options: RequestOptions): Promise<Reply> {
  for (let tries = 0; ; tries++) {
    try {
      return await server.request(method, params, options);
    } catch (error) {
      if (tries === RETRY.times || !server.isUp || !mayPass(error)) throw error;
      await unlessAborted(sleep(RETRY.firstPauseMs * 2 ** tries), options.signal);
    }
  }
}

const silentFor = (ms: number) =>
  new TimedOut('tool', `The task gave no news for ${formatDuration(ms)}, so it was cancelled.`, {
    hint: 'Progress, or a new status message, restarts this clock. The limit is --timeout, or the "timeout" of the server.',
  });

/** If the reply is a task, polls it to its end, answering what it asks. Giving up on it cancels it. */
export async function followAnyTask(server: Server, reply: Reply, options: RequestOptions): Promise<Reply> {
  const first = taskIn(reply);
  if (!first) return reply;
  const { onProgress, onPause, signal, runId } = options;
  const { taskId } = first;
  const { connection } = server;
  const taskTimeoutMs = options.timeoutMs ?? server.taskTimeoutMs;
  const isModern = connection?.rpc.envelope !== undefined;
  const ask = (method: string) => askAbout(server, method, { taskId }, { signal, runId, onPause });
  const answered = new Set<string>();
  let [news, newsAt] = ['', 0];
  let hasEnded = false;
  connection?.rpc.lateProgress.set(idKey(reply.message.id), (progress) => {
    newsAt = performance.now();
    onProgress?.(progress);
  });
  try {
    for (let task = first, isFirst = true; ; isFirst = false) {
      const { status, statusMessage, pollIntervalMs, pollInterval } = task;
      const message = `Task ${status}${statusMessage ? `: ${statusMessage}` : ''}`;
      if (message !== news) {
        [news, newsAt] = [message, performance.now()];
        onProgress?.({ message });
      }
      hasEnded = status !== 'working' && status !== 'input_required';
      // A legacy server asks its questions while `tasks/result` waits.
      if (status !== 'working' && !isModern) return await ask('tasks/result');
      if (hasEnded && !isFirst) return outcomeOf(task);
      const open = Object.entries(asObject(task.inputRequests)).filter(([key]) => !answered.has(key));
      if (status === 'input_required' && open.length > 0) {
        for (const [key] of open) answered.add(key);
        const inputResponses = await answerInputRequests(server, Object.fromEntries(open), { runId, signal });
        const params = { taskId, inputResponses };
        resultOf('tasks/update', await server.request('tasks/update', params, { signal, runId, onPause }));
        newsAt = performance.now();
      }
      const leftMs = taskTimeoutMs > 0 ? newsAt + taskTimeoutMs - performance.now() : Infinity;
      if (leftMs <= 0) throw silentFor(taskTimeoutMs);
      const wanted = Number(pollIntervalMs ?? pollInterval) || POLL_MS.usual;
      await unlessAborted(sleep(Math.max(POLL_MS.shortest, Math.min(POLL_MS.longest, wanted, leftMs))), signal);
      task = resultOf('tasks/get', await ask('tasks/get'));
    }
  } catch (error) {
    if (!hasEnded) await settlesWithin(server.request('tasks/cancel', { taskId }, { runId }), CANCELLING_MS);
    throw error;
  } finally {
    connection?.rpc.lateProgress.delete(idKey(reply.message.id));
  }
}

/** Answers the `inputRequests` of a result or a task, one after another. */
export async function answerInputRequests(
  server: Server,
  requests: JsonObject,
  run: RequestOptions,
): Promise<JsonObject> {
  const answers: [string, JsonObject][] = [];
  for (const [key, request] of Object.entries(requests)) {
    const { method, params } = asObject(request);
    const answer = await server.requests.answer(String(method), asObject(params), [run]).catch((error) => {
      throw error instanceof Cancelled || error instanceof Fault
        ? error
        : new Fault('protocol', `The server asked for input that it did not get. ${messageOf(error)}`);
    });
    answers.push([key, answer]);
  }
  return Object.fromEntries(answers);
}
