import fs from 'node:fs';
import path from 'node:path';
import { Argument, Command, CommanderError, Option } from 'commander';
import which from 'which';
import { DISPLAY_MODES, FRAME_SIDE } from '#shared/apps/viewports.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { DIRECTORY_NAMES, HOST_NAMES } from '#shared/hosts.ts';
import { LIMITS } from '#shared/limits.ts';
import { CATALOG_KINDS, type CatalogKind, type ListKind } from '#shared/mcp.ts';
import { description, version } from '../../package.json';
import { command as running } from './command.ts';
import type { UseOptions } from './commands.ts';
import type { EvalOptions } from './eval-command.ts';
import { addHelp, COMMAND_GOES_LAST } from './help.ts';
import { checkedFor, hostName, hostOrAll } from './hosts.ts';
import type { KeepOptions } from './kept/kept.ts';
import type { StartOptions } from './kept/lifetime-commands.ts';
import { withSeparatorRestored } from './powershell.ts';
import { EXIT, printFailure, printLastFailure, printResult } from './report.ts';
import type { ScreenshotOptions } from './screenshot.ts';
import { acceptOption } from './sign-in-options.ts';
import type { TapOptions } from './tap-command.ts';
import { pairs, readTarget, repeated, seconds, type TargetOptions, wholeNumber, withTargetOptions } from './target.ts';
import type { TestOptions } from './test-command.ts';
import { linkAmong, type OpenRequest } from './window-arguments.ts';

/** Plain Node starts Electron with the same arguments. Returns an exit status if it waits for the window to close. */
export type OpenWindow = (request: OpenRequest) => Promise<number> | undefined;

const pixels = wholeNumber(FRAME_SIDE.least, FRAME_SIDE.most);

// Loaded late, so that opening the window does not wait for the host's code.
const commands = () => import('./commands.ts');
const asHostCommands = () => import('./as-host-commands.ts');
const configCommands = () => import('./config-commands.ts');
const lifetimeCommands = () => import('./kept/lifetime-commands.ts');
const listeningCommands = () => import('./kept/listening-commands.ts');

const WATCH = ['--watch <glob>', 'restart the server when such a file is saved; repeatable', repeated] as const;
const FULL = ['--full', "do not cut a kept server's long output"] as const;

export function createProgram(
  args: () => string[],
  openWindow: OpenWindow,
  done: (status: number | undefined) => void,
) {
  const commandLine = () => (args().includes('--') ? args().slice(args().indexOf('--') + 1) : undefined);
  const program = new Command('mcp-workbench')
    .exitOverride()
    .configureOutput({
      writeOut: (text) => void printResult(text),
      writeErr: (text) => running().terminal.say(text.replace(/\n$/, '')),
    })
    .enablePositionalOptions()
    .showHelpAfterError(`(${COMMAND_GOES_LAST} See --help.)`);
  const subcommand = (name: string, summary: string, json = "the protocol's own result") =>
    withTargetOptions(program.command(name).description(summary))
      .addOption(acceptOption())
      .optionsGroup('Output:')
      .option('--json', `print ${json} and nothing else`)
      .option('--verbose', 'print the traffic on stderr');
  const taking = (command: Command) =>
    command
      .showHelpAfterError(`(An argument is --arg KEY=VALUE. ${COMMAND_GOES_LAST} See --help.)`)
      .optionsGroup('Arguments of the request:')
      .option('--args <json>', 'all of them, as a JSON object; @FILE reads a file, and - the input')
      .option('--arg <key=value>', 'one of them, typed by the schema; repeatable', pairs('=', 'KEY=VALUE'))
      .option('--answer <json>', 'the content for the next question, or "decline" or "cancel"; repeatable', repeated);
  const saving = (command: Command) =>
    command
      .optionsGroup('Output:')
      .option(...FULL)
      .optionsGroup('Saving as a test:')
      .option('--save <name>', 'add it, with its answer, as a step of mcp-calls/NAME.call.json')
      .option('--ignore <pointer>', 'a place that the snapshot leaves out; repeatable', repeated)
      .option(
        '--test-env <key=value>',
        "a variable for the test's server, which may hold ${tempFolder}; repeatable",
        pairs('=', 'KEY=VALUE'),
      );
  const onKept = (name: string, summary: string) =>
    program
      .command(name)
      .description(summary)
      .requiredOption('--server <name>', 'a kept server')
      .option('--json', 'print JSON and nothing else');
  const asHost = (command: Command, does: string, read: (text: string) => string = hostName) =>
    command.optionsGroup('Other hosts:').option('--as <host>', `${does}: ${HOST_NAMES.join(', ')}`, read);
  const REAL = ['--real', "run that host's own program, in place of our model of it"] as const;
  const hostOf = (kind: CatalogKind, { as, real }: TargetOptions) => {
    if (real && (!as || kind !== 'tools')) throw new Fault('configuration', '--real goes with --as, for tools.');
    return kind === 'tools' ? as : undefined;
  };
  const use = (kind: ListKind) => async (key: string, options: UseOptions) => {
    const [target, host] = [readTarget(options, commandLine()), hostOf(kind, options)];
    if (host) done(await (await asHostCommands()).callAs(host, key, target, options));
    else done(await (await commands()).use(kind, key, target, options));
  };

  withTargetOptions(program.description(`${description}. Without a command, opens the window.`).version(version))
    .argument('[folder]', 'a folder or .code-workspace file whose servers to show')
    .optionsGroup('Adding:')
    .option('--add-mcp <json>', 'add a server to the user file and exit; repeatable', repeated)
    .action(async (folder: string | undefined, options: TargetOptions & { addMcp?: string[] }) => {
      if (options.addMcp) return done(await (await configCommands()).addMcp(options.addMcp, options));
      const { protocol, profile, input, trust, timeout, server } = options;
      const [place, config] = [folder ?? (server && '.'), options.config].map((given) => given && path.resolve(given));
      done(
        await openWindow({
          folder: place,
          target: readTarget(options, commandLine()),
          config,
          protocol,
          profile,
          input,
          trust,
          timeout,
        }),
      );
    });
  program
    .command('servers')
    .description('list the configured servers and their problems, starting nothing')
    .option('--config <file>', 'the file to read, instead of the usual ones')
    .option('--profile <name>', 'the profile whose servers and settings to use')
    .option('--input <id=value>', 'the answer to an ${input:id} variable; repeatable', pairs('=', 'ID=VALUE'))
    .option('--json', 'print JSON, with secrets masked')
    .action(async (options: TargetOptions) => done(await (await configCommands()).servers(options)));
  asHost(
    subcommand('list', 'print every page of a list').option(...FULL),
    'connect as this host, and print tools as its model gets them',
  )
    .option(...REAL)
    .addArgument(new Argument('<kind>', 'which list').choices(CATALOG_KINDS))
    .action(async (kind: CatalogKind, options: TargetOptions) => {
      const [target, host] = [readTarget(options, commandLine()), hostOf(kind, options)];
      if (host) done(await (await asHostCommands()).listAs(host, target, options));
      else done(await (await commands()).list(kind, target, options));
    });
  subcommand('show', 'print one tool, resource, prompt or skill, whole')
    .argument('<name>', 'its name or URI')
    .addOption(new Option('--kind <kind>', 'the list to look in (default: each in turn)').choices(CATALOG_KINDS))
    .action(async (name: string, options: TargetOptions) =>
      done(await (await commands()).show(name, readTarget(options, commandLine()), options)),
    );
  asHost(
    saving(taking(subcommand('call', 'call a tool; typing this is the approval').argument('<tool>', 'its name'))),
    'connect as this host, and print the result as its model gets it',
  )
    .option(...REAL)
    .action(use('tools'));
  asHost(saving(subcommand('read', 'read a resource')), 'connect as this host')
    .argument('<uri>', 'its URI, which need not be listed')
    .action(use('resources'));
  asHost(
    saving(taking(subcommand('prompt', 'get a prompt').argument('<name>', 'its name'))),
    'connect as this host',
  ).action(use('prompts'));
  taking(
    subcommand(
      'screenshot',
      'call a tool, and save a picture of its App',
      'the file, and what the App reported, as JSON',
    ).argument('<tool>', 'its name'),
  )
    .optionsGroup('Picture:')
    .option('--out <file>', 'the PNG to write')
    .option('--state <name>', 'a saved preview state, whose result stands in for the call')
    .addOption(
      new Option('--theme <theme>', 'the theme that the App is told of (default: light)').choices(['light', 'dark']),
    )
    .addOption(new Option('--mode <mode>', 'its display mode (default: inline)').choices(DISPLAY_MODES))
    .option('--locale <tag>', 'its locale (default: en-US)')
    .option('--width <pixels>', "the width of the frame (default: 800, or the host's)", pixels)
    .option('--height <pixels>', 'its height (default: what the App asks for)', pixels)
    .option('--as <host>', 'connect as this host, and give the App its sizes and abilities', hostName)
    .optionsGroup('Approvals:')
    .option('--allow <tool>', 'a tool that the App may call, though it is not read-only; repeatable', repeated)
    .action(async (tool: string, options: ScreenshotOptions) =>
      done(await (await import('./screenshot.ts')).screenshot(tool, readTarget(options, commandLine()), options)),
    );
  subcommand('check', 'look for problems in what a server lists, calling no tool', 'the report as JSON')
    .optionsGroup('Comparing:')
    .option('--against <file>', 'also compare with a snapshot, and fail on breaking changes')
    .optionsGroup('Other hosts:')
    .option(
      '--for <host>',
      `also what a host loses or distorts, or a directory refuses: ${[...HOST_NAMES, 'all', ...DIRECTORY_NAMES].join(', ')}; repeatable`,
      checkedFor,
    )
    .option(...REAL)
    .action(async (options: TargetOptions) =>
      done(await (await import('./check-commands.ts')).check(readTarget(options, commandLine()), options)),
    );
  subcommand('snapshot', "print a server's contract as stable JSON", 'the contract').action(
    async (options: TargetOptions) =>
      done(await (await import('./check-commands.ts')).snapshot(readTarget(options, commandLine()), options)),
  );
  asHost(
    subcommand(
      'test',
      'run saved calls, against the servers that they name or against a target',
      'the outcomes as JSON',
    ),
    'connect as this host, or with "all" as each in turn',
    hostOrAll,
  )
    .argument('[path...]', 'files and folders (default: this folder)')
    .option('--junit <file>', 'write a JUnit report')
    .optionsGroup('Testing:')
    .option('--update', 'replace the snapshots that differ, in files that otherwise pass')
    .option('--watch', "run again on each save of the server's sources or of a saved call")
    .option('--strict', 'fail on any fault of the server, such as junk on stdout')
    .action(async (paths: string[], options: TestOptions) =>
      done(await (await import('./test-command.ts')).test(paths, readTarget(options, commandLine()), options)),
    );
  asHost(
    subcommand(
      'eval',
      'ask a model the cases of *.eval.json files, and count its right choices of tools',
      'the rates as JSON',
    ),
    'offer the tools as this host does',
  )
    .argument('[path...]', 'files and folders (default: this folder)')
    .optionsGroup('Output:')
    .option('--junit <file>', 'write a JUnit report')
    .optionsGroup('Model:')
    .option('--endpoint <url>', 'an OpenAI-compatible base address, with any key in MCP_WORKBENCH_MODEL_KEY')
    .option(
      '--model <name>',
      "the model to ask (default: the chat's, or the endpoint's only one); repeatable",
      repeated,
    )
    .option('--trials <count>', 'how often to ask each case (default: 5)', wholeNumber(1, LIMITS.evalTrials))
    .optionsGroup('Approvals:')
    .option('--allow <tool>', 'a tool to run, though it is not read-only; repeatable', repeated)
    .action(async (paths: string[], options: EvalOptions) =>
      done(await (await import('./eval-command.ts')).evaluate(paths, readTarget(options, commandLine()), options)),
    );
  withTargetOptions(
    program.command('tap').description('stand between another host and a server, and record for the window'),
  )
    .optionsGroup('Restart on save:')
    .option(
      '--watch <glob>',
      'restart a stdio server when these files change, while the host stays connected; repeatable',
      (glob: string, earlier: string[] = []) => [...earlier, glob],
    )
    .optionsGroup('Listening:')
    .option(
      '--port <port>',
      'for a server at an address, the loopback port to listen on (default: a free one)',
      wholeNumber(0, 65_535),
    )
    .action(async (options: TapOptions) =>
      done(await (await import('./tap-command.ts')).tap(readTarget(options, commandLine()), options)),
    );
  subcommand('start', 'keep a server running for the commands that follow', 'what it offers, as JSON,')
    .argument('<name>', 'what --server will call it; without a target, a configured server')
    .optionsGroup('Keeping:')
    .option(...WATCH)
    .option('--idle <seconds>', 'stop it after so long without a command; 0 for never (default: 3600)', seconds)
    .action(async (name: string, options: StartOptions) =>
      done(await (await lifetimeCommands()).start(name, readTarget(options, commandLine()), options, args())),
    );
  program
    .command('stop')
    .description('stop a kept server')
    .argument('<name>', 'its name')
    .option('--json', 'print JSON and nothing else')
    .action(async (name: string, options: TargetOptions) => done(await (await lifetimeCommands()).stop(name, options)));
  program
    .command('restart')
    .description("replace a kept server's process")
    .argument('<name>', 'its name')
    .option('--trust', 'even if its definition has changed')
    .option('--json', 'print JSON and nothing else')
    .action(async (name: string, options: TargetOptions) =>
      done(await (await lifetimeCommands()).restart(name, options, args())),
    );
  onKept('subscribe', 'have a kept server report the changes of a resource')
    .argument('<uri>', 'its URI')
    .option('--off', 'unsubscribe')
    .action(async (uri: string, options: TargetOptions) =>
      done(await (await listeningCommands()).subscribe(uri, options.server, options)),
    );
  onKept('traffic', 'print what a kept server has said unasked since the last time')
    .option('--wait <seconds>', 'if there is nothing, wait so long for something', seconds)
    .option(...FULL)
    .action(async (options: TargetOptions) => done(await (await listeningCommands()).traffic(options.server, options)));
  onKept('more', "print the rest of a kept server's output that was cut")
    .argument('<id>', 'its number, which the cut gave', wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .option('--from <character>', 'where to go on', wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option(...FULL)
    .action(async (id: number, options: TargetOptions) =>
      done(await (await import('./long-output.ts')).more(id, options.server, options)),
    );
  withTargetOptions(program.command('mcp').description('offer these commands to a coding agent, as a stdio MCP server'))
    .addOption(acceptOption())
    .optionsGroup('Keeping:')
    .option(...WATCH)
    .action(async (options: KeepOptions) =>
      done(
        await (await import('./agents/mcp.ts')).serveCommands(
          readTarget(options, commandLine()),
          options,
          runForCaller,
        ),
      ),
    );
  program
    .command('skill')
    .description('print a SKILL.md that teaches a coding agent these commands')
    .option('--install', 'write it into this project, for the agents to find')
    .action(async (options: { install?: boolean }) => done(await (await import('./agents/skill.ts')).skill(options)));
  const signing = (verb: 'login' | 'logout') => async (options: TargetOptions) =>
    done(await (await import('./sign-in-commands.ts'))[verb](readTarget(options, commandLine()), options));
  subcommand('login', 'sign in with OAuth, for the window as well', 'the account as JSON').action(signing('login'));
  subcommand('logout', 'revoke and forget the tokens', 'the outcome as JSON').action(signing('logout'));
  addHelp(program);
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

interface Reading {
  /** Repairs what a shell has done to the words. */
  restored?(args: string[], program: Command): string[];
  /** Leaves out the options that are not ours. */
  own?(options: string[], program: Command): string[];
}

async function run(
  given: string[],
  openWindow: OpenWindow,
  { restored, own }: Reading = {},
): Promise<number | undefined> {
  let status: number | undefined;
  const program = createProgram(
    () => args,
    openWindow,
    (result) => {
      status = result;
    },
  );
  const args: string[] = restored?.(given, program) ?? given;
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  try {
    await program.parseAsync(own?.(options, program) ?? options, { from: 'user' });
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
  if (options.includes('--json') && failure && !hasPrinted) await printLastFailure();
  return status;
}

/** Returns the exit status, or undefined while a window stays open in this process. */
export function runCommandLine(args: string[], openWindow: OpenWindow, { isElectron = false } = {}) {
  const link = linkAmong(args);
  if (link) return run([], () => openWindow({ link }));
  const isProgram = (word: string) => !fs.existsSync(`${word}/`) && which.sync(word, { nothrow: true }) !== null;
  const restored: Reading['restored'] = (given, program) => withSeparatorRestored(given, program, isProgram);
  return run(args, openWindow, {
    restored: process.platform === 'win32' ? restored : undefined,
    own: isElectron ? withoutForeignSwitches : undefined,
  });
}

/** For a command line that no shell has touched, in a process that serves many. */
export async function runForCaller(args: string[]): Promise<number> {
  const refuse = () => Promise.reject(new Fault('configuration', 'No window can be opened from here.'));
  return (await run(args, refuse)) ?? EXIT.success;
}
