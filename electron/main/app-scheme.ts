import fs from 'node:fs/promises';
import path from 'node:path';
import { app, protocol } from 'electron';
import { APP_SCHEME } from '#shared/apps/app.ts';

const SCHEME = 'workbench';
const RENDERER_FOLDER = path.join(__dirname, '../renderer');

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Monaco writes inline styles.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' data: blob:",
  'media-src blob:',
  "worker-src 'self'",
  `frame-src ${APP_SCHEME}:`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.ttf': 'font/ttf',
};

/** Under `npm run dev` the page comes from Vite. */
export const pageUrl = (name: string) =>
  `${(import.meta.env.DEV && process.env.ELECTRON_RENDERER_URL) || `${SCHEME}://app`}/${name}.html`;
export const APP_URL = pageUrl('index');

export const appIdIn = (url: string) =>
  url.startsWith(`${APP_SCHEME}://`) ? new URL(url).pathname.split('/')[1] : undefined;

export function registerAppScheme(): void {
  // A sandboxed srcdoc frame would get a process of its own, and run there before `AppTargets` could prepare it.
  const disabled = [app.commandLine.getSwitchValue('disable-features'), 'IsolateSandboxedIframes'];
  app.commandLine.appendSwitch('disable-features', disabled.filter(Boolean).join());
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
    { scheme: APP_SCHEME, privileges: { standard: true, secure: true } },
  ]);
}

export function serveAppScheme(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // A standard scheme's URL has no ".." left in it, and it is not decoded here.
    const file = path.join(RENDERER_FOLDER, new URL(url).pathname);
    const type = TYPES[path.extname(file)];
    const body = type && (await fs.readFile(file).catch(() => undefined));
    if (!body) return new Response(null, { status: 404 });
    return new Response(body, { headers: { 'content-type': type, 'content-security-policy': POLICY } });
  });
}
