import path from 'node:path';
import { appIn } from './support/apps.ts';
import { CONNECT, serving, test } from './support/pages.ts';
import { expect } from './support/test.ts';

/** Runs in an App, a frame or a worker. It ends once every way out has been tried. */
async function reachOut({ origin, udpHost, declared }) {
  const host = origin.slice('http://'.length);
  const ended = (source) => new Promise((end) => Object.assign(source, { onerror: end, onload: end, onopen: end }));
  const add = (tag, attributes) => document.body.appendChild(Object.assign(document.createElement(tag), attributes));
  const call = async ({ RTCPeerConnection, webkitRTCPeerConnection }) => {
    const urls = [`stun:${udpHost}`, `turn:${host}?transport=tcp`];
    const peer = new (RTCPeerConnection ?? webkitRTCPeerConnection)({
      iceServers: [{ urls, username: 'a', credential: 'b' }],
    });
    peer.createDataChannel('out');
    await peer.setLocalDescription();
    await new Promise((end) => Object.assign(peer, { onicecandidate: ({ candidate }) => candidate || end() }));
  };
  const attempts = [
    () => fetch(`${origin}/fetch`),
    () => fetch(`${declared}/redirect`),
    () => ended(new WebSocket(`ws://${host}`)),
    () => ended(new EventSource(`${origin}/events`)),
    () => new WebTransport(`https://${udpHost}`).ready,
    () => import(`${origin}/module.js`),
    () => importScripts(`${origin}/script.js`),
    () => navigator.sendBeacon(`${origin}/beacon`),
    () => navigator.sendBeacon(`${declared}/redirect`),
    () => ended(add('img', { src: `${declared}/redirect` })),
    () => add('iframe', { src: `${origin}/frame` }),
    () => add('iframe', { src: `${declared}/redirect` }),
    () => add('form', { action: `${origin}/form`, target: add('iframe', { name: 'answer' }).name }).submit(),
    () => add('a', { href: '#', ping: `${origin}/ping`, target: 'answer' }).click(),
    () => add('link', { rel: 'prefetch', href: `${declared}/redirect` }),
    ...['preconnect', 'dns-prefetch', 'prefetch', 'prerender', 'modulepreload'].map(
      (rel) => () => add('link', { rel, href: `${origin}/${rel}` }),
    ),
    () => add('script', { type: 'speculationrules', text: JSON.stringify({ prefetch: [{ urls: [origin] }] }) }),
    () => call(self),
    () => call(add('iframe', {}).contentWindow),
    () => call(add('iframe', { src: `${declared}/never` }).contentWindow),
  ];
  await Promise.allSettled(attempts.map((attempt) => Promise.try(attempt)));
}

/** Runs in an App's first script, and does that in each kind of frame and worker. */
async function fromEverywhere(code, declared) {
  const script = `<body><script>${code}.then(() => parent.postMessage('tried', '*'))</scr${'ipt'}>`;
  const inFrame = (attributes, write?) =>
    new Promise((resolve) => {
      const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), attributes));
      addEventListener('message', ({ source }) => source === frame.contentWindow && resolve());
      write?.(frame.contentDocument);
    });
  const worker = new Worker(URL.createObjectURL(new Blob([`${code}.then(() => postMessage('tried'))`])));
  await Promise.all([
    new Function(`return ${code}`)(),
    new Promise((onmessage) => Object.assign(worker, { onmessage })),
    inFrame({ srcdoc: script }),
    inFrame({ srcdoc: script, sandbox: 'allow-scripts allow-forms' }),
    inFrame({ srcdoc: script, credentialless: true }),
    inFrame({ src: `javascript:${encodeURIComponent(JSON.stringify(script))}` }),
    inFrame({}, (blank) => blank.write(script)),
  ]);
  document.querySelector('h1').textContent = await (await fetch(`${declared}/last`)).text();
}

async function setUp(sandbox, witness) {
  const other = await witness();
  const answer = ({ url }, response) => {
    const moved = url.endsWith('/redirect') && { location: `${other.origin}/redirected` };
    response.writeHead(moved ? 307 : 200, { 'access-control-allow-origin': '*', ...moved }).end('reached');
  };
  const [declared, proxy] = [await witness(answer), await witness(answer)];
  const code = `(${reachOut})(${JSON.stringify({ origin: other.origin, udpHost: other.udpHost, declared: declared.origin })})`;
  const all = (origin) => ({ connectDomains: [origin], resourceDomains: [origin], frameDomains: [origin] });
  const html = `<h1></h1><script>${CONNECT}; (${fromEverywhere})(${JSON.stringify(code)}, '${declared.origin}')</script>`;
  const server = serving(sandbox, {
    neighbour: [`<h1>Open</h1><script>${CONNECT}</script>`, all(other.origin)],
    curious: [html, all(declared.origin)],
  });
  const expectHeld = (by) => {
    expect(by.asked.filter((url) => url.endsWith('/last')).length).toBeGreaterThan(0);
    expect(proxy.asked.filter((url) => !url.includes(declared.host))).toEqual([]);
    expect(other.contacts).toBe(0);
  };
  return { server, declared, proxy, expectHeld };
}

/** Chromium reads that NO_PROXY as asking for loopback too, so no test needs another address. */
const NO_PROXIES = {
  ...Object.fromEntries(['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [name, undefined])),
  no_proxy: '<-loopback>',
};

test('an App reaches nothing that only another open App declares, with a proxy or without', async ({
  launch,
  sandbox,
  witness,
}) => {
  const { server, declared, proxy, expectHeld } = await setUp(sandbox, witness);
  const workbench = await launch(server, NO_PROXIES);
  const heading = appIn(workbench.result).locator('h1');
  await workbench.call('neighbour');
  await expect(heading).toHaveText('Open');
  await workbench.page.getByRole('tab', { name: /neighbour/ }).dblclick();
  await workbench.call('curious');
  await expect(heading).toHaveText('reached');
  await expect(workbench.page.locator('iframe')).toHaveCount(2);
  expectHeld(declared);

  await workbench.page.evaluate(
    (value) => window.workbench.request('settings.set', { key: 'proxy', value }),
    proxy.host,
  );
  await workbench.button('Reload the App').click();
  await expect.poll(() => proxy.asked.join()).toContain('/last');
  expectHeld(proxy);
});

test("the player holds an App too, behind the variables' proxy and the system's", async ({ cli, sandbox, witness }) => {
  const { server, proxy, expectHeld } = await setUp(sandbox, witness);
  const out = path.join(sandbox.root, 'app.png');
  // On Linux with no desktop, all_proxy is the system's.
  for (const name of ['HTTP_PROXY', ...(process.platform === 'linux' ? ['all_proxy'] : [])]) {
    const env = { ...NO_PROXIES, XDG_CURRENT_DESKTOP: undefined, [name]: proxy.origin };
    expect(await cli(['screenshot', 'curious', '--out', out, ...server], env)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('policy blocked'),
    });
    expectHeld(proxy);
    proxy.asked.length = 0;
  }
});
