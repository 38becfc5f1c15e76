// Apps that a test writes itself, and the web servers on loopback that they load from.

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { test as base, target } from './test.ts';

/** The least that an App must say. */
export const CONNECT = `
  addEventListener('message', ({ data }) => data.id === 1 && parent.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/initialized' }, '*'));
  parent.postMessage({ jsonrpc: '2.0', id: 1, method: 'ui/initialize', params: { protocolVersion: '2026-01-26', appInfo: { name: 'page', version: '1' }, appCapabilities: {} } }, '*');`;

/** Writes Apps, each as its HTML and its policy, and returns the target that serves them. */
export function serving(sandbox, apps: Record<string, [html: string, csp?: object]>) {
  for (const [name, [html, csp = {}]] of Object.entries(apps)) {
    sandbox.write(`pages/${name}.html`, html);
    sandbox.write(`pages/${name}.json`, csp);
  }
  return target('page-server.mjs', path.join(sandbox.root, 'pages'));
}

const reached = (_, response) => response.writeHead(200, { 'access-control-allow-origin': '*' }).end('reached');

export const test = base.extend({
  /** These Apps fail on purpose, so only the workbench's own errors count. */
  async launch({ launch }, use) {
    const opened = [];
    await use(async (...args) => opened[opened.push(await launch(...args)) - 1]);
    for (const { pageErrors } of opened)
      pageErrors.push(...pageErrors.splice(0).filter((text) => text.includes('workbench://app/assets')));
  },

  /** A server of the test's own that counts whatever reaches it, by TCP or UDP, and keeps what it is asked for. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async witness({}, use) {
    const sockets = [];
    await use(async (answer = reached) => {
      const seen = { contacts: 0, asked: [] };
      const server = createServer(answer)
        .on('connection', () => seen.contacts++)
        .on('request', ({ url }) => seen.asked.push(url))
        .on('connect', ({ url }, socket) => seen.asked.push(url) && socket.destroy());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const udp = createSocket('udp4').on('message', () => seen.contacts++);
      await once(udp.bind(0, '127.0.0.1'), 'listening');
      sockets.push(server.unref(), udp);
      const host = `127.0.0.1:${server.address().port}`;
      return Object.assign(seen, {
        server,
        host,
        origin: `http://${host}`,
        udpHost: `127.0.0.1:${udp.address().port}`,
      });
    });
    for (const socket of sockets) socket.close();
  },
});
