import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { startProcess } from './processes.ts';

/** A display, a session bus and an unlocked keyring of the tests' own. Other systems have theirs already. */
export async function startDesktop() {
  if (process.platform !== 'linux') return { env: {}, stop: async () => {} };
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'workbench-desktop-'));
  const base = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home };
  const displayNumber = /^(\d+)\n/m;
  const display = await startProcess(
    'Xvfb',
    ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'],
    {
      ready: displayNumber,
    },
  );
  const busAddress = /^(unix:.*)\n/m;
  const bus = await startProcess('dbus-daemon', ['--session', '--nofork', '--print-address'], {
    env: base,
    ready: busAddress,
  });
  const env = {
    DISPLAY: `:${displayNumber.exec(display.output())?.[1]}`,
    DBUS_SESSION_BUS_ADDRESS: busAddress.exec(bus.output())?.[1],
    WAYLAND_DISPLAY: undefined,
    XDG_SESSION_TYPE: 'x11',
  };
  const keyring = await startProcess('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env: { ...base, ...env },
    input: 'test',
    ready: /^/,
  });
  const asked = ['--session', '--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'];
  await expect
    .poll(() => String(execFileSync('dbus-send', asked, { env: { ...base, ...env } })))
    .toContain('org.freedesktop.secrets');
  return {
    env,
    async stop() {
      await Promise.all([keyring.stop(), bus.stop(), display.stop()]);
      fs.rmSync(home, { recursive: true, force: true });
    },
  };
}
