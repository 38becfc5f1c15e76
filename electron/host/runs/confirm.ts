import { Fault } from '#shared/failure.ts';
import { asObject } from '#shared/json.ts';
import type { Host } from '../host.ts';
import type { Server } from '../servers/server.ts';
import { parseArguments } from './invoke.ts';

/** Takes a tool call through the approval gate. Returns the arguments to send, which the user may have edited. */
export async function confirmCall(
  host: Host,
  server: Server,
  toolName: string,
  text: string,
  { signal, isByApp, isAutomatic }: { signal?: AbortSignal; isByApp?: boolean; isAutomatic?: boolean } = {},
): Promise<string> {
  const { launch } = await server.start();
  if (launch.isConfined && !isAutomatic) return text;
  const listed = await server.catalog.tools.current().catch(() => []);
  const approved = await host.approvals.confirm(
    {
      serverName: server.entry.name,
      fingerprint: launch.fingerprint,
      workspace: host.configuration.workspace?.path,
      listed: listed.map(asObject),
      isAutomatic,
      toolName,
      arguments: text,
      isByApp,
    },
    signal,
  );
  if (approved !== text) parseArguments(approved);
  if ((await server.start()).launch.fingerprint !== launch.fingerprint) {
    throw new Fault('configuration', 'The definition of the server changed while the call waited, so it was not sent.');
  }
  return approved;
}
