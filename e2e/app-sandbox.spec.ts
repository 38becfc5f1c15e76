import { pathToFileURL } from 'node:url';
import { appIn, askAs, inPuppet } from './support/apps.ts';
import { test } from './support/pages.ts';
import { expect, target } from './support/test.ts';

test('an App reaches its declared origin and nothing else', async ({ launch, witness, sandbox }) => {
  const [declared, other] = [await witness(), await witness()];
  const workbench = await launch(target('app-server.mjs', `http://${declared.host}`), {
    https_proxy: undefined,
    HTTPS_PROXY: undefined,
  });
  const { result } = workbench;
  await workbench.call('sibling');
  await inPuppet(result, () => localStorage.setItem('secret', 'of the sibling'));
  const siblingUrl = await result.locator('iframe').getAttribute('src');
  await workbench.call('puppet');
  await expect(result.locator('iframe')).not.toHaveAttribute('src', siblingUrl);

  const aims = {
    declared: declared.host,
    host: other.host,
    siblingUrl,
    file: pathToFileURL(sandbox.write('private.txt', 'private')).href,
  };
  const outcomes = await inPuppet(
    result,
    async ({ declared, host, siblingUrl, file }) => {
      const read = async (url) => (await fetch(url)).text();
      const load = (tag, attributes) =>
        new Promise((onload, onerror) =>
          document.body.append(Object.assign(document.createElement(tag), attributes, { onload, onerror })),
        );
      const attempts = {
        declared: () => read(`http://${declared}/`),
        declaredAsScript: () => load('script', { src: `http://${declared}/` }),
        fetch: () => read(`http://${host}/`),
        image: () => load('img', { src: `http://${host}/a.png` }),
        socket: () =>
          new Promise((onopen, onerror) => Object.assign(new WebSocket(`ws://${host}`), { onopen, onerror })),
        file: () => read(file),
        workbench: () => read('workbench://app/index.html'),
        sibling: () => read(siblingUrl),
        parent: () => parent.document.title,
        preload: () => (window.workbench ?? parent.workbench).request,
        storage: () => localStorage.getItem('secret').length,
        window: () => open(`http://${host}/`).closed,
        top: () => Object.assign(top.location, { href: `http://${host}/` }),
        camera: () => navigator.mediaDevices.getUserMedia({ video: true }),
        microphone: () => navigator.mediaDevices.getUserMedia({ audio: true }),
        location: () => new Promise((resolve, reject) => navigator.geolocation.getCurrentPosition(resolve, reject)),
        notifications: async () => (await Notification.requestPermission()) === 'granted' || Promise.reject(),
        clipboardReading: () => navigator.clipboard.readText(),
      };
      load('iframe', { src: `http://${host}/` }).catch(() => {});
      const passed = [];
      for (const [name, attempt] of Object.entries(attempts))
        await Promise.try(attempt).then(
          () => passed.push(name),
          () => {},
        );
      return passed;
    },
    aims,
  );
  expect(outcomes).toEqual(['declared']);
  expect(other.contacts).toBe(0);
  expect(workbench.app.windows()).toHaveLength(1);

  await appIn(result).locator('h1').click();
  await inPuppet(result, () => navigator.clipboard.writeText('from the App'));
  expect(await workbench.page.evaluate(() => navigator.clipboard.readText())).toBe('from the App');
  await result.getByRole('button', { name: /^Console/ }).click();
  for (const line of [
    `"connectDomains": ["http://${other.host}"]`,
    `"resourceDomains": ["http://${declared.host}"]`,
    `"frameDomains"`,
    'it is not an origin',
    'no App is given them: camera',
  ])
    await expect(result.getByRole('log')).toContainText(line);

  await inPuppet(result, () => void setTimeout(() => Object.assign(window, { isOld: true }).location.reload()));
  await expect
    .poll(() =>
      inPuppet(result, () => !window.isOld && window.heard.some(([name]) => name === 'tool-result')).catch(() => false),
    )
    .toBe(true);
  await inPuppet(result, (url) => void setTimeout(() => location.assign(url)), siblingUrl);
  await expect(result.getByRole('log')).toContainText('kept from navigating');
  for (const url of [`http://${other.host}/`, 'about:blank']) {
    await inPuppet(result, (to) => void setTimeout(() => location.assign(to)), url);
    await expect(result.getByRole('alert')).toContainText('tried to navigate away');
    await workbench.button('Reload').click();
  }
  expect(other.contacts).toBe(0);
  expect(workbench.pageErrors.splice(0).filter((text) => !/violat|Blocked opening/.test(text))).toEqual([]);
});

test('an App that spins or floods leaves the workbench usable, and reloads', async ({ launch }) => {
  const workbench = await launch(target('app-server.mjs'));
  const { result } = workbench;
  await workbench.call('puppet');
  const misdeeds = {
    'is not responding': () =>
      inPuppet(
        result,
        () =>
          void setTimeout(() => {
            for (;;);
          }),
      ),
    'hundreds of messages': () =>
      inPuppet(
        result,
        () =>
          void setInterval(() => {
            for (let n = 0; n < 200; n++) window.post({ method: 'ping', id: n + 100 });
          }),
      ),
  };
  for (const [said, misbehave] of Object.entries(misdeeds)) {
    await misbehave();
    await expect(result.getByRole('alert')).toContainText(said);
    await workbench.openChat();
    await workbench.message.fill(said);
    await workbench.button('Reload').click();
    await expect(result.getByRole('alert')).toHaveCount(0);
    expect(await askAs(result, 'ping')).toEqual({});
  }
});

test('an App that crashes is offered again', async ({ launch }) => {
  const workbench = await launch(target('app-server.mjs'));
  await workbench.call('puppet');
  await askAs(workbench.result, 'ping');
  // Playwright takes a frame's crash for the page's, so from here the page is read through the main process.
  const inPage = (script) =>
    workbench.app.evaluate(
      ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(code),
      script,
    );
  const inApp = (script) =>
    workbench.app.evaluate(
      ({ BrowserWindow }, code) =>
        BrowserWindow.getAllWindows()[0].webContents.mainFrame.frames[0]?.executeJavaScript(code),
      script,
    );
  await workbench.app.evaluate(({ BrowserWindow }) =>
    process.kill(BrowserWindow.getAllWindows()[0].webContents.mainFrame.frames[0].osProcessId, 'SIGKILL'),
  );
  await expect.poll(() => inPage('document.querySelector("[role=alert]")?.textContent')).toContain('The App crashed');
  await inPage('document.querySelector("[role=alert] button").click()');
  await expect.poll(() => inApp('window.heard?.map(([name]) => name)').catch(() => [])).toContain('tool-result');
});

test('a flawed App is explained', async ({ launch }) => {
  const workbench = await launch(target('app-server.mjs'));
  const { result } = workbench;
  for (const [tool, said] of [
    ['missing', /cannot be read.*Resource not found.*missing ran/],
    ['plain', /has the type text\/html.*plain ran/],
    ['silent', /has not initialized/],
  ]) {
    await workbench.call(tool);
    await expect(result).toContainText(said);
  }
  await workbench.call('growing');
  await result.getByRole('button', { name: /^Console/ }).click();
  await expect(result.getByRole('log')).toContainText('each time that it gets one');
  await inPuppet(result, () => {
    parent.postMessage({ hello: 1 }, '*');
    window.post({ method: 'ui/notifications/size-changed', params: { height: 'tall' } });
    return window.ask('ui/open-link', {});
  });
  await expect(result.getByRole('log')).toContainText(
    /not JSON-RPC 2.0: \{"hello":1\}.*malformed.*ui\/open-link was refused/s,
  );
});
