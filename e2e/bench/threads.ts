import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/processes.ts';

/** Runs in the main process. Gives it `inHost`, which speaks the debugging protocol to the host's thread. */
async function reachHost() {
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  session.connect();
  const { sessionId } = await new Promise((resolve) => {
    session.on('NodeWorker.attachedToWorker', ({ params }) => {
      if (params.workerInfo.url.includes('host-thread')) resolve(params);
    });
    session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  });
  const waiting = [];
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    const { id, result } = JSON.parse(params.message);
    waiting[id]?.(result);
  });
  globalThis.inHost = (method, params) =>
    new Promise((resolve) => {
      const message = JSON.stringify({ id: waiting.push(resolve) - 1, method, params });
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
    });
}

const WATCH_DELAYS = `void (globalThis.delays = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 2 })).enable()`;
const TAKE_DELAY = '[globalThis.delays.max / 1e6, globalThis.delays.reset()][0]';

/** Watches the page, the host's thread and the main thread of a running app, for how long each is held. */
export async function watchThreads({ app, page }) {
  await app.evaluate(reachHost);
  const inHost = (method, params = {}) => app.evaluate((_, call) => globalThis.inHost(...call), [method, params]);
  await inHost('Runtime.evaluate', { expression: WATCH_DELAYS });
  await app.evaluate(WATCH_DELAYS);
  await page.evaluate(() => {
    window.longTasks = [];
    new PerformanceObserver((list) => window.longTasks.push(...list.getEntries())).observe({ type: 'longtask' });
  });
  return {
    /** The longest hold of each, in milliseconds, since this was last asked. */
    longestHolds: async () => ({
      page: await page.evaluate(() => Math.max(0, ...window.longTasks.splice(0).map(({ duration }) => duration))),
      host: (await inHost('Runtime.evaluate', { expression: TAKE_DELAY })).result.value,
      main: await app.evaluate(TAKE_DELAY),
    }),
    /** Saves what the page and the host do during the work, for Chromium's performance panel. */
    async profile(name: string, work) {
      const session = await page.context().newCDPSession(page);
      const threads = Object.entries({ page: (method) => session.send(method), host: inHost });
      for (const [, send] of threads) await send('Profiler.enable').then(() => send('Profiler.start'));
      const result = await work();
      const folder = path.join(ROOT, 'dist/profiles');
      fs.mkdirSync(folder, { recursive: true });
      for (const [thread, send] of threads) {
        const file = path.join(folder, `${name.trim().replace(/\W+/g, '-')}.${thread}.cpuprofile`);
        fs.writeFileSync(file, JSON.stringify((await send('Profiler.stop')).profile));
      }
      return result;
    },
  };
}
