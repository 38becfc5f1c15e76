import { once } from 'node:events';
import { Fault } from '#shared/failure.ts';
import { openRecording } from '../host/recordings/for-window.ts';
import { Capture } from '../host/tap/capture.ts';
import { tapStdio } from '../host/tap/stdio-tap.ts';
import { parseEndpoint } from '../host/transports/endpoint.ts';
import { locateCommand } from '../host/transports/executable.ts';
import { EXIT, printDiagnostic, printResult } from './report.ts';
import type { Target, TargetOptions } from './target.ts';
import { createTerminalHost, findServer } from './terminal-host.ts';

export interface TapOptions extends TargetOptions {
  port?: number;
  watch?: string[];
}

export async function tap(target: Target, options: TapOptions): Promise<number> {
  const host = createTerminalHost(options);
  const { network } = host;
  const server = await findServer(host, target, options);
  const { id: serverId, name: serverName } = server.entry;
  const { secrets } = server;
  const { watch } = options;
  if (watch && server.entry.definition.transport !== 'stdio')
    throw new Fault('configuration', '--watch restarts a stdio server, and this one is at an address.', {
      hint: 'Leave --watch out, and restart that server with a watcher of its own, such as "node --watch".',
    });
  if (watch?.every((glob) => /^(!|$)/.test(glob)))
    throw new Fault('configuration', '--watch needs a glob of files to watch, such as "src/**".');
  const { definition, process: processOf, channelFor } = await server.prepare(new AbortController().signal);
  if (definition.transport === 'stdio' && options.port !== undefined)
    throw new Fault('configuration', '--port is for a server at an address.');
  const say = (said: string) => printDiagnostic(`mcp-workbench tap: ${said}`);
  const recording = openRecording(host, server, say);
  let lastId = 0;
  const newCapture = () => new Capture({ recording, secrets, serverId, serverName, nextId: () => ++lastId });
  try {
    if (definition.transport === 'stdio') {
      const launch = await processOf(definition);
      if (!watch) return await tapStdio(launch, newCapture());
      // A file may be yet to be built, but no save brings a command onto the PATH.
      if (!/[\\/]/.test(launch.command)) locateCommand(launch);
      const { tapWatching } = await import('../host/tap/watching-tap.ts');
      const openChannel = () => channelFor('stdio');
      return await tapWatching(definition, watch, { openChannel, capture: newCapture(), say, hide: secrets.hide });
    }
    const { tapHttp } = await import('../host/tap/http-tap.ts');
    const endpoint = { ...parseEndpoint(definition.url, definition.headers), tls: definition.tls };
    await printResult(`${await tapHttp({ endpoint, network, secrets, newCapture }, options.port ?? 0)}\n`);
    printDiagnostic('Give the host this address. Ctrl+C ends the tap.');
    await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    return EXIT.success;
  } finally {
    await recording.close();
  }
}
