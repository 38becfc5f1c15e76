#!/usr/bin/env node
import { runCommandLine } from './program.ts';

// A reader such as `head` may stop early.
process.stdout.on('error', () => {});

const args = process.argv.slice(2);
const launching = () => import('./launch-window.ts');
void runCommandLine(args, {
  openWindow: async (request) => (await launching()).launchWindow(request, args),
  screenshot: async () => (await launching()).launchUnseen(args),
}).then((status) => process.stderr.write('', () => process.exit(status)));
