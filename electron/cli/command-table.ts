// Each command's help and options. Its code is loaded only when it runs.

import { Argument, type Command, Option, type OptionValues } from 'commander';
import { DISPLAY_MODES, FRAME_SIDE } from '#shared/apps/viewports.ts';
import { Fault } from '#shared/failure.ts';
import { DIRECTORY_NAMES, HOST_NAMES } from '#shared/hosts.ts';
import { LIMITS } from '#shared/limits.ts';
import { CATALOG_KINDS, type CatalogKind, type ListKind } from '#shared/mcp.ts';
import {
  ACCEPT,
  asHost,
  checkedFor,
  connecting,
  FULL,
  hostName,
  hostOrAll,
  INPUT,
  JSON_ALONE,
  JUNIT,
  onKept,
  PROFILE,
  REAL,
  repeated,
  saving,
  seconds,
  taking,
  WATCH,
  wholeNumber,
  withTarget,
} from './options.ts';
import type { Target, TargetOptions } from './target.ts';

interface Given<Operand> {
  operand: Operand;
  target: Target;
  options: TargetOptions & OptionValues;
  /** The whole command line, for a keeper to run. */
  args: string[];
  /** Runs another command line in this process. */
  runOther(args: string[]): Promise<number>;
}

export interface CommandFacts {
  summary: string;
  /** What follows its name. */
  usage: string;
  examples: string[];
  define(command: Command): unknown;
  run(given: Given<unknown>): Promise<number>;
}

export const NODE = '-- node server.js';
const REMOTE = '--url https://example.com/mcp';
const PATHS = ['[path...]', 'files and folders (default: this folder)'] as const;

/** These have no effect on `tap`, where the other host is the client. */
const OF_OUR_OWN_CLIENT = /^--(sse|client-id|scope|redirect-uri|protocol|timeout)\b/;

const commands = () => import('./commands.ts');
const asHostCommands = () => import('./as-host-commands.ts');
const checkCommands = () => import('./check-commands.ts');
const lifetimeCommands = () => import('./kept/lifetime-commands.ts');
const listeningCommands = () => import('./kept/listening-commands.ts');
const signInCommands = () => import('./sign-in-commands.ts');

const pixels = wholeNumber(FRAME_SIDE.least, FRAME_SIDE.most);

function hostOf(kind: CatalogKind, { as, real }: TargetOptions) {
  if (real && (!as || kind !== 'tools')) throw new Fault('configuration', '--real goes with --as, for tools.');
  return kind === 'tools' ? as : undefined;
}

const using =
  (kind: ListKind) =>
  async ({ operand, target, options }: Given<string>) => {
    const host = hostOf(kind, options);
    if (host) return (await asHostCommands()).callAs(host, operand, target, options);
    return (await commands()).use(kind, operand, target, options);
  };

export const COMMANDS: Record<string, CommandFacts> = {
  servers: {
    summary: 'list the configured servers and their problems, starting nothing',
    usage: '[options]',
    examples: ['', '--config ~/.cursor/mcp.json --json'],
    define: (command) =>
      command
        .option('--config <file>', 'the file to read, instead of the usual ones')
        .option(...PROFILE)
        .option(...INPUT)
        .option('--json', 'print JSON, with secrets masked'),
    run: async ({ options }) => (await import('./config-commands.ts')).servers(options),
  },
  list: {
    summary: 'print every page of a list',
    usage: '<kind> [options] TARGET',
    examples: [`tools ${NODE}`, `tools --as codex ${NODE}`, `resources --json ${REMOTE}`],
    define: (command) =>
      asHost(connecting(command).option(...FULL), 'connect as this host, and print tools as its model gets them')
        .option(...REAL)
        .addArgument(new Argument('<kind>', 'which list').choices(CATALOG_KINDS)),
    async run({ operand: kind, target, options }: Given<CatalogKind>) {
      const host = hostOf(kind, options);
      if (host) return (await asHostCommands()).listAs(host, target, options);
      return (await commands()).list(kind, target, options);
    },
  },
  show: {
    summary: 'print one tool, resource, prompt or skill, whole',
    usage: '<name> [options] TARGET',
    examples: [`add ${NODE}`],
    define: (command) =>
      connecting(command)
        .argument('<name>', 'its name or URI')
        .addOption(new Option('--kind <kind>', 'the list to look in (default: each in turn)').choices(CATALOG_KINDS)),
    run: async ({ operand, target, options }: Given<string>) => (await commands()).show(operand, target, options),
  },
  call: {
    summary: 'call a tool; typing this is the approval',
    usage: '<tool> [options] TARGET',
    examples: [
      `add --arg a=1 --arg b=2 ${NODE}`,
      `add --args '{"a": 1, "b": 2}' --server notes`,
      `delete_note --arg id=7 --answer '{"confirm": true}' --save delete --server notes`,
    ],
    define: (command) =>
      asHost(saving(taking(connecting(command))), 'connect as this host, and print the result as its model gets it')
        .option(...REAL)
        .argument('<tool>', 'its name'),
    run: using('tools'),
  },
  read: {
    summary: 'read a resource',
    usage: '<uri> [options] TARGET',
    examples: [`notes://today ${NODE}`, 'notes://logo.png --server notes > logo.png'],
    define: (command) =>
      asHost(saving(connecting(command)), 'connect as this host').argument(
        '<uri>',
        'its URI, which need not be listed',
      ),
    run: using('resources'),
  },
  prompt: {
    summary: 'get a prompt',
    usage: '<name> [options] TARGET',
    examples: [`review --arg language=Rust ${NODE}`],
    define: (command) =>
      asHost(saving(taking(connecting(command))), 'connect as this host').argument('<name>', 'its name'),
    run: using('prompts'),
  },
  screenshot: {
    summary: 'call a tool, and save a picture of its App',
    usage: '<tool> --out <file> [options] TARGET',
    examples: [`show_chart --theme dark --out chart.png ${NODE}`],
    define: (command) =>
      taking(connecting(command, 'the file, and what the App reported, as JSON'))
        .argument('<tool>', 'its name')
        .optionsGroup('Picture:')
        .option('--out <file>', 'the PNG to write')
        .option('--state <name>', 'a saved preview state, whose result stands in for the call')
        .addOption(
          new Option('--theme <theme>', 'the theme that the App is told of (default: light)').choices([
            'light',
            'dark',
          ]),
        )
        .addOption(new Option('--mode <mode>', 'its display mode (default: inline)').choices(DISPLAY_MODES))
        .option('--locale <tag>', 'its locale (default: en-US)')
        .option('--width <pixels>', "the width of the frame (default: 800, or the host's)", pixels)
        .option('--height <pixels>', 'its height (default: what the App asks for)', pixels)
        .option('--as <host>', 'connect as this host, and give the App its sizes and abilities', hostName)
        .optionsGroup('Approvals:')
        .option('--allow <tool>', 'a tool that the App may call, though it is not read-only; repeatable', repeated),
    run: async ({ operand, target, options }: Given<string>) =>
      (await import('./screenshot.ts')).screenshot(operand, target, options),
  },
  check: {
    summary: 'look for problems in what a server lists, calling no tool',
    usage: '[options] TARGET',
    examples: [NODE, `--for all ${NODE}`, `--against contract.json ${NODE}`],
    define: (command) =>
      connecting(command, 'the report as JSON')
        .optionsGroup('Comparing:')
        .option('--against <file>', 'also compare with a snapshot, and fail on breaking changes')
        .optionsGroup('Other hosts:')
        .option(
          '--for <host>',
          `also what a host loses or distorts, or a directory refuses: ${[...HOST_NAMES, 'all', ...DIRECTORY_NAMES].join(', ')}; repeatable`,
          checkedFor,
        )
        .option(...REAL),
    run: async ({ target, options }) => (await checkCommands()).check(target, options),
  },
  snapshot: {
    summary: "print a server's contract as stable JSON",
    usage: '[options] TARGET',
    examples: [`${NODE} > contract.json`],
    define: (command) => connecting(command, 'the contract'),
    run: async ({ target, options }) => (await checkCommands()).snapshot(target, options),
  },
  test: {
    summary: 'run saved calls, against the servers that they name or against a target',
    usage: '[path...] [options] [TARGET]',
    examples: ['--trust --junit report.xml', `mcp-calls/add.call.json --update ${NODE}`],
    define: (command) =>
      asHost(
        connecting(command, 'the outcomes as JSON').option(...JUNIT),
        'connect as this host, or with "all" as each in turn',
        hostOrAll,
      )
        .argument(...PATHS)
        .optionsGroup('Testing:')
        .option('--update', 'replace the snapshots that differ, in files that otherwise pass')
        .option('--watch', "run again on each save of the server's sources or of a saved call")
        .option('--strict', 'fail on any fault of the server, such as junk on stdout'),
    run: async ({ operand, target, options }: Given<string[]>) =>
      (await import('./test-command.ts')).test(operand, target, options),
  },
  eval: {
    summary: 'ask a model the cases of *.eval.json files, and count its right choices of tools',
    usage: '[path...] [options] [TARGET]',
    examples: [
      '--trust --trials 10',
      `notes.eval.json --endpoint http://localhost:11434/v1 --model qwen3 --as codex ${NODE}`,
    ],
    define: (command) =>
      asHost(connecting(command, 'the rates as JSON').option(...JUNIT), 'offer the tools as this host does')
        .argument(...PATHS)
        .optionsGroup('Model:')
        .option('--endpoint <url>', 'an OpenAI-compatible base address, with any key in MCP_WORKBENCH_MODEL_KEY')
        .option(
          '--model <name>',
          "the model to ask (default: the chat's, or the endpoint's only one); repeatable",
          repeated,
        )
        .option('--trials <count>', 'how often to ask each case (default: 5)', wholeNumber(1, LIMITS.evalTrials))
        .optionsGroup('Approvals:')
        .option('--allow <tool>', 'a tool to run, though it is not read-only; repeatable', repeated),
    run: async ({ operand, target, options }: Given<string[]>) =>
      (await import('./eval-command.ts')).evaluate(operand, target, options),
  },
  tap: {
    summary: 'stand between another host and a server, and record for the window',
    usage: '[options] TARGET',
    examples: [NODE, '--port 3001 --url http://localhost:3000/mcp'],
    define(command) {
      for (const option of withTarget(command).options) if (OF_OUR_OWN_CLIENT.test(option.flags)) option.hideHelp();
      command
        .optionsGroup('For a stdio server, while the host stays connected:')
        .option(...WATCH)
        .optionsGroup('For a server at an address:')
        .option('--port <port>', 'the loopback port to listen on (default: a free one)', wholeNumber(0, 65_535));
    },
    run: async ({ target, options }) => (await import('./tap-command.ts')).tap(target, options),
  },
  start: {
    summary: 'keep a server running for the commands that follow',
    usage: '<name> [options] [TARGET]',
    examples: [`notes --watch 'src/**' ${NODE}`, 'notes --trust'],
    define: (command) =>
      connecting(command, 'what it offers, as JSON,')
        .argument('<name>', 'what --server will call it; without a target, a configured server')
        .optionsGroup('Keeping:')
        .option(...WATCH)
        .option('--idle <seconds>', 'stop it after so long without a command; 0 for never (default: 3600)', seconds),
    run: async ({ operand, target, options, args }: Given<string>) =>
      (await lifetimeCommands()).start(operand, target, options, args),
  },
  stop: {
    summary: 'stop a kept server',
    usage: '<name> [options]',
    examples: ['notes'],
    define: (command) => command.argument('<name>', 'its name').option(...JSON_ALONE),
    run: async ({ operand, options }: Given<string>) => (await lifetimeCommands()).stop(operand, options),
  },
  restart: {
    summary: "replace a kept server's process",
    usage: '<name> [options]',
    examples: ['notes'],
    define: (command) =>
      command
        .argument('<name>', 'its name')
        .option('--trust', 'even if its definition has changed')
        .option(...JSON_ALONE),
    run: async ({ operand, options, args }: Given<string>) =>
      (await lifetimeCommands()).restart(operand, options, args),
  },
  subscribe: {
    summary: 'have a kept server report the changes of a resource',
    usage: '<uri> --server <name> [options]',
    examples: ['notes://all --server notes'],
    define: (command) => onKept(command).argument('<uri>', 'its URI').option('--off', 'unsubscribe'),
    run: async ({ operand, target, options }: Given<string>) =>
      (await listeningCommands()).subscribe(operand, target, options),
  },
  traffic: {
    summary: 'print what a kept server has said unasked since the last time',
    usage: '--server <name> [options]',
    examples: ['--server notes'],
    define: (command) =>
      onKept(command)
        .option('--wait <seconds>', 'if there is nothing, wait so long for something', seconds)
        .option(...FULL),
    run: async ({ target, options }) => (await listeningCommands()).traffic(target, options),
  },
  more: {
    summary: "print the rest of a kept server's output that was cut",
    usage: '<id> --server <name> [options]',
    examples: ['1 --from 6000 --server notes'],
    define: (command) =>
      onKept(command)
        .argument('<id>', 'its number, which the cut gave', wholeNumber(1, Number.MAX_SAFE_INTEGER))
        .option('--from <character>', 'where to go on', wholeNumber(0, Number.MAX_SAFE_INTEGER))
        .option(...FULL),
    run: async ({ operand, target, options }: Given<number>) =>
      (await import('./long-output.ts')).more(operand, target, options),
  },
  mcp: {
    summary: 'offer these commands to a coding agent, as a stdio MCP server',
    usage: '[options] [TARGET]',
    examples: [`--watch 'src/**' ${NODE}`],
    define: (command) =>
      withTarget(command)
        .option(...ACCEPT)
        .optionsGroup('Keeping:')
        .option(...WATCH),
    run: async ({ target, options, runOther }) =>
      (await import('./agents/mcp.ts')).serveCommands(target, options, runOther),
  },
  skill: {
    summary: 'print a SKILL.md that teaches a coding agent these commands',
    usage: '[--install]',
    examples: ['--install'],
    define: (command) => command.option('--install', 'write it into this project, for the agents to find'),
    run: async ({ options }) => (await import('./agents/skill.ts')).skill({ install: options.install }),
  },
  login: {
    summary: 'sign in with OAuth, for the window as well',
    usage: '[options] TARGET',
    examples: [REMOTE, '--server tickets'],
    define: (command) => connecting(command, 'the account as JSON'),
    run: async ({ target, options }) => (await signInCommands()).login(target, options),
  },
  logout: {
    summary: 'revoke and forget the tokens',
    usage: '[options] TARGET',
    examples: [REMOTE],
    define: (command) => connecting(command, 'the outcome as JSON'),
    run: async ({ target, options }) => (await signInCommands()).logout(target, options),
  },
};
