import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from '@playwright/test';
import { untilOutput } from './processes.ts';

export const ELECTRON_SWITCHES = ['--remote-debugging-port=0', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];

/** Starts the app with no inspector in its main process, as a package does, and reaches its page alone. */
export async function attachTo(command: string, args: string[], options) {
  const child = spawn(command, args, options);
  const browser = await chromium.connectOverCDP((await untilOutput(child, /ws:\S+(?=\s)/))[0]);
  const [context] = browser.contexts();
  // A step that is stuck then fails by name.
  context.setDefaultTimeout(30_000);
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  await page.waitForURL(/index\.html/, { waitUntil: 'commit' });
  const close = async () => {
    if (child.kill()) await once(child, 'exit');
    await browser.close();
  };
  return { pid: child.pid, page, close };
}
