import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const fixture = (name: string) => path.join(ROOT, 'e2e/fixtures', name);
export const published = (name: string) => path.join(ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js');

/** Starts a program and waits until its output matches. */
export async function startProcess(command: string, args: string[], { env = process.env, ready = /./, input = '' }) {
  const child = spawn(command, args, { env });
  let output = '';
  child.stdin.on('error', () => {}).end(input);
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        if (ready.test(output)) resolve(undefined);
      });
    }
    if (ready.test('')) child.on('spawn', resolve);
    child.on('error', reject).on('exit', () => reject(new Error(`${command} ended early: ${output}`)));
  });
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
  };
  return { output: () => output, stop };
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
