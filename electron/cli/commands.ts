import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { argumentSchema, describedBy } from '#shared/items.ts';
import { asArray, asObject, isObject, type JsonObject, stringifyJson } from '#shared/json.ts';
import { CATALOG_KINDS, type CatalogKind, LISTS, type ListKind } from '#shared/mcp.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import { describeDuration, describeProgress, type Run } from '#shared/run.ts';
import { isSkillUri } from '#shared/skills.ts';
import type { Host } from '../host/host.ts';
import { parseArguments } from '../host/runs/invoke.ts';
import type { AnsweredRun, RunRequest } from '../host/runs/runs.ts';
import type { Server } from '../host/servers/server.ts';
import { readTextFile } from '../host/storage/text-file.ts';
import { Answering, readAnswer } from './answering.ts';
import { command } from './command.ts';
import { printLong } from './long-output.ts';
import { formatList, formatResult } from './output.ts';
import { EXIT, printDiagnostic, printFailure, printResult, printWarning, showProgress, stderrLines } from './report.ts';
import type { Pair, Target, TargetOptions } from './target.ts';
import { withTypedArguments } from './typed-arguments.ts';
import { withServer } from './with-server.ts';

export interface UseOptions extends TargetOptions {
  args?: string;
  arg?: Pair[];
  answer?: string[];
  save?: string;
  ignore?: string[];
  testEnv?: Pair[];
}

export function list(kind: CatalogKind, target: Target, options: TargetOptions): Promise<number> {
  return withServer(target, options, async (server) => {
    const { field, noun, label } = LISTS[kind];
    const items = await server.listed(kind);
    if (options.json) await printResult(`${stringifyJson({ [field]: items })}\n`);
    else await printLong(formatList(kind, items), options);
    if (items.length === 0)
      printDiagnostic(`The server ${server.offers(kind) ? 'lists' : 'offers'} no ${label.toLowerCase()}.`);
    for (const [key, problems] of await server.catalog[kind].allProblems()) {
      for (const problem of problems) printWarning(`${noun} ${key}: ${problem}`);
    }
    return EXIT.success;
  });
}

/** Prints a skill's entry, and verifies its SKILL.md. */
async function showSkill(server: Server, key: string, { json }: TargetOptions): Promise<number> {
  const { entry, faults, directoryFailure } = await (await import('../host/skills/skills.ts')).openSkill(server, key);
  await printResult(`${stringifyJson(entry, json ? undefined : 2)}\n`);
  if (directoryFailure) printWarning(directoryFailure);
  for (const { message } of faults) printFailure({ side: 'protocol', message });
  return faults.length > 0 ? EXIT.serverError : EXIT.success;
}

/** One item as the server lists it, found by its name or address. */
export function show(name: string, target: Target, options: TargetOptions & { kind?: CatalogKind }): Promise<number> {
  return withServer(target, options, async (server) => {
    const names: string[] = [];
    const kinds: readonly CatalogKind[] = options.kind ? [options.kind] : CATALOG_KINDS;
    for (const kind of kinds) {
      const listing = server.listed(kind);
      const isOptional = kind === 'skills' ? !options.kind || isSkillUri(name) : kind === 'templates' && !options.kind;
      const items = (await (isOptional ? listing.catch(() => []) : listing)).map(asObject);
      const keys = items.map((item) => String(item[LISTS[kind].identity]));
      const isNamed = items.map((item) => describedBy(kind, item).name === name);
      const named = keys.filter((_, index) => isNamed[index]);
      const index = keys.includes(name) ? keys.indexOf(name) : isNamed.indexOf(true);
      for (const key of keys) names.push(key);
      if (index < 0) continue;
      if (kind === 'skills' && new Set(named).size > 1)
        throw new Fault('configuration', `Several skills are named "${name}". Give a URI: ${named.join(', ')}.`);
      if (kind === 'skills')
        return showSkill(server, [...(await server.catalog.skills.known()).keys()][index] ?? name, options);
      await printResult(`${stringifyJson(items[index], options.json ? undefined : 2)}\n`);
      for (const problem of await server.catalog[kind].problemsOf(keys[index] ?? '')) printWarning(problem);
      return EXIT.success;
    }
    if (kinds.includes('skills') && server.offers('skills') && isSkillUri(name))
      return showSkill(server, name, options);
    throw new Fault(
      'configuration',
      `The server lists nothing named "${name}".${didYouMean(nearestName(name, names))}`,
    );
  });
}

/** Reads `--args @FILE` and `--args -`, and refuses what is wrong before anything is started. */
export async function withArgumentsRead<Options extends UseOptions>(options: Options): Promise<Options> {
  const { args: given = '{}', answer = [], save, ignore, testEnv } = options;
  const file = given.startsWith('@') ? given.slice(1) : undefined;
  const args = given === '-' ? await command().terminal.readInput() : file === undefined ? given : readTextFile(file);
  if (args === undefined) throw new Fault('arguments', `--args names the file ${file}, which does not exist.`);
  if ((ignore || testEnv) && save === undefined)
    throw new Fault('configuration', `${ignore ? '--ignore' : '--test-env'} goes with --save.`);
  parseArguments(args);
  answer.forEach(readAnswer);
  return { ...options, args };
}

export const argumentsFor = (kind: ListKind, item: JsonObject, { args = '{}', arg }: UseOptions) =>
  arg
    ? stringifyJson(withTypedArguments(argumentSchema(kind, item), parseArguments(args), arg, String(item.name)))
    : args;

/** Makes the call, read or prompt that a command line asks for. `rewrite` gives the arguments as another host sends them. */
export async function runAsked(
  { runs }: Host,
  { server, kind, key, locale }: Pick<RunRequest, 'server' | 'kind' | 'key' | 'locale'>,
  options: UseOptions,
  rewrite = (written: string) => written,
): Promise<AnsweredRun> {
  const { kept, signal, within } = command();
  const answering = new Answering(options.answer?.map(readAnswer) ?? []);
  showProgress(`Waiting for ${key}`);
  const request: RunRequest = {
    ...{ server, kind, key, locale, signal },
    by: 'command',
    arguments: (item) => rewrite(argumentsFor(kind, item, options)),
    answers: answering.answers,
    elicit: answering.elicit,
    timeoutMs: options.timeout === undefined ? undefined : options.timeout * 1000,
    onProgress: (progress) => within(() => showProgress(`${key}: ${describeProgress(progress)}`)),
  };
  const run = () => runs.answer(request, (ended) => answering.judge(ended));
  return kept && options.answer ? kept.inTurn(run) : run();
}

/** Returns the exit status. */
export function printVerdict({ warning, failure, issues }: Pick<Run, 'warning' | 'failure' | 'issues'>): number {
  if (warning) printWarning(warning);
  if (failure) printFailure(failure, issues);
  return failure ? EXIT.serverError : EXIT.success;
}

function describeSuccess({ run, stderr, notifications }: AnsweredRun): string {
  const sent = notifications.map(({ method, summary }) => `It sent ${method} ${truncate(summary, 200)}`.trim());
  return [`ok (${describeDuration(run)})`, ...new Set(sent), ...stderrLines(stderr)].join('\n');
}

export async function use(kind: ListKind, key: string, target: Target, given: UseOptions): Promise<number> {
  const options = await withArgumentsRead(given);
  if (options.save !== undefined) (await import('./save-option.ts')).checkSaving(options.save, options.ignore);
  return withServer(target, options, async (server, host) => {
    const { kept, isScreen, isModel, terminal } = command();
    const answered = await runAsked(host, { server, kind, key }, options);
    const { run, reply } = answered;
    const { result, error } = reply.message;
    if (kept && !run.failure && !options.json) printDiagnostic(describeSuccess(answered));
    const status = printVerdict(run);
    if (options.save !== undefined) {
      const earlier = kept?.saved.get(options.save) ?? [];
      const { saveCall } = await import('./save-option.ts');
      printDiagnostic(await saveCall(options.save, answered, server, { ...options, earlier }));
      kept?.saved.set(options.save, [...earlier, answered]);
    }
    if (options.json) await printResult(`${stringifyJson(error == null ? (result ?? null) : { error })}\n`);
    else if (isObject(result)) {
      const isRead = isScreen || isModel === true;
      // A resource that goes into a file or pipe is never cut.
      const full = options.full || (kind === 'resources' && !isRead);
      await printLong(formatResult(kind, result, isRead), { full });
      const images = asArray(result.content).filter((block) => asObject(block).type === 'image');
      if (isModel && !run.failure) for (const image of images) terminal.attach?.(asObject(image));
    }
    return status;
  });
}
