import { app } from 'electron';
import { runCommandLine } from '../cli/program.ts';
import { electronArguments } from '../cli/window-arguments.ts';
import { runApp } from './app.ts';

// The window must be set up before Electron is ready, and the parser calls `openWindow` at once.
void runCommandLine(electronArguments(process.argv, process.defaultApp), runApp, { isElectron: true }).then(
  (status) => {
    if (status !== undefined) app.exit(status);
  },
);
