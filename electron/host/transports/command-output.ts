import { homedir } from 'node:os';
import spawn from 'cross-spawn';
import { Fault, messageOf } from '#shared/failure.ts';
import { filledLines, formatDuration, formatMebibytes } from '#shared/format.ts';
import { deferred } from '../waiting.ts';
import { withOwnDescriptors } from './descriptors.ts';
import { layerEnvironment, locateCommand } from './executable.ts';
import { AS_TREE, killTree } from './reaper.ts';

const DEADLINE_MS = 30_000;
const OUTPUT_BYTES = 2 ** 20;

interface Options {
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  limitBytes?: number;
}

/** Returns what a program prints. Without `args`, the command is a line that the user typed, and a shell reads it. */
export async function commandOutput(
  command: string,
  { args, cwd, env: variables, limitBytes = OUTPUT_BYTES }: Options,
): Promise<string> {
  const env = layerEnvironment(process.env, variables);
  const program = args ? locateCommand({ command, args, cwd: cwd ?? homedir(), env }) : command;
  const shell = !args && process.platform === 'win32';
  const line = args || shell ? withOwnDescriptors(program, args ?? []) : withOwnDescriptors('/bin/sh', ['-c', program]);
  const child = spawn(...line, { ...AS_TREE, cwd, env, shell, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = deferred<string>();
  const written = { stdout: '', stderr: '' };
  const fail = (what: string) =>
    output.reject(new Fault('process', `The command ${what}.`, { stderr: filledLines(written.stderr).slice(-10) }));
  const giveUp = (why: string) => {
    fail(why);
    child.stdout?.destroy();
    child.stderr?.destroy();
    void killTree(child);
  };
  const timer = setTimeout(giveUp, DEADLINE_MS, `did not end within ${formatDuration(DEADLINE_MS)}`);
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      written[name] += text;
      if (written[name].length > limitBytes) giveUp(`printed more than ${formatMebibytes(limitBytes)}`);
    });
  }
  child.on('error', (error) => fail(`could not be started: ${messageOf(error)}`));
  child.on('close', (status, signal) =>
    status === 0
      ? output.resolve(written.stdout.replace(/\r?\n$/, ''))
      : fail(`ended with ${signal ?? `status ${status}`}`),
  );
  return output.promise.finally(() => clearTimeout(timer));
}
