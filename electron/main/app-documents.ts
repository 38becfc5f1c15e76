import { protocol, session } from 'electron';
import { APP_SCHEME, type FrameEvent } from '#shared/apps/app.ts';
import { asObject, tryParseJson } from '#shared/json.ts';
import type { ServedApp } from '../host/apps/apps.ts';

/** No connection to port 0 is ever made. */
const NOWHERE = 'http://127.0.0.1:0';
const REPORT_PATH = '/report';

export const appIdIn = (url: string) =>
  url.startsWith(`${APP_SCHEME}://`) ? new URL(url).pathname.split('/')[1] : undefined;

/**
 * A CSP does not govern WebRTC or preconnect. Those follow the proxy, so all but the declared hosts get one that
 * leads nowhere. Where the user has a real proxy, requests must go to that instead.
 */
function gateNetwork({ reachable, proxy }: ServedApp): Promise<void> {
  const { defaultSession } = session;
  const { env } = process;
  if (proxy) return defaultSession.setProxy({ proxyRules: proxy, proxyBypassRules: env.no_proxy ?? env.NO_PROXY });
  if (!reachable || env.https_proxy || env.HTTPS_PROXY) return defaultSession.setProxy({ mode: 'system' });
  const devServer = import.meta.env.DEV ? ['localhost'] : [];
  return defaultSession.setProxy({
    proxyRules: NOWHERE,
    proxyBypassRules: ['<-loopback>', ...devServer, ...reachable].join(','),
  });
}

/** Serves each App's HTML under its own policy, and takes the reports of what that policy blocked. */
export function serveAppDocuments(
  served: (url: string) => Promise<ServedApp | undefined>,
  tell: (id: string, event: FrameEvent) => void,
): void {
  protocol.handle(APP_SCHEME, async (request) => {
    const [url = ''] = request.url.split('#');
    if (request.method === 'POST' && url.endsWith(REPORT_PATH)) {
      const report = asObject(asObject(tryParseJson(await request.text()))['csp-report']);
      tell(appIdIn(url) ?? '', {
        type: 'violation',
        directive: String(report['effective-directive']),
        blocked: String(report['blocked-uri']),
      });
      return new Response(null, { status: 204 });
    }
    const app = await served(url);
    if (!app) return new Response(null, { status: 404, headers: { 'content-security-policy': "default-src 'none'" } });
    await gateNetwork(app);
    const headers = {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': `${app.policy}; report-uri ${url}${REPORT_PATH}`,
      'x-dns-prefetch-control': 'off',
      'cache-control': 'no-store',
    };
    return new Response(app.html, { headers });
  });
}
