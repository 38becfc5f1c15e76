import { withCount } from '#shared/checks.ts';
import { describeProblem } from '#shared/config/definition.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { describeDenial, RULE_FOR } from '#shared/sandbox.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import type { Host } from '../host/host.ts';
import { TimedOut } from '../host/protocol/rpc.ts';
import type { Server } from '../host/servers/server.ts';
import { command } from './command.ts';
import type { Kept } from './kept/kept.ts';
import { EXIT, printFailure, printWarning, showProgress } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { createTerminalHost, findServer, printTraffic } from './terminal-host.ts';

export function exitStatus(error: unknown, wasConnected: boolean): number {
  const { side } = failureOf(error);
  if (error instanceof TimedOut) return EXIT.connection;
  if (side === 'configuration' || side === 'arguments' || side === 'workbench') return EXIT.usage;
  if (side === 'tool') return EXIT.serverError;
  return wasConnected && side === 'protocol' ? EXIT.serverError : EXIT.connection;
}

/** How many times each had happened when it was last told. */
const told = new WeakMap<object, number>();

/** What the server did wrong without failing a request, since that was last said. */
export function printTroubles(server: Server): void {
  const news = (trouble: object, count = 1) => {
    const before = told.get(trouble) ?? 0;
    told.set(trouble, count);
    return count - before;
  };
  for (const problem of server.log.problems) {
    const count = news(problem, problem.count);
    if (count > 0) printWarning(withCount({ ...problem, count }).message);
  }
  for (const denial of server.log.denials.filter((each) => news(each) > 0))
    printWarning(
      describeDenial(denial) +
        (denial.allowance ? ` To allow it, add "${denial.allowance}" to ${RULE_FOR[denial.kind]}.` : ''),
    );
}

type Job = (server: Server, host: Host) => Promise<number>;
type Connect = (server: Server, host: Host) => Promise<unknown>;

/** Does one job on the kept server that the target names. On any other, it leaves no process behind. */
export async function withServer(target: Target, options: TargetOptions, job: Job, connect?: Connect) {
  const { kept } = command();
  if (kept?.serves(target, options)) return withKept(kept, options, job);
  const host = createTerminalHost(options);
  const server = await findServer(host, target, options);
  const { problems, settingsFile } = host.configuration;
  for (const problem of problems.filter(({ file }) => file === settingsFile)) printWarning(describeProblem(problem));
  server.givenProtocol = options.protocol;
  server.givenHost = options.as;
  try {
    return await reporting(server, host, job, connect ?? (() => server.start()));
  } finally {
    await server.stop();
  }
}

async function withKept(kept: Kept, options: TargetOptions, job: Job): Promise<number> {
  const { host, recording } = kept;
  const running = command();
  running.hide = host.secrets.hide;
  if (options.verbose) {
    const print = (entry: TrafficEntry) => running.within(() => printTraffic(entry));
    recording.listeners.add(print);
    running.cleanUps.push(() => recording.listeners.delete(print));
  }
  return reporting(await kept.server(options), host, job, (server) => kept.connect(server));
}

const calledOff = ({ entry, isUp }: Server) =>
  new Fault('process', `${entry.name} was ${isUp ? 'restarted' : 'stopped'} before it answered.`, {
    hint: 'The request was not sent again.',
  });

/** Connects, does the job, and reports what went wrong on the way. */
async function reporting(server: Server, host: Host, job: Job, connect: Connect): Promise<number> {
  let wasConnected = false;
  try {
    showProgress('Connecting');
    await connect(server, host);
    wasConnected = true;
    showProgress('Reading its lists');
    return await job(server, host);
  } catch (thrown) {
    const error = thrown instanceof Cancelled && command().kept ? calledOff(server) : thrown;
    printFailure(failureOf(error));
    return exitStatus(error, wasConnected);
  } finally {
    showProgress('');
    printTroubles(server);
  }
}
