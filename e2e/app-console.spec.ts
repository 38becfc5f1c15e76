import path from 'node:path';
import { appIn } from './support/apps.ts';
import { violationsIn } from './support/axe.ts';
import { CONNECT, serving, test } from './support/pages.ts';
import { expect } from './support/test.ts';

/** Says that a script's first line is the 42nd of this file. */
const mapTo = (source) => JSON.stringify({ version: 3, sources: [source], names: [], mappings: 'AAyCA' });
const inlineMap = (source) => `\n//# sourceMappingURL=data:application/json;base64,${btoa(mapTo(source))}`;
const SECRET = 'Zk8qL2vXw9RtB4nYc7HdJ5mPa3GfUe6s';

async function openConsole(workbench, tool) {
  await workbench.call(tool);
  const button = workbench.result.getByRole('button', { name: /^Console/ });
  await button.click();
  return { button, log: workbench.result.getByRole('log'), app: appIn(workbench.result).locator('body') };
}

test("the console is like a browser's, from the App's first script on", async ({ launch, sandbox }) => {
  const html = `<h1>Orders</h1><input>
<script>console.log('%s has %d%c orders', 'Ada', 3.5, 'color: red', { list: [{ id: 7 }], access_token: '${SECRET}' });</script>
<script>(function render() { throw new TypeError('no rows'); })();${inlineMap('src/Orders.tsx')}</script>
<script>
  Promise.reject(new Error('no answer'));
  new Worker(URL.createObjectURL(new Blob(['console.warn("working"); throw new Error("no work")'])));
  new Function(''); new Function('shape', 'payload', 'return 1');
  new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
  debugger;
  console.info('Uncaught is only a word');
  ${CONNECT}
</script>`;
  const workbench = await launch(serving(sandbox, { orders: [html] }));
  const { page } = workbench;
  const { button, log, app } = await openConsole(workbench, 'orders');
  for (const line of [
    /Ada has 3 orders \{list: Array\(1\), .*HTML:2:17/,
    /Uncaught TypeError: no rows\s*at render \(src\/Orders.tsx:42:1\)/,
    'Uncaught (in promise) Error: no answer',
    'Uncaught Error: no work',
    'uses a worker',
  ])
    await expect(log).toContainText(line);
  await expect(log).not.toContainText('eval');
  await expect(button).toHaveText(/3 errors\s*1 warning$/);

  await log.focus();
  for (const [key, inside] of [
    ['list', '[{…}]'],
    ['0', '{id: 7}'],
  ]) {
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowRight');
    await expect(log).toContainText(`${key}: ${inside}`);
  }
  expect(await violationsIn(page)).toEqual([]);

  await workbench.button('Clear', workbench.result).click();
  await expect(button).toHaveText('Console');
  await workbench.button('Check Accessibility').click();
  await expect(log).toContainText(/Form elements must have labels \(label\)\s*input/);
  await app.evaluate(() => void setTimeout(() => new Function('return 1')()));
  await expect(log).toContainText('uses eval');

  await workbench.button('Inspect in DevTools').click();
  const selected = `import('./ui/legacy/legacy.js').then(async ({ Context }) => {
    const { DOMModel } = await import('./core/sdk/sdk.js');
    const node = Context.Context.instance().flavor(DOMModel.DOMNode);
    return node?.nodeName() + ' ' + node?.ownerDocument.documentURL;
  })`;
  await expect
    .poll(() =>
      workbench.app.evaluate(
        ({ BrowserWindow }, code) =>
          BrowserWindow.getAllWindows()[0].webContents.devToolsWebContents?.executeJavaScript(code),
        selected,
      ),
    )
    .toMatch(/^BODY mcp-app:/);

  await app.evaluate(() => {
    for (let line = 0; line < 3000; line++) console.log('line', line);
    setTimeout(() => reportError(new Error('after the burst')));
  });
  await expect(log).toContainText('after the burst');
  await expect(log).toContainText('earlier lines are no longer kept');
  await workbench.app.close();
  expect(sandbox.filesHolding('no rows')).not.toEqual([]);
  expect(sandbox.filesHolding(SECRET)).toEqual([]);
});

test('an App that logs without end is stopped', async ({ launch, sandbox }) => {
  const html = `<script>${CONNECT}; setTimeout(() => { for (;;) console.log({ again: true }, 'word '.repeat(400)); })</script>`;
  const workbench = await launch(serving(sandbox, { endless: [html] }));
  await openConsole(workbench, 'endless');
  await expect(workbench.result.getByRole('alert')).toContainText('thousands of console lines');
});

test('a load that fails is named with its cause, in the banner too', async ({ launch, sandbox, witness }) => {
  const files = await witness(({ url }, response) => {
    const open = url !== '/closed.js' && { 'access-control-allow-origin': '*' };
    const type = url === '/page.js' ? 'text/html' : 'text/javascript';
    response.writeHead(url === '/gone.js' ? 404 : 200, { 'content-type': type, ...open }).end();
  });
  const down = await witness();
  down.server.close();
  const scripts = [...['gone', 'closed', 'page'].map((name) => `${files.origin}/${name}.js`), `${down.origin}/down.js`];
  const html = scripts.map((src) => `<script type="module" src="${src}"></script>`).join('');
  const workbench = await launch(serving(sandbox, { empty: [html, { resourceDomains: [files.origin, down.origin] }] }));
  const { button, log } = await openConsole(workbench, 'empty');
  for (const line of [
    'gone.js did not load: the server answered 404.',
    'closed.js did not load: CORS refused it.',
    'page.js did not load: it has the wrong type, "text/html".',
    'down.js did not load: the connection was refused.',
  ])
    await expect(log).toContainText(line);
  await expect(button).toHaveText(/4 errors$/);
  await expect(workbench.result.getByRole('alert')).toContainText(/has not initialized.*did not load/);
  await expect(workbench.result.getByRole('alert')).not.toContainText('app.connect');
});

test('a dev server is allowed in one click, for that server, until it is taken back', async ({
  launch,
  cli,
  sandbox,
  witness,
}) => {
  const other = await witness();
  const FILES = {
    '/main.js': `console.log('mapped'); ${CONNECT.replaceAll('\n', '')}; import('/far.js'); window.listen = () => new WebSocket(import.meta.url.replace('http', 'ws'));\n//# sourceMappingURL=main.js.map`,
    '/main.js.map': mapTo('src/main.tsx'),
    '/far.js': `console.log('unmapped');\n//# sourceMappingURL=${other.origin}/far.js.map`,
  };
  // Like Vite, it sends no CORS header to an origin that it does not know.
  const dev = await witness(({ url }, response) =>
    response.writeHead(200, { 'content-type': 'text/javascript' }).end(FILES[url]),
  );
  dev.server.on('upgrade', (_, socket) => dev.asked.push('socket') && socket.destroy());
  const server = serving(sandbox, {
    live: [`<base href="${dev.origin}"><script type="module" src="/main.js"></script>`],
  });
  const shoot = (...more) =>
    cli(['screenshot', 'live', '--out', path.join(sandbox.root, 'app.png'), ...server, ...more]);
  const workbench = await launch(server);
  const { log, app } = await openConsole(workbench, 'live');
  await expect(workbench.result.getByRole('note')).toContainText(dev.origin);
  expect(dev.contacts).toBe(0);

  await workbench.button('Allow for Development').click();
  await expect(log).toContainText(/mapped\s*src\/main.tsx:42:1.*unmapped\s*far.js:1/);
  await app.evaluate(() => void window.listen());
  await expect.poll(() => dev.asked).toContain('socket');
  expect(other.contacts).toBe(0);
  expect(await shoot()).toMatchObject({ status: 0, stderr: '' });
  expect(await shoot('another definition')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`points at a dev server, ${dev.origin}`),
  });

  await workbench.button('Take Back').click();
  await expect(workbench.button('Allow for Development')).toBeVisible();
  expect(sandbox.read('data/approvals.json')).not.toContain(dev.host);
});

test("eval, WebAssembly and blob: work, except under a host's stricter policy", async ({ cli, sandbox }) => {
  const html = `<img><script>
    new Function('return 1')();
    new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
    document.images[0].src = URL.createObjectURL(new Blob(['<svg xmlns="http://www.w3.org/2000/svg"/>'], { type: 'image/svg+xml' }));
    new Worker(URL.createObjectURL(new Blob(['postMessage(1)']))).onmessage = () => { ${CONNECT} };
  </script>`;
  const server = serving(sandbox, { free: [html] });
  const shoot = (...more) =>
    cli(['screenshot', 'free', '--out', path.join(sandbox.root, 'app.png'), ...more, ...server]);
  expect(await shoot()).toMatchObject({ status: 0 });
  expect(await shoot('--as', 'vscode')).toMatchObject({ status: 1, stderr: expect.stringContaining('eval') });
});
