import type { Definition } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import type { ProtocolChoice } from '#shared/mcp.ts';
import type { FlawKind } from '#shared/sign-in.ts';
import type { Host } from '../host/host.ts';

export type Pair = [key: string, value: string];

/** A definition, a configured server's name, or none. */
export type Target = Definition | string | undefined;

export interface TargetOptions {
  as?: HostName;
  real?: boolean;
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
