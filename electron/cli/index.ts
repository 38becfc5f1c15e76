#!/usr/bin/env node
import { runCommandLine } from './program.ts';

// A reader such as `head` may stop early.
process.stdout.on('error', () => {});

const args = process.argv.slice(2);
void runCommandLine(args, async (request) => (await import('./launch-window.ts')).launchWindow(request, args)).then(
  (status) => process.stderr.write('', () => process.exit(status)),
);
