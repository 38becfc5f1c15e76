// The groups of options that several commands take.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { Fault } from '#shared/failure.ts';
import { DIRECTORY_NAMES, type DirectoryName, HOST_NAMES, type HostName } from '#shared/hosts.ts';
import { PROTOCOL_CHOICES } from '#shared/mcp.ts';
import { FLAWS } from '#shared/sign-in.ts';
import type { Pair } from './target.ts';

export const COMMAND_GOES_LAST = "A server's command goes last, after --.";

/** Collects a repeated option of the form KEY=VALUE. The error leaves the value out, since it may be a secret. */
export const pairs =
  (separator: string, form: string) =>
  (text: string, earlier: Pair[] = []): Pair[] => {
    const at = text.indexOf(separator);
    if (at <= 0) throw new Fault('configuration', `An option that takes ${form} has no "${separator}" in its value.`);
    return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
  };

export const repeated = (text: string, earlier: string[] = []) => [...earlier, text];

export function seconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('It takes a number of seconds.');
  return Number(text);
}

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
    throw new InvalidArgumentError(`It takes a number from ${least} to ${most}.`);
  return Number(text);
};

const oneOf =
  <Name extends string>(names: readonly Name[], separator = ', ') =>
  (text: string): Name => {
    const name = names.find((each) => each === text.trim().toLowerCase());
    if (!name) throw new InvalidArgumentError(`It takes ${names.join(separator)}.`);
    return name;
  };

export const hostName = oneOf(HOST_NAMES);
export const hostOrAll = oneOf([...HOST_NAMES, 'all']);

export type CheckedFor = HostName | DirectoryName | 'all';

export const checkedFor = (text: string, earlier: CheckedFor[] = []): CheckedFor[] => [
  ...earlier,
  ...text.split(',').map(oneOf<CheckedFor>([...HOST_NAMES, ...DIRECTORY_NAMES, 'all'])),
];

type Flag = [flags: string, description: string];
type Collecting<Item> = [...Flag, collect: (text: string, earlier?: Item[]) => Item[]];

const FLAW_KINDS = Object.keys(FLAWS);

export const ACCEPT: Collecting<string> = [
  '--accept <flaw>',
  `sign in to this server from now on despite ${FLAW_KINDS.join(' or ')}; repeatable`,
  (kind, earlier) => repeated(oneOf(FLAW_KINDS, ' or ')(kind), earlier),
];
export const INPUT: Collecting<Pair> = [
  '--input <id=value>',
  'the answer to an ${input:id} variable; repeatable',
  pairs('=', 'ID=VALUE'),
];
export const WATCH: Collecting<string> = [
  '--watch <glob>',
  'restart the server when such a file is saved; repeatable',
  repeated,
];
export const PROFILE: Flag = ['--profile <name>', 'the profile whose servers and settings to use'];
export const FULL: Flag = ['--full', "do not cut a kept server's long output"];
export const JSON_ALONE: Flag = ['--json', 'print JSON and nothing else'];
export const JUNIT: Flag = ['--junit <file>', 'write a JUnit report'];
export const REAL: Flag = ['--real', "run that host's own program, in place of our model of it"];

export const withTarget = (command: Command) =>
  command
    .optionsGroup('TARGET is --server, --url, or last of all -- COMMAND ARG...:')
    .option('--server <name>', 'a configured server')
    .option('--config <file>', 'the file that defines it, instead of the usual ones')
    .option('--url <url>', 'an http, https, unix or pipe address')
    .option('--header <header>', "'Name: value', sent to that address; repeatable", pairs(':', "'Name: value'"))
    .option('--sse', 'use the older HTTP+SSE transport without trying Streamable HTTP')
    .option('--client-id <id>', 'the registered OAuth client to sign in as, at that address')
    .option('--scope <scopes>', 'the OAuth scopes to ask for, with spaces between them')
    .option('--redirect-uri <url>', 'the address on this machine that the OAuth client is registered with')
    .option(...PROFILE)
    .optionsGroup('Connection:')
    .addOption(
      new Option('--protocol <version>', 'the revision to speak, detected by default').choices(PROTOCOL_CHOICES),
    )
    .option('--timeout <seconds>', 'how long to wait for an answer or progress; 0 for ever (default: 60)', seconds)
    .option(...INPUT)
    .option('--trust', 'start a configured server that was not yet trusted')
    .addOption(
      new Option('--unconfined', 'on Windows, start a server without the sandbox that it asks for').hideHelp(
        process.platform !== 'win32',
      ),
    );

/** For a command that is the server's client. Its next options are listed under Output. */
export const connecting = (command: Command, json = "the protocol's own result") =>
  withTarget(command)
    .option(...ACCEPT)
    .optionsGroup('Output:')
    .option('--json', `print ${json} and nothing else`)
    .option('--verbose', 'print the traffic on stderr');

export const taking = (command: Command) =>
  command
    .showHelpAfterError(`(An argument is --arg KEY=VALUE. ${COMMAND_GOES_LAST} See --help.)`)
    .optionsGroup('Arguments of the request:')
    .option('--args <json>', 'all of them, as a JSON object; @FILE reads a file, and - the input')
    .option('--arg <key=value>', 'one of them, typed by the schema; repeatable', pairs('=', 'KEY=VALUE'))
    .option('--answer <json>', 'the content for the next question, or "decline" or "cancel"; repeatable', repeated);

export const saving = (command: Command) =>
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

export const onKept = (command: Command) =>
  command.requiredOption('--server <name>', 'a kept server').option(...JSON_ALONE);

export const asHost = (command: Command, does: string, read: (text: string) => string = hostName) =>
  command.optionsGroup('Other hosts:').option('--as <host>', `${does}: ${HOST_NAMES.join(', ')}`, read);
