#!/usr/bin/env node
import Module from 'node:module';
import path from 'node:path';
import { cacheFolder } from '../host/paths.ts';

// Node 22 keeps compiled code between runs. The program is loaded after this, to gain from it.
Module.enableCompileCache?.(path.join(cacheFolder(), 'compiled'));
// A reader such as `head` may stop early.
process.stdout.on('error', () => {});

const args = process.argv.slice(2);
const launching = () => import('./launch-window.ts');
void import('./program.ts')
  .then(({ runCommandLine }) =>
    runCommandLine(args, {
      openWindow: async (request) => (await launching()).launchWindow(request, args),
      screenshot: async () => (await launching()).launchUnseen(args),
    }),
  )
  .then((status) => process.stderr.write('', () => process.exit(status)));
