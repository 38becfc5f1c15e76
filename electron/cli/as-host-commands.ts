import { Fault } from '#shared/failure.ts';
import { formatCount } from '#shared/format.ts';
import {
  type Basis,
  describeBasis,
  HOST_LABELS,
  type HostName,
  isRunnable,
  type RealRun,
  RUNNABLE_HOSTS,
  type RunnableHost,
  type SeenResult,
} from '#shared/hosts.ts';
import { asObject, stringifyJson } from '#shared/json.ts';
import { resultSeenBy, toolsSeenBy } from '../host/as-host/seeing.ts';
import { matters, verdictOn } from '../host/as-host/verdict.ts';
import type { Host } from '../host/host.ts';
import { REWRITES } from '../host/hosts/rewrites.ts';
import { parseArguments } from '../host/runs/invoke.ts';
import type { Server } from '../host/servers/server.ts';
import { command } from './command.ts';
import { argumentsFor, printVerdict, runAsked, type UseOptions, withArgumentsRead } from './commands.ts';
import { firstLineOf, formatColumns, formatResult } from './output.ts';
import { EXIT, printable, printDiagnostic, printResult, printWarning, showProgress } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { withServer } from './with-server.ts';

const LISTED_OF_A_CAUSE = 10;

export function runnable(host: HostName): RunnableHost {
  if (isRunnable(host)) return host;
  throw new Fault('configuration', `${HOST_LABELS[host]} has no program that runs without a window and an account.`, {
    hint: `--real works with ${RUNNABLE_HOSTS.join(', ')}.`,
  });
}

export async function runForReal(
  parts: Host,
  host: RunnableHost,
  server: Server,
  call?: { key: string; arguments: string },
): Promise<RealRun> {
  showProgress(`Running ${HOST_LABELS[host]}`);
  const { runInRealHost } = await import('../host/real-hosts/real-hosts.ts');
  const signal = new AbortController().signal;
  return runInRealHost(parts, { host, server, call: call && { ...call, by: 'command' }, signal });
}

function printSource(host: HostName, basis: Basis, surprises: string[] = []): void {
  for (const surprise of surprises) printWarning(surprise);
  printDiagnostic(`As ${HOST_LABELS[host]}'s model gets it (${describeBasis(basis)}).`);
}

export function listAs(host: HostName, target: Target, options: TargetOptions): Promise<number> {
  if (options.real) runnable(host);
  return withServer(target, options, async (server, parts) => {
    const real = options.real ? await runForReal(parts, runnable(host), server) : undefined;
    const seen = real?.tools ?? (await toolsSeenBy(host, server));
    const { tools, lost, instructions = null, notes, basis } = seen;
    const { text: verdict, level } = verdictOn(seen);
    if (options.json) {
      const surprises = real?.surprises;
      await printResult(`${stringifyJson({ tools, lost, instructions, notes, verdict, host, basis, surprises })}\n`);
      return EXIT.success;
    }
    const rows = tools.map(({ name, description, notes: own }) => [
      name,
      own.some(matters) ? 'changed' : '',
      firstLineOf(description),
    ]);
    const gone = lost.map(({ from, reason }) => [from, 'lost', reason]);
    const causes = new Map<string, number>();
    const shown = gone.filter(([, , reason = '']) => {
      causes.set(reason, (causes.get(reason) ?? 0) + 1);
      return Number(causes.get(reason)) <= LISTED_OF_A_CAUSE;
    });
    const more =
      gone.length > shown.length ? `and ${formatCount(gone.length - shown.length)} more; --json has all\n` : '';
    await printResult(printable(`${verdict}\n\n${formatColumns([...rows, ...shown])}${more}`));
    printSource(host, basis, real?.surprises);
    if (level !== 'fine') printDiagnostic(`\`check --for ${host}\` gives each reason and its fix.`);
    return EXIT.success;
  });
}

async function printSeen(seen: SeenResult, { json }: UseOptions, surprises?: string[]): Promise<void> {
  const { host, basis, content, isError, notes } = seen;
  if (json) return printResult(`${stringifyJson({ content, isError, notes, host, basis, surprises })}\n`);
  await printResult(formatResult('tools', { content }, command().isScreen));
  for (const { reason, fix = '' } of notes.filter(matters))
    printDiagnostic(`note: ${HOST_LABELS[host]}: ${reason}. ${fix}`.trim());
  printSource(host, basis, surprises);
}

/** `name` is the server's name for the tool, or the host's. */
export async function callAs(host: HostName, name: string, target: Target, given: UseOptions): Promise<number> {
  const options = await withArgumentsRead(given);
  if (options.save !== undefined)
    throw new Fault('configuration', '--save goes without --as: "test --as" uses the file.');
  if (options.real) runnable(host);
  return withServer(target, options, async (server, parts) => {
    const { tools, lost } = await toolsSeenBy(host, server);
    const offered = tools.find(({ from }) => from === name) ?? tools.find((tool) => tool.name === name);
    const key = offered?.from ?? name;
    const gone = (among: typeof lost) => {
      const { reason, fix } = among.find(({ from }) => from === key) ?? {};
      return reason === undefined
        ? new Fault('configuration', `The server lists no tool named "${name}".`)
        : new Fault('tool', `${HOST_LABELS[host]}'s model never gets ${key}: ${reason}.`, { hint: fix });
    };
    const tool = await server.catalog.tools.find(key);
    if (!tool || !(offered || options.real)) throw gone(lost);
    const written = argumentsFor('tools', tool, options);
    if (options.real) {
      const real = await runForReal(parts, runnable(host), server, { key, arguments: written });
      if (!real.result) throw gone(real.tools.lost);
      await printSeen(real.result, options, real.surprises);
      return real.result.isError ? EXIT.serverError : EXIT.success;
    }
    const sent = REWRITES[host].sendArguments?.(parseArguments(written), asObject(tool));
    const asSent = () => (sent ? stringifyJson(sent) : written);
    const { run, reply } = await runAsked(parts, { server, kind: 'tools', key }, options, asSent);
    const seen = await resultSeenBy(host, server, key, reply.message, run.durationMs);
    await printSeen(seen, options);
    return Math.max(printVerdict(run), seen.isError ? EXIT.serverError : EXIT.success);
  });
}
