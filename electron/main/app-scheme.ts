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

/** Under `npm run dev` the page comes from Vite. */
export const pageUrl = (name: string) =>
  `${(import.meta.env.DEV && process.env.ELECTRON_RENDERER_URL) || `${SCHEME}://app`}/${name}.html`;
export const APP_URL = pageUrl('index');

export const appIdIn = (url: string) =>
  url.startsWith(`${APP_SCHEME}://`) ? new URL(url).pathname.split('/')[1] : undefined;

/** Of two such switches, Chromium heeds only the last. */
export function switchFeature(how: 'enable' | 'disable', feature: string): void {
  const features = [app.commandLine.getSwitchValue(`${how}-features`), feature];
  app.commandLine.appendSwitch(`${how}-features`, features.filter(Boolean).join());
}

export function registerAppScheme(): void {
  // A sandboxed srcdoc frame would get a process of its own, and run there before `AppTargets` could prepare it.
  switchFeature('disable', 'IsolateSandboxedIframes');
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
    { scheme: APP_SCHEME, privileges: { standard: true, secure: true } },
  ]);
}

export function serveAppScheme(): void {
  // Chromium reads the file itself. `protocol.handle` would load Node's fetch, which adds a tenth to the launch.
  protocol.registerFileProtocol(SCHEME, ({ url }, answer) =>
    // A standard scheme's URL has no ".." left in it, and it is not decoded here.
    answer({ path: path.join(RENDERER_FOLDER, new URL(url).pathname), headers: { 'content-security-policy': POLICY } }),
  );
}
