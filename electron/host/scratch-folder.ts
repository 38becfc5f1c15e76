import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** A folder that lasts until the process ends. */
export function scratchFolder(): string {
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
