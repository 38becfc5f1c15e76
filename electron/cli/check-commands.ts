import { type Finding, isConvention, type TokenCosts } from '#shared/checks.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { formatCount, plural } from '#shared/format.ts';
import { DIRECTORY_NAMES, describeBasis, HOST_NAMES, isRunnable } from '#shared/hosts.ts';
import { stringifyJson } from '#shared/json.ts';
import { checkLists, findingsOnHosts, observedFindings, tokenCosts } from '../host/checks/check-server.ts';
import { DIRECTORIES, directoryFindings } from '../host/checks/directories.ts';
import { checkFor, type HostCheck } from '../host/checks/for-hosts.ts';
import { isSwitchedOff } from '../host/checks/host-findings.ts';
import { chosenHosts, rulesOff } from '../host/checks/project.ts';
import { contractChanges } from '../host/contracts/changes.ts';
import { contractOf, readContract } from '../host/contracts/contract.ts';
import type { Host } from '../host/host.ts';
import { askForLogs, loggingRefused } from '../host/protocol/logging.ts';
import type { Server } from '../host/servers/server.ts';
import { runForReal, runnable } from './as-host-commands.ts';
import type { CheckedFor } from './options.ts';
import { formatColumns } from './output.ts';
import { EXIT, printable, printResult, showProgress } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { withServer } from './with-server.ts';

const LEVEL_NAMES = { error: 'error', warning: 'warning', info: 'advice' };
const SHOWN_OF_A_KIND = 10;
const CHART = { rows: 10, width: 30 };

function formatFindings(findings: Finding[]): string {
  const ordered = Object.keys(LEVEL_NAMES).flatMap((level) => findings.filter((finding) => finding.level === level));
  const byKind = new Map<string, Finding[]>();
  for (const finding of ordered) {
    const kind = `${finding.code} ${finding.fix}`;
    if (!byKind.get(kind)?.push(finding)) byKind.set(kind, [finding]);
  }
  const sections = [...byKind.values()].map((all) => {
    // Every error and every change is listed, since each must be dealt with.
    const { level = 'info', code, fix } = all[0] ?? {};
    const isChange = code === 'compatible-change';
    const shown = level === 'error' || isChange ? all : all.slice(0, SHOWN_OF_A_KIND);
    return [
      isChange ? 'compatible changes' : `${LEVEL_NAMES[level]} ${code}`,
      ...shown.map(({ place, message }) => `  ${place}: ${message}`),
      ...(all.length > shown.length ? [`  and ${formatCount(all.length - shown.length)} more; --json has all`] : []),
      ...(fix ? [`  Fix: ${fix}`] : []),
    ].join('\n');
  });
  return sections.map((section) => `${section}\n\n`).join('');
}

function formatCosts({ total, tools, deferredBy }: TokenCosts): string {
  const bar = (tokens: number) => '#'.repeat(Math.ceil((tokens / (tools[0]?.tokens ?? 1)) * CHART.width));
  const rows = tools.slice(0, CHART.rows).map(({ key, tokens }) => [`  ${key}`, String(tokens), bar(tokens)]);
  return `An estimated ${plural(total, 'token')} in each request to a model, except in ${deferredBy}\n${formatColumns(rows)}`;
}

const formatVerdicts = (checks: HostCheck[]) =>
  checks
    .flatMap(({ verdict, basis, surprises = [] }) => [
      `${verdict} (${describeBasis(basis)})\n`,
      ...surprises.map((surprise) => `  ${surprise}\n`),
    ])
    .join('') + (checks.length > 0 ? '\n' : '');

const formatForPerson = (forPerson: { directory: string; questions: string[] }[]) =>
  forPerson
    .map(({ directory, questions }) => [`Only a person can judge, for ${directory}:`, ...questions].join('\n  [ ] '))
    .map((section) => `${section}\n\n`)
    .join('');

export function check(target: Target, options: TargetOptions & { against?: string; for?: CheckedFor[] }) {
  const { for: asked = [], real } = options;
  const earlier = options.against === undefined ? undefined : readContract(options.against);
  const directories = DIRECTORY_NAMES.filter((name) => asked.includes(name));
  const named = HOST_NAMES.filter(
    (host) => asked.includes(host) || directories.some((name) => DIRECTORIES[name].host === host),
  );
  if (real && asked.length === 0) throw new Fault('configuration', '--real goes with --for.');
  if (real) named.forEach(runnable);
  // One host alone is connected as from the start.
  const as = named.length === 1 && !asked.includes('all') && !earlier ? named[0] : undefined;
  // That its handshake is refused is a finding, as it is among several.
  const connect = (server: Server) =>
    server.start().catch((error) => {
      if (!as || failureOf(error).side !== 'protocol') throw error;
      return server.connectAs(undefined);
    });
  const report = async (server: Server, parts: Host) => {
    const { secrets } = parts;
    const folder = server.entry.owner?.path ?? process.cwd();
    const [off, chosen] = [rulesOff(folder), chosenHosts(folder)];
    const hosts = HOST_NAMES.filter((host) => named.includes(host) || (asked.includes('all') && chosen.includes(host)));
    const listed = [
      ...(await checkLists(server, { readsSkills: true })).filter(
        ({ code }) => asked.includes('vscode') || !isConvention(code),
      ),
      ...(asked.length === 0 ? await findingsOnHosts(server, chosen) : []),
    ];
    const connection = await server.start();
    await askForLogs(connection, 'debug').catch((error) => server.log.report(loggingRefused(error)));
    const changes = earlier ? contractChanges(earlier, await contractOf(server)) : [];
    const found = [...changes, ...observedFindings(server), ...listed];
    const tokens = await tokenCosts(server);
    const checks: HostCheck[] = [];
    for (const host of hosts) {
      showProgress(`Connecting as ${host}`);
      checks.push(
        await checkFor(host, server, real && isRunnable(host) ? () => runForReal(parts, host, server) : undefined),
      );
      for (const name of directories)
        if (DIRECTORIES[name].host === host) found.push(...(await directoryFindings(name, server)));
    }
    const problems = secrets.hide(
      [...found, ...checks.flatMap(({ findings }) => findings)].filter((finding) => !isSwitchedOff(finding, off)),
    );
    const verdicts = secrets.hide(checks);
    const forPerson = directories.map((name) => ({
      directory: DIRECTORIES[name].label,
      questions: DIRECTORIES[name].forPerson,
    }));
    // They are in the report, and need not be repeated as warnings.
    server.log.problems = [];
    const count = (level: string) => problems.filter((problem) => problem.level === level).length;
    const summary = `${plural(count('error'), 'error')}, ${plural(count('warning'), 'warning')}${earlier ? `, ${plural(changes.filter(({ code }) => code !== 'hidden-value').length, 'change')} since ${options.against}` : ''}`;
    await printResult(
      options.json
        ? `${JSON.stringify({ problems, tokens, hosts: verdicts.map(({ findings: _, ...verdict }) => verdict), forPerson })}\n`
        : printable(
            `${formatVerdicts(verdicts)}${formatFindings(problems)}${formatForPerson(forPerson)}${formatCosts(tokens)}\n${summary}\n`,
          ),
    );
    return count('error') > 0 ? EXIT.serverError : EXIT.success;
  };
  return withServer(target, { ...options, as }, report, connect);
}

export function snapshot(target: Target, options: TargetOptions): Promise<number> {
  return withServer(target, options, async (server, { secrets }) => {
    await printResult(`${stringifyJson(secrets.hide(await contractOf(server)), 2)}\n`);
    return EXIT.success;
  });
}
