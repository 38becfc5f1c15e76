import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes, truncate } from '#shared/format.ts';
import { LIMITS } from '#shared/limits.ts';
import { deferred, settlesWithin, takingTurns } from '../waiting.ts';
import { BuildLog } from './build-log.ts';
import type { Channel, ChannelListener, Outgoing } from './channel.ts';
import { withOwnDescriptors } from './descriptors.ts';
import { locateCommand, type ProcessLaunch } from './executable.ts';
import { LineSplitter } from './lines.ts';
import { AS_TREE, killTree, type Reaper, startReaper } from './reaper.ts';

const STDERR_LINES_KEPT = 20;
const STDERR_LINE_LENGTH = 16_384;
const GRACE_MS = 1000;

/** `spawn` holds the thread until the system has started the program. */
const turnToSpawn = takingTurns();

export class StdioChannel implements Channel {
  readonly transport = 'stdio';
  private child?: ChildProcess;
  private reaper?: Reaper;
  private readonly stderrTail: string[] = [];
  /** Until the server first answers. */
  private buildLog? = new BuildLog();
  private readonly exited = deferred<string>();
  private drained: Promise<unknown> = Promise.resolve();
  private closing?: Promise<void>;

  constructor(
    private readonly launch: ProcessLaunch,
    private readonly listener: ChannelListener,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { args, cwd, env, preamble } = this.launch;
    const file = locateCommand(this.launch);
    await turnToSpawn();
    if (this.closing) return;
    try {
      const child = spawn(...withOwnDescriptors(file, args), { cwd, env, ...AS_TREE });
      if (child.pid === undefined) await once(child, 'spawn');
      this.child = child;
      this.reaper = startReaper();
      this.supervise(child, this.reaper);
      if (preamble) await this.send({ text: preamble });
    } catch (error) {
      const missingInterpreter = (error as NodeJS.ErrnoException).code === 'ENOENT';
      const reason = missingInterpreter ? 'the interpreter named on its first line was not found' : messageOf(error);
      throw new Fault('process', `${file} could not be started: ${reason}.`);
    }
  }

  async send({ text }: Outgoing): Promise<void> {
    this.child?.stdin?.write(`${text}\n`);
  }

  close(): Promise<void> {
    if (this.closing && this.child) void killTree(this.child);
    this.closing ??= this.end(GRACE_MS);
    return this.closing;
  }

  private supervise(child: ChildProcess, reaper: Reaper): void {
    reaper.watch(child);
    // A broken pipe is reported as the exit that caused it.
    child.stdin?.on('error', () => {});
    child.on('error', (error) => this.exited.resolve(`failed: ${error.message}`));
    child.on('exit', (code, signal) =>
      this.exited.resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`),
    );
    const { oversized, skipped, bytes } = this.listener;
    const received = (line: string) => {
      if (this.listener.received(line)) this.buildLog = undefined;
      this.buildLog?.hear(line);
    };
    const messages = new LineSplitter(LIMITS.messageBytes, received, oversized, skipped);
    const stdoutEnded = this.read(child.stdout, messages, bytes);
    const onLongLine = (start: string) =>
      this.onStderr(`${start}… (skipped: longer than ${formatMebibytes(LIMITS.messageBytes)})`);
    const stderrEnded = this.read(child.stderr, new LineSplitter(LIMITS.messageBytes, this.onStderr, onLongLine));
    this.drained = Promise.all([stdoutEnded, stderrEnded]);
    void this.reportEnd(stdoutEnded);
  }

  private async read(stream: Readable | null, lines: LineSplitter, onChunk?: (chunk: Buffer) => void) {
    try {
      for await (const chunk of stream ?? []) {
        onChunk?.(chunk);
        lines.push(chunk);
        await this.listener.backlog();
      }
    } catch (error) {
      if (!this.closing)
        this.listener.observed({ kind: 'event', body: `Reading failed: ${messageOf(error)}`, failed: true });
    }
    lines.flush();
  }

  private readonly onStderr = (written: string): void => {
    const line = stripVTControlCharacters(written);
    this.buildLog?.hear(line);
    if (this.stderrTail.push(truncate(line, STDERR_LINE_LENGTH)) > STDERR_LINES_KEPT) this.stderrTail.shift();
    this.listener.observed({ kind: 'stderr', direction: 'in', body: line });
  };

  private async reportEnd(stdoutEnded: Promise<void>): Promise<void> {
    await Promise.race([this.exited.promise, stdoutEnded]);
    const how = (await settlesWithin(this.exited.promise, GRACE_MS)) ? await this.exited.promise : 'closed its stdout';
    if (this.closing) return;
    this.closing = this.end(0);
    await this.closing;
    const buildErrors = this.buildLog?.errors;
    this.listener.lost(
      buildErrors
        ? new Fault('process', 'The build failed.', { buildErrors })
        : new Fault('process', `The server ${how}.`, { stderr: this.stderrTail }),
    );
  }

  /** Closes stdin, then has the reaper signal whatever is left, then reads the last output. */
  private async end(graceMs: number): Promise<void> {
    this.child?.stdin?.end();
    if (this.child) await settlesWithin(this.exited.promise, graceMs);
    await this.reaper?.reap();
    await settlesWithin(this.drained, GRACE_MS);
    for (const stream of this.child?.stdio ?? []) stream?.destroy();
  }
}
