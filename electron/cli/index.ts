#!/usr/bin/env node
import Module from 'node:module';
import path from 'node:path';
import { cacheFolder } from '../host/paths.ts';

// Node 22 keeps compiled code between runs. The program is loaded after this, to gain from it.
Module.enableCompileCache?.(path.join(cacheFolder(), 'compiled'));
// A reader such as `head` may stop early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const args = process.argv.slice(2);
const launching = () => import('./launch-window.ts');

async function main(): Promise<number | undefined> {
  if (args[0] === '--keeper') return (await import('./kept/keeper.ts')).keep(args[1] ?? '');
  const mayBeKept = args.some((word) => word.startsWith('--server'));
  const status = mayBeKept ? await (await import('./kept/shortcut.ts')).passedToKeeper(args) : undefined;
  if (status !== undefined) return status;
  return (await import('./program.ts')).runCommandLine(args, {
    openWindow: async (request) => (await launching()).launchWindow(request, args),
    screenshot: async () => (await launching()).launchUnseen(args),
  });
}

void main().then((status) => process.stderr.write('', () => process.exit(status)));
