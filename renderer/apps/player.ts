// The page of the player: one App, and nothing else.

import '../ui/theme.css';
import { isFault } from '#shared/apps/console.ts';
import type { PlayerJob, PlayerPage, PlayerReport } from '#shared/apps/player.ts';
import { request } from '../host/request.ts';
import { FIRST_HEIGHT } from './host-context.ts';
import { AppSession } from './session.ts';

const LINES_KEPT = 1000;

const pause = () => new Promise((resolve) => setTimeout(resolve, 10));

let shown: { session: AppSession; report: PlayerReport; fault: PromiseWithResolvers<void> } | undefined;

async function show({ source, tool, feed, patienceMs, ...given }: PlayerJob): Promise<void> {
  const report: PlayerReport = { width: given.width, height: given.height ?? FIRST_HEIGHT, lines: [], messages: [] };
  const [ready, fault] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const app = await request('apps.open', source);
  document.documentElement.style.colorScheme = given.theme;
  const session: AppSession = new AppSession(document.body, {
    source: () => source,
    app,
    tool: JSON.parse(tool),
    feed,
    surroundings: given,
    patienceMs,
    listener: {
      status(status) {
        report.failure = 'failure' in status ? status.failure : undefined;
        if (status.state !== 'loading') ready.resolve();
        if (report.failure) fault.resolve();
      },
      height(wanted) {
        report.height = given.height ?? wanted;
        session.frame.height = String(report.height);
      },
      console(line) {
        if (report.lines.length < LINES_KEPT || (isFault(line) && !report.lines.some(isFault))) report.lines.push(line);
        if (isFault(line)) fault.resolve();
      },
      displayMode(displayMode) {
        session.surround({ ...given, displayMode });
        return displayMode;
      },
      message: (text) => void report.messages.push(text),
    },
  });
  shown = { session, report, fault };
  Object.assign(session.frame, { width: report.width, height: report.height });
  Object.assign(session.frame.style, { display: 'block', border: '0' });
  await Promise.race([ready.promise, fault.promise]);
}

const player: PlayerPage = {
  show,
  async settle(quietMs, longestMs) {
    const since = performance.now();
    for (; shown && performance.now() - since < longestMs; await pause()) {
      const { at, requests } = shown.session.activity;
      if (requests === 0 && performance.now() - Math.max(at, since) >= quietMs) return true;
    }
    return false;
  },
  untilFault: async () => shown?.fault.promise,
  report: () => shown?.report ?? { width: 0, height: 0, lines: [], messages: [] },
  async close() {
    shown?.fault.resolve();
    await shown?.session.close();
    shown = undefined;
  },
};

Object.assign(window, { player });
