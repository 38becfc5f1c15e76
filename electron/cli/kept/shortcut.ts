// A command on a kept server runs in its keeper, so this process loads neither the host nor the parser.

import { failureOf } from '#shared/failure.ts';
import { command } from '../command.ts';
import { EXIT, printFailure, printLastFailure } from '../report.ts';
import { runInKeeper } from './client.ts';

const IN_KEEPER = [
  'list',
  'show',
  'call',
  'read',
  'prompt',
  'more',
  'subscribe',
  'traffic',
  'check',
  'snapshot',
  'screenshot',
];
/** These need another handshake, and so a process of their own. */
const RECONNECTING = /^--((as|for|real|protocol)(=|$)|$)/;

/** Returns the exit status, or undefined if the command line is not for a kept server. */
export async function passedToKeeper(args: string[]): Promise<number | undefined> {
  const at = args.findLastIndex((word) => /^--server(=|$)/.test(word));
  const name = args[at] === '--server' ? args[at + 1] : args[at]?.slice('--server='.length);
  if (!name || !IN_KEEPER.includes(args[0] ?? '') || args.some((word) => RECONNECTING.test(word))) return undefined;
  try {
    return await runInKeeper(name, args);
  } catch (error) {
    printFailure(failureOf(error));
    if (args.includes('--json') && !command().hasPrinted) await printLastFailure();
    return EXIT.connection;
  }
}
