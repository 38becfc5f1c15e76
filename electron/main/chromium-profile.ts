import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { dataFolder } from '../host/paths.ts';

/** A profile that lasts until the process ends. */
export function scratchProfile(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-workbench-'));
  process.once('exit', () => {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch {
      // Windows holds on to files that are still open.
    }
  });
  return folder;
}

/** Chromium would end at once in a folder that it cannot write. The store then tells the user of that folder. */
export function chromiumProfile(): string {
  const folder = path.join(dataFolder(), 'chromium');
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.rmdirSync(fs.mkdtempSync(path.join(folder, 'probe-')));
    return folder;
  } catch {
    return scratchProfile();
  }
}
