import { Cancelled, Fault, messageOf } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import type { Occasion } from '../servers/occasion.ts';
import type { Server } from '../servers/server.ts';

/** Answers the `inputRequests` of a result or a task, one after another. */
export async function answerInputRequests(
  server: Server,
  requests: JsonObject,
  occasion: Occasion,
): Promise<JsonObject> {
  const answers: [string, JsonObject][] = [];
  for (const [key, request] of Object.entries(requests)) {
    const { method, params } = asObject(request);
    const answer = await server.context.requests
      .answer(server, String(method), asObject(params), occasion)
      .catch((error) => {
        throw error instanceof Cancelled || error instanceof Fault
          ? error
          : new Fault('protocol', `The server asked for input that it did not get. ${messageOf(error)}`);
      });
    answers.push([key, answer]);
  }
  return Object.fromEntries(answers);
}
