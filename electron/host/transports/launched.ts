import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel, ChannelListener, OpenChannel } from './channel.ts';
import type { Endpoint } from './endpoint.ts';
import type { ProcessLaunch } from './executable.ts';
import { StdioChannel } from './stdio.ts';

const KNOCK_MS = 100;

async function accepts({ url, socketPath }: Endpoint): Promise<boolean> {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const socket = socketPath ? connect(socketPath) : connect(port, url.hostname.replace(/^\[|\]$/g, ''));
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** An HTTP server that the workbench starts, waits for, and ends. Its stdout is a log like its stderr. */
export function launchedChannel(
  launch: ProcessLaunch,
  endpoint: Endpoint,
  openHttp: OpenChannel,
  listener: ChannelListener,
): Channel {
  const http = openHttp(listener);
  const received = (body: string) => {
    listener.observed({ kind: 'stderr', direction: 'in', body });
    return false;
  };
  const child = new StdioChannel(launch, { ...listener, received });
  let isClosed = false;
  return {
    transport: http.transport,
    get pid() {
      return child.pid;
    },
    async start() {
      await child.start();
      while (!isClosed && !(await accepts(endpoint))) await sleep(KNOCK_MS);
      if (!isClosed) await http.start();
    },
    send: (outgoing) => http.send(outgoing),
    setProtocolVersion: (version) => http.setProtocolVersion?.(version),
    async close() {
      isClosed = true;
      await http.close();
      await child.close();
    },
  };
}
