import { problemOf } from '#shared/checks.ts';
import { describeIssue, type Failure, Fault, failureOf, type Issue, type SchemaVerdict } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import { argumentSchema } from '#shared/items.ts';
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from '#shared/json.ts';
import { LISTS } from '#shared/mcp.ts';
import type { Run } from '#shared/run.ts';
import { describeUnknown, unknownArguments } from '#shared/schema/unknown-arguments.ts';
import { resultOf } from '../protocol/reply.ts';
import type { Reply } from '../protocol/rpc.ts';
import type { ProblemLog } from '../servers/problem-log.ts';
import type { HostServices } from '../services.ts';
import type { Invocation } from './invoke.ts';

export interface Verdict {
  failure?: Failure;
  issues?: Issue[];
  warning?: string;
}

type Checker = Pick<HostServices, 'checkSchema'>;

export const brokenArguments = (issues: Issue[]) =>
  new Fault('arguments', `The arguments break the schema: ${issues.map(describeIssue).join('; ')}.`);

export const argumentVerdict = async (
  { kind, item, arguments: text }: Invocation,
  { checkSchema }: Checker,
): Promise<SchemaVerdict> =>
  kind === 'resources' ? { issues: [] } : checkSchema(stringifyJson(argumentSchema(kind, item)), text);

async function checkOutput(tool: JsonObject, result: JsonObject, { checkSchema }: Checker): Promise<Verdict> {
  if (!isObject(tool.outputSchema)) return {};
  const failure: Failure = { side: 'tool', message: "The server's result does not match the tool's output schema." };
  if (result.structuredContent === undefined)
    return { failure, issues: [{ pointer: '/structuredContent', message: 'is missing' }] };
  const { issues, schemaProblem } = await checkSchema(
    stringifyJson(tool.outputSchema),
    stringifyJson(result.structuredContent),
  );
  if (schemaProblem) return { warning: `The result was not checked against outputSchema. ${schemaProblem}` };
  if (issues.length === 0) return {};
  return { failure, issues: issues.map((issue) => ({ ...issue, pointer: `/structuredContent${issue.pointer}` })) };
}

function unknownIn({ kind, item, arguments: text }: Invocation): string[] {
  const unknown = unknownArguments(argumentSchema(kind, item), tryParseJson(text));
  return unknown.map((one) => describeUnknown(one, String(item[LISTS[kind].identity])));
}

/** Says what, if anything, is wrong with a reply, and whose fault it is. It is the arguments' only if the schema does not have them so. */
export async function verdictOn(invocation: Invocation, reply: Reply, checker: Checker): Promise<Verdict> {
  try {
    const verdict = await checkReply(invocation, reply, checker);
    const causes = unknownIn(invocation);
    if (!verdict.failure || verdict.issues?.length)
      return { ...verdict, warning: [...causes, verdict.warning ?? []].flat().join('\n') || undefined };
    const { issues } = await argumentVerdict(invocation, checker);
    if (issues.length > 0) causes.push(brokenArguments(issues).message);
    return causes.length > 0
      ? { failure: { ...verdict.failure, side: 'arguments', hint: causes.join('\n') } }
      : verdict;
  } catch (error) {
    return { failure: { side: 'workbench', message: `The answer could not be checked: ${failureOf(error).message}` } };
  }
}

/** Most results are so, and right. Loading the specification's schemas to learn that would add a fifth to a command. */
export function isPlainText(
  { content, structuredContent = {}, isError = false, _meta = {}, resultType }: JsonObject,
  isModern: boolean,
): boolean {
  const isText = (block: Json) =>
    isObject(block) && block.type === 'text' && typeof block.text === 'string' && Object.keys(block).length === 2;
  const isFramed = isObject(structuredContent) && typeof isError === 'boolean' && isObject(_meta);
  return isFramed && Array.isArray(content) && content.every(isText) && (!isModern || resultType === 'complete');
}

async function checkReply({ server, kind, item }: Invocation, reply: Reply, checker: Checker): Promise<Verdict> {
  let result: JsonObject;
  try {
    result = resultOf(LISTS[kind].use, reply);
  } catch (error) {
    const failure = failureOf(error);
    // Codes outside the reserved range, and "internal error", are the tool's own.
    const code = Number(asObject(reply.message.error).code);
    return { failure: code === -32603 || code >= -32000 || code < -32768 ? { ...failure, side: 'tool' } : failure };
  }
  const isModern = reply.isModern ?? server.connection?.rpc.envelope !== undefined;
  const issues =
    kind === 'tools' && isPlainText(result, isModern)
      ? []
      : (await import('../protocol/spec-issues.ts')).resultIssues(kind, result, isModern);
  if (result.isError === true) return { failure: { side: 'tool', message: 'The tool reported an error.' }, issues };
  if (issues.length > 0)
    return { failure: { side: 'protocol', message: "The server's result breaks the MCP specification." }, issues };
  return kind === 'tools' ? checkOutput(item, result, checker) : {};
}

const LONG_CALL_MS = 10_000;

/** The advice that only a call can show the need for. */
export function observe({ report }: ProblemLog, { key, durationMs = 0, progress }: Run, { message }: Reply): void {
  if (durationMs > LONG_CALL_MS && !progress)
    report(problemOf('silent-long-call', `${key} took over ${formatDuration(LONG_CALL_MS)} and reported no progress.`));
  const { isError, content } = asObject(message.result);
  if (isError === true && !asArray(content).some((block) => asString(asObject(block).text)?.trim()))
    report(problemOf('unexplained-error', `${key} failed without saying why.`));
}
