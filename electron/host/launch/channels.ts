import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import {
  type Definition,
  type RemoteDefinition,
  type StdioDefinition,
  type Transport,
  usesOAuth,
} from '#shared/config/definition.ts';
import { appendsPath } from '#shared/config/formats.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { isObject, tryParseJson } from '#shared/json.ts';
import type { SandboxDenial } from '#shared/sandbox.ts';
import type { Debugging } from '#shared/state.ts';
import type { ServerSignIn } from '../auth/server-sign-in.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { Resolution } from '../config/resolve.ts';
import { withoutScheme } from '../secrets/recognising.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ChannelListener, OpenChannel } from '../transports/channel.ts';
import { commandOutput } from '../transports/command-output.ts';
import { parseEndpoint } from '../transports/endpoint.ts';
import { layerEnvironment, type ProcessLaunch, variableKey } from '../transports/executable.ts';
import { StdioChannel } from '../transports/stdio.ts';
import { canConfine } from './preview.ts';
import { remoteLaunch } from './remote.ts';

/** How one start differs from the usual, and what it tells its server. */
export interface StartOptions {
  signIn: ServerSignIn;
  /** Learns the secrets that the server is given. */
  secrets: Secrets;
  isDebugging: boolean;
  onDebugger(debugging: Debugging): void;
  onDenial(denial: SandboxDenial): void;
}

export const isConfined = ({ definition }: Resolution) =>
  definition.transport === 'stdio' && definition.sandboxEnabled === true && canConfine();

/** Shows a function each line that the process writes, on either stream. */
const overhearing = (listener: ChannelListener, hear: (text: string) => void): ChannelListener => ({
  ...listener,
  received(text, inReplyTo) {
    hear(text);
    return listener.received(text, inReplyTo);
  },
  observed(line) {
    hear(line.body);
    listener.observed(line);
  },
});

function environmentOf({ format }: ServerEntry, variables: Record<string, string | null> = {}) {
  const names = Object.keys(variables).map((name) => variableKey(process.env, name));
  const inheritedPath = variableKey(process.env, 'PATH');
  const { [inheritedPath]: _, ...withoutPath } = process.env;
  return layerEnvironment(names.includes(inheritedPath) && !appendsPath(format) ? withoutPath : process.env, variables);
}

/** A server whose definition is complete. */
export interface Starting extends StartOptions {
  entry: ServerEntry;
  resolution: Resolution;
  dataFolder: string;
}

/** The process to start, and what must overhear it. */
export async function processFor(
  { entry, resolution, dataFolder, isDebugging, onDenial, onDebugger }: Starting,
  definition: StdioDefinition,
): Promise<{ launch: ProcessLaunch; hear?(text: string): void }> {
  const folder = entry.owner?.path ?? homedir();
  const { command, args, cwd = folder, sandbox = {}, dev } = definition;
  const { runOn, forTest } = entry;
  const variables = { ...resolution.fileVariables, ...definition.env, ...forTest?.env };
  const refuse = (message: string) => new Fault('configuration', message);

  if (runOn.kind !== 'local') {
    if (definition.sandboxEnabled)
      throw refuse('The sandbox cannot confine a server that runs elsewhere, so it was not started.');
    if (isDebugging) throw refuse('Only a server on this machine can be debugged.');
    return { launch: remoteLaunch(entry, definition, variables, { cwd: folder, env: layerEnvironment(process.env) }) };
  }
  if (isConfined(resolution)) {
    if (isDebugging) throw refuse('A debugger cannot reach into the sandbox. Turn "sandboxEnabled" off to debug.');
    const { denialIn, sandboxLaunch } = await import('./sandbox.ts');
    const allowWrite = [sandbox.filesystem?.allowWrite ?? [], forTest?.tempFolder ?? []].flat();
    const rules = { ...sandbox, filesystem: { ...sandbox.filesystem, allowWrite } };
    const confinement = { rules, serverId: entry.id, dataFolder };
    return {
      launch: sandboxLaunch({ command, args, cwd, env: process.env }, variables, confinement),
      hear(text) {
        const denial = denialIn(text, rules, cwd);
        if (denial) onDenial(denial);
      },
    };
  }
  // A plugin's host makes its data folder.
  const pluginData = variables.PLUGIN_DATA ?? variables.CLAUDE_PLUGIN_DATA;
  if (pluginData && path.isAbsolute(pluginData)) fs.mkdirSync(pluginData, { recursive: true });
  const launch = { command, args, cwd, env: environmentOf(entry, variables) };
  if (!isDebugging || !dev?.debug) return { launch };
  const { debugLaunch, nodeDebuggerIn } = await import('./debug.ts');
  let isAnnounced = false;
  return {
    launch: await debugLaunch(launch, dev.debug, onDebugger),
    hear(text) {
      // Only the first is Node's own: it is written before any of the server's code runs.
      const debugging = isAnnounced ? undefined : nodeDebuggerIn(text);
      isAnnounced ||= debugging !== undefined;
      if (debugging) onDebugger(debugging);
    },
  };
}

/** An HTTP server's address, and what makes the network and the credentials of one connection to it. */
export async function httpAccess(definition: RemoteDefinition, signIn: ServerSignIn) {
  const { headers, ...address } = parseEndpoint(definition.url, definition.headers);
  const sent = Object.entries(headers).filter(([name]) => !definition.oauth || name.toLowerCase() !== 'authorization');
  const endpoint = { ...address, headers: Object.fromEntries(sent), tls: definition.tls };
  const { Authorizer } = await import('../auth/authorizer.ts');
  const open = () => ({
    network: signIn.parts.network.separate(),
    authorizer: usesOAuth(endpoint) ? new Authorizer(signIn, definition, endpoint) : undefined,
  });
  return { endpoint, open };
}

export async function channelTo(starting: Starting, transport: Transport): Promise<OpenChannel> {
  const { entry, resolution, signIn } = starting;
  const { definition } = resolution;
  if (definition.transport === 'stdio') {
    const { launch, hear } = await processFor(starting, definition);
    return (listener) => new StdioChannel(launch, hear ? overhearing(listener, hear) : listener);
  }
  const { HttpChannel } = await import('../transports/http.ts');
  const { endpoint, open } = await httpAccess(definition, signIn);
  const openHttp: OpenChannel = (listener) =>
    new HttpChannel(transport === 'sse' ? 'sse' : 'http', endpoint, listener, open());
  if (!definition.launch) return openHttp;
  const { launchedChannel } = await import('../transports/launched.ts');
  const launch = {
    ...definition.launch,
    cwd: entry.owner?.path ?? homedir(),
    env: environmentOf(entry, { ...definition.launch.env, ...entry.forTest?.env }),
  };
  return (listener) => launchedChannel(launch, endpoint, openHttp, listener);
}

/** Runs a trusted definition's `headersHelper`, and puts what it prints over the written headers. */
export async function withHelperHeaders(
  entry: ServerEntry,
  definition: Definition,
  secrets: Secrets,
): Promise<Definition> {
  if (definition.transport === 'stdio' || !definition.headersHelper) return definition;
  const { name, owner, values } = entry;
  const env = { ...values, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: definition.url };
  const cwd = values?.CLAUDE_PLUGIN_ROOT ?? owner?.path ?? homedir();
  const printed = await commandOutput(definition.headersHelper, { cwd, env }).catch((error) => {
    const failure = failureOf(error);
    throw Fault.from({ ...failure, message: `The headers helper of "${name}" failed. ${failure.message}` });
  });
  const headers = tryParseJson(printed.trim());
  const given = isObject(headers) ? Object.entries(headers) : undefined;
  if (!given?.every((header): header is [string, string] => typeof header[1] === 'string'))
    throw new Fault('configuration', `The headers helper of "${name}" did not print a JSON object of strings.`, {
      hint: 'What it printed is not shown, since it may be a secret. Run it in a terminal to see it.',
    });
  for (const [, value] of given) secrets.add(withoutScheme(value));
  const isReplaced = (written: string) => given.some(([header]) => header.toLowerCase() === written.toLowerCase());
  const kept = Object.entries(definition.headers ?? {}).filter(([header]) => !isReplaced(header));
  return { ...definition, headers: Object.fromEntries([...kept, ...given]) };
}
