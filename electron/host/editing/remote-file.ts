import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import type { NamedDefinition } from '#shared/config/definition.ts';
import { readConfig } from '#shared/config/file.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { LIMITS } from '#shared/limits.ts';
import { sshArguments } from '../launch/remote.ts';
import { locateCommand } from '../transports/executable.ts';

const REMOTE_USER_FILE = '.vscode-server/data/User/mcp.json';
const DEADLINE_MS = 30_000;

/** The servers in VS Code's user file on a machine that is reached by ssh. */
export async function readRemoteServers(target: string): Promise<NamedDefinition[]> {
  const args = sshArguments(target, `cat ${REMOTE_USER_FILE}`);
  const place = `~/${REMOTE_USER_FILE} on ${target}`;
  const ssh = locateCommand({ command: 'ssh', args, cwd: homedir(), env: process.env });
  const limits = { timeout: DEADLINE_MS, maxBuffer: LIMITS.configBytes };
  const { stdout } = await promisify(execFile)(ssh, args, { ...limits, encoding: 'buffer' }).catch((error) => {
    throw new Fault('network', `${place} could not be read: ${String(error.stderr ?? '').trim() || messageOf(error)}`);
  });
  const { servers = [], problems } = readConfig(new TextDecoder().decode(stdout), 'vscode');
  if (servers.length === 0)
    throw new Fault('configuration', `${place} has no usable server. ${problems[0]?.message ?? ''}`);
  return servers;
}
