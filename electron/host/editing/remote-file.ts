import type { NamedDefinition } from '#shared/config/definition.ts';
import { readConfig } from '#shared/config/file.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { LIMITS } from '#shared/limits.ts';
import { sshArguments } from '../launch/remote.ts';
import { commandOutput } from '../transports/command-output.ts';

const REMOTE_USER_FILE = '.vscode-server/data/User/mcp.json';

/** The servers in VS Code's user file on a machine that is reached by ssh. */
export async function readRemoteServers(target: string): Promise<NamedDefinition[]> {
  const args = sshArguments(target, `cat ${REMOTE_USER_FILE}`);
  const place = `~/${REMOTE_USER_FILE} on ${target}`;
  const text = await commandOutput('ssh', { args, limitBytes: LIMITS.configBytes }).catch((error) => {
    const { message, hint, stderr = [] } = failureOf(error);
    throw new Fault('network', `${place} could not be read: ${stderr.join('\n') || message}`, { hint });
  });
  const { servers = [], problems } = readConfig(text.replace(/^\uFEFF/, ''), 'vscode');
  if (servers.length === 0)
    throw new Fault('configuration', `${place} has no usable server. ${problems[0]?.message ?? ''}`);
  return servers;
}
