import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { Fault, messageOf } from '#shared/failure.ts';
import { LIMITS } from '#shared/limits.ts';
import { locateCommand, type ProcessLaunch } from '../transports/executable.ts';
import { LineSplitter } from '../transports/lines.ts';
import { killTree } from '../transports/reaper.ts';
import { deferred, settlesWithin } from '../waiting.ts';
import type { Capture } from './capture.ts';

/** A process that the server left behind may hold its pipes open. */
const DRAINING_MS = 1000;

/** Bytes are passed on first, and read afterwards. */
function relay(from: Readable, to: Writable, onLine: (line: string) => void): void {
  const lines = new LineSplitter(LIMITS.messageBytes, onLine, (start) => onLine(`${start}… (too long to record)`));
  from.pipe(to);
  to.on('error', () => from.resume());
  from.on('data', (chunk) => setImmediate(() => lines.push(chunk))).on('end', () => setImmediate(() => lines.flush()));
}

/** Stands between this process's own streams and a server. Returns the server's exit status. */
export async function tapStdio(launch: ProcessLaunch, capture: Capture): Promise<number> {
  const { command, args, cwd, env, preamble } = launch;
  const child = spawn(locateCommand(launch), args, { cwd, env, windowsHide: true });
  const { stdin, stdout, stderr } = child as { stdin: Writable; stdout: Readable; stderr: Readable };
  const [exited, closed] = [deferred<number>(), deferred()];
  child.on('error', (error) =>
    exited.reject(new Fault('process', `${command} could not be started: ${messageOf(error)}.`)),
  );
  child
    .on('exit', (code, signal) => exited.resolve(code ?? 128 + constants.signals[signal ?? 'SIGTERM']))
    .on('close', () => closed.resolve());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => (process.platform === 'win32' ? killTree(child) : child.kill(signal)));
  if (preamble) stdin.write(`${preamble}\n`);
  relay(process.stdin, stdin, (line) => capture.text('out', line));
  relay(stdout, process.stdout, (line) => capture.text('in', line));
  relay(stderr, process.stderr, (body) => capture.line({ kind: 'stderr', direction: 'in', body }));
  const status = await exited.promise;
  // Output that waits for a slow host is not cut off.
  while (!(await settlesWithin(closed.promise, DRAINING_MS)) && process.stdout.writableLength > 0);
  await new Promise((resolve) => process.stdout.write('', resolve));
  await new Promise(setImmediate);
  capture.end();
  capture.line({ kind: 'event', body: `The server ended with status ${status}.`, failed: status !== 0 });
  return status;
}
