import { protocol, session } from 'electron';
import { APP_SCHEME } from '#shared/apps/app.ts';
import { lineOfReport, STRICT_POLICY } from '#shared/apps/csp.ts';
import { asObject, tryParseJson } from '#shared/json.ts';
import type { ServedApp } from '../host/apps/apps.ts';
import type { AppFrames } from './app-frames.ts';
import { appIdIn } from './app-scheme.ts';

const REPORT_PATH = '/report';

/** A dev server's CORS knows nothing of an App's origin. The allowance stands in for it, for that App alone. */
function openDevServers({ targets }: AppFrames): void {
  session.defaultSession.webRequest.onHeadersReceived(({ url, frame, responseHeaders = {} }, answer) => {
    const id = frame && !frame.isDestroyed() && appIdIn(frame.url);
    if (!id || !targets.devOriginsOf(id).includes(new URL(url).origin)) return answer({});
    // Kept in the cache, the answer would outlast the allowance.
    const ours = { 'access-control-allow-origin': frame.origin, 'cache-control': 'no-store' };
    const others = Object.entries(responseHeaders).filter(([name]) => !Object.hasOwn(ours, name.toLowerCase()));
    answer({ responseHeaders: { ...Object.fromEntries(others), ...ours } });
  });
}

/** Serves each App's HTML under its own policy, and takes the reports of what that policy blocked. */
export function serveAppDocuments(frames: AppFrames, served: (url: string) => Promise<ServedApp | undefined>): void {
  protocol.handle(APP_SCHEME, async (request) => {
    const [url = ''] = request.url.split('#');
    const id = appIdIn(url) ?? '';
    if (request.method === 'POST' && url.endsWith(REPORT_PATH)) {
      const line = lineOfReport(asObject(asObject(tryParseJson(await request.text()))['csp-report']));
      if (line) frames.targets.say(id, line);
      return new Response(null, { status: 204 });
    }
    const app = await served(url);
    if (!app) return new Response(null, { status: 404, headers: { 'content-security-policy': "default-src 'none'" } });
    await frames.targets.expect(id, app.devOrigins);
    if (app.devOrigins.length > 0) openDevServers(frames);
    await session.defaultSession.setProxy(app.proxy ?? { mode: 'system' });
    const reporting = `report-uri ${url}${REPORT_PATH}`;
    const headers = {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': `${app.policy}; ${reporting}`,
      'content-security-policy-report-only': `${STRICT_POLICY}; ${reporting}`,
      'x-dns-prefetch-control': 'off',
      'cache-control': 'no-store',
    };
    return new Response(app.html, { headers });
  });
}
