import { app, dialog } from 'electron';
import { PLAYER_VARIABLE } from '#shared/apps/player.ts';
import { failureOf } from '#shared/failure.ts';
import { refuseUnsandboxedImage } from '../cli/chromium-sandbox.ts';
import { type OpenWindow, runCommandLine } from '../cli/program.ts';
import { electronArguments } from '../cli/window-arguments.ts';
import { runApp } from './app.ts';
import { registerAppScheme } from './app-scheme.ts';

const requireSandbox = () => refuseUnsandboxedImage(app.commandLine.hasSwitch('no-sandbox'));

const openWindow: OpenWindow = (request) => {
  try {
    requireSandbox();
  } catch (error) {
    const { message, hint = '' } = failureOf(error);
    // Whoever clicked an icon sees no stderr.
    if (!process.stderr.isTTY)
      return app.whenReady().then(() => {
        dialog.showErrorBox(message, hint);
        throw error;
      });
    throw error;
  }
  return runApp(request);
};

/** It has a Chromium profile of its own, so it runs beside the window and finds no storage of an earlier run. */
async function play(address: string): Promise<void> {
  app.setPath('userData', app.commandLine.getSwitchValue('user-data-dir'));
  app.disableHardwareAcceleration();
  app.commandLine.appendSwitch('disable-gpu');
  app.commandLine.appendSwitch('force-device-scale-factor', '1');
  app.dock?.hide();
  registerAppScheme();
  await (await import('./player.ts')).runPlayer(address);
}

// Both must be set up before Electron is ready, and the parser calls `openWindow` at once.
const playerAddress = process.env[PLAYER_VARIABLE];
if (playerAddress) play(playerAddress).catch((error) => process.stderr.write(`${error?.stack}\n`, () => app.exit(1)));
else
  void runCommandLine(electronArguments(process.argv, process.defaultApp), openWindow, { isElectron: true }).then(
    (status) => status !== undefined && app.exit(status),
  );
