import { type Definition, describeProblem } from '#shared/config/definition.ts';
import { describeIssue, type Failure, failureOf } from '#shared/failure.ts';
import { argumentSchema } from '#shared/items.ts';
import { asObject, isObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LISTS, type ListKind } from '#shared/mcp.ts';
import { describeProgress } from '#shared/run.ts';
import { describeDenial, RULE_FOR } from '#shared/sandbox.ts';
import type { Host } from '../host/host.ts';
import { TimedOut } from '../host/protocol/wire.ts';
import { type Invocation, invoke, parseArguments, refuseExcludedTool } from '../host/runs/invoke.ts';
import { judge } from '../host/runs/judge.ts';
import type { Server } from '../host/servers/server.ts';
import { formatList, formatResult } from './output.ts';
import { EXIT, printDiagnostic, printFailure, printResult } from './report.ts';
import type { Pair, TargetOptions } from './target.ts';
import { createTerminalHost, findServer } from './terminal-host.ts';
import { typedArguments } from './typed-arguments.ts';

type Target = Definition | string | undefined;

export interface UseOptions extends TargetOptions {
  args?: string;
  arg?: Pair[];
}

function exitStatus(error: unknown, wasConnected: boolean): number {
  const { side } = failureOf(error);
  if (side === 'configuration' || side === 'arguments' || side === 'workbench') return EXIT.usage;
  if (side === 'tool') return EXIT.serverError;
  return wasConnected && side === 'protocol' && !(error instanceof TimedOut) ? EXIT.serverError : EXIT.connection;
}

/** Connects, does one job, reports what went wrong on the way, and leaves no process behind. */
export async function withServer(
  target: Target,
  options: TargetOptions,
  job: (server: Server, host: Host) => Promise<number>,
  connect = (server: Server) => server.start(),
) {
  const host = createTerminalHost(options);
  const server = await findServer(host, target, options);
  const { problems, settingsFile } = host.configuration;
  for (const problem of problems.filter(({ file }) => file === settingsFile))
    printDiagnostic(`warning: ${describeProblem(problem)}`);
  server.givenProtocol = options.protocol;
  let wasConnected = false;
  try {
    await connect(server);
    wasConnected = true;
    return await job(server, host);
  } catch (error) {
    printFailure(host.masker.maskAll(failureOf(error)));
    return exitStatus(error, wasConnected);
  } finally {
    for (const { message, count } of server.problems)
      printDiagnostic(`warning: ${message}${count > 1 ? ` (${count} times)` : ''}`);
    for (const denial of server.denials)
      printDiagnostic(
        `warning: ${describeDenial(denial)} ${denial.allowance ? `To allow it, add "${denial.allowance}" to ${RULE_FOR[denial.kind]}.` : ''}`,
      );
    await server.stop();
  }
}

export function list(kind: ListKind, target: Target, options: TargetOptions): Promise<number> {
  return withServer(target, options, async (server, { masker }) => {
    const { field, noun, label } = LISTS[kind];
    const items = server.offers(kind) ? await server.catalog[kind].current() : [];
    await printResult(options.json ? `${stringifyJson({ [field]: items })}\n` : formatList(kind, items));
    if (items.length === 0)
      printDiagnostic(`The server ${server.offers(kind) ? 'lists' : 'offers'} no ${label.toLowerCase()}.`);
    for (const [key, problems] of await server.catalog[kind].allProblems()) {
      for (const problem of problems) printDiagnostic(masker.mask(`warning: ${noun} ${key}: ${problem}`));
    }
    return EXIT.success;
  });
}

/** What is not listed is still asked for, so that the server's own answer shows. */
async function findItem(server: Server, kind: ListKind, key: string): Promise<JsonObject> {
  if (kind === 'resources') return { uri: key };
  const listed = await server.catalog[kind].current().catch((error) => {
    if (exitStatus(error, true) === EXIT.connection) throw error;
    printDiagnostic(`warning: ${server.catalog[kind].state?.failure?.message}`);
    return undefined;
  });
  const item = listed?.map(asObject).find(({ name }) => name === key);
  if (listed && !item) printDiagnostic(`warning: The server lists no ${LISTS[kind].noun} named "${key}".`);
  return item ?? { name: key };
}

/** Arguments are checked only after a failure, where they may be its cause. */
async function blameArguments(
  failure: Failure,
  { kind, item, arguments: text }: Invocation,
  host: Host,
): Promise<Failure> {
  const { issues } = await host.services.checkSchema(stringifyJson(argumentSchema(kind, item)), text);
  if (issues.length === 0) return failure;
  return {
    ...failure,
    side: 'arguments',
    hint: `The arguments break the schema: ${issues.map(describeIssue).join('; ')}.`,
  };
}

/** The call, read or prompt that a command line asks for. */
export async function invocationOf(
  server: Server,
  kind: ListKind,
  key: string,
  { args = '{}', arg }: UseOptions,
): Promise<Invocation> {
  const { masker } = server.context;
  const given = parseArguments(args);
  const item = await findItem(server, kind, key);
  const text = arg ? stringifyJson({ ...given, ...typedArguments(argumentSchema(kind, item), arg) }) : args;
  masker.addSchema(item.inputSchema);
  masker.addArguments(text);
  const invocation = { server, kind, item, arguments: text };
  refuseExcludedTool(invocation);
  return invocation;
}

export function use(kind: ListKind, key: string, target: Target, options: UseOptions): Promise<number> {
  const { args = '{}', json } = options;
  // Before anything is started.
  parseArguments(args);
  return withServer(target, options, async (server, host) => {
    const { masker, services } = host;
    const invocation = await invocationOf(server, kind, key, options);
    const reply = await invoke(invocation, {
      onProgress(progress) {
        if (process.stderr.isTTY) printDiagnostic(masker.mask(`progress: ${describeProgress(progress)}`));
      },
    });
    const { result, error } = reply.message;
    if (json) await printResult(`${stringifyJson(error == null ? (result ?? null) : { error })}\n`);
    else if (isObject(result)) await printResult(formatResult(kind, result, process.stdout.isTTY));

    const { failure, issues = [], warning } = masker.maskAll(await judge(invocation, reply, services.checkSchema));
    if (warning) printDiagnostic(`warning: ${warning}`);
    if (!failure) return EXIT.success;
    printFailure(issues.length > 0 ? failure : await blameArguments(failure, invocation, host), issues);
    return EXIT.serverError;
  });
}
