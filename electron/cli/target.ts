import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Definition } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import { PROTOCOL_CHOICES, type ProtocolChoice } from '#shared/mcp.ts';
import type { FlawKind } from '#shared/sign-in.ts';
import type { Host } from '../host/host.ts';
import type { HostOptions } from './hosts.ts';

export type Pair = [key: string, value: string];

/** A definition, a configured server's name, or none. */
export type Target = Definition | string | undefined;

export interface TargetOptions extends HostOptions {
  server?: string;
  config?: string;
  url?: string;
  header?: Pair[];
  sse?: boolean;
  clientId?: string;
  scope?: string;
  redirectUri?: string;
  accept?: FlawKind[];
  protocol?: ProtocolChoice;
  timeout?: number;
  input?: Pair[];
  trust?: boolean;
  unconfined?: boolean;
  profile?: string;
  /** Tools that an App or an eval's model may call. */
  allow?: string[];
  verbose?: boolean;
  json?: boolean;
  /** A kept server's long output is not cut. */
  full?: boolean;
}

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

export function withTargetOptions(command: Command): Command {
  return command
    .optionsGroup('TARGET is --server, --url, or last of all -- COMMAND ARG...:')
    .option('--server <name>', 'a configured server')
    .option('--config <file>', 'the file that defines it, instead of the usual ones')
    .option('--url <url>', 'an http, https, unix or pipe address')
    .option('--header <header>', "'Name: value', sent to that address; repeatable", pairs(':', "'Name: value'"))
    .option('--sse', 'use the older HTTP+SSE transport without trying Streamable HTTP')
    .option('--client-id <id>', 'the registered OAuth client to sign in as, at that address')
    .option('--scope <scopes>', 'the OAuth scopes to ask for, with spaces between them')
    .option('--redirect-uri <url>', 'the address on this machine that the OAuth client is registered with')
    .option('--profile <name>', 'the profile whose servers and settings to use')
    .optionsGroup('Connection:')
    .addOption(
      new Option('--protocol <version>', 'the revision to speak, detected by default').choices(PROTOCOL_CHOICES),
    )
    .option('--timeout <seconds>', 'how long to wait for an answer or progress; 0 for ever (default: 60)', seconds)
    .option('--input <id=value>', 'the answer to an ${input:id} variable; repeatable', pairs('=', 'ID=VALUE'))
    .option('--trust', 'start a configured server that was not yet trusted')
    .addOption(
      new Option('--unconfined', 'on Windows, start a server without the sandbox that it asks for').hideHelp(
        process.platform !== 'win32',
      ),
    );
}

export function readTarget(options: Omit<TargetOptions, 'as'>, commandLine: string[] | undefined): Target {
  const { server, url, header, sse, clientId, scope, redirectUri } = options;
  const usage = (message: string) => new Fault('configuration', message);
  if ([server, url, commandLine].filter((given) => given !== undefined).length > 1) {
    throw usage('Give one target only: --server, --url, or a command after --.');
  }
  const [stray] =
    Object.entries({ header, sse, 'client-id': clientId, scope, 'redirect-uri': redirectUri }).find(
      ([, given]) => given,
    ) ?? [];
  if (url === undefined && stray) throw usage(`--${stray} goes with --url.`);
  if (url !== undefined) {
    const headers = header && Object.fromEntries(header.map(([name, value]) => [name.trim(), value.trim()]));
    const oauth = {
      ...(clientId && { clientId }),
      ...(redirectUri && { redirectUri }),
      ...(scope && { scopes: scope.trim().split(/\s+/) }),
    };
    return {
      transport: sse ? 'sse' : 'http',
      url,
      ...(headers && { headers }),
      ...((clientId || scope || redirectUri) && { oauth }),
    };
  }
  if (!commandLine) return server;
  const [command, ...args] = commandLine;
  if (!command) throw usage('A command must follow --.');
  return { transport: 'stdio', command, args, cwd: process.cwd() };
}

/** The options that mean the same to the window and to a command. */
export function applyOptions(host: Host, { timeout, profile, input = [] }: TargetOptions): void {
  if (timeout !== undefined) host.configuration.givenTimeoutMs = timeout * 1000;
  if (profile) host.switchProfile(profile);
  Object.assign(host.answers.given, Object.fromEntries(input));
}
