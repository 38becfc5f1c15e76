import { isDeepStrictEqual } from 'node:util';
import { hasOpenAiKeys } from '#shared/apps/openai.ts';
import { describeIssue, Fault, messageOf } from '#shared/failure.ts';
import { expandTemplate } from '#shared/items.ts';
import { asArray, asObject, compactJson, isObject, type JsonObject, parseJson, RawJson } from '#shared/json.ts';
import { LISTS, type ListKind, RPC_ERRORS } from '#shared/mcp.ts';
import type { ServerEntry } from '../config/entry.ts';
import { paramHeaderIssues, paramHeaders } from '../protocol/param-headers.ts';
import type { Reply, RequestOptions } from '../protocol/rpc.ts';
import type { Server } from '../servers/server.ts';
import { answerInputRequests, followAnyTask } from './tasks.ts';

const MOST_INPUT_ROUNDS = 10;

/** One use of a tool, resource, template or prompt. */
export interface Invocation {
  server: Server;
  kind: ListKind;
  /** As the server listed it, or just its name if it did not. */
  item: JsonObject;
  /** JSON text of an object. */
  arguments: string;
  meta?: JsonObject;
}

/** ChatGPT tells a server the user's locale, and so do we where a tool is written for it. */
export function localeMeta({ client }: Server, item: JsonObject, locale?: string): JsonObject {
  const isExpected = client.as ? client.as === 'chatgpt' : hasOpenAiKeys(item);
  return isExpected ? { 'openai/locale': locale || Intl.DateTimeFormat().resolvedOptions().locale } : {};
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
export function exclusionOf({ definition, source }: ServerEntry, name: string): string | undefined {
  const { tools = ['*'], disabledTools = [] } = definition;
  if (!disabledTools.includes(name) && (tools.includes('*') || tools.includes(name))) return undefined;
  return `${name} is excluded by "${disabledTools.includes(name) ? 'disabledTools' : 'tools'}" in ${source.path}.`;
}

export function refuseExcludedTool({ server, kind, item }: Invocation): void {
  const exclusion = kind === 'tools' && exclusionOf(server.entry, String(item.name));
  if (exclusion) throw new Fault('configuration', exclusion);
  const { envelope, channel } = server.connection?.rpc ?? {};
  const [issue] = envelope && channel?.transport === 'http' ? paramHeaderIssues(asObject(item.inputSchema)) : [];
  if (issue) throw new Fault('tool', `A client may not call this tool over HTTP: ${describeIssue(issue)}.`);
}

function paramsOf({ kind, item, arguments: text }: Invocation, values: JsonObject): JsonObject {
  if (kind === 'resources') return { uri: item.uri };
  if (kind === 'templates') return { uri: expandTemplate(item, values) };
  return { name: item.name, arguments: new RawJson(compactJson(text)) };
}

/** A legacy tool says whether it runs as a task. One that merely may is called plainly. */
function needsTask({ server, item }: Invocation): boolean {
  return (
    asObject(item.execution).taskSupport === 'required' &&
    !server.connection?.rpc.envelope &&
    !server.withheld.includes('tasks')
  );
}

/** A legacy server may refuse a call until the user has visited some addresses. Says whether they did. */
async function visitRequiredUrls(server: Server, { message }: Reply, run: RequestOptions): Promise<boolean> {
  const { code, data } = asObject(message.error);
  const wanted =
    code === RPC_ERRORS.urlRequired && !server.withheld.includes('elicitation')
      ? asArray(asObject(data).elicitations)
      : [];
  for (const params of wanted) {
    const { action } = await server.requests.answer('elicitation/create', { ...asObject(params), mode: 'url' }, [run]);
    if (action !== 'accept') return false;
  }
  return wanted.length > 0;
}

/** Sends the request, repeats it with our answers for as long as the server asks for input, and follows a task. */
export async function invoke(invocation: Invocation, options: RequestOptions): Promise<Reply> {
  const { server, kind, item } = invocation;
  const values = parseArguments(invocation.arguments);
  const _meta = Object.keys(invocation.meta ?? {}).length > 0 ? invocation.meta : undefined;
  const params = { ...paramsOf(invocation, values), _meta, task: needsTask(invocation) ? {} : undefined };
  const headersFor = (tool: JsonObject) =>
    server.connection?.rpc.envelope && paramHeaders(asObject(tool.inputSchema), values);
  let headers = headersFor(item);
  const send = (followUp?: JsonObject) =>
    server.request(LISTS[kind].use, { ...params, ...followUp }, { ...options, headers });
  let reply = await send();
  if (kind === 'tools' && asObject(reply.message.error).code === RPC_ERRORS.headerMismatch) {
    // The call was refused unprocessed, and the schema that names its headers may have changed.
    const sent = headers;
    server.catalog.tools.expire();
    headers = headersFor((await server.catalog.tools.findCurrent(String(item.name)).catch(() => item)) ?? item);
    if (!isDeepStrictEqual(headers, sent)) reply = await send();
  }
  if (await visitRequiredUrls(server, reply, options)) reply = await send();
  for (let round = 0; asObject(reply.message.result).resultType === 'input_required'; round++) {
    if (round === MOST_INPUT_ROUNDS)
      throw new Fault('protocol', `The server still asked for input after ${MOST_INPUT_ROUNDS} rounds.`);
    const { inputRequests, requestState } = asObject(reply.message.result);
    reply = await send({
      inputResponses: inputRequests && (await answerInputRequests(server, asObject(inputRequests), options)),
      requestState,
    });
  }
  return followAnyTask(server, reply, options);
}
