import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import { cacheFolder, isWritable } from '../host/paths.ts';
import type { ElectronCommand } from '../host/services.ts';
import { sandboxFault } from './chromium-sandbox.ts';

const APP_FOLDER = path.join(__dirname, '../..');

/** After `sudo npm install --global` the package's folder is root's, so a copy of it in the user's cache downloads. */
function copyInCache(folder: string): string {
  const fromPackage = createRequire(path.join(folder, 'package.json'));
  const copy = path.join(cacheFolder(), `electron-package-${fromPackage('./package.json').version}`);
  if (!fs.existsSync(path.join(copy, 'path.txt'))) {
    fs.cpSync(folder, copy, { recursive: true });
    console.error('Downloading Electron...');
    const NODE_PATH = fromPackage.resolve.paths('@electron/get')?.join(path.delimiter);
    const env = { ...process.env, NODE_PATH };
    const { status } = spawnSync(process.execPath, [path.join(copy, 'install.js')], { stdio: 'inherit', env });
    if (status !== 0) throw new Error('The download failed.');
  }
  return copy;
}

/** The `electron` package downloads its program into its own folder, when it is first asked for it. */
function downloadedElectron(appFolder: string): string {
  const fromApp = createRequire(path.join(appFolder, 'package.json'));
  try {
    const folder = path.dirname(fromApp.resolve('electron'));
    const isReady = process.env.ELECTRON_OVERRIDE_DIST_PATH || fs.existsSync(path.join(folder, 'path.txt'));
    return fromApp(isReady || isWritable(folder) ? folder : copyInCache(folder));
  } catch {
    throw new Fault('workbench', 'Electron could not be downloaded, and the window and Apps need it.', {
      hint: 'Check the network, or set ELECTRON_MIRROR. The other commands in --help work without it.',
    });
  }
}

export function electronCommand(): ElectronCommand {
  const isPackaged = APP_FOLDER.endsWith('.asar');
  const program = process.versions.electron ? process.execPath : downloadedElectron(APP_FOLDER);
  // Chromium refuses to run its sandbox as root.
  const isRoot = process.getuid?.() === 0;
  const mayLackSandbox = process.platform === 'linux' && !isRoot;
  return {
    program,
    args: [...(isRoot ? ['--no-sandbox'] : []), ...(isPackaged ? [] : [APP_FOLDER])],
    explain: (signal) => (mayLackSandbox && /SIG(TRAP|ABRT|ILL)/.test(`${signal}`) ? sandboxFault(program) : undefined),
  };
}
