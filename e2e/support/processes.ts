import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'mcp-workbench');
export const fixture = (name: string) => path.join(ROOT, 'e2e/fixtures', name);
export const published = (name: string) => path.join(ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js');

/** Resolves with the match, once a program's output has one. */
export function untilOutput(child: ChildProcess, ready: RegExp, heard = { output: '' }) {
  return new Promise<RegExpExecArray | null>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('data', (chunk) => {
        heard.output += chunk;
        if (ready.test(heard.output)) resolve(ready.exec(heard.output));
      });
    }
    if (ready.test('')) child.on('spawn', resolve);
    child.on('error', reject).on('exit', () => reject(new Error(`${child.spawnfile} ended early: ${heard.output}`)));
  });
}

/** Starts a program and waits until its output matches. */
export async function startProcess(
  command: string,
  args: string[],
  { env = process.env, cwd = '.', ready = /./, input = '' },
) {
  const child = spawn(command, args, { env, cwd });
  const heard = { output: '' };
  child.stdin.on('error', () => {}).end(input);
  await untilOutput(child, ready, heard);
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
  };
  return { output: () => heard.output, stop };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** The live processes whose command line holds the marker. */
export function processesWith(marker: string) {
  const lines = spawnSync('ps', ['-A', '-ww', '-o', 'stat=', '-o', 'args='], { encoding: 'utf8' }).stdout.split('\n');
  return lines.filter((line) => line.includes(marker) && !line.trim().startsWith('Z'));
}
