import { Fault, messageOf } from '#shared/failure.ts';
import { expandTemplate } from '#shared/items.ts';
import { asObject, compactJson, isObject, type JsonObject, parseJson, RawJson } from '#shared/json.ts';
import { LISTS, type ListKind } from '#shared/mcp.ts';
import { paramHeaders } from '../protocol/param-headers.ts';
import type { Reply, RequestOptions } from '../protocol/wire.ts';
import type { Server, ServerContext } from '../servers/server.ts';

const MOST_INPUT_ROUNDS = 10;

/** One use of a tool, resource, template or prompt. */
export interface Invocation {
  server: Server;
  kind: ListKind;
  /** As the server listed it, or just its name if it did not. */
  item: JsonObject;
  /** JSON text of an object. */
  arguments: string;
}

export function parseArguments(text: string): JsonObject {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new Fault('arguments', `The arguments are not valid JSON: ${messageOf(error)}.`);
  }
  if (!isObject(value)) throw new Fault('arguments', 'The arguments must be a JSON object.');
  return value;
}

/** Some hosts' files say which of a server's tools may be used. */
export function refuseExcludedTool({ server: { entry }, kind, item }: Invocation): void {
  const { tools = ['*'], disabledTools = [] } = entry.definition;
  const name = String(item.name);
  if (kind !== 'tools' || (!disabledTools.includes(name) && (tools.includes('*') || tools.includes(name)))) return;
  throw new Fault(
    'configuration',
    `${name} is excluded by "${disabledTools.includes(name) ? 'disabledTools' : 'tools'}" in ${entry.source.path}.`,
  );
}

function paramsOf({ kind, item, arguments: text }: Invocation, values: JsonObject): JsonObject {
  if (kind === 'resources') return { uri: item.uri };
  if (kind === 'templates') return { uri: expandTemplate(item, values) };
  return { name: item.name, arguments: new RawJson(compactJson(text)) };
}

/** Sends the request, and repeats it with our answers for as long as the server asks for input. */
export async function invoke(
  invocation: Invocation,
  answerRequest: ServerContext['answerRequest'],
  options: RequestOptions,
): Promise<Reply> {
  const { server, kind, item } = invocation;
  const values = parseArguments(invocation.arguments);
  const params = paramsOf(invocation, values);
  const headers = server.connection?.wire.envelope && paramHeaders(asObject(item.inputSchema), values);
  let followUp: JsonObject = {};
  for (let round = 0; round <= MOST_INPUT_ROUNDS; round++) {
    const reply = await server.request(LISTS[kind].use, { ...params, ...followUp }, { ...options, headers });
    const { resultType, inputRequests, requestState } = asObject(reply.message.result);
    if (resultType !== 'input_required') return reply;
    const answers: [string, JsonObject][] = [];
    for (const [key, request] of Object.entries(asObject(inputRequests))) {
      const { method, params: question } = asObject(request);
      const answer = await answerRequest(server, String(method), asObject(question)).catch((error) => {
        throw new Fault('protocol', `The server asked for input that it cannot have. ${messageOf(error)}`);
      });
      answers.push([key, answer]);
    }
    followUp = { inputResponses: answers.length > 0 ? Object.fromEntries(answers) : undefined, requestState };
  }
  throw new Fault('protocol', `The server still asked for input after ${MOST_INPUT_ROUNDS} rounds.`);
}
