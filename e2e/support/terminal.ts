import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CLI } from './test.ts';

/** Runs the command line in a real terminal, which `script` makes. */
export function inTerminal(args: string[], sandbox) {
  const line = [process.execPath, CLI, ...args].map((word) => `'${word}'`).join(' ');
  const child = spawn(
    'script',
    process.platform === 'linux' ? ['-qec', line, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', line],
    { env: sandbox.env, cwd: sandbox.project },
  );
  let screen = '';
  child.stdin.on('error', () => {});
  child.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  return { screen: () => screen, type: (text) => void child.stdin.write(`${text}\n`), ended: once(child, 'close') };
}
