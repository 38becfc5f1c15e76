import fs from 'node:fs';
import path from 'node:path';
import { Command, CommanderError } from 'commander';
import which from 'which';
import { Fault, failureOf } from '#shared/failure.ts';
import { own } from '#shared/json.ts';
import { description, version } from '../../package.json';
import { command as running } from './command.ts';
import { COMMANDS, NODE } from './command-table.ts';
import { COMMAND_GOES_LAST, repeated, withTarget } from './options.ts';
import { withSeparatorRestored } from './powershell.ts';
import { EXIT, printFailure, printLastFailure, printResult } from './report.ts';
import { readTarget, type TargetOptions } from './target.ts';
import { linkAmong, type OpenRequest } from './window-arguments.ts';

/** Plain Node starts Electron with the same arguments. Returns an exit status if it waits for the window to close. */
export type OpenWindow = (request: OpenRequest) => Promise<number> | undefined;

const OVERVIEW = `
Examples:
  mcp-workbench .                                       open the window on this folder
  mcp-workbench ${NODE}                       open it connected to a server
  mcp-workbench list tools --url http://localhost:3000/mcp
  mcp-workbench call add --arg a=1 --arg b=2 ${NODE}
  mcp-workbench call --help                             the options of one command

Exit status:
  0  success
  1  the server answered with an error or broke its schema, or a check, test or eval failed
  2  wrong usage or configuration
  3  no connection, a lost one, or a failed sign-in`;

/** Defining every command takes some milliseconds, so one that is named is defined alone. */
export function createProgram(named = ''): Command {
  const program = new Command('mcp-workbench')
    .exitOverride()
    .configureOutput({
      writeOut: (text) => void printResult(text),
      writeErr: (text) => running().terminal.say(text.replace(/\n$/, '')),
    })
    .enablePositionalOptions()
    .showHelpAfterError(`(${COMMAND_GOES_LAST} See --help.)`)
    .description(`${description}. Without a command, opens the window.`)
    .version(version)
    .usage('[folder] [options] [TARGET]\n       mcp-workbench <command> ...')
    .addHelpText('after', OVERVIEW);
  withTarget(program)
    .argument('[folder]', 'a folder or .code-workspace file whose servers to show')
    .optionsGroup('Adding:')
    .option('--add-mcp <json>', 'add a server to the user file and exit; repeatable', repeated);
  for (const [name, { summary, usage, examples, define }] of Object.entries(COMMANDS)) {
    if (own(COMMANDS, named) && name !== named) continue;
    const lines = examples.map((example) => `  mcp-workbench ${name} ${example}`.trimEnd());
    define(program
      .command(name)
      .description(summary)
      .usage(usage)
      .addHelpText('after', ['\nExamples:', ...lines].join('\n')));
  }
  return program;
}

/** Chromium, desktops and test drivers put switches of their own on Electron's command line. */
function withoutForeignSwitches(args: string[], program: Command): string[] {
  const ours = new Set([
    '--help',
    ...[program, ...program.commands].flatMap(({ options }) => options.map(({ long }) => long)),
  ]);
  return args.filter((argument) => !/^(--|-psn_)/.test(argument) || ours.has(argument.split('=')[0]));
}

async function run(args: string[], openWindow: OpenWindow, isElectron = false): Promise<number | undefined> {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const [words, commandLine] = [args.slice(0, end), end < args.length ? args.slice(end + 1) : undefined];
  const program = createProgram(isElectron ? undefined : args[0]);
  let status: number | undefined;
  program.action(async (folder: string | undefined, options: TargetOptions & { addMcp?: string[] }) => {
    const { addMcp, protocol, profile, input, trust, timeout, server } = options;
    if (addMcp) {
      status = await (await import('./config-commands.ts')).addMcp(addMcp, options);
      return;
    }
    const [place, config] = [folder ?? (server && '.'), options.config].map((given) => given && path.resolve(given));
    const target = readTarget(options, commandLine);
    status = await openWindow({ folder: place, target, config, protocol, profile, input, trust, timeout });
  });
  for (const command of program.commands)
    command.action(async () => {
      const [[operand], options] = [command.processedArgs, command.opts()];
      const target = readTarget(options, commandLine);
      status = await COMMANDS[command.name()]?.run({ operand, target, options, args, runOther: runForCaller });
    });
  try {
    await program.parseAsync(isElectron ? withoutForeignSwitches(words, program) : words, { from: 'user' });
  } catch (error) {
    const isUsage = error instanceof CommanderError;
    if (isUsage && error.exitCode === 0) return EXIT.success;
    const failure = failureOf(error, isUsage ? 'configuration' : undefined);
    if (isUsage) running().failure = failure;
    else printFailure(failure);
    status = failure.side === 'process' ? EXIT.connection : EXIT.usage;
  }
  const { cleanUps, hasPrinted, failure } = running();
  await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
  if (words.includes('--json') && failure && !hasPrinted) await printLastFailure();
  return status;
}

/** Returns the exit status, or undefined while a window stays open in this process. */
export function runCommandLine(args: string[], openWindow: OpenWindow, { isElectron = false } = {}) {
  const link = linkAmong(args);
  if (link) return run([], () => openWindow({ link }));
  const isProgram = (word: string) => !fs.existsSync(`${word}/`) && which.sync(word, { nothrow: true }) !== null;
  const isWindows = process.platform === 'win32';
  return run(isWindows ? withSeparatorRestored(args, createProgram(args[0]), isProgram) : args, openWindow, isElectron);
}

/** For a command line that no shell has touched, in a process that serves many. */
export async function runForCaller(args: string[]): Promise<number> {
  const refuse = () => Promise.reject(new Fault('configuration', 'No window can be opened from here.'));
  return (await run(args, refuse)) ?? EXIT.success;
}
