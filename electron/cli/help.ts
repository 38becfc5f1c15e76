import { Command } from 'commander';

export const COMMAND_GOES_LAST = "A server's command goes last, after --.";

const NODE = '-- node server.js';
const REMOTE = '--url https://example.com/mcp';

/** By command: what follows its name, and its examples. */
const HELP: Record<string, [usage: string, ...examples: string[]]> = {
  servers: ['[options]', 'servers', 'servers --config ~/.cursor/mcp.json --json'],
  list: [
    '<kind> [options] TARGET',
    `list tools ${NODE}`,
    `list tools --as codex ${NODE}`,
    `list resources --json ${REMOTE}`,
  ],
  show: ['<name> [options] TARGET', `show add ${NODE}`],
  call: [
    '<tool> [options] TARGET',
    `call add --arg a=1 --arg b=2 ${NODE}`,
    `call add --args '{"a": 1, "b": 2}' --server notes`,
    `call delete_note --arg id=7 --answer '{"confirm": true}' --save delete --server notes`,
  ],
  read: ['<uri> [options] TARGET', `read notes://today ${NODE}`, 'read notes://logo.png --server notes > logo.png'],
  prompt: ['<name> [options] TARGET', `prompt review --arg language=Rust ${NODE}`],
  screenshot: ['<tool> --out <file> [options] TARGET', `screenshot show_chart --theme dark --out chart.png ${NODE}`],
  check: ['[options] TARGET', `check ${NODE}`, `check --for all ${NODE}`, `check --against contract.json ${NODE}`],
  snapshot: ['[options] TARGET', `snapshot ${NODE} > contract.json`],
  test: [
    '[path...] [options] [TARGET]',
    'test --trust --junit report.xml',
    `test mcp-calls/add.call.json --update ${NODE}`,
  ],
  eval: [
    '[path...] [options] [TARGET]',
    'eval --trust --trials 10',
    `eval notes.eval.json --endpoint http://localhost:11434/v1 --model qwen3 --as codex ${NODE}`,
  ],
  tap: ['[options] TARGET', `tap ${NODE}`, 'tap --port 3001 --url http://localhost:3000/mcp'],
  start: ['<name> [options] [TARGET]', `start notes --watch 'src/**' ${NODE}`, 'start notes --trust'],
  stop: ['<name> [options]', 'stop notes'],
  restart: ['<name> [options]', 'restart notes'],
  subscribe: ['<uri> --server <name> [options]', 'subscribe notes://all --server notes'],
  traffic: ['--server <name> [options]', 'traffic --server notes'],
  more: ['<id> --server <name> [options]', 'more 1 --from 6000 --server notes'],
  mcp: ['[options] [TARGET]', `mcp --watch 'src/**' ${NODE}`],
  skill: ['[--install]', 'skill --install'],
  login: ['[options] TARGET', `login ${REMOTE}`, 'login --server tickets'],
  logout: ['[options] TARGET', `logout ${REMOTE}`],
};

/** These have no effect on `tap`, where the other host is the client. */
const OF_OUR_OWN_CLIENT = /^--(sse|client-id|scope|redirect-uri|protocol|timeout)\b/;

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

export function addHelp(program: Command): void {
  program.usage('[folder] [options] [TARGET]\n       mcp-workbench <command> ...').addHelpText('after', OVERVIEW);
  for (const command of program.commands) {
    const [usage = '', ...examples] = HELP[command.name()] ?? [];
    if (command.name() === 'tap')
      for (const option of command.options) option.hideHelp(OF_OUR_OWN_CLIENT.test(option.flags));
    command.usage(usage).addHelpText('after', ['\nExamples:', ...examples].join('\n  mcp-workbench '));
  }
}

/** Commander suggests a command only where a word cannot be a folder, so a program without folders is asked. */
export function suggestCommand(word: string): string | undefined {
  let said = '';
  const program = new Command().exitOverride().configureOutput({ outputError: (text) => (said = text) });
  for (const name of Object.keys(HELP)) program.command(name);
  try {
    program.parse(['--', word], { from: 'user' });
  } catch {
    return /Did you mean.*\?/.exec(said)?.[0];
  }
  return undefined;
}
