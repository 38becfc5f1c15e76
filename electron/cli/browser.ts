import { once } from 'node:events';
import spawn from 'cross-spawn';
import { splitWords } from '#shared/config/command-line.ts';
import { systemProgram } from '../host/transports/windows.ts';
import { printDiagnostic, showProgress } from './report.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: [systemProgram('rundll32.exe'), 'url.dll,FileProtocolHandler'],
};

/** `BROWSER` is a program with any arguments, in which %s stands for the address. No shell sees the address. */
export async function openBrowser(url: string): Promise<void> {
  printDiagnostic(`Sign in at ${url}`);
  showProgress('Waiting for the browser');
  const words = process.env.BROWSER ? splitWords(process.env.BROWSER) : (OPENERS[process.platform] ?? ['xdg-open']);
  const [program = '', ...args] = words.includes('%s')
    ? words.map((word) => (word === '%s' ? url : word))
    : [...words, url];
  const child = spawn(program, args, { stdio: 'ignore', detached: true });
  child.unref();
  await once(child, 'spawn');
}
