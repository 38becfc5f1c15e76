import { findProgram } from './executable.ts';

const IS_IN_CHROMIUM = process.platform === 'linux' && process.versions.electron && !process.env.ELECTRON_RUN_AS_NODE;
const closing = (kept: number) =>
  `for n in /proc/self/fd/*; do n=\${n##*/}; ((n >= ${kept})) && exec {n}>&-; done; exec "$@"`;

/**
 * On Linux, Chromium leaves its sockets and files open to whatever its process starts. A server would hold the display
 * and the profile even in a sandbox, and its copy of a page's channel hides that page's crash. Node cannot close them,
 * so bash does, and then becomes the program.
 */
export function withOwnDescriptors(file: string, args: string[], streams = 3): [string, string[]] {
  const bash = IS_IN_CHROMIUM && findProgram('bash', { PATH: `/bin:${process.env.PATH}` });
  return bash ? [bash, ['--norc', '-p', '-c', closing(streams), 'mcp-workbench', file, ...args]] : [file, args];
}
