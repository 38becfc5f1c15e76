import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { test as base, expect } from './support/test.ts';

const mcp = toNodeHandler(
  createMcpHandler(() => {
    const server = new McpServer({ name: 'far', version: '1' });
    server.registerTool('reached', {}, () => ({ content: [] }));
    return server;
  }),
);

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async listen({}, use) {
    const servers = [];
    await use(async (server) => {
      servers.push(server);
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return server.address().port;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
  /** Makes a self-signed certificate, and returns it as a server takes it. */
  async certify({ sandbox }, use) {
    await use((name: string, passphrase?: string) => {
      const files = [
        '-keyout',
        `${name}.key`,
        '-out',
        `${name}.pem`,
        ...(passphrase ? ['-passout', `pass:${passphrase}`] : ['-nodes']),
      ];
      const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1,DNS:far.invalid'];
      execFileSync(
        'openssl',
        ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', ...files, ...subject],
        { cwd: sandbox.project, stdio: 'ignore' },
      );
      return { key: sandbox.read(`project/${name}.key`), cert: sandbox.read(`project/${name}.pem`) };
    });
  },
});

const NO_PROXIES = Object.fromEntries(
  ['http_proxy', 'https_proxy', 'no_proxy']
    .flatMap((name) => [name, name.toUpperCase()])
    .map((name) => [name, undefined]),
);
const reached = { status: 0, stdout: 'reached\n' };

test("a private authority is trusted through the system's store or a CA file, and a client certificate is presented", async ({
  cli,
  launch,
  sandbox,
  listen,
  certify,
}) => {
  const own = certify('server');
  const url = `https://127.0.0.1:${await listen(https.createServer(own, mcp))}/mcp`;
  const SSL_CERT_FILE = `${sandbox.project}/server.pem`;
  expect(await cli(['list', 'tools', '--url', url])).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/self.signed certificate.*tls\.caFile/s),
  });
  expect(await cli(['list', 'tools', '--url', url], { SSL_CERT_FILE })).toMatchObject(reached);
  await expect((await launch(['--url', url], { SSL_CERT_FILE })).row('reached')).toBeVisible();

  const strict = https.createServer({ ...own, ca: certify('client', 'open-sesame').cert, requestCert: true }, mcp);
  const common = { url: `https://127.0.0.1:${await listen(strict)}/mcp` };
  const tls = {
    caFile: 'server.pem',
    certFile: 'client.pem',
    keyFile: '${workspaceFolder}/client.key',
    passphrase: 'open-sesame',
  };
  sandbox.write('project/.vscode/mcp.json', {
    servers: {
      whole: { ...common, tls },
      bare: { ...common, tls: { caFile: 'server.pem' } },
      locked: { ...common, tls: { ...tls, passphrase: 'wrong' } },
    },
  });
  const list = (name) => cli(['list', 'tools', '--server', name, '--trust']);
  expect(await list('whole')).toMatchObject(reached);
  expect((await list('bare')).status).toBe(3);
  expect((await list('locked')).stderr).toContain('client.pem cannot be used');
  expect((await cli(['servers', '--json'])).stdout).not.toContain('open-sesame');
});

test('a proxy carries http and https, except to NO_PROXY and this machine', async ({
  cli,
  sandbox,
  listen,
  certify,
}) => {
  const [plain, secure] = [
    await listen(http.createServer(mcp)),
    await listen(https.createServer(certify('server'), mcp)),
  ];
  const asked = new Set();
  const proxy = http.createServer((request, response) => {
    asked.add(new URL(request.url).hostname);
    mcp(Object.assign(request, { url: '/mcp' }), response);
  });
  proxy.on('connect', ({ url, headers }, socket) => {
    asked.add(`${url} ${atob(headers['proxy-authorization']?.slice(6) ?? '')}`.trim());
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(secure, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  const env = { ...NO_PROXIES, HTTP_PROXY: `http://${address}`, HTTPS_PROXY: `http://me:pass@${address}` };
  sandbox.write('data/settings.json', { caFile: `${sandbox.project}/server.pem` });
  const list = (url, more = {}) => cli(['list', 'tools', '--url', `${url}/mcp`], { ...env, ...more });
  expect(await list(`http://127.0.0.1:${plain}`)).toMatchObject(reached);
  // This address reaches our own server, and does not count as loopback.
  expect(await list(`http://0.0.0.0:${plain}`, { no_proxy: '0.0.0.0' })).toMatchObject(reached);
  expect([...asked]).toEqual([]);
  expect(await list('http://far.invalid')).toMatchObject(reached);
  expect(await list('https://far.invalid')).toMatchObject(reached);
  sandbox.write('data/settings.json', { proxy: `http://${address}` });
  expect(await list('http://set.invalid', NO_PROXIES)).toMatchObject(reached);
  expect([...asked]).toEqual(['far.invalid', 'far.invalid:443 me:pass', 'set.invalid']);
});
